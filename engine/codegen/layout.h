// How a map's threads walk its elements.
#pragma once

#include "op/op.h"

struct lw_walk {
    int64_t offset, stride[LW_MAX_RANK + 1];
    bool staged; // read along the tile's rows axis into shared memory
};

// The iteration axis and the output's axes, merged wherever every input allows it.
struct lw_layout {
    int rank;
    int64_t extent[LW_MAX_RANK + 1]; // the first is to be multiplied by the iterations
    struct lw_walk output, inputs[LW_MAX_INPUTS];
    int64_t largest_index;

    // Where inputs run along another axis than the output, a group takes a tile of that axis
    // (rows) and the last (columns), so that reads and writes are both of neighbouring elements.
    bool tiled;
    int row_axis;
    int64_t tile_rows, tile_columns; // powers of two
};

struct lw_layout lw_layout_of(const struct lw_op *map);
