#include "op/op.h"

#include "op/terms.h"

struct lw_shape lw_op_domain(const struct lw_op *map)
{
    struct lw_shape domain = map->output.shape;
    for (int axis = 0; axis < map->fold.shape.rank; axis++)
        domain.extent[domain.rank++] = map->fold.shape.extent[axis];
    return domain;
}

bool lw_op_counts_iterations(struct lw_arena *arena, const struct lw_op *op)
{
    if (op->kind == LW_OP_FUSED_FFT)
        return lw_op_counts_iterations(arena, op->fused.load) ||
               lw_op_counts_iterations(arena, op->fused.store);
    if (op->kind != LW_OP_MAP)
        return false;
    lw_terms terms = lw_terms_of(arena, op->map);
    LW_EACH (term, terms)
        if (term->expr->kind == LW_EXPR_ITERATION || term->expr->kind == LW_EXPR_END)
            return true;
    return false;
}

enum lw_expr_kind lw_fold_step(enum lw_fold_kind kind)
{
    return kind == LW_FOLD_SUM ? LW_EXPR_ADD : kind == LW_FOLD_MIN ? LW_EXPR_MIN : LW_EXPR_MAX;
}
