// An operator is one row for each family of dtypes that its first argument may have.
#include "op/loops.h"

#define RE(array) (array)[2 * i]
#define IM(array) (array)[2 * i + 1]

#define REAL_OPERATORS(X, ...)                  \
    X(__VA_ARGS__, ADD, out[i] = a[i] + b[i])   \
    X(__VA_ARGS__, SCALE, out[i] = a[i] * b[i]) \
    X(__VA_ARGS__, COMPLEX, RE(out) = a[i], IM(out) = b[i])

#define COMPLEX_OPERATORS(X, ...)                                         \
    X(__VA_ARGS__, ADD, RE(out) = RE(a) + RE(b), IM(out) = IM(a) + IM(b)) \
    X(__VA_ARGS__, SCALE, RE(out) = RE(a) * b[i], IM(out) = IM(a) * b[i])

// These see any dtype as bits.
#define BIT_OPERATORS(X, ...) X(__VA_ARGS__, SWAP_BYTES, out[i] = SWAP(a[i]))
#define BIT_PAIR_OPERATORS(X, ...) \
    X(__VA_ARGS__, SWAP_BYTES, RE(out) = SWAP(RE(a)), IM(out) = SWAP(IM(a)))

#define SWAP(x)                            \
    _Generic((x), uint16_t                 \
             : __builtin_bswap16, uint32_t \
             : __builtin_bswap32, uint64_t \
             : __builtin_bswap64)(x)

#define OPERATORS(X)                     \
    REAL_OPERATORS(X, F32, float)        \
    REAL_OPERATORS(X, F64, double)       \
    COMPLEX_OPERATORS(X, C64, float)     \
    COMPLEX_OPERATORS(X, C128, double)   \
    BIT_OPERATORS(X, I16, uint16_t)      \
    BIT_OPERATORS(X, U16, uint16_t)      \
    BIT_OPERATORS(X, I32, uint32_t)      \
    BIT_OPERATORS(X, U32, uint32_t)      \
    BIT_OPERATORS(X, F32, uint32_t)      \
    BIT_OPERATORS(X, I64, uint64_t)      \
    BIT_OPERATORS(X, U64, uint64_t)      \
    BIT_OPERATORS(X, F64, uint64_t)      \
    BIT_PAIR_OPERATORS(X, C64, uint32_t) \
    BIT_PAIR_OPERATORS(X, C128, uint64_t)

#define DEFINE(dtype, Type, kind, ...) LW_LOOP(loop_##kind##_##dtype, Type, Type, __VA_ARGS__)
OPERATORS(DEFINE)

#define LIST(dtype, Type, kind, ...) [LW_EXPR_##kind][LW_##dtype] = loop_##kind##_##dtype,
static lw_loop *const operators[][LW_DTYPE_COUNT] = {OPERATORS(LIST)};

lw_loop *lw_operator_loop(const struct lw_expr *expr)
{
    enum lw_dtype argument = expr->args[0]->dtype;
    if (expr->kind == LW_EXPR_CAST)
        return lw_cast_loop(argument, expr->dtype);
    return expr->kind < LW_COUNT(operators) ? operators[expr->kind][argument] : NULL;
}
