#include "io/formats/hdf5/internal.h"

#include <inttypes.h>

static bool check_filters(const struct lw_hdf5_dataset *set, struct lw_error *error)
{
    for (int i = 0; i < H5Pget_nfilters(set->creation); i++) {
        char name[64] = "";
        H5Z_filter_t filter = H5Pget_filter2(set->creation, (unsigned)i, NULL, &(size_t){0}, NULL,
                                             sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return lw_fail(error, LW_CODE_FILE_IO,
                           "'%s' in %s needs the filter '%s' (number %d), which libhdf5 lacks "
                           "here; " LW_HDF5_FILTER_REMEDY,
                           set->path, set->hdf5->file->name, name, filter);
    }
    return true;
}

// How many bytes the file really has of a dataset that is stored in one piece.
static uint64_t bytes_present(const struct lw_hdf5_dataset *set)
{
    uint64_t stored = H5Dget_storage_size(set->id);
    uint64_t size = (uint64_t)set->hdf5->file->size;
    if (H5Pget_layout(set->creation) == H5D_COMPACT ||
        !lw_hdf5_share_a_file(set->hdf5->id, set->id))
        return stored;
    return MIN(stored, size - MIN(H5Dget_offset(set->id), size));
}

static bool check_size(const struct lw_hdf5_dataset *set, const struct lw_reader *reader,
                       struct lw_error *error)
{
    const struct lw_shape *shape = &reader->array.shape;
    LW_HDF5_LOCAL type = H5Dget_type(set->id);
    uint64_t size = MAX(H5Tget_size(type), 1);
    return H5Pget_layout(set->creation) == H5D_CHUNKED || H5Dget_storage_size(set->id) == 0 ||
           (uint64_t)lw_shape_count(shape) <= bytes_present(set) / size ||
           lw_fail(error, LW_CODE_END_OF_FILE,
                   "'%s' in %s claims the shape %s, but only %" PRIu64 " bytes of it are there",
                   set->path, reader->name, lw_shape_phrase(shape).text, bytes_present(set));
}

bool lw_hdf5_check_stored(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                          struct lw_error *error)
{
    return H5Pget_external_count(set->creation) > 0 ? lw_hdf5_check_external(arena, set, error)
                                                    : check_filters(set, error);
}

bool lw_hdf5_check_data(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                        struct lw_reader *reader, struct lw_error *error)
{
    if (H5Pget_layout(set->creation) == H5D_VIRTUAL)
        return lw_hdf5_check_virtual(arena, set, reader, error);
    const char *unwritten = lw_hdf5_unwritten(arena, set);
    if (unwritten)
        lw_reader_warn(arena, reader, "'%s' in %s %s", set->path, reader->name, unwritten);
    if (H5Pget_nfilters(set->creation) > 0 || H5Pget_external_count(set->creation) > 0)
        return lw_hdf5_check_stored(arena, set, error);
    return check_size(set, reader, error);
}

int64_t lw_hdf5_plain_start(const struct lw_hdf5_dataset *set, hid_t memory_type)
{
    LW_HDF5_LOCAL type = H5Dget_type(set->id);
    bool is_plain = H5Pget_layout(set->creation) == H5D_CONTIGUOUS &&
                    H5Pget_external_count(set->creation) == 0 && H5Dget_storage_size(set->id) > 0 &&
                    H5Tequal(type, memory_type) > 0 && lw_hdf5_share_a_file(set->hdf5->id, set->id);
    return is_plain ? (int64_t)H5Dget_offset(set->id) : 0;
}
