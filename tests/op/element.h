// Elements of any dtype, as numbers wide enough to hold each exactly.
#pragma once

#include <complex.h>

#include "op/view.h"

typedef long double complex number;

// Unlike real + I * imag, it keeps an infinity or a NaN to its own part.
number number_from(long double real, long double imag);

number element_load(enum lw_dtype dtype, const void *array, int64_t index);

// Converts as LW_EXPR_CAST does.
void element_store(enum lw_dtype dtype, void *array, int64_t index, number value);

// Where a view has its element number `flat`, counted row by row through all iterations.
int64_t element_index(const struct lw_view *view, int64_t flat);
