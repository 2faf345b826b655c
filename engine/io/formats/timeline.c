#include "io/formats/support.h"

#include <math.h>
#include <string.h>

struct lw_timeline lw_timeline_begin(const struct lw_axis *axis)
{
    return (struct lw_timeline){.axis = axis};
}

static struct lw_date epoch_of(const struct lw_axis *axis)
{
    return lw_axis_is_time(axis) && lw_axis_has_coordinates(axis) ? axis->base->epoch
                                                                  : (struct lw_date){0};
}

static double only_step(const struct lw_axis *axis)
{
    return lw_timebase_has_rate(axis->base) ? lw_axis_step(axis) : 0;
}

// Samples with no coordinates are taken to have the file's rate, but never its dates.
static const char *obstacle(const struct lw_timeline *timeline, const struct lw_axis *held,
                            int64_t length)
{
    const struct lw_axis *added = timeline->axis;
    double step = timeline->takes_any_step ? 0 : only_step(held);
    if (held->base->is_skewed)
        return "has channels that start over a sample apart";
    if (!lw_axis_unit(added) && (only_step(held) == 0 || held->period))
        return "has uneven coordinates, and the new samples have none";
    if (lw_axis_unit(added) && added->base->is_skewed)
        return "has one time for all channels, but the new ones start over a sample apart";
    if (lw_axis_unit(added) && (strcmp(lw_axis_unit(held), lw_axis_unit(added)) != 0 ||
                                (step != 0 && !lw_steps_match(step, only_step(added)))))
        return "has another rate";
    if (epoch_of(held).is_known && !epoch_of(added).is_known &&
        (length > 0 || !lw_axis_unit(added)))
        return "has a date, and the new samples have none";
    return NULL;
}

const char *lw_timeline_resume(struct lw_timeline *timeline, const struct lw_axis *held,
                               int64_t length)
{
    const char *reason = lw_axis_unit(held) ? obstacle(timeline, held, length) : NULL;
    timeline->length = length;
    if (reason || length == 0)
        return reason;
    if (!lw_axis_unit(held)) {
        timeline->axis = NULL;
        return NULL;
    }
    timeline->epoch = epoch_of(held);
    timeline->latest = (struct lw_segment){length - 1, lw_axis_label(held, 0, length - 1),
                                           lw_axis_segment(held, 0, length - 1)->step,
                                           lw_axis_centre(held, 0, length - 1)};
    timeline->must_restate = held->base->coordinates != NULL;
    return NULL;
}

// A second recording is placed by its date. With no dates it follows the first, unless its own
// coordinates put it later. Frequencies are never shifted.
static void place(struct lw_timeline *timeline, double start)
{
    struct lw_date own = epoch_of(timeline->axis);
    timeline->is_placed = true;
    if (timeline->length == 0)
        timeline->epoch = own;
    if (timeline->length == 0 || lw_axis_is_spectral(timeline->axis))
        return;
    if (timeline->epoch.is_known)
        timeline->shift = lw_seconds_between(timeline->epoch, own);
    double due = lw_segment_coordinate(&timeline->latest, timeline->length);
    double steps_late = (start + timeline->shift - due) / timeline->latest.step;
    if (timeline->epoch.is_known ? !timeline->must_restate && fabs(steps_late) <= 0.5
                                 : steps_late <= 0.5)
        timeline->shift = due - start;
}

// How many of `count` items lie on the first item's axis, if that is extended.
static int64_t items_in_line(const struct lw_axis *axis, int64_t iteration, int64_t count,
                             int64_t length)
{
    const struct lw_blocking *blocks = axis->blocks;
    if (!blocks || axis->period || axis->tuning || axis->stride * length != blocks->hop)
        return 1;
    size_t next = lw_blocking_at(blocks, iteration).burst + 1;
    return next < blocks->burst_count ? MIN(count, blocks->bursts[next].first_iteration - iteration)
                                      : count;
}

struct lw_even_run lw_timeline_next(struct lw_timeline *timeline, const struct lw_items *items,
                                    int64_t offset)
{
    const struct lw_axis *axis = timeline->axis;
    int64_t length = items->length;
    struct lw_even_run run = {offset, items->count * length - offset,
                              .stamp.first = timeline->length, .follows_on = true};
    if (lw_axis_has_coordinates(axis)) {
        int64_t iteration = items->place + offset / length;
        int64_t index = offset % length;
        int64_t reach =
            index ? 1 : items_in_line(axis, iteration, items->count - offset / length, length);
        int64_t end = lw_axis_even_until(axis, iteration, index, reach * length);
        run.count = (end > length ? end - end % length : end) - index;

        double start = lw_axis_label(axis, iteration, index);
        if (!timeline->is_placed)
            place(timeline, start);
        run.stamp.start = start + timeline->shift;
        if (!axis->base->coordinates)
            run.stamp.step = (double)axis->stride * lw_axis_segment(axis, iteration, index)->step;
        run.stamp.centre = lw_axis_centre(axis, iteration, index);
        run.date = lw_axis_date(axis, iteration, index);
        run.follows_on = timeline->length > 0 && !timeline->must_restate &&
                         lw_segment_follows(&timeline->latest, &run.stamp);
        timeline->latest = run.stamp;
        timeline->must_restate = false;
    }
    timeline->length += run.count;
    return run;
}

double lw_plan_step(const struct lw_write_plan *plan, const struct lw_axis *axis)
{
    if (!lw_axis_has_coordinates(axis))
        return 0;
    bool is_one_passage = plan->one_item && !plan->appends && axis->blocks && axis->blocks->bursts;
    return is_one_passage ? lw_axis_step(axis) : only_step(axis);
}

const char *lw_plan_channel_unit(const struct lw_write_plan *plan, int64_t channel)
{
    const struct lw_array *item = &plan->item;
    int axis = lw_array_unit_axis(item);
    if (axis < 0 || axis == item->shape.rank - 1)
        return axis < 0 ? lw_array_stated_unit(item, 0) : NULL;
    for (int inner = axis + 1; inner < item->shape.rank - 1; inner++)
        channel /= item->shape.extent[inner];
    return lw_array_stated_unit(item, channel % item->shape.extent[axis]);
}
