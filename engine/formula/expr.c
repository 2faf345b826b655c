#include "formula/expr.h"

static struct lw_expr *make(struct lw_arena *arena, enum lw_expr_kind kind, enum lw_dtype dtype,
                            const struct lw_expr *first, const struct lw_expr *second)
{
    struct lw_expr *expr = LW_NEW(arena, struct lw_expr);
    *expr = (struct lw_expr){.kind = kind, .dtype = dtype, .args = {first, second}};
    return expr;
}

const struct lw_expr *lw_expr_input(struct lw_arena *arena, size_t input, enum lw_dtype dtype)
{
    struct lw_expr *expr = make(arena, LW_EXPR_INPUT, dtype, NULL, NULL);
    expr->input = input;
    return expr;
}

const struct lw_expr *lw_expr_constant(struct lw_arena *arena, struct lw_number constant,
                                       enum lw_dtype dtype)
{
    struct lw_expr *expr = make(arena, LW_EXPR_CONSTANT, dtype, NULL, NULL);
    expr->constant = constant;
    return expr;
}

const struct lw_expr *lw_expr_complex(struct lw_arena *arena, const struct lw_expr *real,
                                      const struct lw_expr *imag)
{
    return make(arena, LW_EXPR_COMPLEX, lw_dtype_complex(real->dtype), real, imag);
}

const struct lw_expr *lw_expr_cast(struct lw_arena *arena, const struct lw_expr *x,
                                   enum lw_dtype dtype)
{
    return x->dtype == dtype ? x : make(arena, LW_EXPR_CAST, dtype, x, NULL);
}

const struct lw_expr *lw_expr_swap_bytes(struct lw_arena *arena, const struct lw_expr *x)
{
    return lw_dtype_size(x->dtype) == 1 ? x : make(arena, LW_EXPR_SWAP_BYTES, x->dtype, x, NULL);
}

const struct lw_expr *lw_expr_offset(struct lw_arena *arena, const struct lw_expr *x,
                                     struct lw_number addend)
{
    if (addend.real == 0 && addend.imag == 0)
        return x;
    return make(arena, LW_EXPR_ADD, x->dtype, x, lw_expr_constant(arena, addend, x->dtype));
}

const struct lw_expr *lw_expr_scale(struct lw_arena *arena, const struct lw_expr *x, double factor)
{
    if (factor == 1)
        return x;
    struct lw_number number = {.real = factor};
    return make(arena, LW_EXPR_SCALE, x->dtype, x,
                lw_expr_constant(arena, number, lw_dtype_real(x->dtype)));
}
