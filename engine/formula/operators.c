#include "formula/operation.h"
#include "formula/syntax.h"

// Above this exponent, repeated multiplication is less exact than pow().
enum {
    LARGEST_PRODUCT_POWER = 8
};

static const enum lw_expr_kind kinds[] = {
    [LW_SYNTAX_OR] = LW_EXPR_BIT_OR,
    [LW_SYNTAX_AND] = LW_EXPR_BIT_AND,
    [LW_SYNTAX_EQUAL] = LW_EXPR_EQUAL,
    [LW_SYNTAX_UNEQUAL] = LW_EXPR_UNEQUAL,
    [LW_SYNTAX_LESS] = LW_EXPR_LESS,
    [LW_SYNTAX_AT_MOST] = LW_EXPR_AT_MOST,
    [LW_SYNTAX_GREATER] = LW_EXPR_LESS, // these two with their operands swapped
    [LW_SYNTAX_AT_LEAST] = LW_EXPR_AT_MOST,
    [LW_SYNTAX_BIT_OR] = LW_EXPR_BIT_OR,
    [LW_SYNTAX_BIT_AND] = LW_EXPR_BIT_AND,
    [LW_SYNTAX_SHIFT_LEFT] = LW_EXPR_SHIFT_LEFT,
    [LW_SYNTAX_SHIFT_RIGHT] = LW_EXPR_SHIFT_RIGHT,
    [LW_SYNTAX_ADD] = LW_EXPR_ADD,
    [LW_SYNTAX_SUBTRACT] = LW_EXPR_SUBTRACT,
    [LW_SYNTAX_MULTIPLY] = LW_EXPR_MULTIPLY,
    [LW_SYNTAX_DIVIDE] = LW_EXPR_DIVIDE,
    [LW_SYNTAX_FLOOR_DIVIDE] = LW_EXPR_FLOOR_DIVIDE,
    [LW_SYNTAX_MODULO] = LW_EXPR_MODULO,
    [LW_SYNTAX_POWER] = LW_EXPR_POWER,
};

static const struct lw_expr *number(struct lw_arena *arena, double value, enum lw_dtype dtype)
{
    return lw_expr_constant(arena, (struct lw_number){.real = value}, dtype);
}

static struct lw_typed truth(struct lw_arena *arena, struct lw_typed x)
{
    return lw_typed_of(lw_expr_cast(arena, x.expr, LW_BOOL), x.weak);
}

static struct lw_typed deny(struct lw_arena *arena, struct lw_typed x)
{
    const struct lw_expr *no = number(arena, 0, LW_BOOL);
    return lw_typed_of(lw_expr_binary(arena, LW_EXPR_EQUAL, truth(arena, x).expr, no), x.weak);
}

static struct lw_typed negate_literal(struct lw_arena *arena, const struct lw_expr *x,
                                      struct lw_scalar value)
{
    int64_t negated = 0;
    bool overflows = x->dtype == LW_U64 ? __builtin_sub_overflow(0, x->integer, &negated)
                                        : __builtin_sub_overflow(0, value.integer, &negated);
    bool is_integer = x->kind == LW_EXPR_INTEGER && !overflows;
    return lw_typed_literal(arena,
                            is_integer ? lw_scalar_integer(negated) : lw_scalar_real(-value.real));
}

static struct lw_typed negate(const struct lw_operation *operation, struct lw_typed x)
{
    struct lw_arena *arena = operation->arena;
    struct lw_scalar value;
    if (lw_typed_is_literal(x, &value))
        return negate_literal(arena, x.expr, value);
    if (x.expr->dtype == LW_BOOL && !x.weak)
        return lw_operation_fail(operation, "'-' takes a number, not a bool; use 'not'");
    return lw_operation_unary(operation, LW_EXPR_NEGATE, x);
}

// No dtype holds both a u64 and a signed integer, so the sign is tested apart.
static const struct lw_expr *compare_across_signs(struct lw_arena *arena, enum lw_expr_kind kind,
                                                  const struct lw_expr *a, const struct lw_expr *b)
{
    const struct lw_expr *with_sign = a->dtype == LW_U64 ? b : a;
    const struct lw_expr *negative =
        lw_expr_binary(arena, LW_EXPR_LESS, with_sign, number(arena, 0, with_sign->dtype));
    bool if_negative = kind == LW_EXPR_UNEQUAL || (kind != LW_EXPR_EQUAL && with_sign == a);
    return lw_expr_where(arena, negative, number(arena, if_negative, LW_BOOL),
                         lw_expr_binary(arena, kind, lw_expr_cast(arena, a, LW_U64),
                                        lw_expr_cast(arena, b, LW_U64)));
}

static bool may_exceed(struct lw_typed term, enum lw_dtype dtype)
{
    return term.weak && (term.expr->kind != LW_EXPR_INTEGER || !lw_typed_fits(term, dtype));
}

