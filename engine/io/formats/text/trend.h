// How evenly a column steps, learnt a row at a time in memory that does not grow.
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct lw_point {
    int64_t row;
    double value;
};

// Zeroed is empty.
struct lw_trend {
    int64_t count;
    struct lw_point first, last;
    double least_step, most_step;

    // The upper and the lower convex hull. They show how far the points stray from any line.
    struct lw_hull {
        LW_LIST(struct lw_point) corners;
    } hulls[2];
};

struct lw_range {
    double least, most;
};

static inline bool lw_range_is_empty(struct lw_range range)
{
    return !(range.least <= range.most);
}

struct lw_range lw_range_overlap(struct lw_range a, struct lw_range b);

// Passes over values that are not finite. A `count` of 0 starts the trend anew.
void lw_trend_add(struct lw_arena *arena, struct lw_trend *trend, int64_t row, double value);

// Whether it ends higher than it starts and never falls, or the reverse. Rounding repeats values.
bool lw_trend_rises(const struct lw_trend *trend);
bool lw_trend_falls(const struct lw_trend *trend);

// The even steps that its values allow, if their errors differ by as much as their steps do, or by
// `doubt`. Empty if that takes more than rounding or jitter can explain in a table of so many rows.
struct lw_range lw_trend_steps(const struct lw_trend *trend, double doubt, int64_t rows);

// The one that an instrument was most likely set to: a round step, or that of a round rate.
double lw_simplest_step(struct lw_range steps);
