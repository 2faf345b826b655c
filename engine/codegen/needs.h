// What a map's expression is made of, and what it asks for at each element.
#pragma once

#include "op/op.h"
#include "op/terms.h"

struct lw_needs {
    lw_terms terms;
    bool read[LW_MAX_INPUTS], gathered[LW_MAX_INPUTS];
    bool index[LW_MAX_RANK];
    bool iteration, end;
};

struct lw_needs lw_needs_of(struct lw_arena *arena, const struct lw_expr *expr);
