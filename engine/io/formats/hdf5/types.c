#include "io/formats/hdf5/internal.h"

static hid_t native_number(enum lw_dtype dtype)
{
    const hid_t types[LW_DTYPE_COUNT] = {
        [LW_I8] = H5T_NATIVE_INT8,    [LW_U8] = H5T_NATIVE_UINT8,   [LW_I16] = H5T_NATIVE_INT16,
        [LW_U16] = H5T_NATIVE_UINT16, [LW_I32] = H5T_NATIVE_INT32,  [LW_U32] = H5T_NATIVE_UINT32,
        [LW_I64] = H5T_NATIVE_INT64,  [LW_U64] = H5T_NATIVE_UINT64, [LW_F32] = H5T_NATIVE_FLOAT,
        [LW_F64] = H5T_NATIVE_DOUBLE};
    return types[dtype];
}

hid_t lw_hdf5_pair_of(hid_t part, const char *real, const char *imaginary)
{
    size_t size = H5Tget_size(part);
    hid_t pair = H5Tcreate(H5T_COMPOUND, 2 * size);
    H5Tinsert(pair, real, 0, part);
    H5Tinsert(pair, imaginary, size, part);
    return pair;
}

hid_t lw_hdf5_type_for(enum lw_dtype dtype)
{
    if (lw_dtype_kind(dtype) == LW_COMPLEX)
        return lw_hdf5_pair_of(native_number(lw_dtype_real(dtype)), "r", "i");
    if (dtype != LW_BOOL)
        return H5Tcopy(native_number(dtype));
    hid_t truth = H5Tenum_create(H5T_NATIVE_INT8);
    H5Tenum_insert(truth, "FALSE", &(int8_t){0});
    H5Tenum_insert(truth, "TRUE", &(int8_t){1});
    return truth;
}

// The smallest dtype that holds the numbers, or else the largest.
static enum lw_dtype dtype_of(hid_t type)
{
    static const enum lw_dtype integers[2][4] = {{LW_U8, LW_U16, LW_U32, LW_U64},
                                                 {LW_I8, LW_I16, LW_I32, LW_I64}};
    size_t size = H5Tget_size(type);
    if (H5Tget_class(type) == H5T_FLOAT)
        return size <= sizeof(float) ? LW_F32 : LW_F64;
    bool is_signed = H5Tget_class(type) == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_2;
    return integers[is_signed][(size > 1) + (size > 2) + (size > 4)];
}

static bool is_number(hid_t type)
{
    return H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_FLOAT;
}

// The byte order stays the file's: a map swaps faster than the library, and on the device.
static hid_t number_type(hid_t in_file, struct lw_storage *storage)
{
    H5T_order_t order = H5Tget_order(in_file) == H5T_ORDER_BE ? H5T_ORDER_BE : H5T_ORDER_LE;
    storage->dtype = dtype_of(in_file);
    storage->swapped =
        lw_dtype_size(storage->dtype) > 1 && (order == H5T_ORDER_BE) != LW_HOST_IS_BIG_ENDIAN;
    hid_t type = H5Tcopy(native_number(storage->dtype));
    H5Tset_order(type, order);
    return type;
}

static struct lw_phrase member_name(hid_t type, unsigned member)
{
    struct lw_phrase phrase = {""};
    char *name = H5Tget_member_name(type, member);
    lw_phrase_add(&phrase, "%s", name ? name : "");
    H5free_memory(name);
    return phrase;
}

// Which of just two members has the first name, if the other has the second; or else -1.
static int find_members(hid_t type, const char *first, const char *second)
{
    for (unsigned i = 0; H5Tget_nmembers(type) == 2 && i < 2; i++)
        if (strcasecmp(member_name(type, i).text, first) == 0 &&
            strcasecmp(member_name(type, 1 - i).text, second) == 0)
            return (int)i;
    return -1;
}

static hid_t complex_type(hid_t in_file, struct lw_storage *storage)
{
    static const char *const names[][2] = {
        {"r", "i"}, {"real", "imag"}, {"re", "im"}, {"real", "imaginary"}, {"i", "q"}};
    int real = -1;
    for (size_t i = 0; real < 0 && i < LW_COUNT(names); i++)
        real = find_members(in_file, names[i][0], names[i][1]);
    if (real < 0)
        return H5I_INVALID_HID;
    LW_HDF5_LOCAL first = H5Tget_member_type(in_file, 0);
    LW_HDF5_LOCAL second = H5Tget_member_type(in_file, 1);
    if (!is_number(first) || H5Tequal(first, second) <= 0)
        return H5I_INVALID_HID;
    LW_HDF5_LOCAL part = number_type(first, storage);
    storage->paired = !lw_dtype_is_floating(storage->dtype);
    if (!storage->paired)
        storage->dtype = lw_dtype_complex(storage->dtype);
    return lw_hdf5_pair_of(part, member_name(in_file, (unsigned)real).text,
                           member_name(in_file, 1 - (unsigned)real).text);
}

