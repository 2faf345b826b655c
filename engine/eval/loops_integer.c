// Operators on integers and bools. What may wrap round is done in uint64_t and then cut; the
// compiler removes the detour.
#include "eval/loops.h"

static inline uint64_t signed_quotient(int64_t a, int64_t b)
{
    if (b == 0 || b == -1)
        return (uint64_t)a * (uint64_t)b;
    return (uint64_t)(a / b - (a % b != 0 && (a < 0) != (b < 0)));
}

static inline int64_t signed_remainder(int64_t a, int64_t b)
{
    int64_t rest = b == 0 || b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static inline uint64_t unsigned_power(uint64_t base, uint64_t exponent)
{
    uint64_t result = 1;
    for (; exponent; exponent /= 2, base *= base)
        result *= exponent % 2 ? base : 1;
    return result;
}

// For a base of 1 or -1 only the exponent's lowest bit matters, whatever its sign.
static inline uint64_t signed_power(int64_t base, int64_t exponent)
{
    if (exponent < 0 && base != 1 && base != -1)
        return 0;
    return unsigned_power((uint64_t)base, (uint64_t)exponent);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
#define A ((uint64_t)a[i])
#define B ((uint64_t)b[i])
#define BITS (8 * sizeof *a)

#define INTEGER_OPERATORS(X, dtype, T)                              \
    X(dtype, T, ADD, T, out[i] = (T)(A + B))                        \
    X(dtype, T, SUBTRACT, T, out[i] = (T)(A - B))                   \
    X(dtype, T, MULTIPLY, T, out[i] = (T)(A * B))                   \
    X(dtype, T, NEGATE, T, out[i] = (T)(0 - A))                     \
    X(dtype, T, MIN, T, out[i] = (T)(a[i] < b[i] ? a[i] : b[i]))    \
    X(dtype, T, MAX, T, out[i] = (T)(a[i] > b[i] ? a[i] : b[i]))    \
    X(dtype, T, BIT_AND, T, out[i] = (T)(A & B))                    \
    X(dtype, T, BIT_OR, T, out[i] = (T)(A | B))                     \
    X(dtype, T, BIT_XOR, T, out[i] = (T)(A ^ B))                    \
    X(dtype, T, SHIFT_LEFT, T, out[i] = (T)(B < BITS ? A << B : 0)) \
    X(dtype, T, EQUAL, uint8_t, out[i] = a[i] == b[i])              \
    X(dtype, T, UNEQUAL, uint8_t, out[i] = a[i] != b[i])            \
    X(dtype, T, LESS, uint8_t, out[i] = a[i] < b[i])                \
    X(dtype, T, AT_MOST, uint8_t, out[i] = a[i] <= b[i])

#define SIGNED_OPERATORS(X, dtype, T)                                     \
    INTEGER_OPERATORS(X, dtype, T)                                        \
    X(dtype, T, ABS, T, out[i] = (T)(a[i] < 0 ? 0 - A : A))               \
    X(dtype, T, POWER, T, out[i] = (T)signed_power(a[i], b[i]))           \
    X(dtype, T, FLOOR_DIVIDE, T, out[i] = (T)signed_quotient(a[i], b[i])) \
    X(dtype, T, MODULO, T, out[i] = (T)signed_remainder(a[i], b[i]))      \
    X(dtype, T, SHIFT_RIGHT, T, out[i] = (T)(a[i] >> (B < BITS ? B : BITS - 1)))

#define UNSIGNED_OPERATORS(X, dtype, T)                                \
    INTEGER_OPERATORS(X, dtype, T)                                     \
    X(dtype, T, ABS, T, out[i] = a[i])                                 \
    X(dtype, T, POWER, T, out[i] = (T)unsigned_power(A, B))            \
    X(dtype, T, FLOOR_DIVIDE, T, out[i] = (T)(b[i] ? a[i] / b[i] : 0)) \
    X(dtype, T, MODULO, T, out[i] = (T)(b[i] ? a[i] % b[i] : 0))       \
    X(dtype, T, SHIFT_RIGHT, T, out[i] = (T)(B < BITS ? A >> B : 0))
// NOLINTEND(bugprone-macro-parentheses)

#define LOGICAL(X, kind, operator) \
    X(BOOL, uint8_t, kind, uint8_t, out[i] = (a[i] != 0) operator(b[i] != 0))

#define OPERATORS(X)                     \
    SIGNED_OPERATORS(X, I8, int8_t)      \
    SIGNED_OPERATORS(X, I16, int16_t)    \
    SIGNED_OPERATORS(X, I32, int32_t)    \
    SIGNED_OPERATORS(X, I64, int64_t)    \
    UNSIGNED_OPERATORS(X, U8, uint8_t)   \
    UNSIGNED_OPERATORS(X, U16, uint16_t) \
    UNSIGNED_OPERATORS(X, U32, uint32_t) \
    UNSIGNED_OPERATORS(X, U64, uint64_t) \
    LOGICAL(X, MIN, &)                   \
    LOGICAL(X, MAX, |)                   \
    LOGICAL(X, BIT_AND, &)               \
    LOGICAL(X, BIT_OR, |)                \
    LOGICAL(X, BIT_XOR, ^)               \
    LOGICAL(X, EQUAL, ==)                \
    LOGICAL(X, UNEQUAL, !=)              \
    LOGICAL(X, LESS, <)                  \
    LOGICAL(X, AT_MOST, <=)

OPERATORS(LW_DEFINE_OPERATOR)
lw_operator_table lw_integer_operators = {OPERATORS(LW_LIST_OPERATOR)};
