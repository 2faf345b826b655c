#include "io/formats/hdf5/internal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "io/formats/text/table.h"
#include "os/path.h"

enum {
    MOST_MISSING = 64
};

struct search {
    struct lw_arena *arena;
    const struct lw_hdf5_dataset *set;
    enum lw_dtype stored;
    struct lw_hdf5_packing packing;
    bool has_single, has_double; // among the scales and offsets
    const char *unusable;        // the name of what should be a number and is not, or NULL
};

static struct lw_hdf5_numbers numbers_of(const struct search *search, const char *key)
{
    return lw_hdf5_numbers(search->arena, search->set->hdf5, search->set->id, key);
}

static double coefficient(struct search *search, const char *key, double otherwise)
{
    if (H5Aexists(search->set->id, key) == 0)
        return otherwise;
    struct lw_hdf5_numbers numbers = numbers_of(search, key);
    if (numbers.count != 1 || !isfinite(numbers.items[0])) {
        search->unusable = search->unusable ? search->unusable : key;
        return otherwise;
    }
    *(numbers.dtype == LW_F32 ? &search->has_single : &search->has_double) = true;
    return numbers.items[0];
}

static hid_t group_of(struct lw_arena *arena, const struct lw_hdf5_dataset *set)
{
    int length = lw_path_folder_length(set->path);
    return H5Gopen2(set->hdf5->id, lw_arena_format(arena, "/%.*s", length, set->path), H5P_DEFAULT);
}

// An NXdata group stores a field beside the dataset as NAME_key or, for its signal, as key.
static double nexus_field(struct search *search, hid_t group, const char *key, double otherwise)
{
    const struct lw_hdf5_dataset *set = search->set;
    const char *name = lw_path_name(set->path);
    struct lw_phrase signal = lw_hdf5_word(set->hdf5, group, "signal");
    bool is_signal = signal.text[0] ? strcmp(name, signal.text) == 0
                                    : strcmp(name, "data") == 0 || H5Aexists(set->id, "signal") > 0;
    const char *field = lw_arena_format(search->arena, "%s_%s", name, key);
    if (is_signal && H5Lexists(group, field, H5P_DEFAULT) <= 0)
        field = key;
    if (H5Lexists(group, field, H5P_DEFAULT) <= 0)
        return otherwise;
    int64_t count;
    const double *number = lw_hdf5_read_all(search->arena, group, field, H5T_NATIVE_DOUBLE, &count);
    search->has_double = true;
    if (count == 1 && isfinite(*number))
        return *number;
    search->unusable = field;
    return otherwise;
}

// NeXus adds the offset first.
static void find_nexus_scale(struct search *search)
{
    const struct lw_hdf5_dataset *set = search->set;
    LW_HDF5_LOCAL group = group_of(search->arena, set);
    double factor = coefficient(search, "scaling_factor", 1);
    double offset = H5Aexists(set->id, "scaling_factor") > 0 ? coefficient(search, "offset", 0) : 0;
    if (strcmp(lw_hdf5_word(set->hdf5, group, "NX_class").text, "NXdata") == 0) {
        factor = nexus_field(search, group, "scaling_factor", factor);
        offset = nexus_field(search, group, "offset", offset);
    }
    search->packing.scale *= factor;
    search->packing.offset = (search->packing.offset + offset) * factor;
}

// The group of an NWB time series, if the dataset is its data; otherwise negative.
static hid_t series_of(struct lw_arena *arena, const struct lw_hdf5_dataset *set)
{
    if (strcmp(lw_path_name(set->path), "data") != 0)
        return H5I_INVALID_HID;
    LW_HDF5_LOCAL group = group_of(arena, set);
    return H5Aexists(group, "neurodata_type") > 0 && H5Iinc_ref(group) > 0 ? group
                                                                           : H5I_INVALID_HID;
}

// Outside NWB, `conversion` may be a remark, and `offset` alone may mean anything.
static void find_nwb_scale(struct search *search, const struct lw_shape *shape)
{
    struct lw_hdf5_packing *packing = &search->packing;
    LW_HDF5_LOCAL series = series_of(search->arena, search->set);
    if (series < 0 && numbers_of(search, "conversion").count == 0)
        return;
    double conversion = coefficient(search, "conversion", 1);
    packing->scale *= conversion;
    packing->offset = packing->offset * conversion + coefficient(search, "offset", 0);
    if (series < 0 || H5Lexists(series, "channel_conversion", H5P_DEFAULT) <= 0)
        return;
    int64_t count;
    const double *factors =
        lw_hdf5_read_all(search->arena, series, "channel_conversion", H5T_NATIVE_DOUBLE, &count);
    if (count == 0 || count != (shape->rank > 1 ? shape->extent[1] : 1))
        search->unusable = "channel_conversion";
    else if (count == 1)
        packing->scale *= factors[0];
    else
        packing->factors = factors;
}

