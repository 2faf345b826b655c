// Logarithms and the exponential of a float, with no branch or table, so that loops over them
// vectorise. They work in doubles, to about 1e-10, and so nearly always round correctly.
#pragma once

#include <math.h>
#include <stdint.h>

enum {
    LW_FRACTION_BITS = 52, // of a double
    LW_EXPONENT_BIAS = 1023,
};

union lw_double_bits {
    double real;
    uint64_t bits;
};

// The natural logarithm, times a factor. With x = m 2^e and m within a factor of √2 of 1,
// log m = 2 atanh s, where s = (m - 1) / (m + 1) is small enough for six terms of the series.
static inline float lw_scaled_logf(float x, double factor)
{
    const union lw_double_bits one = {1}, least = {M_SQRT1_2}, whole = {0x1p52};
    union lw_double_bits m = {x};
    uint64_t biased = (m.bits + (one.bits - least.bits)) >> LW_FRACTION_BITS;
    m.bits += one.bits - (biased << LW_FRACTION_BITS);
    union lw_double_bits e = {.bits = whole.bits | biased};
    e.real -= whole.real + LW_EXPONENT_BIAS;

    double s = (m.real - 1) / (m.real + 1);
    double t = s * s;
    double series = (2 + t * (2.0 / 3)) +
                    t * t * ((2.0 / 5 + t * (2.0 / 7)) + t * t * (2.0 / 9 + t * (2.0 / 11)));
    float result = (float)((e.real * M_LN2 + s * series) * factor);
    result = x < INFINITY ? result : x;
    result = x == 0 ? -INFINITY : result;
    return x < 0 ? NAN : result;
}

// With k the whole number nearest x / log 2, exp x = 2^k exp r, and r is small enough for nine
// terms of the series. Beyond ±200 a float holds only 0 or infinity.
static inline float lw_expf(float x)
{
    const double rounder = 0x1.8p52; // adding it rounds to a whole number, in the lowest bits
    x = x < -200 ? -200 : x;
    x = x > 200 ? 200 : x;
    union lw_double_bits k = {x * M_LOG2E + rounder};
    double r = x - (k.real - rounder) * M_LN2;
    double t = r * r;
    double low = (1 + r) + t * (1.0 / 2 + r * (1.0 / 6));
    double high =
        (1.0 / 24 + r * (1.0 / 120)) + t * ((1.0 / 720 + r * (1.0 / 5040)) + t * (1.0 / 40320));
    union lw_double_bits power = {.bits = (k.bits + LW_EXPONENT_BIAS) << LW_FRACTION_BITS};
    return (float)((low + t * t * high) * power.real);
}
