// Reads a dataset of an HDF5 file, or a variable of a MATLAB 7.3 file.
//
// A dataset that lies in the file as a plain array is read without the library, by any number of
// threads. Any other is read in tiles, each of which is whole chunks if they are compressed.
#include "io/formats/hdf5/internal.h"
#include "io/formats/module.h"

#include <inttypes.h>
#include <string.h>

enum {
    TILE_BYTES = 128 * 1024, // large enough to hide the library's cost for a call
    SHORTEST_RUN = 1024,     // of values along the last axis, where a tile may have any shape
    MOST_CHUNKS = 256,       // in a tile: the library takes some KiB for each
};

struct dataset {
    const struct lw_file *file;
    struct lw_hdf5_file *hdf5;
    const char *path;
    hid_t id, memory_type;
    struct lw_tiled_array tiling;
    const struct lw_hdf5_packing *packing; // or NULL
};

static bool read_box(const struct dataset *dataset, const int64_t *corner, void *into)
{
    static const int64_t origin[LW_MAX_RANK];
    const struct lw_tiled_array *tiling = &dataset->tiling;
    struct lw_shape box = {.rank = tiling->shape.rank};
    for (int axis = 0; axis < box.rank; axis++)
        box.extent[axis] = MIN(tiling->tile[axis], tiling->shape.extent[axis] - corner[axis]);
    struct lw_hdf5_extents tile = lw_hdf5_extents(box.rank, tiling->tile);
    LW_HDF5_LOCAL in_file = H5Dget_space(dataset->id);
    LW_HDF5_LOCAL in_memory = H5Screate_simple(box.rank, tile.of, NULL);
    return lw_hdf5_select(in_file, corner, &box) && lw_hdf5_select(in_memory, origin, &box) &&
           H5Dread(dataset->id, dataset->memory_type, in_memory, in_file, H5P_DEFAULT, into) >= 0;
}

// The library leaves alone what was never written, if the dataset has no fill value.
static bool load_tile(void *state, const int64_t *corner, void *into, struct lw_error *error)
{
    const struct dataset *dataset = state;
    memset(into, 0, lw_tile_bytes(&dataset->tiling));
    lw_hdf5_lock(dataset->file->name);
    bool loaded = read_box(dataset, corner, into) && !lw_hdf5_has_failed(dataset->hdf5);
    if (!loaded) {
        struct lw_shape place = {.rank = dataset->tiling.shape.rank};
        struct lw_phrase what = {""};
        memcpy(place.extent, corner, sizeof place.extent);
        lw_phrase_add(&what, "'%s' from index %s on", dataset->path, lw_shape_phrase(&place).text);
        lw_hdf5_fail_to_read(dataset->hdf5, what.text, error);
    }
    lw_hdf5_unlock();
    if (loaded && dataset->packing)
        lw_hdf5_unpack(dataset->packing, &dataset->tiling, corner, into);
    return loaded;
}

// The smallest box worth reading. Part of a chunk costs as much as all, if a filter must undo it.
static void choose_grain(struct lw_tiled_array *tiling, hid_t creation, int64_t advance)
{
    int last = tiling->shape.rank - 1;
    struct lw_hdf5_extents chunk = {0};
    bool chunked = H5Pget_layout(creation) == H5D_CHUNKED &&
                   H5Pget_chunk(creation, LW_MAX_RANK, chunk.of) == tiling->shape.rank;
    for (int axis = 0; axis <= last; axis++) {
        int64_t shortest = axis == last ? SHORTEST_RUN : 1;
        int64_t side = chunked ? MAX((int64_t)chunk.of[axis], 1) : shortest;
        if (axis == tiling->axis && H5Pget_nfilters(creation) == 0)
            side = MIN(side, MAX(advance, shortest));
        tiling->tile[axis] = MIN(side, tiling->shape.extent[axis]);
    }
}

// Growth along the advancing axis comes last, since that alone adds to the memory held.
static void grow_tile(struct lw_tiled_array *tiling)
{
    int64_t grains = 1;
    for (int step = tiling->shape.rank - 1; step >= 0; step--) {
        int axis = step == 0 ? tiling->axis : step - (step <= tiling->axis);
        int64_t extent = tiling->shape.extent[axis];
        int64_t factor = MIN(TILE_BYTES / (int64_t)lw_tile_bytes(tiling), MOST_CHUNKS / grains);
        factor = MAX(MIN(factor, howmany(extent, tiling->tile[axis])), 1);
        tiling->tile[axis] = MIN(tiling->tile[axis] * factor, extent);
        grains *= factor;
    }
}

struct opening {
    struct lw_arena *arena;
    const struct lw_read_options *options;
    struct dataset *dataset;
    struct lw_reader *reader;
    struct lw_error *error;
    bool opened;
};

// The library converts the numbers to the values' type, and they are unpacked where they land.
static bool take_packing(const struct opening *opening, const struct lw_hdf5_dataset *set)
{
    struct dataset *dataset = opening->dataset;
    struct lw_reader *reader = opening->reader;
    if (!lw_hdf5_find_packing(opening->arena, set, &reader->array, &dataset->packing,
                              opening->error))
        return false;
    if (!dataset->packing)
        return true;
    reader->array.dtype = reader->storage.dtype = dataset->packing->dtype;
    reader->storage.swapped = false;
    reader->is_scaled = lw_hdf5_packing_scales(dataset->packing);
    lw_hdf5_release(&dataset->memory_type);
    dataset->memory_type = lw_hdf5_type_for(dataset->packing->dtype);
    return true;
}

