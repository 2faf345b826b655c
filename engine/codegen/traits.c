#include "codegen/traits.h"

#include <math.h>

#include "codegen/operators.h"
#include "op/terms.h"

static bool is_zero_bytes(double number)
{
    return number == 0 && !signbit(number);
}

bool lw_map_is_zero_fill(const struct lw_op *map)
{
    const struct lw_expr *expr = map->map;
    return map->fold.kind == LW_FOLD_NONE && expr->kind == LW_EXPR_CONSTANT &&
           is_zero_bytes(expr->constant.real) && is_zero_bytes(expr->constant.imag);
}

static bool has_double(struct lw_arena *arena, const struct lw_expr *expr)
{
    lw_terms terms = lw_terms_of(arena, expr);
    LW_EACH (term, terms)
        if (lw_dtype_is_double(term->expr->dtype))
            return true;
    return false;
}

bool lw_op_computes_in_double(struct lw_arena *arena, const struct lw_op *op)
{
    if (op->kind == LW_OP_COPY || (op->kind == LW_OP_MAP && lw_map_is_zero_fill(op)))
        return false;
    if (op->kind == LW_OP_FUSED_FFT)
        return lw_op_computes_in_double(arena, op->fused.load) ||
               lw_op_computes_in_double(arena, op->fused.store);
    bool found = lw_dtype_is_double(op->output.dtype) ||
                 (op->kind == LW_OP_MAP && has_double(arena, op->map));
    for (size_t i = 0; i < op->input_count; i++)
        found |= lw_dtype_is_double(op->inputs[i].dtype);
    for (size_t i = 0; op->kind == LW_OP_KERNEL && i < op->kernel->arg_count; i++)
        found |= lw_dtype_is_double(op->kernel->args[i].dtype);
    return found;
}

bool lw_op_needs_doubles(struct lw_arena *arena, const struct lw_op *op)
{
    if (op->kind == LW_OP_FUSED_FFT)
        return lw_op_needs_doubles(arena, op->fused.load) ||
               lw_op_needs_doubles(arena, op->fused.transform) ||
               lw_op_needs_doubles(arena, op->fused.store);
    if (op->kind != LW_OP_MAP)
        return lw_op_computes_in_double(arena, op);
    lw_terms terms = lw_terms_of(arena, op->map);
    LW_EACH (term, terms)
        if (lw_operator_needs_doubles(term->expr))
            return true;
    return op->fold.kind > LW_FOLD_SUM && lw_dtype_is_double(op->map->dtype);
}
