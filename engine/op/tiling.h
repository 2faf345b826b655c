// Cuts a map's elements into rectangular tiles. Columns run along the output's last axis. Rows run
// along the axis in which a transposed input lies, so that both sides use whole cache lines.
#pragma once

#include "op/loops.h"
#include "op/op.h"

enum {
    LW_TILING_OUTPUT = LW_MAX_INPUTS, // the output's place among the operands
    LW_TILING_OPERANDS
};

struct lw_tiling_axis {
    int64_t extent;
    int64_t stride[LW_TILING_OPERANDS];
};

struct lw_tiling {
    const struct lw_op *op;
    struct lw_tiling_axis axes[LW_MAX_RANK + 2]; // columns, rows, then the rest from the inside out
    int axis_count;
    int64_t rows, columns; // of a whole tile
    int64_t count;
};

struct lw_tile {
    int64_t rows, columns;
    int64_t start[LW_TILING_OPERANDS]; // each operand's first element
};

// No tile has more than `capacity` elements.
void lw_tiling_plan(struct lw_tiling *tiling, const struct lw_op *map, int64_t iterations,
                    int64_t capacity);

void lw_tiling_locate(const struct lw_tiling *tiling, int64_t index, struct lw_tile *tile);

struct lw_pitch lw_tiling_pitch(const struct lw_tiling *tiling, size_t operand);
