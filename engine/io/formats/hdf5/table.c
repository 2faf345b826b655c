#include "io/formats/hdf5/internal.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "os/text.h"

static struct lw_phrase key_of(enum lw_hdf5_table_kind kind, int axis)
{
    return lw_hdf5_axis_key(axis, kind == LW_HDF5_SEGMENTS ? "segments" : "coordinates");
}

// The caller releases it.
static hid_t type_of(enum lw_hdf5_table_kind kind)
{
    if (kind == LW_HDF5_COORDINATES)
        return H5Tcopy(H5T_NATIVE_DOUBLE);
    hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(struct lw_segment));
    H5Tinsert(type, "first", offsetof(struct lw_segment, first), H5T_NATIVE_INT64);
    H5Tinsert(type, "start", offsetof(struct lw_segment, start), H5T_NATIVE_DOUBLE);
    H5Tinsert(type, "step", offsetof(struct lw_segment, step), H5T_NATIVE_DOUBLE);
    H5Tinsert(type, "centre", offsetof(struct lw_segment, centre), H5T_NATIVE_DOUBLE);
    return type;
}

enum lw_hdf5_table_kind lw_hdf5_table_of(hid_t data, int axis)
{
    if (H5Aexists(data, key_of(LW_HDF5_SEGMENTS, axis).text) > 0)
        return LW_HDF5_SEGMENTS;
    return H5Aexists(data, key_of(LW_HDF5_COORDINATES, axis).text) > 0 ? LW_HDF5_COORDINATES
                                                                       : LW_HDF5_NO_TABLE;
}

bool lw_hdf5_is_table_path(const char *path)
{
    path += path[0] == '/';
    return !strchr(path, '/') && (lw_wildcard_matches("axis[0-7]_segments*", path) ||
                                  lw_wildcard_matches("axis[0-7]_coordinates*", path));
}

static struct lw_phrase path_of(struct lw_hdf5_file *hdf5, hid_t data, int axis)
{
    return lw_hdf5_word(hdf5, data, key_of(lw_hdf5_table_of(data, axis), axis).text);
}

// -1 unless the table has one axis.
static int64_t count_rows(hid_t table)
{
    struct lw_shape shape;
    return table >= 0 && lw_hdf5_shape_of(table, &shape) && shape.rank == 1 ? shape.extent[0] : -1;
}

// Writes `from`, or if that is NULL reads.
static bool transfer(hid_t table, enum lw_hdf5_table_kind kind, int64_t first, int64_t count,
                     const void *from, void *into)
{
    LW_HDF5_LOCAL type = type_of(kind);
    LW_HDF5_LOCAL in_file = H5Dget_space(table);
    LW_HDF5_LOCAL in_memory = H5Screate_simple(1, &(hsize_t){(hsize_t)count}, NULL);
    return lw_hdf5_select(in_file, &first, &(struct lw_shape){1, {count}}) &&
           (from ? H5Dwrite(table, type, in_memory, in_file, H5P_DEFAULT, from)
                 : H5Dread(table, type, in_memory, in_file, H5P_DEFAULT, into)) >= 0;
}

// Counts the rows that are in order, from the first on. A kill may leave others after them.
static size_t count_sound(const struct lw_segment *rows, size_t count, int64_t length)
{
    size_t sound = 0;
    while (sound < count && rows[sound].first < length &&
           (sound == 0 ? rows->first == 0 : rows[sound].first > rows[sound - 1].first)) {
        if (!isfinite(rows[sound].start + rows[sound].step + rows[sound].centre))
            return 0;
        sound++;
    }
    return sound;
}

// A table larger than its file is refused, since it must all be held in memory.
const void *lw_hdf5_table_read(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t data,
                               int axis, int64_t length, size_t *count)
{
    enum lw_hdf5_table_kind kind = lw_hdf5_table_of(data, axis);
    LW_HDF5_LOCAL table = H5Dopen2(data, path_of(hdf5, data, axis).text, H5P_DEFAULT);
    int64_t present = count_rows(table);
    int64_t rows = kind == LW_HDF5_SEGMENTS ? present : length;
    if (rows < 1 || rows > present || rows > hdf5->file->size)
        return NULL;
    *count = (size_t)rows;
    void *values = lw_arena_alloc(
        arena, *count, kind == LW_HDF5_SEGMENTS ? sizeof(struct lw_segment) : sizeof(double));
    if (!transfer(table, kind, 0, rows, NULL, values))
        return NULL;
    if (kind == LW_HDF5_SEGMENTS)
        *count = count_sound(values, *count, length);
    for (size_t i = 0; i < *count; i++)
        if (kind == LW_HDF5_SEGMENTS
                ? ((struct lw_segment *)values)[i].step == 0 && length > hdf5->file->size
                : !isfinite(((double *)values)[i]))
            return NULL;
    return *count > 0 ? values : NULL;
}

