// An expression as a list in which a shared subtree appears once.
#pragma once

#include "formula/expr.h"

struct lw_term {
    const struct lw_expr *expr;
    size_t arg_count;
    size_t args[3]; // their places in the list
};

// Each term comes after its arguments, so the last is the whole expression.
typedef LW_LIST(struct lw_term) lw_terms;

// Takes time in proportion to the number of terms. Allocates in the arena, so it needs a guard.
lw_terms lw_terms_of(struct lw_arena *arena, const struct lw_expr *expr);
