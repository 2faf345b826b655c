// From a recording's captures to the times of its samples.
#include <math.h>

#include "io/formats/sigmf/sigmf.h"

// Each capture's first sample, counted with those that core:global_index says were dropped.
static const int64_t *count_with_dropped(struct lw_arena *arena, const struct lw_sigmf *sigmf)
{
    const struct lw_sigmf_capture *captures = sigmf->captures.items;
    int64_t *numbers = LW_NEW_ARRAY(arena, int64_t, sigmf->captures.count);
    int64_t origin = lw_sigmf_global_index(sigmf);
    int64_t dropped = 0;
    for (size_t i = 0; i < sigmf->captures.count; i++) {
        int64_t stated = captures[i].global_index - origin - captures[i].first_sample;
        dropped = captures[i].global_index >= 0 && stated > dropped ? stated : dropped;
        numbers[i] = captures[i].first_sample + dropped;
    }
    return numbers;
}

int64_t lw_sigmf_global_index(const struct lw_sigmf *sigmf)
{
    const struct lw_sigmf_capture *first = sigmf->captures.items;
    return first->global_index >= 0 ? first->global_index - first->first_sample
                                    : sigmf->first_number;
}

// The times of the samples, by their `numbers` and the dates of the first `count` captures. A
// repeated date is ignored.
static const struct lw_timebase *follow_dates(struct lw_arena *arena, const struct lw_sigmf *sigmf,
                                              const int64_t *numbers, size_t count, double step)
{
    struct lw_segment *stamps = LW_NEW_ARRAY(arena, struct lw_segment, count);
    struct lw_segment origin = {0, sigmf->start, .step = step};
    struct lw_date first = {0};
    struct lw_date latest = {0};
    for (size_t i = 0; i < count; i++) {
        struct lw_date date = sigmf->captures.items[i].date;
        stamps[i] = i == 0 ? origin : (struct lw_segment){numbers[i], NAN, .step = step};
        if (!date.is_known || (latest.is_known && date.nanoseconds == latest.nanoseconds))
            continue;
        latest = date;
        if (first.is_known) {
            stamps[i].start = origin.start + lw_seconds_between(first, date);
            continue;
        }
        first = date;
        origin.start = lw_segment_coordinate(&origin, numbers[i]);
    }
    return lw_timebase_of_stamps(arena, stamps, count, lw_stamps_resolution(stamps, count), "s");
}

// From the first capture that Labwire added, the starts are Labwire's own and exact.
const struct lw_axis *lw_sigmf_axis(struct lw_arena *arena, const struct lw_sigmf *sigmf,
                                    double rate, int64_t length)
{
    const struct lw_sigmf_capture *captures = sigmf->captures.items;
    double step = sigmf->rate > 0         ? 1 / sigmf->rate
                  : isnan(captures->step) ? 1 / rate
                                          : captures->step;
    if (!isfinite(step))
        return NULL;
    size_t dated = 1;
    while (dated < sigmf->captures.count && isnan(captures[dated].start))
        dated++;
    const int64_t *numbers = count_with_dropped(arena, sigmf);
    const struct lw_timebase *by_date = follow_dates(arena, sigmf, numbers, dated, step);

    struct lw_segment *stamps = LW_NEW_ARRAY(arena, struct lw_segment, sigmf->captures.count);
    stamps[0] = (struct lw_segment){0, sigmf->start, step, captures->centre};
    for (size_t i = 1; i < sigmf->captures.count; i++)
        stamps[i] = (struct lw_segment){
            captures[i].first_sample,
            i < dated ? lw_segment_coordinate(lw_timebase_segment(by_date, numbers[i]), numbers[i])
                      : captures[i].start,
            sigmf->rate > 0 || isnan(captures[i].step) ? stamps[i - 1].step : captures[i].step,
            captures[i].centre};
    struct lw_timebase *base =
        lw_timebase_of_exact_stamps(arena, stamps, sigmf->captures.count, length, "s");
    base->epoch =
        lw_date_after(captures->date, -lw_segment_coordinate(stamps, captures->first_sample));
    return lw_axis_over(arena, base);
}
