#include "io/formats/support.h"

#include <float.h>
#include <math.h>
#include <string.h>

// A stamp is on time within this fraction of a step, since one lost sample is already a pause.
static const double SLACK = 0.75;

// Time does not go back, so a stamp that comes early shows how far the clock jitters. A late stamp
// may be off by this many times as much.
static const double LATE_PER_EARLY = 3;

// How far the crystals of an ADC and a computer may differ in rate.
static const double MOST_DRIFT = 2e-4;

// Errors that are each too small for a pause may add up to this fraction of the time, and no more.
static const double MOST_SLIP = 0.01;

// In seconds. A clock that goes back further has been set.
static const double MOST_JITTER = 1;

// In seconds. The rounding error of a double in a stamp that is days after the first.
static const double STAMP_ROUNDING = 2e-10;

// For exact stamps: the relative error that arithmetic may leave in a step and in a coordinate.
static const double STEP_ROUNDING = 1e-6, COORDINATE_ROUNDING = 4 * DBL_EPSILON;

bool lw_segment_follows(const struct lw_segment *earlier, const struct lw_segment *later)
{
    double rounding = fmax(STEP_ROUNDING * fabs(later->step),
                           COORDINATE_ROUNDING * fmax(fabs(earlier->start), fabs(later->start)));
    return later->step != 0 && lw_steps_match(earlier->step, later->step) &&
           earlier->centre == later->centre &&
           fabs(later->start - lw_segment_coordinate(earlier, later->first)) <= rounding;
}

// The piece between two stamps.
struct interval {
    double span;     // its duration by the count of its samples
    double lateness; // of the second stamp, or NaN if that states no start
};

// Moves `latest` on to the next stamp.
static struct interval pass(struct lw_segment *latest, const struct lw_segment *next)
{
    double due = lw_segment_coordinate(latest, next->first);
    struct interval interval = {fabs(due - latest->start),
                                (next->start - due) * copysign(1, latest->step)};
    *latest = *next;
    latest->start = isnan(next->start) ? due : next->start;
    return interval;
}

// A stamp that is early by over half the piece before it is a restart, not jitter. Nor is it jitter
// if the errors add up, as they do when pieces overlap.
static double find_jitter(const struct lw_segment *stamps, size_t count, double most)
{
    double jitter = 0;
    struct interval total = {0};
    struct lw_segment latest = stamps[0];
    for (size_t i = 1; i < count; i++) {
        struct interval interval = pass(&latest, &stamps[i]);
        if (!(-interval.lateness <= fmin(interval.span / 2, most)))
            continue;
        jitter = fmax(jitter, -interval.lateness);
        total.span += interval.span;
        total.lateness += fmin(interval.lateness, interval.span);
    }
    return -total.lateness <= 2 * jitter + MOST_SLIP * total.span ? jitter : 0;
}

// One stamp that is a little late means lost samples. If most are late, a clock is slow.
static bool shows_drift(const struct lw_segment *stamps, size_t count)
{
    size_t stated = 0;
    size_t late = 0;
    struct lw_segment latest = stamps[0];
    for (size_t i = 1; i < count; i++) {
        struct interval interval = pass(&latest, &stamps[i]);
        stated += !isnan(interval.lateness);
        late += interval.lateness > SLACK * fabs(latest.step) &&
                interval.lateness <= MOST_DRIFT * interval.span;
    }
    return late > 1 && 2 * late > stated;
}

static struct lw_timebase *timebase_of(struct lw_arena *arena, const struct lw_segment *segments,
                                       size_t count, const char *unit)
{
    struct lw_timebase *base = LW_NEW(arena, struct lw_timebase);
    *base = (struct lw_timebase){unit, .segments = segments, .segment_count = count};
    return base;
}

// Each stamp is compared with the one before, so two clocks that drift apart make no pause.
struct lw_timebase *lw_timebase_of_stamps(struct lw_arena *arena, const struct lw_segment *stamps,
                                          size_t count, double resolution, const char *unit)
{
    double jitter = find_jitter(stamps, count, strcmp(unit, "s") == 0 ? MOST_JITTER : INFINITY);
    double tolerance = fmax(resolution, LATE_PER_EARLY * jitter);
    double drift = shows_drift(stamps, count) ? MOST_DRIFT : 0;
    LW_LIST(struct lw_segment) segments = {0};
    struct lw_segment latest = stamps[0];
    LW_PUSH(arena, segments, latest);
    for (size_t i = 1; i < count; i++) {
        struct lw_segment stamp = stamps[i];
        struct lw_segment *open = &segments.items[segments.count - 1];
        double slack = fmax(tolerance, SLACK * fabs(latest.step));
        struct interval interval = pass(&latest, &stamp);
        double due = lw_segment_coordinate(open, stamp.first);
        bool follows_on = !(fabs(interval.lateness) > slack + drift * interval.span ||
                            fabs(stamp.start - due) > slack + MOST_SLIP * fabs(due - open->start));
        bool is_alike = lw_steps_match(open->step, stamp.step) && open->centre == stamp.centre;
        stamp.start = follows_on ? due : stamp.start;
        if (stamp.first == open->first)
            *open = stamp;
        else if (!follows_on || !is_alike)
            LW_PUSH(arena, segments, stamp);
    }
    return timebase_of(arena, segments.items, segments.count, unit);
}

