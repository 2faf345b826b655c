#include "io/formats/hdf5/internal.h"

#include <math.h>
#include <string.h>

struct lw_phrase lw_hdf5_names_key(int rank, int axis)
{
    return axis == rank - 2 ? (struct lw_phrase){"channels"} : lw_hdf5_axis_key(axis, "names");
}

struct lw_phrase lw_hdf5_units_key(int rank, int axis)
{
    return axis == rank - 2 ? (struct lw_phrase){"units"} : lw_hdf5_axis_key(axis, "value_units");
}

struct lw_phrase lw_hdf5_centre_key(int rank, int axis)
{
    return axis == rank - 1 ? (struct lw_phrase){"centre"} : lw_hdf5_axis_key(axis, "centre");
}

struct labelled {
    struct lw_arena *arena;
    struct lw_hdf5_file *hdf5;
    hid_t dataset;
    const struct lw_shape *shape;
    int samples, channels; // the axes that attributes such as `rate` and `units` describe
};

static double number_of(const struct labelled *set, int axis, const char *what)
{
    return lw_hdf5_number(set->dataset, lw_hdf5_axis_key(axis, what).text);
}

static const char *text_of(const struct labelled *set, const char *key)
{
    return lw_hdf5_text(set->arena, set->hdf5, set->dataset, key);
}

// One text for each index: under the axis's own key, or under the channels' if it has them.
static const char *const *list_of(const struct labelled *set, int axis, const char *what,
                                  const char *channels_key)
{
    int64_t count = set->shape->extent[axis];
    const char *const *list = lw_hdf5_texts(set->arena, set->hdf5, set->dataset,
                                            lw_hdf5_axis_key(axis, what).text, count);
    return list || axis != set->channels
               ? list
               : lw_hdf5_texts(set->arena, set->hdf5, set->dataset, channels_key, count);
}

// Samples a second, or 0.
static double rate_of(hid_t dataset)
{
    static const char *const keys[] = {"rate", "sample_rate", "sampling_rate", "fs"};
    double rate = 0;
    for (size_t i = 0; rate <= 0 && i < LW_COUNT(keys); i++)
        rate = lw_hdf5_number(dataset, keys[i]);
    return fmax(rate, 0);
}

static struct lw_timebase *even_steps(const struct labelled *set, int axis, const char *unit,
                                      double centre)
{
    struct lw_segment stamp = {0, number_of(set, axis, "start"), number_of(set, axis, "step"),
                               centre};
    double rate = axis == set->samples ? rate_of(set->dataset) : 0;
    if (rate > 0 &&
        !(strcmp(unit, "s") == 0 && lw_steps_match(rate, lw_rate_of_step(stamp.step)))) {
        stamp.step = 1 / rate;
        unit = "s";
    }
    return isnormal(stamp.step) ? lw_timebase_of_exact_stamps(set->arena, &stamp, 1, 1, unit)
                                : NULL;
}

static struct lw_timebase *from_table(const struct labelled *set, int axis, const char *unit,
                                      double centre)
{
    int64_t length = set->shape->extent[axis];
    size_t count = 0;
    const void *rows =
        lw_hdf5_table_read(set->arena, set->hdf5, set->dataset, axis, length, &count);
    if (!rows)
        return NULL;
    if (lw_hdf5_table_of(set->dataset, axis) == LW_HDF5_SEGMENTS)
        return lw_timebase_of_exact_stamps(set->arena, rows, count, length, unit);
    struct lw_timebase *base = lw_timebase_of_list(set->arena, rows, length, unit);
    if (strcmp(unit, "Hz") == 0 && centre != 0)
        base = lw_timebase_moved(set->arena, base, -centre);
    return lw_timebase_tuned(set->arena, base, centre);
}

// The date of index 0.
static struct lw_date date_of(const struct labelled *set, int axis)
{
    bool names_axis = H5Aexists(set->dataset, "start_axis") > 0;
    if (axis != (names_axis ? lw_hdf5_number(set->dataset, "start_axis") : set->samples))
        return (struct lw_date){0};
    const char *text = text_of(set, "start");
    text = text ? text : text_of(set, "start_time");
    return text ? lw_date_parse(text) : (struct lw_date){0};
}

static const struct lw_axis *read_axis(const struct labelled *set, int axis)
{
    const char *const *names = list_of(set, axis, "names", "channels");
    names = names ? names : list_of(set, axis, "names", "channel_names");
    if (names)
        return lw_axis_named(set->arena, names, NULL);
    const char *unit = text_of(set, lw_hdf5_axis_key(axis, "unit").text);
    double centre = number_of(set, axis, "centre");
    if (centre == 0 && axis == set->samples)
        centre = lw_hdf5_number(set->dataset, "centre");
    struct lw_timebase *base = (lw_hdf5_table_of(set->dataset, axis) ? from_table : even_steps)(
        set, axis, unit ? unit : "", centre);
    if (base && strcmp(base->unit, "s") == 0)
        base->epoch =
            lw_date_after(date_of(set, axis), -lw_timebase_coordinate(base, base->segments, 0));
    return base ? lw_axis_of_file(set->arena, base, set->shape->extent[axis]) : NULL;
}

static void read_units(const struct labelled *set, struct lw_array *array)
{
    for (int axis = array->shape.rank - 1; axis >= 0; axis--) {
        const char *const *units = list_of(set, axis, "value_units", "units");
        if (!units)
            continue;
        const char **known =
            LW_NEW_ARRAY(set->arena, const char *, (size_t)array->shape.extent[axis]);
        for (int64_t i = 0; i < array->shape.extent[axis]; i++)
            known[i] = *units[i] ? units[i] : NULL;
        lw_array_set_units(set->arena, array, axis, known);
        if (array->unit || lw_array_unit_axis(array) >= 0)
            return;
    }
    array->unit = text_of(set, "unit");
    array->unit = array->unit ? array->unit : text_of(set, "units");
}

void lw_hdf5_read_labels(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t dataset,
                         bool samples_first, struct lw_array *array)
{
    int last = array->shape.rank - 1;
    bool is_turned =
        samples_first && last > 0 && H5Aexists(dataset, lw_hdf5_axis_key(last, "unit").text) <= 0;
    struct labelled set = {arena,
                           hdf5,
                           dataset,
                           &array->shape,
                           .samples = is_turned ? 0 : last,
                           .channels = is_turned ? last : last - 1};
    for (int axis = 0; axis <= last; axis++)
        array->axes[axis] = read_axis(&set, axis);
    read_units(&set, array);
}
