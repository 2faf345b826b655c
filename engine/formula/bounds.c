#include "formula/promotion.h"

#include <limits.h>
#include <math.h>

// Every value of an integer dtype, or 0 and 1 for bool.
static struct lw_bounds of_dtype(enum lw_dtype dtype)
{
    int bits = dtype == LW_BOOL ? 1 : (int)lw_dtype_size(dtype) * CHAR_BIT;
    return lw_dtype_kind(dtype) == LW_SIGNED
               ? (struct lw_bounds){true, -ldexpl(1, bits - 1), ldexpl(1, bits - 1) - 1}
               : (struct lw_bounds){true, 0, ldexpl(1, bits) - 1};
}

static bool fit_in(struct lw_bounds bounds, enum lw_dtype dtype)
{
    struct lw_bounds room = of_dtype(dtype);
    return bounds.are_known && bounds.low >= room.low && bounds.high <= room.high;
}

struct lw_bounds lw_typed_bounds(struct lw_typed term)
{
    const struct lw_expr *expr = term.expr;
    if (term.weak && expr->kind == LW_EXPR_INTEGER) {
        long double value = expr->dtype == LW_U64 ? (long double)expr->integer
                                                  : (long double)(int64_t)expr->integer;
        return (struct lw_bounds){true, value, value};
    }
    return fit_in(term.bounds, expr->dtype) ? term.bounds : of_dtype(expr->dtype);
}

static struct lw_bounds between(long double a, long double b)
{
    return (struct lw_bounds){true, fminl(a, b), fmaxl(a, b)};
}

struct lw_bounds lw_bounds_union(struct lw_bounds a, struct lw_bounds b)
{
    return (struct lw_bounds){a.are_known && b.are_known, fminl(a.low, b.low),
                              fmaxl(a.high, b.high)};
}

// A negative power gives 0, 1 or -1.
static struct lw_bounds of_power(struct lw_bounds base, struct lw_bounds exponent)
{
    if (exponent.low == exponent.high && exponent.low > 0) {
        struct lw_bounds ends =
            between(powl(base.low, exponent.low), powl(base.high, exponent.low));
        return base.low < 0 && base.high > 0 ? lw_bounds_union(ends, between(0, 0)) : ends;
    }
    long double most = powl(fmaxl(fmaxl(-base.low, base.high), 1), fmaxl(exponent.high, 0));
    return between(base.low < 0 ? -most : 0, most);
}

static struct lw_bounds of_quotient(struct lw_bounds a, long double divisor)
{
    return between(floorl(a.low / divisor), floorl(a.high / divisor));
}

struct lw_bounds lw_bounds_after(enum lw_expr_kind kind, struct lw_bounds a, struct lw_bounds b)
{
    static const struct lw_bounds unknown = {0};
    bool is_fixed = b.low == b.high;
    switch (kind) {
    case LW_EXPR_ADD:
        return between(a.low + b.low, a.high + b.high);
    case LW_EXPR_SUBTRACT:
        return between(a.low - b.high, a.high - b.low);
    case LW_EXPR_MULTIPLY:
        return lw_bounds_union(between(a.low * b.low, a.low * b.high),
                               between(a.high * b.low, a.high * b.high));
    case LW_EXPR_POWER:
        return of_power(a, b);
    case LW_EXPR_NEGATE:
        return between(-a.low, -a.high);
    case LW_EXPR_ABS:
        return between(0, fmaxl(-a.low, a.high));
    case LW_EXPR_MIN:
        return between(fminl(a.low, b.low), fminl(a.high, b.high));
    case LW_EXPR_MAX:
        return between(fmaxl(a.low, b.low), fmaxl(a.high, b.high));
    case LW_EXPR_FLOOR_DIVIDE:
        return is_fixed && b.low > 0 ? of_quotient(a, b.low) : unknown;
    case LW_EXPR_MODULO:
        return b.low > 0 ? between(0, b.high - 1) : unknown;
    case LW_EXPR_SHIFT_RIGHT:
        return is_fixed && b.low >= 0 && b.low < 64 ? of_quotient(a, exp2l(b.low)) : unknown;
    case LW_EXPR_BIT_AND:
        return a.low < 0 && b.low < 0
                   ? unknown
                   : between(0, fminl(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high));
    default:
        return unknown;
    }
}

enum lw_dtype lw_bounds_dtype(struct lw_bounds bounds, enum lw_dtype least)
{
    static const enum lw_dtype by_size[][2] = {
        {LW_I8, LW_U8}, {LW_I16, LW_U16}, {LW_I32, LW_U32}, {LW_I64, LW_U64}};
    bool is_unsigned = lw_dtype_kind(least) == LW_UNSIGNED;
    for (size_t i = 0; i + 1 < LW_COUNT(by_size); i++) {
        if (lw_dtype_size(by_size[i][0]) < lw_dtype_size(least))
            continue;
        if (fit_in(bounds, by_size[i][is_unsigned]))
            return by_size[i][is_unsigned];
        if (fit_in(bounds, by_size[i][!is_unsigned]))
            return by_size[i][!is_unsigned];
    }
    return is_unsigned && bounds.low >= 0 ? LW_U64 : LW_I64;
}
