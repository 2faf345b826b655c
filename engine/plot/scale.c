#include "plot/axes.h"

// Over a smaller ratio nobody can tell a logarithmic scale from a linear one.
static const long double least_log_ratio = 1.001L;

struct lw_scale lw_scale_between(long double low, long double high, bool log, double margin)
{
    if (low == high) {
        long double reach = low == 0 ? 1 : fabsl(low) / 10;
        low = log ? low / 10 : low - reach;
        high = log ? high * 10 : high + reach;
    }
    log = log && high > low * least_log_ratio;
    long double origin = log ? log10l(low) : low;
    long double span = (log ? log10l(high) : high) - origin;
    struct lw_scale scale = {low, high, log, origin - margin * span, (1 + 2 * margin) * span};
    if (margin > 0) {
        scale.low = log ? powl(10, scale.origin) : scale.origin;
        scale.high = log ? powl(10, scale.origin + scale.span) : scale.origin + scale.span;
    }
    return scale;
}

struct lw_scale lw_scale_of(const struct lw_value_range *range, double margin)
{
    if (lw_value_range_is_empty(range))
        return lw_scale_between(range->log ? 1 : 0, range->log ? 10 : 1, range->log, 0);
    return lw_scale_between(range->low, range->high, range->log, margin);
}

// If all the data lies beyond the only limit, the axis runs a little way from that limit.
struct lw_scale lw_scale_limited(struct lw_scale scale, struct lw_limits limits, bool log)
{
    if (!lw_has_limits(limits))
        return scale;
    long double low = isnan(limits.low) ? scale.low : limits.low;
    long double high = isnan(limits.high) ? scale.high : limits.high;
    if (low >= high && isnan(limits.high))
        high = lw_scale_between(low, low, log, 0).high;
    else if (low >= high)
        low = lw_scale_between(high, high, log, 0).low;
    return lw_scale_between(low, high, log, 0);
}

double lw_scale_reach(const struct lw_scale *scale, long double value)
{
    const long double farthest = 1000; // cairo's coordinates have 24 bits
    long double along = scale->log ? log10l(fmaxl(value, 0)) : value;
    long double place = (along - scale->origin) / scale->span;
    return (double)(place > farthest ? farthest : place > -farthest ? place : -farthest);
}

double lw_scale_place(const struct lw_scale *scale, long double value)
{
    if (value <= scale->low)
        return 0;
    if (value >= scale->high)
        return 1;
    return (double)(((scale->log ? log10l(value) : value) - scale->origin) / scale->span);
}
