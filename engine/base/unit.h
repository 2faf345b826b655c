// Units of measurement, as text such as "V^2/Hz": the user's own symbols with rational powers. A
// symbol stands for itself, so `g` is no gram. "" is a pure number, and NULL is unknown: whatever
// is worked out from it is unknown too.
#pragma once

#include <stdint.h>

#include "base/arena.h"

const char *lw_unit_product(struct lw_arena *arena, const char *a, const char *b);
const char *lw_unit_quotient(struct lw_arena *arena, const char *a, const char *b);

// Unknown unless the exponent is a simple fraction.
const char *lw_unit_power(struct lw_arena *arena, const char *unit, double exponent);

// The unit of a transform's axis: "Hz" for "s" and the reverse, and "1/m" for "m".
const char *lw_unit_reciprocal(struct lw_arena *arena, const char *unit);

// Whether numbers in the two can be compared as they are: "V" and "Volts", but not "V" and "mV".
// Neither may be NULL.
bool lw_units_alike(const char *a, const char *b);

// Finds the unit of a + b, or of a - b. False if they cannot be added. Neither may be NULL.
bool lw_unit_sum(const char *a, const char *b, bool subtracts, const char **sum);

// Whether the unit is a level, or has a symbol that can be converted, as "counts/s" has.
bool lw_unit_is_known(const char *unit);

// Whether the unit is in watts or is a square, as "mW/Hz" and "V^2" are. Takes NULL.
bool lw_unit_is_power(const char *unit);

// Whether the unit is that of a difference of temperatures, such as "Δ°C".
bool lw_unit_is_difference(const char *unit);

// Whether the unit is in decibels. Takes NULL.
bool lw_unit_is_level(const char *unit);

// "dB re 1 V", or "dB" if the unit is unknown or a pure number.
const char *lw_unit_level(struct lw_arena *arena, const char *unit);

// Converts x to to_decibels * log10(scale * 10^(x / from_decibels) + offset). For a side that is
// not in decibels the factor is 0, and the logarithm or the power of 10 is left out.
struct lw_conversion {
    double from_decibels, scale, offset, to_decibels;
};

// False if the two units measure different things. Neither may be NULL.
bool lw_unit_conversion(const char *from, const char *to, struct lw_conversion *conversion);

// What a graph can do about two units that are not alike, as a message's fix.
const char *lw_unlike_units_fix(struct lw_arena *arena, const char *a, const char *b);
