#include "formula/syntax.h"

#include <math.h>

static const char *const overflow = "the result overflows 63 bits";

static bool equal(struct lw_scalar a, struct lw_scalar b)
{
    return a.is_integer && b.is_integer ? a.integer == b.integer : a.real == b.real;
}

static bool compare(enum lw_syntax_kind operation, struct lw_scalar a, struct lw_scalar b)
{
    switch (operation) {
    case LW_SYNTAX_EQUAL:
        return equal(a, b);
    case LW_SYNTAX_UNEQUAL:
        return !equal(a, b);
    case LW_SYNTAX_LESS:
        return lw_scalar_less(a, b);
    case LW_SYNTAX_AT_MOST:
        return lw_scalar_less(a, b) || equal(a, b);
    case LW_SYNTAX_GREATER:
        return lw_scalar_less(b, a);
    default:
        return lw_scalar_less(b, a) || equal(a, b);
    }
}

static bool power_overflows(int64_t base, int64_t exponent, int64_t *result)
{
    for (*result = 1; exponent > 0; exponent /= 2) {
        if (exponent % 2 && __builtin_mul_overflow(*result, base, result))
            return true;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return true;
    }
    return false;
}

static bool shift_overflows(int64_t a, int64_t count, int64_t *result)
{
    *result = 0;
    return a != 0 && (count > 63 || __builtin_mul_overflow(a, (uint64_t)1 << count, result));
}

// The remainder takes the divisor's sign.
static int64_t integer_modulo(int64_t a, int64_t b)
{
    int64_t rest = b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double real_modulo(double a, double b)
{
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static bool quotient_overflows(int64_t a, int64_t b, int64_t *result)
{
    if (b == -1)
        return __builtin_sub_overflow(0, a, result);
    *result = a / b - (a % b != 0 && (a < 0) != (b < 0));
    return false;
}

static bool integer_overflows(enum lw_syntax_kind operation, int64_t a, int64_t b, int64_t *result)
{
    switch (operation) {
    case LW_SYNTAX_ADD:
        return __builtin_add_overflow(a, b, result);
    case LW_SYNTAX_SUBTRACT:
        return __builtin_sub_overflow(a, b, result);
    case LW_SYNTAX_MULTIPLY:
        return __builtin_mul_overflow(a, b, result);
    case LW_SYNTAX_FLOOR_DIVIDE:
        return quotient_overflows(a, b, result);
    case LW_SYNTAX_POWER:
        return power_overflows(a, b, result);
    case LW_SYNTAX_SHIFT_LEFT:
        return shift_overflows(a, b, result);
    case LW_SYNTAX_SHIFT_RIGHT:
        *result = a >> (b < 63 ? b : 63);
        return false;
    case LW_SYNTAX_MODULO:
        *result = integer_modulo(a, b);
        return false;
    default:
        *result = operation == LW_SYNTAX_BIT_OR ? a | b : a & b;
        return false;
    }
}

static double real_result(enum lw_syntax_kind operation, double a, double b)
{
    switch (operation) {
    case LW_SYNTAX_ADD:
        return a + b;
    case LW_SYNTAX_SUBTRACT:
        return a - b;
    case LW_SYNTAX_MULTIPLY:
        return a * b;
    case LW_SYNTAX_DIVIDE:
        return a / b;
    case LW_SYNTAX_FLOOR_DIVIDE:
        return round((a - real_modulo(a, b)) / b);
    case LW_SYNTAX_MODULO:
        return real_modulo(a, b);
    default:
        return pow(a, b);
    }
}

static const char *on_integers(enum lw_syntax_kind operation, int64_t a, int64_t b,
                               struct lw_scalar *result)
{
    int64_t integer = 0;
    if (integer_overflows(operation, a, b, &integer))
        return overflow;
    *result = lw_scalar_integer(integer);
    return NULL;
}

static const char *on_bits(enum lw_syntax_kind operation, struct lw_scalar a, struct lw_scalar b,
                           struct lw_scalar *result)
{
    if (!lw_scalar_whole(a, &a.integer) || !lw_scalar_whole(b, &b.integer))
        return "only whole numbers have bits";
    if (operation >= LW_SYNTAX_SHIFT_LEFT && b.integer < 0)
        return "the shift is negative";
    return on_integers(operation, a.integer, b.integer, result);
}

const char *lw_arithmetic(enum lw_syntax_kind operation, struct lw_scalar a, struct lw_scalar b,
                          struct lw_scalar *result)
{
    if (operation <= LW_SYNTAX_AT_LEAST) {
        *result = lw_scalar_integer(compare(operation, a, b));
        return NULL;
    }
    if (operation <= LW_SYNTAX_SHIFT_RIGHT)
        return on_bits(operation, a, b, result);
    if (operation >= LW_SYNTAX_DIVIDE && operation <= LW_SYNTAX_MODULO && b.real == 0)
        return "division by zero";

    bool fractional = operation == LW_SYNTAX_DIVIDE || (operation == LW_SYNTAX_POWER && b.real < 0);
    if (a.is_integer && b.is_integer && !fractional)
        return on_integers(operation, a.integer, b.integer, result);
    *result = lw_scalar_real(real_result(operation, a.real, b.real));
    return isfinite(result->real) ? NULL : "the result is not a finite number";
}
