#include "formula/operation.h"

static bool is_complex(const struct lw_expr *x)
{
    return lw_dtype_kind(x->dtype) == LW_COMPLEX;
}

static const struct lw_expr *floating(struct lw_arena *arena, struct lw_typed x)
{
    enum lw_dtype dtype = lw_typed_narrow(x);
    return lw_typed_as(arena, x, x.weak ? lw_promote(dtype, LW_F64) : lw_dtype_floating(dtype));
}

static const struct lw_expr *real_part(struct lw_arena *arena, const struct lw_expr *x)
{
    return is_complex(x) ? lw_expr_cast(arena, x, lw_dtype_real(x->dtype)) : x;
}

static const struct lw_expr *imaginary_part(struct lw_arena *arena, const struct lw_expr *x)
{
    return is_complex(x) ? lw_expr_unary(arena, LW_EXPR_IMAG, x)
                         : lw_expr_constant(arena, (struct lw_number){0}, x->dtype);
}

// The result of a function of one argument is weak if the argument is.
static struct lw_typed result(const struct lw_operation *call, const struct lw_expr *expr)
{
    struct lw_typed x = call->args[0];
    return expr == x.expr ? x : lw_typed_widened(lw_typed_of(expr, x.weak), lw_typed_narrow(x));
}

static struct lw_typed refuse_complex(const struct lw_operation *call)
{
    return lw_operation_fail(call, "'%s' takes real numbers, not complex ones", call->syntax->text);
}

static struct lw_typed analytic(const struct lw_operation *call, enum lw_expr_kind kind)
{
    return result(call, lw_expr_unary(call->arena, kind, floating(call->arena, call->args[0])));
}

static struct lw_typed absolute(const struct lw_operation *call, enum lw_expr_kind kind)
{
    return lw_operation_unary(call, kind, call->args[0]);
}

static struct lw_typed part(const struct lw_operation *call, enum lw_expr_kind kind)
{
    const struct lw_expr *x = call->args[0].expr;
    return result(call, (kind == LW_EXPR_IMAG ? imaginary_part : real_part)(call->arena, x));
}

static struct lw_typed angle(const struct lw_operation *call, enum lw_expr_kind kind)
{
    struct lw_arena *arena = call->arena;
    const struct lw_expr *x = floating(arena, call->args[0]);
    return result(call, lw_expr_binary(arena, kind, imaginary_part(arena, x), real_part(arena, x)));
}

static struct lw_typed conjugate(const struct lw_operation *call, enum lw_expr_kind kind)
{
    struct lw_arena *arena = call->arena;
    const struct lw_expr *x = call->args[0].expr;
    if (!is_complex(x))
        return call->args[0];
    const struct lw_expr *imag = lw_expr_unary(arena, kind, imaginary_part(arena, x));
    return result(call, lw_expr_complex(arena, real_part(arena, x), imag));
}

static struct lw_typed whole(const struct lw_operation *call, enum lw_expr_kind kind)
{
    struct lw_arena *arena = call->arena;
    const struct lw_expr *x = call->args[0].expr;
    if (!is_complex(x))
        return result(call, lw_dtype_is_floating(x->dtype) ? lw_expr_unary(arena, kind, x) : x);
    if (kind != LW_EXPR_ROUND)
        return refuse_complex(call);
    return result(call, lw_expr_complex(arena, lw_expr_unary(arena, kind, real_part(arena, x)),
                                        lw_expr_unary(arena, kind, imaginary_part(arena, x))));
}

static struct lw_typed is_nan(const struct lw_operation *call, enum lw_expr_kind kind)
{
    return result(call, lw_expr_binary(call->arena, kind, call->args[0].expr, call->args[0].expr));
}

// Each strong integer counts as the real that holds it, so i16 and u16 meet in f32.
static struct lw_typed of_two_reals(const struct lw_operation *call, enum lw_expr_kind kind)
{
    struct lw_arena *arena = call->arena;
    struct lw_typed a = call->args[0];
    struct lw_typed b = call->args[1];
    if (is_complex(a.expr) || is_complex(b.expr))
        return refuse_complex(call);
    enum lw_dtype dtype = a.weak != b.weak
                              ? lw_dtype_real(lw_typed_promote_narrow(a, b))
                              : lw_promote(floating(arena, a)->dtype, floating(arena, b)->dtype);
    const struct lw_expr *x = lw_typed_as(arena, a, dtype);
    const struct lw_expr *y = lw_typed_as(arena, b, dtype);
    return lw_typed_of(kind == LW_EXPR_COMPLEX ? lw_expr_complex(arena, x, y)
                                               : lw_expr_binary(arena, kind, x, y),
                       a.weak && b.weak);
}

static struct lw_typed extreme(const struct lw_operation *call, enum lw_expr_kind kind)
{
    return lw_operation_combine(call, kind, call->args[0], call->args[1]);
}

// A limit outside the integer dtype's range, on the side that it limits, has no effect.
static struct lw_typed bound(const struct lw_operation *call, enum lw_expr_kind kind,
                             struct lw_typed x, struct lw_typed limit)
{
    struct lw_scalar value;
    if (lw_typed_is_literal(limit, &value) && !lw_typed_fits(limit, lw_typed_promote(x, limit)) &&
        (value.real < 0) == (kind == LW_EXPR_MAX))
        return x;
    return lw_operation_combine(call, kind, x, limit);
}

static struct lw_typed clip(const struct lw_operation *call, enum lw_expr_kind kind)
{
    struct lw_typed raised = bound(call, LW_EXPR_MAX, call->args[0], call->args[1]);
    return raised.expr ? bound(call, kind, raised, call->args[2]) : raised;
}

static struct lw_typed where(const struct lw_operation *call, enum lw_expr_kind kind)
{
    (void)kind;
    return lw_operation_choose(call);
}

const struct lw_function lw_functions[] = {
    {"abs", 1, absolute, LW_EXPR_ABS},
    {"arg", 1, angle, LW_EXPR_ATAN2},
    {"conj", 1, conjugate, LW_EXPR_NEGATE},
    {"real", 1, part, LW_EXPR_CAST},
    {"imag", 1, part, LW_EXPR_IMAG},
    {"complex", 2, of_two_reals, LW_EXPR_COMPLEX},
    {"sqrt", 1, analytic, LW_EXPR_SQRT},
    {"exp", 1, analytic, LW_EXPR_EXP},
    {"log", 1, analytic, LW_EXPR_LOG},
    {"log2", 1, analytic, LW_EXPR_LOG2},
    {"log10", 1, analytic, LW_EXPR_LOG10},
    {"sin", 1, analytic, LW_EXPR_SIN},
    {"cos", 1, analytic, LW_EXPR_COS},
    {"tan", 1, analytic, LW_EXPR_TAN},
    {"atan2", 2, of_two_reals, LW_EXPR_ATAN2},
    {"tanh", 1, analytic, LW_EXPR_TANH},
    {"floor", 1, whole, LW_EXPR_FLOOR},
    {"ceil", 1, whole, LW_EXPR_CEIL},
    {"round", 1, whole, LW_EXPR_ROUND},
    {"min", 2, extreme, LW_EXPR_MIN},
    {"max", 2, extreme, LW_EXPR_MAX},
    {"clip", 3, clip, LW_EXPR_MIN},
    {"where", 3, where, LW_EXPR_WHERE},
    {"isnan", 1, is_nan, LW_EXPR_UNEQUAL},
    {0},
};
