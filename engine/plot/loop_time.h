// When the iterations of a loop took place: in the time of its block source, or else by number.
#pragma once

#include "base/array.h"
#include "plot/units.h"

struct lw_loop_time {
    struct lw_quantity quantity;
    const struct lw_axis *clock; // NULL if it counts iterations
    int64_t every;               // the iterations that each value stands for; at least 1

    // Unless the blocks are unevenly spaced: the start of the first, and the time to the next.
    bool is_even;
    long double origin, period;
};

struct lw_loop_time lw_loop_time_of(const struct lw_array *input);

long double lw_loop_time_look_up(const struct lw_loop_time *times, int64_t iteration);

// Inline, since a trend may ask it for each of many millions of iterations.
static inline long double lw_loop_time_start(const struct lw_loop_time *times, int64_t iteration)
{
    return times->is_even ? times->origin + iteration * times->period
                          : lw_loop_time_look_up(times, iteration);
}

// That is the start of the next, unless a pause or the end of the data comes first.
long double lw_loop_time_end(const struct lw_loop_time *times, int64_t iteration);

// Whether no pause lies between the starts of the two.
bool lw_loop_time_is_unbroken(const struct lw_loop_time *times, int64_t earlier, int64_t later);

// How far apart their starts are, in blocks; at least 1.
int64_t lw_loop_time_distance(const struct lw_loop_time *times, int64_t earlier, int64_t later);
