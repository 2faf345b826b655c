#include "io/formats/hdf5/internal.h"

#include <string.h>

static enum lw_dtype dtype_of_class(const char *class)
{
    static const char *const classes[LW_DTYPE_COUNT] = {
        [LW_I8] = "int8",    [LW_U8] = "uint8",    [LW_I16] = "int16", [LW_U16] = "uint16",
        [LW_I32] = "int32",  [LW_U32] = "uint32",  [LW_I64] = "int64", [LW_U64] = "uint64",
        [LW_F32] = "single", [LW_BOOL] = "logical"};
    for (enum lw_dtype dtype = 0; dtype < LW_COUNT(classes); dtype++)
        if (classes[dtype] && strcmp(classes[dtype], class) == 0)
            return dtype;
    return LW_F64;
}

// MATLAB stores an empty array's shape as the dataset's values.
static struct lw_shape empty_shape(hid_t dataset, int64_t rank)
{
    struct lw_shape shape = {.rank = rank <= LW_MAX_RANK ? (int)rank : 0};
    bool is_sound = shape.rank > 0 && H5Dread(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL,
                                              H5P_DEFAULT, shape.extent) >= 0;
    for (int axis = 0; axis < shape.rank; axis++)
        is_sound &= shape.extent[axis] >= 0;
    return is_sound && lw_shape_fits(&shape, LW_C128) && lw_shape_count(&shape) == 0
               ? shape
               : (struct lw_shape){.rank = 2};
}

// MATLAB's arrays are column-major, so HDF5 has their axes reversed.
void lw_hdf5_take_matlab_view(struct lw_hdf5_file *hdf5, hid_t dataset, struct lw_reader *reader)
{
    struct lw_phrase class = lw_hdf5_word(hdf5, dataset, "MATLAB_class");
    struct lw_shape stored = reader->array.shape;
    enum lw_dtype dtype = dtype_of_class(class.text);
    if (!class.text[0])
        return;
    reader->storage.order = LW_COLUMN_MAJOR;
    for (int axis = 0; axis < stored.rank; axis++)
        reader->array.shape.extent[axis] = stored.extent[stored.rank - 1 - axis];
    if (lw_hdf5_number(dataset, "MATLAB_empty") != 0) {
        reader->array = (struct lw_array){.dtype = dtype,
                                          .shape = empty_shape(dataset, lw_shape_count(&stored))};
        reader->storage = (struct lw_storage){.dtype = dtype};
    } else if (dtype == LW_BOOL && reader->array.dtype == LW_U8) {
        reader->array.dtype = LW_BOOL;
    }
}

bool lw_hdf5_is_sparse(hid_t object)
{
    return H5Iget_type(object) == H5I_GROUP && H5Aexists(object, "MATLAB_sparse") > 0;
}

static bool is_complex(hid_t group)
{
    LW_HDF5_LOCAL data = H5Dopen2(group, "data", H5P_DEFAULT);
    LW_HDF5_LOCAL type = H5Dget_type(data);
    return H5Tget_class(type) == H5T_COMPOUND;
}

// Column j has entries jc[j] to jc[j + 1] of `ir` and `data`, which a matrix of zeros lacks.
static bool read_entries(struct lw_arena *arena, hid_t group, struct lw_sparse *sparse)
{
    int64_t parts = lw_dtype_kind(sparse->dtype) == LW_COMPLEX ? 2 : 1;
    LW_HDF5_LOCAL type = parts == 2 ? lw_hdf5_pair_of(H5T_NATIVE_DOUBLE, "real", "imag")
                                    : H5Tcopy(H5T_NATIVE_DOUBLE);
    int64_t start_count, row_count, value_count;
    const int64_t *starts = lw_hdf5_read_all(arena, group, "jc", H5T_NATIVE_INT64, &start_count);
    const int64_t *rows = lw_hdf5_read_all(arena, group, "ir", H5T_NATIVE_INT64, &row_count);
    const double *values = lw_hdf5_read_all(arena, group, "data", type, &value_count);
    sparse->columns = start_count - 1;
    if (start_count == 0 || starts[0] != 0)
        return false;
    for (int64_t column = 0; column < sparse->columns; column++) {
        int64_t end = starts[column + 1];
        if (end < starts[column] || end > row_count || end > value_count)
            return false;
        for (int64_t i = starts[column]; i < end; i++)
            LW_PUSH(arena, sparse->entries,
                    (struct lw_sparse_entry){
                        rows[i], column, {values[i * parts], parts == 2 ? values[2 * i + 1] : 0}});
    }
    return true;
}

bool lw_hdf5_open_sparse(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t group,
                         const char *path, struct lw_reader *reader, struct lw_error *error)
{
    struct lw_sparse *sparse = LW_NEW(arena, struct lw_sparse);
    enum lw_dtype dtype = dtype_of_class(lw_hdf5_word(hdf5, group, "MATLAB_class").text);
    double rows = lw_hdf5_number(group, "MATLAB_sparse");
    sparse->rows = rows >= 0 && rows < 0x1p53 ? (int64_t)rows : -1;
    sparse->dtype = is_complex(group) ? lw_dtype_complex(dtype) : dtype;
    return (read_entries(arena, group, sparse) && lw_reader_use_sparse(reader, sparse)) ||
           lw_fail(error, LW_CODE_FILE_IO,
                   "the sparse matrix '%s' in %s is damaged: its entries do not fit its shape",
                   path, reader->name);
}
