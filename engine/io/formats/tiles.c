#include "io/formats/support.h"

#include <stdlib.h>
#include <string.h>

enum {
    NO_LAYER = -1
};

struct slot {
    char *values; // NULL until it is first used
    int64_t layer;
};

// A tile's layer is its place along the advancing axis, and its lane its place along the others.
// Each lane has a ring of `depth` slots.
struct cache {
    struct lw_tiled_array tiling;
    int64_t lanes, depth;
    struct slot *slots;
};

// Where a value lies among the tiles.
struct place {
    int64_t corner[LW_MAX_RANK];
    int64_t layer, lane;
    int64_t within; // its index in its tile
    int64_t run;    // how many values from there adjoin both in the tile and in the array
};

size_t lw_tile_bytes(const struct lw_tiled_array *tiling)
{
    size_t bytes = tiling->value_bytes;
    for (int axis = 0; axis < tiling->shape.rank; axis++)
        bytes *= (size_t)tiling->tile[axis];
    return bytes;
}

static int64_t tiles_along(const struct lw_tiled_array *tiling, int axis)
{
    return howmany(tiling->shape.extent[axis], tiling->tile[axis]);
}

static struct place locate(const struct lw_tiled_array *tiling, int64_t value)
{
    struct place place = {0};
    int64_t stride = 1;
    int64_t lanes = 1;
    bool adjoins = true;
    for (int axis = tiling->shape.rank - 1; axis >= 0; axis--) {
        int64_t extent = tiling->shape.extent[axis];
        int64_t side = tiling->tile[axis];
        int64_t index = value % extent;
        value /= extent;
        place.corner[axis] = index - index % side;
        place.within += index % side * stride;
        if (adjoins)
            place.run = MIN(side, extent - place.corner[axis]) * stride - place.within;
        adjoins = adjoins && side == extent;
        stride *= side;
        if (axis == tiling->axis) {
            place.layer = index / side;
        } else {
            place.lane += index / side * lanes;
            lanes *= tiles_along(tiling, axis);
        }
    }
    return place;
}

static struct slot *slot_for(const struct cache *cache, int64_t lane, int64_t layer)
{
    return &cache->slots[layer % cache->depth * cache->lanes + lane];
}

// Doubles the depth. Layers in different slots stay in different slots, so no tile is lost.
static bool deepen(struct cache *cache, struct lw_error *error)
{
    struct cache old = *cache;
    struct slot *slots =
        calloc((size_t)cache->lanes, (size_t)MAX(2 * old.depth, 1) * sizeof *slots);
    if (!slots)
        return lw_fail_memory(error);
    cache->slots = slots;
    cache->depth = MAX(2 * old.depth, 1);
    for (int64_t i = 0; old.slots && i < old.depth * old.lanes; i++) {
        if (old.slots[i].values && old.slots[i].layer != NO_LAYER)
            *slot_for(cache, i % old.lanes, old.slots[i].layer) = old.slots[i];
        else
            free(old.slots[i].values);
    }
    free(old.slots);
    return true;
}

static const char *tile_at(struct cache *cache, const struct place *place, struct lw_error *error)
{
    const struct slot *held = cache->slots ? slot_for(cache, place->lane, place->layer) : NULL;
    // A reader that has gone back so far once, as a group does for each row, will do so again.
    int64_t span = held && held->values ? held->layer - place->layer : 0;
    while (cache->depth <= MAX(span, 0))
        if (!deepen(cache, error))
            return NULL;
    struct slot *slot = slot_for(cache, place->lane, place->layer);
    if (slot->values && slot->layer == place->layer)
        return slot->values;
    if (!slot->values)
        slot->values = malloc(lw_tile_bytes(&cache->tiling));
    bool loaded = slot->values
                      ? cache->tiling.load(cache->tiling.state, place->corner, slot->values, error)
                      : lw_fail_memory(error);
    slot->layer = loaded ? place->layer : NO_LAYER;
    return loaded ? slot->values : NULL;
}

static bool read_bytes(void *state, int64_t position, size_t bytes, void *into,
                       struct lw_error *error)
{
    struct cache *cache = state;
    size_t value_bytes = cache->tiling.value_bytes;
    for (size_t done = 0; done < bytes;) {
        struct place place =
            locate(&cache->tiling, (position + (int64_t)done) / (int64_t)value_bytes);
        const char *tile = tile_at(cache, &place, error);
        if (!tile)
            return false;
        size_t length = MIN((size_t)place.run * value_bytes, bytes - done);
        memcpy((char *)into + done, tile + (size_t)place.within * value_bytes, length);
        done += length;
    }
    return true;
}

static void free_tiles(void *state)
{
    struct cache *cache = state;
    for (int64_t i = 0; i < cache->depth * cache->lanes; i++)
        free(cache->slots[i].values);
    free(cache->slots);
}

int lw_advancing_axis(const struct lw_reader *reader, const struct lw_read_options *options)
{
    const struct lw_shape *shape = &reader->array.shape;
    enum lw_order order = reader->storage.order;
    int cut = options->block ? shape->rank - 1 : 0;
    if (shape->rank > 0 && (options->block || options->frames))
        return lw_stored_axis(order, shape->rank, (cut + options->samples_first) % shape->rank);
    int slowest = MAX(shape->rank - 1, 0);
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extent[axis] > 1)
            slowest = MIN(slowest, lw_stored_axis(order, shape->rank, axis));
    return slowest;
}

void lw_reader_use_tiles(struct lw_arena *arena, struct lw_reader *reader,
                         const struct lw_tiled_array *tiling)
{
    struct cache *cache = LW_NEW(arena, struct cache);
    *cache = (struct cache){.tiling = *tiling, .lanes = 1};
    if (tiling->shape.rank == 0) {
        cache->tiling.shape = (struct lw_shape){.rank = 1, .extent = {1}};
        cache->tiling.tile[0] = 1;
    }
    for (int axis = 0; axis < tiling->shape.rank; axis++)
        cache->lanes *= axis == tiling->axis ? 1 : tiles_along(tiling, axis);
    lw_arena_defer(arena, free_tiles, cache);
    reader->read = read_bytes;
    reader->state = cache;
}