// Rounding makes some stamps early, and what it makes late does not add up. Round numbers alone
// prove little, as a timer gives them too, so they are trusted only up to a millisecond.
static bool seem_rounded(const struct lw_segment *stamps, size_t count, double grain)
{
    static const double MILLISECOND = 1e-3;
    bool has_early = false;
    bool could_be_late = grain <= MILLISECOND;
    double total = 0;
    struct lw_segment latest = stamps[0];
    for (size_t i = 1; i < count; i++) {
        struct interval interval = pass(&latest, &stamps[i]);
        if (fabs(remainder(stamps[i].start - stamps[0].start, grain)) > STAMP_ROUNDING)
            return false;
        if (!(fabs(interval.lateness) < grain - STAMP_ROUNDING))
            continue;
        has_early |= interval.lateness < -SLACK * fabs(latest.step);
        could_be_late &= interval.span >= grain;
        total += interval.lateness;
    }
    return has_early || (could_be_late && total < grain);
}

// Two rounded stamps are off by less than the grain, so a whole grain is a pause.
double lw_stamps_resolution(const struct lw_segment *stamps, size_t count)
{
    static const double grains[] = {1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9};
    for (size_t i = 0; i < LW_COUNT(grains); i++)
        if (seem_rounded(stamps, count, grains[i]))
            return 0.999 * grains[i] - STAMP_ROUNDING;
    return 0;
}

struct lw_timebase *lw_timebase_of_list(struct lw_arena *arena, const double *coordinates,
                                        int64_t count, const char *unit)
{
    double step = count > 1 ? (coordinates[count - 1] - coordinates[0]) / (double)(count - 1) : 0;
    struct lw_timebase *base =
        lw_timebase_even(arena, coordinates[0], isnormal(step) ? step : 1, unit);
    bool is_even = isnormal(step);
    for (int64_t i = 1; is_even && i < count; i++)
        is_even = lw_segment_follows(base->segments,
                                     &(struct lw_segment){i, coordinates[i], .step = step});
    base->coordinates = is_even ? NULL : coordinates;
    base->coordinate_count = is_even ? 0 : count;
    return base;
}

static struct lw_timebase *listed(struct lw_arena *arena, const struct lw_timebase *base,
                                  int64_t length)
{
    double centre = lw_timebase_joined(arena, base)->segments[0].centre;
    bool is_frequency = strcmp(base->unit, "Hz") == 0;
    double *coordinates = LW_NEW_ARRAY(arena, double, (size_t)length);
    for (int64_t i = 0; i < length; i++) {
        const struct lw_segment *segment = lw_timebase_segment(base, i);
        coordinates[i] =
            lw_segment_coordinate(segment, i) + (is_frequency ? segment->centre - centre : 0);
    }
    return lw_timebase_tuned(arena, lw_timebase_of_list(arena, coordinates, length, base->unit),
                             centre);
}

struct lw_timebase *lw_timebase_of_exact_stamps(struct lw_arena *arena,
                                                const struct lw_segment *stamps, size_t count,
                                                int64_t length, const char *unit)
{
    LW_LIST(struct lw_segment) segments = {0};
    LW_PUSH(arena, segments, stamps[0]);
    for (size_t i = 1; i < count && stamps[i].first < length; i++) {
        struct lw_segment stamp = stamps[i];
        struct lw_segment *open = &segments.items[segments.count - 1];
        stamp.start = isnan(stamp.start) ? lw_segment_coordinate(open, stamp.first) : stamp.start;
        if (stamp.first == open->first)
            *open = stamp;
        else if (!lw_segment_follows(open, &stamp))
            LW_PUSH(arena, segments, stamp);
    }
    bool is_uneven = false;
    LW_EACH (segment, segments) {
        segment->start -= strcmp(unit, "Hz") == 0 ? segment->centre : 0;
        is_uneven |= segment->step == 0;
    }
    struct lw_timebase *base = timebase_of(arena, segments.items, segments.count, unit);
    return is_uneven ? listed(arena, base, length > 0 ? length : 1) : base;
}

// The step if the coordinates are those of numpy.fft.fftfreq, and otherwise 0.
static double step_of_bins(const struct lw_timebase *base, int64_t length)
{
    const struct lw_segment *first = base->segments;
    if (length < 2 || strcmp(base->unit, "s") == 0 ||
        !(base->coordinates || (base->segment_count == 2 && first[1].centre == first->centre)))
        return 0;
    int64_t half = length / 2;
    int64_t wrap = length - half;
    double step =
        -lw_timebase_coordinate(base, lw_timebase_segment(base, wrap), wrap) / (double)half;
    double rounding = STEP_ROUNDING * fabs(step) + COORDINATE_ROUNDING * fabs(first->centre);
    for (int64_t i = 0; i < length; i++) {
        double coordinate = lw_timebase_coordinate(base, lw_timebase_segment(base, i), i);
        if (!(fabs(coordinate - (double)(i < wrap ? i : i - length) * step) <= rounding))
            return 0;
    }
    return base->coordinates ? step : first->step;
}

struct lw_axis *lw_axis_of_file(struct lw_arena *arena, const struct lw_timebase *base,
                                int64_t length)
{
    double step = base->is_skewed ? 0 : step_of_bins(base, length);
    if (!isnormal(step))
        return lw_axis_over(arena, base);
    struct lw_axis *bins =
        lw_axis_over(arena, lw_timebase_tuned(arena, lw_timebase_even(arena, 0, step, base->unit),
                                              base->segments->centre));
    bins->lowest = -(length / 2);
    bins->period = bins->transform_length = length;
    return bins;
}
