// Elements of arrays as the shortest text that reads back the same, in any locale.
#pragma once

#include <stdint.h>

#include "base/axis.h"
#include "base/dtype.h"
#include "base/text.h"

// Complex elements count as two each, the real and the imaginary part. A bool is 0 or 1.
struct lw_phrase lw_element_phrase(enum lw_dtype dtype, const void *elements, int64_t index);

// lw_axis_label, without the digits that only rounding has put there.
double lw_rounded_label(const struct lw_axis *axis, int64_t iteration, int64_t index);

// To so many significant decimal digits.
double lw_round_to_digits(double x, int digits);
