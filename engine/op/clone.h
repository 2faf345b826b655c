// An op that outlives its graph, and that can be told from others.
#pragma once

#include "op/op.h"

struct lw_op_copy {
    struct lw_arena *arena; // owns all of it
    struct lw_op op;
    LW_LIST(int64_t) signature; // all that the op means, with no address in it
};

// NULL if memory ran out. Free it by destroying its arena.
struct lw_op_copy *lw_op_copy(const struct lw_op *op);

// Whether what is prepared for one serves for the other.
bool lw_op_copies_equal(const struct lw_op_copy *a, const struct lw_op_copy *b);
