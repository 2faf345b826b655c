// How a map's threads walk its elements.
#pragma once

#include "codegen/needs.h"

enum {
    LW_LAYOUT_AXES = LW_MAX_RANK + 2
};

// A number that is linear in an element's place along the layout's axes.
struct lw_walk {
    int64_t offset, stride[LW_LAYOUT_AXES];
    bool staged; // read along the tile's rows axis into shared memory
};

// The iteration axis, the output's axes and then the fold's, merged wherever the expression and
// every input allow it.
struct lw_layout {
    struct lw_needs needs;
    int rank;
    int kept_rank;                  // the axes before the fold's
    int64_t extent[LW_LAYOUT_AXES]; // the first is to be multiplied by the iterations
    struct lw_walk output, inputs[LW_MAX_INPUTS];
    struct lw_walk indices[LW_MAX_RANK], iteration; // those that the expression needs
    int64_t largest_index;
    int64_t steps; // how many elements a thread should read at a time

    // Where inputs run along another axis than the output, a group takes a tile of that axis
    // (rows) and the last (columns), so that reads and writes are both of neighbouring elements.
    // Never for a fold.
    bool tiled;
    int row_axis;
    int64_t tile_rows, tile_columns; // powers of two
};

struct lw_layout lw_layout_of(struct lw_arena *arena, const struct lw_op *map);

// The axis along which an input's elements lie closest, the last one if that is as good as any.
int lw_layout_closest_axis(const struct lw_layout *layout, size_t input);