bool lw_hdf5_table_can_grow(struct lw_hdf5_file *hdf5, hid_t data, int axis)
{
    if (!lw_hdf5_table_of(data, axis))
        return true;
    struct lw_phrase path = path_of(hdf5, data, axis);
    LW_HDF5_LOCAL table = H5Dopen2(data, path.text, H5P_DEFAULT);
    LW_HDF5_LOCAL space = H5Dget_space(table);
    hsize_t limit = 0;
    return lw_hdf5_is_table_path(path.text) && count_rows(table) >= 0 &&
           H5Sget_simple_extent_dims(space, NULL, &limit) == 1 && limit == H5S_UNLIMITED;
}

static bool resize(struct lw_hdf5_table *table, int64_t rows)
{
    table->rows = rows;
    return H5Dset_extent(table->id, &(hsize_t){(hsize_t)rows}) >= 0;
}

// The driver keeps the cause of a failure, for lw_hdf5_fail to give.
static bool commit(struct lw_hdf5_file *hdf5)
{
    return lw_hdf5_commit(hdf5, &(struct lw_error){0});
}

// The space that a shortened table frees must not be reused while the file still refers to it.
bool lw_hdf5_table_resume(struct lw_hdf5_table *table, struct lw_hdf5_file *hdf5, hid_t data,
                          int axis, int64_t length)
{
    table->kind = lw_hdf5_table_of(data, axis);
    if (!table->kind)
        return true;
    table->id = H5Dopen2(data, path_of(hdf5, data, axis).text, H5P_DEFAULT);
    table->rows = count_rows(table->id);
    int64_t rows = table->kind == LW_HDF5_SEGMENTS ? table->rows : length;
    for (; table->kind == LW_HDF5_SEGMENTS && rows > 0; rows--) {
        struct lw_segment last = {0};
        if (!transfer(table->id, table->kind, rows - 1, 1, NULL, &last))
            return false;
        if (last.first < length && (last.first > 0 || rows == 1))
            break;
    }
    return table->rows >= 0 && (rows == table->rows || (resize(table, rows) && commit(hdf5)));
}

// The table is committed before the data names it, so that no kill leaves a name without a table.
bool lw_hdf5_table_create(struct lw_hdf5_table *table, enum lw_hdf5_table_kind kind,
                          struct lw_hdf5_file *hdf5, hid_t data, int axis,
                          const struct lw_segment *first, int64_t length)
{
    struct lw_phrase key = key_of(kind, axis);
    struct lw_phrase path = {""};
    lw_phrase_add(&path, "/%s", key.text);
    for (int number = 2; H5Lexists(hdf5->id, path.text, H5P_DEFAULT) > 0; number++) {
        path.text[0] = '\0';
        lw_phrase_add(&path, "/%s_%d", key.text, number);
    }
    LW_HDF5_LOCAL type = type_of(kind);
    LW_HDF5_LOCAL space = H5Screate_simple(1, &(hsize_t){0}, &(hsize_t){H5S_UNLIMITED});
    LW_HDF5_LOCAL creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(creation, false);
    H5Pset_chunk(creation, 1, &(hsize_t){LW_HDF5_ROWS_AT_ONCE});
    table->kind = kind;
    table->id = H5Dcreate2(hdf5->id, path.text, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    return table->id >= 0 && lw_hdf5_table_add(table, first, length, length == 0) &&
           lw_hdf5_table_flush(table) && commit(hdf5) &&
           lw_hdf5_set_text(data, key.text, path.text);
}

bool lw_hdf5_table_flush(struct lw_hdf5_table *table)
{
    int64_t count = (int64_t)table->held;
    table->held = 0;
    return count == 0 ||
           (resize(table, table->rows + count) &&
            transfer(table->id, table->kind, table->rows - count, count, table->segments, NULL));
}

bool lw_hdf5_table_add(struct lw_hdf5_table *table, const struct lw_segment *stamp, int64_t count,
                       bool follows_on)
{
    int64_t rows = table->kind == LW_HDF5_COORDINATES ? count : !follows_on;
    for (int64_t i = 0; i < rows; i++) {
        if (table->held == LW_HDF5_ROWS_AT_ONCE && !lw_hdf5_table_flush(table))
            return false;
        if (table->kind == LW_HDF5_COORDINATES)
            table->coordinates[table->held++] = lw_segment_coordinate(stamp, stamp->first + i);
        else
            table->segments[table->held++] = *stamp;
    }
    return true;
}
