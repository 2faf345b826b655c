// Cuts the rows of a fused FFT into batches: runs of rows that are also boxes of its maps' domains.
// Rows are counted row-major over the iteration and the transform's leading axes.
#pragma once

#include "eval/evaluate.h"

struct cpu_rows {
    struct lw_box all; // has the rows' axes alone
    int axis_count;    // with the iteration
    int cut_axis;      // a batch has all of each later axis, and one index of each earlier one
    int64_t piece;     // the indices of the cut axis in a batch
    int64_t inner;     // the rows in one index of the cut axis
};

struct cpu_batch {
    struct lw_box box;
    int64_t first, count; // rows
};

// Plans batches of at most `most` rows.
struct cpu_rows cpu_rows_cut(const struct lw_op *transform, int64_t most);

// How many batches a call has.
int64_t cpu_rows_batches(const struct cpu_rows *rows, int64_t iterations);

struct cpu_batch cpu_rows_batch(const struct cpu_rows *rows, int64_t iterations, int64_t index);

// The batch in the domain of a map that has the rows' axes, and its output's last axis among them.
struct lw_box cpu_rows_box(const struct cpu_rows *rows, const struct cpu_batch *batch,
                           const struct lw_op *map);

// Changes a view of such a domain so that its rows lie `pitch` elements apart.
void cpu_rows_space(struct lw_view *view, int run_axis, int64_t pitch);
