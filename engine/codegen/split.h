// How a fold's work is split among groups and threads.
#pragma once

#include "codegen/kernel.h"
#include "codegen/layout.h"

// Each element of the output folds a row. A group takes one part of each of several rows, with
// `lanes` threads to a row, and each thread reads `steps` elements in each of its rounds.
struct lw_split {
    int64_t rows, length; // of one iteration
    int64_t parts, lanes, steps, rounds;
    bool across; // neighbouring threads take neighbouring rows, and not lanes
};

struct lw_split lw_split_of(const struct lw_layout *layout, const struct lw_op *fold);

// For the second stage, whose rows are the totals of the first stage's parts.
struct lw_split lw_split_of_parts(const struct lw_split *first);

struct lw_grid lw_split_grid(const struct lw_split *split);