// Enumerations and bit fields are read as they are stored, and taken for integers.
static hid_t coded_type(hid_t in_file, hid_t base, struct lw_storage *storage)
{
    LW_HDF5_LOCAL number = number_type(base, storage);
    if (H5Tget_size(in_file) != H5Tget_size(number))
        return H5I_INVALID_HID;
    int8_t falsehood = 1;
    int member = H5Tget_class(in_file) == H5T_ENUM ? find_members(in_file, "false", "true") : -1;
    if (member >= 0 && H5Tget_size(in_file) == 1)
        H5Tget_member_value(in_file, (unsigned)member, &falsehood);
    if (falsehood == 0)
        storage->dtype = LW_BOOL;
    return H5Tcopy(in_file);
}

hid_t lw_hdf5_memory_type(hid_t in_file, struct lw_storage *storage)
{
    *storage = (struct lw_storage){0};
    if (is_number(in_file))
        return number_type(in_file, storage);
    if (H5Tget_class(in_file) == H5T_COMPOUND)
        return complex_type(in_file, storage);
    if (H5Tget_class(in_file) == H5T_BITFIELD)
        return coded_type(in_file, in_file, storage);
    if (H5Tget_class(in_file) != H5T_ENUM)
        return H5I_INVALID_HID;
    LW_HDF5_LOCAL base = H5Tget_super(in_file);
    return coded_type(in_file, base, storage);
}

const char *lw_hdf5_type_noun(hid_t type)
{
    switch (H5Tget_class(type)) {
    case H5T_STRING:
        return "text";
    case H5T_COMPOUND:
        return "records";
    case H5T_REFERENCE:
        return "references to other datasets";
    case H5T_VLEN:
    case H5T_ARRAY:
        return "an array in each element";
    default:
        return "opaque values";
    }
}

bool lw_hdf5_shape_of(hid_t dataset, struct lw_shape *shape)
{
    LW_HDF5_LOCAL space = H5Dget_space(dataset);
    struct lw_hdf5_extents extents = {0};
    int rank = H5Sget_simple_extent_ndims(space);
    if (rank < 0 || rank > LW_MAX_RANK || H5Sget_simple_extent_dims(space, extents.of, NULL) < 0)
        return false;
    *shape = (struct lw_shape){.rank = H5Sget_simple_extent_type(space) == H5S_NULL ? 1 : rank};
    for (int axis = 0; axis < rank; axis++) {
        if (extents.of[axis] > INT64_MAX)
            return false;
        shape->extent[axis] = (int64_t)extents.of[axis];
    }
    return lw_shape_fits(shape, LW_C128);
}

struct lw_hdf5_extents lw_hdf5_extents(int rank, const int64_t *numbers)
{
    struct lw_hdf5_extents extents = {0};
    for (int axis = 0; axis < rank; axis++)
        extents.of[axis] = (hsize_t)numbers[axis];
    return extents;
}

bool lw_hdf5_select(hid_t space, const int64_t *corner, const struct lw_shape *box)
{
    struct lw_hdf5_extents start = lw_hdf5_extents(box->rank, corner);
    struct lw_hdf5_extents count = lw_hdf5_extents(box->rank, box->extent);
    return box->rank == 0 ||
           H5Sselect_hyperslab(space, H5S_SELECT_SET, start.of, NULL, count.of, NULL) >= 0;
}

void *lw_hdf5_read_all(struct lw_arena *arena, hid_t group, const char *name, hid_t type,
                       int64_t *count)
{
    LW_HDF5_LOCAL dataset = H5Dopen2(group, name, H5P_DEFAULT);
    struct lw_shape shape;
    *count = 0;
    if (dataset < 0 || !lw_hdf5_shape_of(dataset, &shape) ||
        (hsize_t)lw_shape_count(&shape) / LW_DEFLATE_BEST_RATIO > H5Dget_storage_size(dataset))
        return NULL;
    void *values = lw_arena_alloc(arena, (size_t)lw_shape_count(&shape), H5Tget_size(type));
    if (H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0)
        return NULL;
    *count = lw_shape_count(&shape);
    return values;
}
