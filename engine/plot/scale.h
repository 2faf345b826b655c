// From values to places along an axis. Limits are long double, so that the span of any two doubles
// neither overflows nor vanishes.
#pragma once

#include <math.h>
#include <stdbool.h>

// Of the values that a scale can show: the finite ones and, if it is logarithmic, only those above
// 0.
struct lw_range {
    bool log;
    double low, high;
};

static inline struct lw_range lw_range_empty(bool log)
{
    return (struct lw_range){log, INFINITY, -INFINITY};
}

static inline bool lw_range_is_empty(const struct lw_range *range)
{
    return range->low > range->high;
}

static inline void lw_range_add(struct lw_range *range, double value)
{
    if (!isfinite(value) || (range->log && value <= 0))
        return;
    range->low = value < range->low ? value : range->low;
    range->high = value > range->high ? value : range->high;
}

// Where the graph wants an axis to end. NaN leaves that end to the data.
struct lw_limits {
    double low, high;
};

static inline bool lw_has_limits(struct lw_limits limits)
{
    return !isnan(limits.low) || !isnan(limits.high);
}

struct lw_scale {
    long double low, high;
    bool log;
    long double origin, span; // of the values or of their logarithms
};

// Widens a single value to a range. `margin` is added at each end, as a share of the span.
struct lw_scale lw_scale_between(long double low, long double high, bool log, double margin);
struct lw_scale lw_scale_of(const struct lw_range *range, double margin);

// `log` is what the graph asks for, which the data alone may have been too narrow to give.
struct lw_scale lw_scale_limited(struct lw_scale scale, struct lw_limits limits, bool log);

// From 0 to 1. What lies beyond an end is held to it, and NaN stays NaN.
double lw_scale_place(const struct lw_scale *scale, long double value);

// The same, but it goes on beyond the ends, so that a line that leaves the area keeps its slope.
double lw_scale_reach(const struct lw_scale *scale, long double value);
