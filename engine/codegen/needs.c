#include "codegen/expression.h"

struct lw_needs lw_needs_of(struct lw_arena *arena, const struct lw_expr *expr)
{
    struct lw_needs needs = {.terms = lw_terms_of(arena, expr)};
    LW_EACH (term, needs.terms) {
        const struct lw_expr *node = term->expr;
        if (node->kind == LW_EXPR_INPUT)
            needs.read[node->input] = true;
        else if (node->kind == LW_EXPR_GATHER)
            needs.gathered[node->input] = true;
        else if (node->kind == LW_EXPR_INDEX)
            needs.index[node->axis] = true;
        else if (node->kind == LW_EXPR_ITERATION)
            needs.iteration = true;
        else if (node->kind == LW_EXPR_END)
            needs.end = true;
    }
    return needs;
}
