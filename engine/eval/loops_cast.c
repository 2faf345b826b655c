// A loop for each pair of dtypes. A value is widened without loss to int64_t, uint64_t or double
// and narrowed from there; the compiler removes the detour.
#include <math.h>

#include "eval/loops.h"

// Rounds half to even for bounds of at most 32 bits. Unlike rint it vectorises on any processor:
// the sum has no bits left for a fraction.
static inline double round_within(double x, double low, double high)
{
    x = isnan(x) ? 0 : x;
    x = x < low ? low : x;
    x = x > high ? high : x;
    return x + 0x1.8p52 - 0x1.8p52;
}

static inline int64_t round_to_i64(double x)
{
    if (isnan(x))
        return 0;
    return x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : (int64_t)rint(x);
}

static inline uint64_t round_to_u64(double x)
{
    return x >= 0x1p64 ? UINT64_MAX : x > 0 ? (uint64_t)rint(x) : 0;
}

static inline int64_t signed_within(int64_t x, int64_t low, int64_t high)
{
    return x < low ? low : x > high ? high : x;
}

static inline uint64_t unsigned_within(uint64_t x, uint64_t high)
{
    return x > high ? high : x;
}

// NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types

// Defines put_DTYPE_signed, _unsigned and _real, which store `x` + i `y` as element `i`.
#define PUT(dtype, Type, family, Wide, ...)                                          \
    static inline void put_##dtype##_##family(Type *out, size_t i, Wide x, double y) \
    {                                                                                \
        (void)y;                                                                     \
        __VA_ARGS__;                                                                 \
    }
#define PUT_ANY(dtype, Type, ...)                     \
    PUT(dtype, Type, signed, int64_t, __VA_ARGS__)    \
    PUT(dtype, Type, unsigned, uint64_t, __VA_ARGS__) \
    PUT(dtype, Type, real, double, __VA_ARGS__)
#define PUT_INTEGER(dtype, Type, low, high, rounded)                                     \
    PUT(dtype, Type, signed, int64_t,                                                    \
        out[i] = (Type)signed_within(x, low, (int64_t)unsigned_within(high, INT64_MAX))) \
    PUT(dtype, Type, unsigned, uint64_t, out[i] = (Type)unsigned_within(x, high))        \
    PUT(dtype, Type, real, double, out[i] = (Type)(rounded))
#define PUT_NARROW(dtype, Type, low, high) \
    PUT_INTEGER(dtype, Type, low, high, round_within(x, low, high))

PUT_NARROW(I8, int8_t, INT8_MIN, INT8_MAX)
PUT_NARROW(U8, uint8_t, 0, UINT8_MAX)
PUT_NARROW(I16, int16_t, INT16_MIN, INT16_MAX)
PUT_NARROW(U16, uint16_t, 0, UINT16_MAX)
PUT_NARROW(I32, int32_t, INT32_MIN, INT32_MAX)
PUT_NARROW(U32, uint32_t, 0, UINT32_MAX)
PUT_INTEGER(I64, int64_t, INT64_MIN, INT64_MAX, round_to_i64(x))
PUT_INTEGER(U64, uint64_t, 0, UINT64_MAX, round_to_u64(x))
PUT_ANY(F32, float, out[i] = (float)x)
PUT_ANY(F64, double, out[i] = (double)x)
PUT_ANY(C64, float, out[2 * i] = (float)x, out[2 * i + 1] = (float)y)
PUT_ANY(C128, double, out[2 * i] = (double)x, out[2 * i + 1] = y)
PUT_ANY(BOOL, uint8_t, out[i] = x != 0 || y != 0)

// Each dtype as a source: its C type, its family, and the two parts of element `i`.
#define SOURCES(X)                                \
    X(I8, int8_t, signed, (int64_t)a[i], 0)       \
    X(U8, uint8_t, unsigned, a[i], 0)             \
    X(I16, int16_t, signed, a[i], 0)              \
    X(U16, uint16_t, unsigned, a[i], 0)           \
    X(I32, int32_t, signed, a[i], 0)              \
    X(U32, uint32_t, unsigned, a[i], 0)           \
    X(I64, int64_t, signed, a[i], 0)              \
    X(U64, uint64_t, unsigned, a[i], 0)           \
    X(F32, float, real, a[i], 0)                  \
    X(F64, double, real, a[i], 0)                 \
    X(C64, float, real, a[2 * i], a[2 * i + 1])   \
    X(C128, double, real, a[2 * i], a[2 * i + 1]) \
    X(BOOL, uint8_t, unsigned, a[i] != 0, 0)

#define TARGETS(X, ...)           \
    X(I8, int8_t, __VA_ARGS__)    \
    X(U8, uint8_t, __VA_ARGS__)   \
    X(I16, int16_t, __VA_ARGS__)  \
    X(U16, uint16_t, __VA_ARGS__) \
    X(I32, int32_t, __VA_ARGS__)  \
    X(U32, uint32_t, __VA_ARGS__) \
    X(I64, int64_t, __VA_ARGS__)  \
    X(U64, uint64_t, __VA_ARGS__) \
    X(F32, float, __VA_ARGS__)    \
    X(F64, double, __VA_ARGS__)   \
    X(C64, float, __VA_ARGS__)    \
    X(C128, double, __VA_ARGS__)  \
    X(BOOL, uint8_t, __VA_ARGS__)

#define DEFINE(to, To, from, From, family, real, imag) \
    LW_LOOP(cast_##from##_##to, To, From, put_##to##_##family(out, i, real, imag))
#define DEFINE_FROM(...) TARGETS(DEFINE, __VA_ARGS__)
SOURCES(DEFINE_FROM)

#define LIST(to, To, from, ...) [LW_##from][LW_##to] = LW_VERSIONS(cast_##from##_##to),
#define LIST_FROM(...) TARGETS(LIST, __VA_ARGS__)
static lw_loop_versions casts[LW_DTYPE_COUNT][LW_DTYPE_COUNT] = {SOURCES(LIST_FROM)};

// NOLINTEND(bugprone-macro-parentheses)

lw_loop *lw_cast_loop(enum lw_dtype from, enum lw_dtype to, enum lw_vectors vectors)
{
    return casts[from][to][vectors];
}