// A missing value is often stated in a wider type than the data has, or with the other sign.
static double as_stored(const struct search *search, double number)
{
    if (search->stored == LW_F32)
        return (float)number;
    return number < 0 ? number + search->packing.wrap : number;
}

static void find_missing(struct search *search, const char *key)
{
    struct lw_hdf5_numbers numbers = numbers_of(search, key);
    if (numbers.count > MOST_MISSING)
        search->unusable = key;
    for (size_t i = 0; i < numbers.count; i++)
        if (!isnan(numbers.items[i]))
            LW_PUSH(search->arena, search->packing.missing, as_stored(search, numbers.items[i]));
}

// The valid range is in stored numbers, except that float limits on scaled integers are values.
static double limit_of(struct search *search, const char *key, size_t side, double otherwise)
{
    struct lw_hdf5_numbers range = numbers_of(search, "valid_range");
    struct lw_hdf5_numbers numbers = range.count == 2 ? range : numbers_of(search, key);
    if (range.count != 2 && numbers.count != 1)
        return otherwise;
    double limit = numbers.items[range.count == 2 ? side : 0];
    if (!lw_dtype_is_floating(numbers.dtype) || lw_dtype_is_floating(search->stored))
        return as_stored(search, limit);
    search->packing.limits_are_values = true;
    return limit;
}

static void find_marks(struct search *search)
{
    const struct lw_hdf5_dataset *set = search->set;
    struct lw_hdf5_packing *packing = &search->packing;
    if (lw_dtype_kind(search->stored) == LW_SIGNED &&
        strcasecmp(lw_hdf5_word(set->hdf5, set->id, "_Unsigned").text, "true") == 0)
        packing->wrap = ldexp(1, CHAR_BIT * (int)lw_dtype_size(search->stored));
    find_missing(search, "_FillValue");
    find_missing(search, "missing_value");
    packing->least = limit_of(search, "valid_min", 0, -INFINITY);
    packing->most = limit_of(search, "valid_max", 1, INFINITY);
}

bool lw_hdf5_packing_scales(const struct lw_hdf5_packing *packing)
{
    return packing->scale != 1 || packing->offset != 0 || packing->factors;
}

static bool changes_numbers(const struct lw_hdf5_packing *packing)
{
    return lw_hdf5_packing_scales(packing) || packing->wrap != 0 || packing->missing.count > 0 ||
           packing->least > -INFINITY || packing->most < INFINITY;
}

// Where a variable states no _FillValue, netCDF leaves one of these in what was not written. That
// alone does not make integers floats.
static void find_default_fill(struct search *search)
{
    static const double defaults[LW_DTYPE_COUNT] = {
        [LW_I16] = -32767,     [LW_U16] = UINT16_MAX, [LW_I32] = -2147483647,
        [LW_U32] = UINT32_MAX, [LW_F32] = 0x1.ep122,  [LW_F64] = 0x1.ep122};
    double fill = 0;
    H5Pget_fill_value(search->set->creation, H5T_NATIVE_DOUBLE, &fill);
    if (fill != 0 && fill == defaults[search->stored] &&
        (lw_dtype_is_floating(search->stored) || changes_numbers(&search->packing)))
        LW_PUSH(search->arena, search->packing.missing, as_stored(search, fill));
}

