// The unit in which an axis states its numbers, and the caption that says so.
#pragma once

#include "base/arena.h"
#include "base/timebase.h"
#include "plot/scale.h"

// What an axis measures. Any of the texts may be NULL.
struct lw_quantity {
    const char *label;     // the user's
    const char *name;      // for want of a label
    const char *unit;      // "" for a pure number
    const char *reference; // that it is counted from, such as "centre"
    struct lw_date epoch;  // of a time

    bool is_count;            // has no unit, and no ticks between whole numbers
    const char *const *names; // one for each whole number
    const char *const *units; // of the values at each of those, if they differ; any may be NULL
};

// The unit that a label such as "Delay (ms)" ends with. A value is zero + factor * (so many of it).
struct lw_stated_unit {
    const char *text; // NULL if it has none
    bool is_false;    // the quantity cannot be shown in it
    long double zero, factor;
};

struct lw_stated_unit lw_stated_unit_of(struct lw_arena *arena, const struct lw_quantity *quantity);

// A tick at `value` reads (value - offset) / factor.
struct lw_reading {
    long double offset, factor;
    const char *caption; // "Frequency (kHz)"
    bool by_decades;     // its numbers are powers of ten, and have no prefix
};

struct lw_reading lw_reading_of(struct lw_arena *arena, const struct lw_quantity *quantity,
                                const struct lw_scale *scale);

// "force (N)", cut to a width for text of this size. The unit may be NULL or "".
const char *lw_name_with_unit(struct lw_arena *arena, const char *name, const char *unit,
                              double size, double width);

// "10⁻³".
const char *lw_power_of_ten(struct lw_arena *arena, int exponent);
