#include "formula/operation.h"

#include "formula/promotion.h"

struct lw_typed lw_operation_fail(const struct lw_operation *operation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    operation->error->offset = operation->syntax->offset;
    operation->error->message = lw_arena_vformat(operation->arena, format, arguments);
    va_end(arguments);
    return (struct lw_typed){0};
}

static bool check_fit(const struct lw_operation *operation, struct lw_typed term,
                      enum lw_dtype dtype)
{
    struct lw_scalar value;
    if (lw_typed_fits(term, dtype) || !lw_typed_is_literal(term, &value))
        return true;
    lw_operation_fail(operation,
                      "%s does not fit %s, the dtype that it meets in '%s'; put a Convert to a "
                      "wider dtype before the formula",
                      lw_scalar_phrase(value).text, lw_dtype_name(dtype), operation->syntax->text);
    return false;
}

static bool is_varying_weak_integer(struct lw_typed term)
{
    return term.weak && term.expr->dtype == LW_I64 && term.expr->kind != LW_EXPR_INTEGER;
}

// An index may outgrow the narrow integer that it meets. Then only the result wraps round, so that
// min(x, index(0)) is right.
static enum lw_dtype working_dtype(struct lw_typed a, struct lw_typed b, enum lw_dtype dtype)
{
    bool narrow = lw_dtype_is_integer(dtype) && dtype != LW_U64;
    return narrow && (is_varying_weak_integer(a) || is_varying_weak_integer(b)) ? LW_I64 : dtype;
}

// NULL if the kind takes this dtype, and otherwise words for what it does take.
static const char *wanted_instead(enum lw_expr_kind kind, enum lw_dtype dtype)
{
    if (kind >= LW_EXPR_BIT_AND && kind <= LW_EXPR_SHIFT_RIGHT && lw_dtype_is_floating(dtype))
        return "integers";
    if (kind >= LW_EXPR_FLOOR_DIVIDE && kind <= LW_EXPR_MAX && lw_dtype_kind(dtype) == LW_COMPLEX)
        return "real numbers";
    return kind == LW_EXPR_SUBTRACT && dtype == LW_BOOL ? "numbers" : NULL;
}

static bool takes_bool(enum lw_expr_kind kind)
{
    return kind >= LW_EXPR_MIN && kind <= LW_EXPR_BIT_XOR;
}

// Computes in a dtype wide enough for any result. NumPy would compute in `narrow`, and wrap round.
static struct lw_typed without_wrapping(struct lw_arena *arena, enum lw_expr_kind kind,
                                        struct lw_typed a, struct lw_typed b, enum lw_dtype narrow)
{
    struct lw_bounds of_a = lw_typed_bounds(a);
    struct lw_bounds of_b = lw_typed_bounds(b);
    struct lw_bounds bounds = lw_bounds_after(kind, of_a, of_b);
    enum lw_dtype dtype = lw_bounds_dtype(bounds, narrow);
    enum lw_dtype working =
        lw_dtype_size(dtype) == sizeof(int64_t)
            ? dtype
            : lw_bounds_dtype(lw_bounds_union(bounds, lw_bounds_union(of_a, of_b)), dtype);
    const struct lw_expr *x = lw_typed_as(arena, a, working);
    const struct lw_expr *result =
        kind == LW_EXPR_NEGATE || kind == LW_EXPR_ABS
            ? lw_expr_unary(arena, kind, x)
            : lw_expr_binary(arena, kind, x, lw_typed_as(arena, b, working));
    struct lw_typed typed = lw_typed_of(lw_expr_cast(arena, result, dtype), a.weak && b.weak);
    typed.bounds = bounds;
    return lw_typed_widened(typed, narrow);
}

struct lw_typed lw_operation_unary(const struct lw_operation *operation, enum lw_expr_kind kind,
                                   struct lw_typed x)
{
    struct lw_arena *arena = operation->arena;
    if (lw_dtype_is_floating(x.expr->dtype))
        return lw_typed_of(lw_expr_unary(arena, kind, x.expr), x.weak);
    if (kind == LW_EXPR_ABS && lw_typed_bounds(x).low >= 0)
        return x;
    return without_wrapping(arena, kind, x, x,
                            x.expr->dtype == LW_BOOL ? LW_I64 : lw_typed_narrow(x));
}

struct lw_typed lw_operation_combine(const struct lw_operation *operation, enum lw_expr_kind kind,
                                     struct lw_typed a, struct lw_typed b)
{
    struct lw_arena *arena = operation->arena;
    bool weak = a.weak && b.weak;
    enum lw_dtype dtype = lw_typed_promote(a, b);
    if (dtype == LW_BOOL && weak && !takes_bool(kind))
        dtype = LW_I64;
    const char *wanted = wanted_instead(kind, dtype);
    if (wanted)
        return lw_operation_fail(operation, "'%s' takes %s, but its operands come to %s",
                                 operation->syntax->text, wanted, lw_dtype_name(dtype));

    if (dtype == LW_BOOL && (kind == LW_EXPR_ADD || kind == LW_EXPR_MULTIPLY))
        kind = kind == LW_EXPR_ADD ? LW_EXPR_BIT_OR : LW_EXPR_BIT_AND;
    if (dtype == LW_BOOL && !takes_bool(kind))
        dtype = LW_I8;
    enum lw_dtype narrow = a.is_widened || b.is_widened ? lw_typed_promote_narrow(a, b) : dtype;
    if (kind >= LW_EXPR_ADD && kind <= LW_EXPR_POWER && lw_dtype_is_integer(narrow))
        return without_wrapping(arena, kind, a, b, narrow);
    if (kind == LW_EXPR_DIVIDE && !lw_dtype_is_floating(dtype))
        dtype = LW_F64;
    if (!check_fit(operation, a, dtype) || !check_fit(operation, b, dtype))
        return (struct lw_typed){0};

    enum lw_dtype working = working_dtype(a, b, dtype);
    const struct lw_expr *result =
        lw_expr_binary(arena, kind, lw_typed_as(arena, a, working), lw_typed_as(arena, b, working));
    struct lw_typed typed = lw_typed_of(lw_typed_as(arena, lw_typed_of(result, weak), dtype), weak);
    if (lw_dtype_is_integer(dtype))
        typed.bounds = lw_bounds_after(kind, lw_typed_bounds(a), lw_typed_bounds(b));
    return lw_typed_widened(typed, narrow);
}

struct lw_typed lw_operation_choose(const struct lw_operation *operation)
{
    struct lw_arena *arena = operation->arena;
    struct lw_typed condition = operation->args[0];
    struct lw_typed a = operation->args[1];
    struct lw_typed b = operation->args[2];
    enum lw_dtype dtype = lw_typed_promote(a, b);
    if (!check_fit(operation, a, dtype) || !check_fit(operation, b, dtype))
        return (struct lw_typed){0};
    const struct lw_expr *result =
        lw_expr_where(arena, lw_expr_cast(arena, condition.expr, LW_BOOL),
                      lw_typed_as(arena, a, dtype), lw_typed_as(arena, b, dtype));

    // Integers that an array picks are an array of i64. Reals stay weak, and so keep their digits.
    bool weak = a.weak && b.weak && (condition.weak || lw_dtype_is_floating(dtype));
    struct lw_typed typed = lw_typed_of(result, weak);
    if (lw_dtype_is_integer(dtype))
        typed.bounds = lw_bounds_union(lw_typed_bounds(a), lw_typed_bounds(b));
    return lw_typed_widened(typed, lw_typed_promote_narrow(a, b));
}