bool lw_hdf5_find_packing(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                          const struct lw_array *array, const struct lw_hdf5_packing **packing,
                          struct lw_error *error)
{
    struct search search = {arena, set, array->dtype,
                            .packing = {.least = -INFINITY, .most = INFINITY}};
    bool is_real = array->dtype != LW_BOOL && lw_dtype_kind(array->dtype) != LW_COMPLEX;
    *packing = NULL;
    if (H5Aexists(set->id, "scale_factor") < 0)
        return lw_hdf5_fail_to_read(
            set->hdf5, lw_arena_format(arena, "the attributes of '%s'", set->path), error);
    search.packing.scale = coefficient(&search, "scale_factor", 1);
    search.packing.offset = coefficient(&search, "add_offset", 0);
    find_nexus_scale(&search);
    find_nwb_scale(&search, &array->shape);
    if (is_real) {
        find_marks(&search);
        find_default_fill(&search);
    }
    if (search.unusable)
        return lw_fail(error, LW_CODE_FILE_IO,
                       "the values of '%s' in %s are unknown, since its '%s' is no number, or too "
                       "few or too many; correct or delete that, as with h5py",
                       set->path, set->hdf5->file->name, search.unusable);
    if (!changes_numbers(&search.packing))
        return true;
    bool is_single = !search.has_double && (search.has_single || array->dtype == LW_F32);
    search.packing.dtype = is_single ? lw_dtype_floating(array->dtype) : LW_F64;
    *packing = lw_arena_copy(arena, &search.packing, sizeof search.packing);
    return is_real ||
           lw_fail(error, LW_CODE_FILE_IO,
                   "'%s' in %s is %s with a scale or an offset, which only real numbers may have; "
                   "save its values without those attributes",
                   set->path, set->hdf5->file->name, lw_dtype_name(array->dtype));
}

static inline double value_of(const struct lw_hdf5_packing *packing, double scale, double number)
{
    number += number < 0 ? packing->wrap : 0;
    double value = number * scale + packing->offset;
    double limited = packing->limits_are_values ? value : number;
    bool is_missing = limited < packing->least || limited > packing->most;
    for (size_t i = 0; i < packing->missing.count; i++)
        is_missing |= number == packing->missing.items[i];
    return is_missing ? NAN : value;
}

void lw_hdf5_unpack(const struct lw_hdf5_packing *packing, const struct lw_tiled_array *tiling,
                    const int64_t *corner, void *tile)
{
    const struct lw_hdf5_packing own = *packing; // a copy, which no store to the tile can alias
    int64_t count = (int64_t)(lw_tile_bytes(tiling) / tiling->value_bytes);
    int64_t run = own.factors ? count / tiling->tile[0] / tiling->tile[1] : count;
    for (int64_t first = 0; first < count; first += run) {
        double scale = own.scale;
        if (own.factors)
            scale *= own.factors[MIN(corner[1] + first / run % tiling->tile[1],
                                     tiling->shape.extent[1] - 1)];
        if (own.dtype == LW_F32)
            for (float *x = (float *)tile + first; x < (float *)tile + first + run; x++)
                *x = (float)value_of(&own, scale, *x);
        else
            for (double *x = (double *)tile + first; x < (double *)tile + first + run; x++)
                *x = value_of(&own, scale, *x);
    }
}

// The timestamps are treated as a table's column of times, and so may show a rate and pauses.
static void take_timestamps(struct lw_arena *arena, const struct lw_hdf5_dataset *set, hid_t series,
                            struct lw_reader *reader)
{
    int64_t length = reader->array.shape.extent[0];
    int64_t count;
    double *times = lw_hdf5_read_all(arena, series, "timestamps", H5T_NATIVE_DOUBLE, &count);
    const struct lw_timebase *base = NULL;
    if (count == length && count > 1)
        base = lw_fit_values(arena, times, count, (struct lw_axis_scale){.factor = 1, .unit = "s"});
    else if (count == length && count == 1 && isfinite(*times))
        base = lw_timebase_of_list(arena, times, count, "s");
    if (base)
        reader->array.axes[0] = lw_axis_over(arena, base);
    else if (length > 0)
        lw_reader_warn(arena, reader,
                       "'%s' in %s has no times, since its 'timestamps' are not one "
                       "for each of its %" PRId64 " samples",
                       set->path, reader->name, length);
}

void lw_hdf5_label_series(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                          struct lw_reader *reader)
{
    struct lw_array *array = &reader->array;
    LW_HDF5_LOCAL series = series_of(arena, set);
    if (series < 0 || array->shape.rank == 0)
        return;
    int64_t count;
    const double *start =
        lw_hdf5_read_all(arena, series, "starting_time", H5T_NATIVE_DOUBLE, &count);
    LW_HDF5_LOCAL time = H5Dopen2(series, "starting_time", H5P_DEFAULT);
    double rate = lw_hdf5_number(time, "rate");
    if (count == 1 && isfinite(*start) && isnormal(rate) && rate > 0)
        array->axes[0] = lw_axis_over(arena, lw_timebase_even(arena, *start, 1 / rate, "s"));
    else if (H5Lexists(series, "timestamps", H5P_DEFAULT) > 0)
        take_timestamps(arena, set, series, reader);
}
