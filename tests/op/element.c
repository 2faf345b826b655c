#include "op/element.h"

#include <math.h>

#define INTEGERS(X)                          \
    X(LW_I8, int8_t, INT8_MIN, INT8_MAX)     \
    X(LW_U8, uint8_t, 0, UINT8_MAX)          \
    X(LW_I16, int16_t, INT16_MIN, INT16_MAX) \
    X(LW_U16, uint16_t, 0, UINT16_MAX)       \
    X(LW_I32, int32_t, INT32_MIN, INT32_MAX) \
    X(LW_U32, uint32_t, 0, UINT32_MAX)       \
    X(LW_I64, int64_t, INT64_MIN, INT64_MAX) \
    X(LW_U64, uint64_t, 0, UINT64_MAX)
#define FLOATS(X) \
    X(LW_F32, float) X(LW_F64, double) X(LW_C64, float complex) X(LW_C128, double complex)

// NOLINTBEGIN(bugprone-macro-parentheses): `Type` is a type
#define LOAD(dtype, Type) \
    case dtype:           \
        return ((const Type *)array)[index];
#define LOAD_INTEGER(dtype, Type, low, high) LOAD(dtype, Type)
#define STORE_AS(dtype, Type, result)            \
    case dtype:                                  \
        ((Type *)array)[index] = (Type)(result); \
        break;
#define STORE(dtype, Type) STORE_AS(dtype, Type, value)
#define STORE_INTEGER(dtype, Type, low, high) \
    STORE_AS(dtype, Type, saturate(creall(value), low, high))
// NOLINTEND(bugprone-macro-parentheses)

number number_from(long double real, long double imag)
{
    return __builtin_complex(real, imag);
}

number element_load(enum lw_dtype dtype, const void *array, int64_t index)
{
    switch (dtype) {
        INTEGERS(LOAD_INTEGER)
        FLOATS(LOAD)
    case LW_BOOL:
        break;
    }
    return ((const uint8_t *)array)[index] != 0;
}

static long double saturate(long double x, long double low, long double high)
{
    return isnan(x) ? 0 : fminl(fmaxl(nearbyintl(x), low), high);
}

void element_store(enum lw_dtype dtype, void *array, int64_t index, number value)
{
    switch (dtype) {
        INTEGERS(STORE_INTEGER)
        FLOATS(STORE)
        STORE_AS(LW_BOOL, uint8_t, value != 0)
    }
}

int64_t element_index(const struct lw_view *view, int64_t flat)
{
    int64_t index = view->offset;
    for (int axis = view->shape.rank - 1; axis >= 0; axis--) {
        index += flat % view->shape.extent[axis] * view->stride[axis];
        flat /= view->shape.extent[axis];
    }
    return index + flat * view->iteration_stride;
}
