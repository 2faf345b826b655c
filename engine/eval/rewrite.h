// Rewrites that make a map cheaper for the evaluator. They allocate in the arena, under its guard.
#pragma once

#include "op/op.h"

enum {
    LW_MOST_HOISTED_BYTES = 1 << 20 // of one table; a larger one would not stay in the cache
};

struct lw_hoisted {
    struct lw_op rest; // its inputs are the map's, followed by the tables

    // Each table is a map with the same inputs. One that all iterations share has one iteration.
    struct lw_op *tables;
    size_t table_count;
};

// Takes out of a map the terms that have far fewer values than its domain has elements, such as
// those of one index alone. Each becomes a small map of its own, whose output the rest reads.
const struct lw_hoisted *lw_hoist(struct lw_arena *arena, const struct lw_op *map);

// A mask, `where(index < count, x, other)`, keeps a fold from what a short block leaves empty. It
// costs the host more than the fold does, and hardly any iteration needs it.
struct lw_mask {
    size_t input; // the input with the count: one i64 for each iteration
    int64_t last; // the greatest index
};

struct lw_unmasked {
    struct lw_op map; // with `x` in place of each mask
    LW_LIST(struct lw_mask) masks;
};

// NULL if the map has no mask.
const struct lw_unmasked *lw_unmask(struct lw_arena *arena, const struct lw_op *map);

// Whether a mask hides anything in a call with these inputs.
bool lw_masks_hide(const struct lw_unmasked *unmasked, const void *const *inputs,
                   int64_t iterations);
