// How the threads of a map or a fold share its elements.
#pragma once

#include "codegen/expression.h"
#include "codegen/kernel.h"

// The smallest power of two that covers `extent`, but at most `limit`, which is a power of two.
static inline int64_t lw_covering_power(int64_t extent, int64_t limit)
{
    int64_t power = 1;
    while (power < extent && power < limit)
        power *= 2;
    return power;
}

enum {
    LW_LAYOUT_AXES = LW_MAX_RANK + 2
};

// A number that is linear in an element's place along the layout's axes.
struct lw_affine {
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
    struct lw_affine output, inputs[LW_MAX_INPUTS];
    struct lw_affine indices[LW_MAX_RANK], iteration; // those that the expression needs
    int64_t largest_index;
    int64_t steps; // how many elements a thread should read at a time

    // Where inputs run along another axis than the output, a work-group takes a tile of that axis
    // (rows) and the last (columns), so that reads and writes are both of neighbouring elements.
    // Never for a fold.
    bool tiled;
    int row_axis;
    int64_t tile_rows, tile_columns; // powers of two
};

struct lw_layout lw_layout_of(struct lw_arena *arena, const struct lw_op *map);

// The axis along which an input's elements lie closest, the last one if that is as good as any.
int lw_layout_closest_axis(const struct lw_layout *layout, size_t input);

// How a fold is split. Each element of the output folds a row. A work-group takes one part of each
// of several rows, with `lanes` threads to a row, and each thread reads `steps` elements in each of
// its rounds.
struct lw_fold_split {
    int64_t rows, length; // of one iteration
    int64_t parts, lanes, steps, rounds;
    bool across; // neighbouring threads take neighbouring rows, and not lanes
};

struct lw_fold_split lw_fold_split_of(const struct lw_layout *layout, const struct lw_op *fold);

// For the second stage, whose rows are the totals of the first stage's parts.
struct lw_fold_split lw_fold_split_of_parts(const struct lw_fold_split *first);

struct lw_grid lw_fold_split_grid(const struct lw_fold_split *split);
