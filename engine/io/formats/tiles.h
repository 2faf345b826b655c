// Reads an array that can only be decoded a tile at a time. It keeps one layer of tiles across the
// axis along which the Read advances, and more only once it is asked to go back. So time is linear
// and memory flat in the length of that axis.
#pragma once

#include "io/formats/format.h"

struct lw_tiling {
    struct lw_shape shape; // of the stored array, which is not empty
    int64_t tile[LW_MAX_RANK];
    int axis; // along which the Read advances
    size_t value_bytes;

    // Fills a row-major array in the shape of a tile. Values past the array's edges are not used.
    bool (*load)(void *state, const int64_t *corner, void *into, struct lw_error *error);
    void *state;
};

size_t lw_tile_bytes(const struct lw_tiling *tiling);

// Among the stored axes of the reader's array, the one along which these options advance.
int lw_advancing_axis(const struct lw_reader *reader, const struct lw_read_options *options);

// Sets the reader's `read` and `state`. Nothing is loaded or allocated before the first read.
void lw_reader_use_tiles(struct lw_arena *arena, struct lw_reader *reader,
                         const struct lw_tiling *tiling);
