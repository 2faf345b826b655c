#include "io/formats/hdf5/internal.h"

#include <inttypes.h>

// Returns the rank, or 0 if the dataset is not chunked.
static int chunk_of(const struct lw_hdf5_dataset *set, hsize_t sides[static H5S_MAX_RANK])
{
    int rank = H5Pget_layout(set->creation) == H5D_CHUNKED
                   ? H5Pget_chunk(set->creation, H5S_MAX_RANK, sides)
                   : 0;
    for (int axis = 0; axis < rank; axis++)
        sides[axis] = MAX(sides[axis], 1);
    return MAX(rank, 0);
}

// The library counts the chunks in one pass over its index.
const char *lw_hdf5_unwritten(struct lw_arena *arena, const struct lw_hdf5_dataset *set)
{
    hsize_t sides[H5S_MAX_RANK], extents[H5S_MAX_RANK] = {0};
    LW_HDF5_LOCAL space = H5Dget_space(set->id);
    H5Sget_simple_extent_dims(space, extents, NULL);
    int rank = chunk_of(set, sides);
    hsize_t total = 1;
    for (int axis = 0; axis < rank; axis++)
        total *= howmany(extents[axis], sides[axis]);
    hsize_t written = 0;
    if (rank == 0)
        written = H5Pget_external_count(set->creation) > 0 || H5Dget_storage_size(set->id) > 0;
    else if (H5Dget_num_chunks(set->id, space, &written) < 0)
        return NULL; // reading will fail, and say where
    if (written >= total || H5Sget_simple_extent_npoints(space) <= 0)
        return NULL;
    if (written == 0)
        return "was never written, and reads as its fill value";
    return lw_arena_format(arena,
                           "is incomplete: %" PRIu64 " of its %" PRIu64
                           " chunks (%.3g%%) were never "
                           "written, and read as its fill value",
                           (uint64_t)(total - written), (uint64_t)total,
                           100 * (double)(total - written) / (double)total);
}

// Stops at the first missing chunk, and so looks up no more chunks than the file has.
bool lw_hdf5_selects_unwritten(const struct lw_hdf5_dataset *set, hid_t selection)
{
    hsize_t sides[H5S_MAX_RANK], first[H5S_MAX_RANK], last[H5S_MAX_RANK], corner[H5S_MAX_RANK];
    int rank = chunk_of(set, sides);
    if (rank == 0 || H5Sget_select_type(selection) != H5S_SEL_HYPERSLABS ||
        H5Sget_simple_extent_ndims(selection) != rank || H5Sget_select_npoints(selection) <= 0 ||
        H5Sget_select_bounds(selection, first, last) < 0)
        return true;
    for (int axis = 0; axis < rank; axis++)
        corner[axis] = first[axis] -= first[axis] % sides[axis];
    for (int axis = 0; axis >= 0;) {
        hsize_t bytes = 0;
        if (H5Dget_chunk_storage_size(set->id, corner, &bytes) < 0 || bytes == 0)
            return true;
        for (axis = rank - 1; axis >= 0 && (corner[axis] += sides[axis]) > last[axis]; axis--)
            corner[axis] = first[axis];
    }
    return false;
}
