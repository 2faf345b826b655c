// Cuts the rows of a fused FFT into batches: runs of rows that are also boxes of its maps' domains.
// Rows are counted row-major over the iteration and the transform's leading axes.
#pragma once

#include "eval/evaluate.h"

struct cpu_rows {
    struct lw_box all; // has the rows' axes alone
    int axis_count;    // with the iteration
    int cut_axis;      // a batch has all of each later axis, and one place of each earlier one
    int64_t piece;     // and so many of this
    int64_t inner;     // the rows in one place of the cut axis
};

struct cpu_batch {
    struct lw_box box;
    int64_t first, count; // rows
};

// For batches of at most so many rows.
struct cpu_rows cpu_rows_cut(const struct lw_op *transform, int64_t most);

// The batches in a call of so many iterations.
int64_t cpu_rows_batches(const struct cpu_rows *rows, int64_t iterations);

struct cpu_batch cpu_rows_batch(const struct cpu_rows *rows, int64_t iterations, int64_t index);

// The batch in the domain of a map that has the rows' axes, and its output's last axis among them.
struct lw_box cpu_rows_box(const struct cpu_rows *rows, const struct cpu_batch *batch,
                           const struct lw_op *map);

// Makes a view of such a domain that of rows which lie `pitch` elements apart.
void cpu_rows_space(struct lw_view *view, int run_axis, int64_t pitch);
