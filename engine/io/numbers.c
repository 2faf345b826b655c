#include "io/storage.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formula/literal.h"

enum {
    SHORT_DIGITS = 11 // a number that is within rounding of so few digits was meant to have them
};

// The text is read in the locale that wrote it, so it does not matter which that is.
double lw_round_to_digits(double x, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, x);
    return strtod(text, NULL);
}

static struct lw_phrase double_phrase(double x)
{
    return lw_scalar_phrase(lw_scalar_real(isnan(x) ? NAN : x));
}

static struct lw_phrase float_phrase(float x)
{
    int digits = isnormal(x) ? FLT_DIG : 1;
    double near = lw_round_to_digits(x, digits);
    while ((float)near != x && digits < FLT_DECIMAL_DIG)
        near = lw_round_to_digits(x, ++digits);
    return double_phrase(near);
}

static struct lw_phrase integer_phrase(int64_t x)
{
    return lw_scalar_phrase(lw_scalar_integer(x));
}

struct lw_phrase lw_element_phrase(enum lw_dtype dtype, const void *elements, int64_t index)
{
    struct lw_phrase phrase = {""};
    switch (dtype) {
    case LW_I8:
        return integer_phrase(((const int8_t *)elements)[index]);
    case LW_U8:
        return integer_phrase(((const uint8_t *)elements)[index]);
    case LW_I16:
        return integer_phrase(((const int16_t *)elements)[index]);
    case LW_U16:
        return integer_phrase(((const uint16_t *)elements)[index]);
    case LW_I32:
        return integer_phrase(((const int32_t *)elements)[index]);
    case LW_U32:
        return integer_phrase(((const uint32_t *)elements)[index]);
    case LW_I64:
        return integer_phrase(((const int64_t *)elements)[index]);
    case LW_U64:
        lw_phrase_add(&phrase, "%" PRIu64, ((const uint64_t *)elements)[index]);
        break;
    case LW_F32:
    case LW_C64:
        return float_phrase(((const float *)elements)[index]);
    case LW_F64:
    case LW_C128:
        return double_phrase(((const double *)elements)[index]);
    case LW_BOOL:
        return integer_phrase(((const uint8_t *)elements)[index] != 0);
    }
    return phrase;
}

// Rounds `x` to the last decimal place that `size` has when given `digits` significant digits.
static double round_like(double x, double size, int digits)
{
    double lost = floor(log10(size)) - floor(log10(fabs(x)));
    return lost < digits ? lw_round_to_digits(x, digits - (int)lost) : 0;
}

// A label is a sum, with the error of its largest term. An uneven axis has the file's own numbers.
double lw_rounded_label(const struct lw_axis *axis, int64_t iteration, int64_t index)
{
    const struct lw_segment *segment = lw_axis_segment(axis, iteration, index);
    double label = lw_axis_label(axis, iteration, index);
    double size = fmax(
        fabs(label), fmax(fabs(segment->start), fabs(lw_axis_coordinate(axis, iteration, index))));
    double most = fabs(segment->step) / 4;
    double near = round_like(label, size, SHORT_DIGITS);
    if (fabs(near - label) <= fmin(8 * DBL_EPSILON * size, most))
        return near;
    near = axis->base->coordinates ? label : round_like(label, size, DBL_DIG);
    return fabs(near - label) <= most ? near : label;
}
