#include "nodes/fft/fft.h"

#include "base/unit.h"

static const struct lw_timebase *reciprocal(struct lw_arena *arena, const struct lw_axis *axis,
                                            int64_t length)
{
    const char *unit = lw_unit_reciprocal(arena, lw_axis_unit(axis));
    if (!unit)
        return NULL;
    double step = lw_axis_step(axis);
    double span = step < 0 ? -lw_rate_of_step(step) : lw_rate_of_step(step);
    return lw_timebase_even(arena, 0, span / (double)length, unit);
}

struct lw_axis *lw_bins_of(struct lw_arena *arena, const struct lw_axis *axis, int64_t length,
                           bool is_one_sided)
{
    struct lw_axis *bins = lw_axis_copy(arena, NULL);
    bins->base = reciprocal(arena, axis, length);
    bins->transform_length = length;
    bins->is_one_sided = is_one_sided;
    bins->lowest = is_one_sided ? 0 : -(length / 2);
    bins->period = is_one_sided ? 0 : length;
    if (lw_axis_is_time(axis))
        bins->tuning = axis->is_tuned ? axis : axis->tuning;
    return bins;
}

const struct lw_axis *lw_bins_with_origin(struct lw_arena *arena, const struct lw_axis *axis,
                                          int64_t length, bool is_one_sided)
{
    struct lw_axis *bins = lw_bins_of(arena, axis, length, is_one_sided);
    if (axis &&
        (axis->blocks || bins->tuning ||
         (axis->base && (axis->base->epoch.is_known || lw_axis_coordinate(axis, 0, 0) != 0))))
        bins->origin = lw_axis_stepped(arena, axis, 0, 1);
    return bins;
}

const struct lw_axis *lw_samples_of(struct lw_arena *arena, const struct lw_axis *bins,
                                    int64_t length)
{
    if (bins && bins->origin && bins->transform_length == length)
        return bins->origin;
    const struct lw_timebase *base = reciprocal(arena, bins, length);
    return base ? lw_axis_over(arena, base) : NULL;
}
