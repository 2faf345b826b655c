// A column is searched only when its maximum is a new record, which soon becomes rare.
#include <math.h>

#include "eval/loops.h"

#define INTEGER_BEATS(x, y) ((x) > (y))
#define REAL_BEATS(x, y) (!((x) <= (y)) && !isnan(y))
#define BOOL_BEATS(x, y) ((x) && !(y))

#define DTYPES(X)                   \
    X(I8, int8_t, INTEGER_BEATS)    \
    X(U8, uint8_t, INTEGER_BEATS)   \
    X(I16, int16_t, INTEGER_BEATS)  \
    X(U16, uint16_t, INTEGER_BEATS) \
    X(I32, int32_t, INTEGER_BEATS)  \
    X(U32, uint32_t, INTEGER_BEATS) \
    X(I64, int64_t, INTEGER_BEATS)  \
    X(U64, uint64_t, INTEGER_BEATS) \
    X(F32, float, REAL_BEATS)       \
    X(F64, double, REAL_BEATS)      \
    X(BOOL, uint8_t, BOOL_BEATS)

// NOLINTBEGIN(bugprone-macro-parentheses): `T` is a type
#define DEFINE(dtype, T, BEATS)                                                               \
    static void argmax_##dtype(void *records, int64_t *index,                                 \
                               const struct lw_argmax_candidates *candidates)                 \
    {                                                                                         \
        T *best = records;                                                                    \
        const T *rows = candidates->rows;                                                     \
        const T *maxima = candidates->maxima;                                                 \
        int64_t columns = candidates->columns;                                                \
        for (int64_t column = 0; column < columns; column++) {                                \
            if (!BEATS(maxima[column], best[column]))                                         \
                continue;                                                                     \
            int64_t row = 0;                                                                  \
            while (BEATS(maxima[column], rows[row * columns + column]))                       \
                row++;                                                                        \
            best[column] = maxima[column];                                                    \
            index[column] = candidates->first_index[column * candidates->index_stride] + row; \
        }                                                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)
DTYPES(DEFINE)

#define LIST(dtype, ...) [LW_##dtype] = argmax_##dtype,
static lw_argmax_loop *const loops[LW_DTYPE_COUNT] = {DTYPES(LIST)};

lw_argmax_loop *lw_argmax_loop_of(enum lw_dtype dtype)
{
    return loops[dtype];
}