// Integers compare by value, whatever their dtypes.
static struct lw_typed compare(const struct lw_operation *operation, enum lw_expr_kind kind,
                               struct lw_typed a, struct lw_typed b)
{
    struct lw_arena *arena = operation->arena;
    bool weak = a.weak && b.weak;
    enum lw_dtype dtype = lw_typed_promote(a, b);
    if (kind >= LW_EXPR_LESS && lw_dtype_kind(dtype) == LW_COMPLEX)
        return lw_operation_fail(operation,
                                 "'%s' cannot order complex numbers; compare their abs or real",
                                 operation->syntax->text);
    if (lw_dtype_is_integer(a.expr->dtype) && lw_dtype_is_integer(b.expr->dtype)) {
        if (may_exceed(a, dtype) || may_exceed(b, dtype))
            dtype = lw_promote(a.expr->dtype, b.expr->dtype);
        if (lw_dtype_is_floating(dtype))
            return lw_typed_of(compare_across_signs(arena, kind, a.expr, b.expr), weak);
    }
    return lw_typed_of(
        lw_expr_binary(arena, kind, lw_typed_as(arena, a, dtype), lw_typed_as(arena, b, dtype)),
        weak);
}

static const struct lw_expr *product(struct lw_arena *arena, const struct lw_expr *x, int64_t count)
{
    if (count <= 1)
        return count ? x : number(arena, 1, x->dtype);
    const struct lw_expr *half = product(arena, x, count / 2);
    const struct lw_expr *square = lw_expr_binary(arena, LW_EXPR_MULTIPLY, half, half);
    return count % 2 ? lw_expr_binary(arena, LW_EXPR_MULTIPLY, square, x) : square;
}

// A power with a literal exponent, by cheaper and more exact means where there are any.
static const struct lw_expr *simplify_power(struct lw_arena *arena, const struct lw_expr *power,
                                            struct lw_scalar exponent)
{
    if (power->kind == LW_EXPR_CAST)
        return lw_expr_cast(arena, simplify_power(arena, power->args[0], exponent), power->dtype);
    const struct lw_expr *base = power->args[0];
    int64_t count = 0;
    if (exponent.real == 0.5)
        return lw_expr_unary(arena, LW_EXPR_SQRT, base);
    if (exponent.real == -1)
        return lw_expr_binary(arena, LW_EXPR_DIVIDE, number(arena, 1, base->dtype), base);
    if (lw_scalar_whole(exponent, &count) && count >= 0 && count <= LARGEST_PRODUCT_POWER)
        return product(arena, base, count);
    return power;
}

static struct lw_typed power(const struct lw_operation *operation, struct lw_typed a,
                             struct lw_typed b)
{
    struct lw_scalar exponent;
    if (!lw_typed_is_literal(b, &exponent))
        return lw_operation_combine(operation, LW_EXPR_POWER, a, b);
    if (exponent.real < 0 && a.weak)
        b = lw_typed_literal(operation->arena, lw_scalar_real(exponent.real));
    if (exponent.real < 0 && !lw_dtype_is_floating(lw_typed_promote(a, b)))
        return lw_operation_fail(operation, "an integer has no negative power; write %s.0",
                                 lw_scalar_phrase(exponent).text);
    struct lw_typed result = lw_operation_combine(operation, LW_EXPR_POWER, a, b);
    if (result.expr)
        result.expr = simplify_power(operation->arena, result.expr, exponent);
    return result;
}

// Two literals make a literal. False leaves the work to the run, where 1 / 0 is infinite.
static bool fold(const struct lw_operation *operation, struct lw_typed *result)
{
    enum lw_syntax_kind kind = operation->syntax->kind;
    struct lw_scalar a;
    struct lw_scalar b;
    struct lw_scalar value;
    if (!lw_typed_is_literal(operation->args[0], &a) ||
        !lw_typed_is_literal(operation->args[1], &b))
        return false;
    bool integers = a.is_integer && b.is_integer;
    if (kind < LW_SYNTAX_ADD && !integers)
        return false;
    const char *problem = lw_arithmetic(kind, a, b, &value);
    if (problem && (!integers || a.integer == 0 || b.integer == 0))
        return false;
    *result = problem ? lw_operation_fail(operation, "%s", problem)
                      : lw_typed_literal(operation->arena, value);
    return true;
}

struct lw_typed lw_apply_operator(const struct lw_operation *operation)
{
    struct lw_arena *arena = operation->arena;
    enum lw_syntax_kind written = operation->syntax->kind;
    enum lw_expr_kind kind = kinds[written];
    struct lw_typed a = operation->args[0];
    struct lw_typed b = operation->args[1];
    switch (written) {
    case LW_SYNTAX_PLUS:
        return a;
    case LW_SYNTAX_NEGATE:
        return negate(operation, a);
    case LW_SYNTAX_NOT:
        return deny(arena, a);
    case LW_SYNTAX_OR:
    case LW_SYNTAX_AND:
        return lw_operation_combine(operation, kind, truth(arena, a), truth(arena, b));
    case LW_SYNTAX_EQUAL:
    case LW_SYNTAX_UNEQUAL:
    case LW_SYNTAX_LESS:
    case LW_SYNTAX_AT_MOST:
        return compare(operation, kind, a, b);
    case LW_SYNTAX_GREATER:
    case LW_SYNTAX_AT_LEAST:
        return compare(operation, kind, b, a);
    default:
        break;
    }
    struct lw_typed folded;
    if (fold(operation, &folded))
        return folded;
    return kind == LW_EXPR_POWER ? power(operation, a, b)
                                 : lw_operation_combine(operation, kind, a, b);
}
