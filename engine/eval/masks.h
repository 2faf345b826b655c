// A mask, `where(index < count, x, other)`, keeps a fold from what a short block leaves empty. It
// costs the host more than the fold does, and hardly any iteration needs it.
#pragma once

#include "op/op.h"

struct lw_mask {
    size_t input; // that has the count, which is one i64 for each iteration
    int64_t last; // the greatest index
};

struct lw_unmasked {
    struct lw_op map; // with `x` in place of each mask
    LW_LIST(struct lw_mask) masks;
};

// NULL if it has no mask. Allocates in the arena, so it needs a guard.
const struct lw_unmasked *lw_unmask(struct lw_arena *arena, const struct lw_op *map);

// Whether a mask hides anything in a call with these inputs.
bool lw_masks_hide(const struct lw_unmasked *unmasked, const void *const *inputs,
                   int64_t iterations);