static bool choose_access(const struct opening *opening)
{
    struct dataset *dataset = opening->dataset;
    struct lw_reader *reader = opening->reader;
    LW_HDF5_LOCAL creation = H5Dget_create_plist(dataset->id);
    if (creation < 0)
        return lw_hdf5_fail(dataset->hdf5, "read", opening->error);
    struct lw_hdf5_dataset set = {dataset->hdf5, dataset->path, dataset->id, creation};
    if (!lw_hdf5_check_data(opening->arena, &set, reader, opening->error) ||
        !take_packing(opening, &set))
        return false;
    reader->may_be_empty = true;
    lw_hdf5_label_series(opening->arena, &set, reader);
    int64_t start = dataset->packing ? 0 : lw_hdf5_plain_start(&set, dataset->memory_type);
    if (start > 0 || lw_shape_count(&reader->array.shape) == 0) {
        lw_reader_use_file(opening->arena, reader, dataset->file, start);
        return true;
    }
    struct lw_tiled_array *tiling = &dataset->tiling;
    tiling->axis = lw_advancing_axis(reader, opening->options);
    tiling->value_bytes = (size_t)lw_storage_size(&reader->storage);
    tiling->load = load_tile;
    tiling->state = dataset;
    choose_grain(tiling, creation, MAX(opening->options->block, opening->options->frames));
    grow_tile(tiling);
    lw_reader_use_tiles(opening->arena, reader, tiling);
    return true;
}

static bool describe(const struct opening *opening)
{
    struct dataset *dataset = opening->dataset;
    struct lw_reader *reader = opening->reader;
    const char *noun;
    if (!lw_hdf5_holds_numbers(dataset->hdf5, dataset->id, &noun))
        return lw_fail(opening->error, LW_CODE_BAD_ARGUMENT, "'%s' in %s holds %s, and not numbers",
                       dataset->path, reader->name, noun);
    if (!lw_hdf5_shape_of(dataset->id, &dataset->tiling.shape))
        return lw_fail(opening->error, LW_CODE_FILE_IO,
                       "'%s' in %s has more than %d axes, or a size that overflows 63 bits",
                       dataset->path, reader->name, LW_MAX_RANK);
    LW_HDF5_LOCAL type = H5Dget_type(dataset->id);
    dataset->memory_type = lw_hdf5_memory_type(type, &reader->storage);
    enum lw_dtype dtype = reader->storage.dtype;
    reader->array =
        (struct lw_array){.dtype = reader->storage.paired ? lw_dtype_complex(dtype) : dtype,
                          .shape = dataset->tiling.shape};
    lw_hdf5_take_matlab_view(dataset->hdf5, dataset->id, reader);
    lw_hdf5_read_labels(opening->arena, dataset->hdf5, dataset->id, opening->options->samples_first,
                        &reader->array);
    if (dataset->hdf5->damaged_heap)
        lw_reader_warn(opening->arena, reader,
                       "%s has damaged text in its heap at byte %" PRIu64
                       ", so some labels are left out",
                       reader->name, dataset->hdf5->damaged_heap);
    return true;
}

static void open_dataset(void *context)
{
    struct opening *opening = context;
    struct dataset *dataset = opening->dataset;
    dataset->id =
        lw_hdf5_choose_dataset(opening->arena, dataset->hdf5, &dataset->path, opening->error);
    if (dataset->id >= 0 && lw_hdf5_is_sparse(dataset->id))
        opening->opened = lw_hdf5_open_sparse(opening->arena, dataset->hdf5, dataset->id,
                                              dataset->path, opening->reader, opening->error);
    else
        opening->opened = dataset->id >= 0 && describe(opening) && choose_access(opening);
}

static void close_dataset(void *state)
{
    const struct dataset *dataset = state;
    lw_hdf5_lock(dataset->file->name);
    lw_hdf5_release(&dataset->memory_type);
    lw_hdf5_release(&dataset->id);
    lw_hdf5_unlock();
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    struct dataset *dataset = LW_NEW(arena, struct dataset);
    *dataset = (struct dataset){.file = file,
                                .hdf5 = lw_hdf5_open_input(arena, file, error),
                                .path = options->dataset,
                                .id = H5I_INVALID_HID,
                                .memory_type = H5I_INVALID_HID};
    if (!dataset->hdf5)
        return false;
    lw_arena_defer(arena, close_dataset, dataset);
    struct opening opening = {arena, options, dataset, reader, error, false};
    lw_hdf5_with_arena(arena, file->name, open_dataset, &opening);
    return opening.opened;
}

struct listing {
    struct lw_arena *arena;
    struct lw_hdf5_file *hdf5;
    struct lw_contents *contents;
    struct lw_error *error;
    bool listed;
};

static void list_datasets(void *context)
{
    struct listing *listing = context;
    listing->listed = lw_hdf5_find_datasets(listing->arena, listing->hdf5, false, listing->contents,
                                            listing->error);
}

static bool list_contents(struct lw_arena *arena, const struct lw_file *file,
                          struct lw_contents *contents, struct lw_error *error)
{
    struct listing listing = {arena, lw_hdf5_open_input(arena, file, error), contents, error,
                              false};
    if (listing.hdf5)
        lw_hdf5_with_arena(arena, file->name, list_datasets, &listing);
    return listing.listed;
}

const void *const lw_module_table =
    &(const struct lw_codec){.open = open_reader, .list = list_contents, .writer = &lw_hdf5_writer};
