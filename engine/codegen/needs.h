// What a map's expression is made of, and what it asks for at each element.
#pragma once

#include "op/op.h"

struct lw_needs {
    LW_LIST(const struct lw_expr *) nodes; // each once, after its arguments
    bool read[LW_MAX_INPUTS], gathered[LW_MAX_INPUTS];
    bool index[LW_MAX_RANK];
    bool iteration;
};

struct lw_needs lw_needs_of(struct lw_arena *arena, const struct lw_expr *expr);

// A node's place in the list, or the list's length if it is not there.
size_t lw_needs_find(const struct lw_needs *needs, const struct lw_expr *node);
