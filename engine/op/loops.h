// The evaluator's innermost loops: one operator over a run of dense elements.
#pragma once

#include <stdint.h>

#include "formula/expr.h"

// `result` is apart from each argument, or has its elements at the same bytes.
typedef void lw_loop(void *result, const void *const *args, size_t count);

// Defines a loop whose statement gives element `i` of `out` from those of `a` and `b`.
// NOLINTBEGIN(bugprone-macro-parentheses): `Out` and `In` are types
#define LW_LOOP(name, Out, In, ...)                                       \
    static void name(void *result, const void *const *args, size_t count) \
    {                                                                     \
        Out *out = result;                                                \
        const In *a = args[0];                                            \
        const In *b = args[1];                                            \
        (void)b;                                                          \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++)            \
        {                                                                 \
            __VA_ARGS__;                                                  \
        }                                                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

lw_loop *lw_cast_loop(enum lw_dtype from, enum lw_dtype to);

// For an expression with arguments. NULL if its operator does not take their dtype.
lw_loop *lw_operator_loop(const struct lw_expr *expr);

// Where a rectangle's rows and columns lie, in elements.
struct lw_pitch {
    int64_t row, column;
};

// Copies a rectangle of elements of `size` bytes to rows that are dense and `to_row` apart.
void lw_copy_rectangle(void *to, int64_t to_row, const void *from, struct lw_pitch from_pitch,
                       int64_t rows, int64_t columns, size_t size);
