// Cuts a map's domain into rectangular tiles. Columns run along an axis of the output, as a rule
// its last. In a fold, rows run along a folded axis. Otherwise they run along the axis in which a
// transposed input lies, so that both sides use whole cache lines.
#pragma once

#include "eval/evaluate.h"
#include "eval/loops.h"

enum {
    // The inputs, the output, and counters of each axis, of the iteration and of the fold.
    LW_MAX_OPERANDS = LW_MAX_INPUTS + 1 + LW_MAX_RANK + 2
};

// Everything with strides over the domain: the inputs, the output, and then counters. A counter has
// no memory, and its value is its offset, so it stays right when axes are merged and reordered.
struct lw_operands {
    struct lw_view *views;
    size_t output, count;
};

struct lw_tiling_axis {
    int64_t extent;
    int64_t piece, pieces; // a tile's extent along the axis, and the number of tiles
    int64_t stride[LW_MAX_OPERANDS];
};

struct lw_tiling {
    const struct lw_operands *operands;
    int64_t origin[LW_MAX_OPERANDS];             // each operand's first element
    struct lw_tiling_axis axes[LW_MAX_RANK + 3]; // the first changes fastest from tile to tile
    int axis_count, row_axis, column_axis;
    int64_t area; // of a whole tile
    int64_t count;
    int64_t fold_count; // this many consecutive tiles fold into the same output elements
};

struct lw_tile {
    int64_t rows, columns;
    int64_t start[LW_MAX_OPERANDS]; // each operand's first element
};

struct lw_tile_limits {
    int64_t area;
    int64_t fold_columns;
};

// The tiles of an LW_FOLD_ARGMAX, and their rows, come in the fold's row-major order. The memory of
// the output and of the first `local_inputs` starts where the box does.
void lw_tiling_plan(struct lw_tiling *tiling, const struct lw_op *map,
                    const struct lw_operands *operands, const struct lw_box *box,
                    size_t local_inputs, struct lw_tile_limits limits);

void lw_tiling_locate(const struct lw_tiling *tiling, int64_t index, struct lw_tile *tile);

struct lw_pitch lw_tiling_pitch(const struct lw_tiling *tiling, size_t operand);
