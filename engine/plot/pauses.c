#include "plot/axes.h"

#include <math.h>
#include <string.h>

// Among uneven times, a step is a pause if it is this many times the usual step on both sides.
static const double least_pause = 10;

long double lw_sample_place(const struct lw_timebase *base, const struct lw_segment *segment,
                            int64_t sample)
{
    return base->coordinates
               ? lw_timebase_coordinate(base, segment, sample)
               : segment->start + (long double)(sample - segment->first) * segment->step;
}

// The median of the three steps from a sample on, in a direction of 1 or -1. Near an end it is the
// shortest of the steps that exist, or NaN.
static double median_step(const struct lw_timebase *base, int64_t sample, int direction)
{
    double steps[] = {NAN, NAN, NAN};
    for (int i = 0; i < 3; i++, sample += direction) {
        int64_t lower = MIN(sample, sample + direction);
        if (lower >= 0 && lower + 1 < base->coordinate_count)
            steps[i] = base->coordinates[lower + 1] - base->coordinates[lower];
    }
    if (isnan(steps[2]))
        return fabs(steps[1]) < fabs(steps[0]) ? steps[1] : steps[0];
    return fmax(fmin(steps[0], steps[1]), fmin(fmax(steps[0], steps[1]), steps[2]));
}

double lw_usual_step(const struct lw_timebase *base, const struct lw_segment *segment,
                     int64_t sample)
{
    if (!base->coordinates)
        return segment->step;
    double before = median_step(base, sample, -1);
    double after = median_step(base, sample, 1);
    double step = isnan(before) || fabs(after) < fabs(before) ? after : before;
    return isnan(step) || step == 0 ? segment->step : step;
}

// The nearest two steps settle most cases, since a median is no less than the shorter of them.
static bool is_uneven_pause(const struct lw_timebase *base, int64_t sample)
{
    const double *times = base->coordinates + sample;
    double step = times[0] - times[-1];
    if (step < 0)
        return median_step(base, sample - 1, -1) > 0;
    if (sample >= 3 && step <= least_pause * MIN(times[-1] - times[-2], times[-2] - times[-3]))
        return false;
    double before = median_step(base, sample - 1, -1);
    double after = median_step(base, sample, 1);
    return before > 0 && after > 0 && step > least_pause * MAX(before, after);
}

int64_t lw_next_pause(const struct lw_timebase *base, int64_t from, int64_t to)
{
    if (base->coordinates) {
        int64_t last = strcmp(base->unit, "s") == 0 ? MIN(to, base->coordinate_count - 1) : 0;
        for (int64_t sample = MAX(from, 0) + 1; sample <= last; sample++)
            if (is_uneven_pause(base, sample))
                return sample;
        return to + 1;
    }
    for (const struct lw_segment *next = lw_timebase_segment(base, from) + 1;
         next < base->segments + base->segment_count && next->first <= to; next++)
        if (fabsl(next->start - lw_sample_place(base, next - 1, next->first)) >
            fabs(next[-1].step) / 2)
            return next->first;
    return to + 1;
}
