#include "io/formats/hdf5/internal.h"

#include <math.h>
#include <string.h>

#include "base/unit.h"

static bool is_alone(const struct lw_write_plan *plan)
{
    return plan->one_item && !plan->appends;
}

// The labels that all items share along a fixed axis. Times count from each item's start.
static const struct lw_axis *shared_axis(struct lw_arena *arena, const struct lw_axis *axis,
                                         int64_t extent)
{
    const struct lw_axis *detached = lw_axis_detached(arena, axis, extent);
    if (lw_axis_is_spectral(axis))
        return axis->blocks || lw_axis_is_retuned(axis) != lw_axis_is_retuned(detached) ? NULL
                                                                                        : axis;
    return detached;
}

// The axis with the time of each iteration. NULL if a lone item's own axes state that.
static const struct lw_axis *stack_axis(struct lw_arena *arena, const struct lw_write_plan *plan)
{
    const struct lw_axis *clock = plan->item.clock;
    if (!lw_axis_has_coordinates(clock) || !clock->blocks || clock->period)
        return NULL;
    for (int axis = 1; is_alone(plan) && axis < plan->item.shape.rank; axis++)
        if (plan->item.axes[axis] && plan->item.axes[axis]->blocks)
            return NULL;
    struct lw_axis *stack = lw_axis_stepped(arena, clock, 0, 1);
    stack->stride = clock->blocks->hop;
    stack->is_tuned = false;
    stack->tuning = NULL;
    return stack;
}

static struct lw_hdf5_coordinates coordinates_of(const struct lw_hdf5_labelling *labelling,
                                                 int axis)
{
    const struct lw_write_plan *plan = labelling->plan;
    const struct lw_axis *labels = labelling->axes[axis];
    bool is_stack = plan->stacked && axis == 0;
    struct lw_hdf5_coordinates coordinates = {
        labelling->hdf5, plan->item.shape.rank, axis,
        .is_listed =
            is_stack || (lw_axis_unit(labels) && (labels->base->coordinates || labels->period)),
        .timeline = lw_timeline_begin(labels)};
    coordinates.timeline.takes_any_step = is_stack;
    return coordinates;
}

void lw_hdf5_labelling_plan(struct lw_hdf5_labelling *labelling, struct lw_arena *arena,
                            const struct lw_write_plan *plan, struct lw_hdf5_file *hdf5)
{
    const struct lw_array *item = &plan->item;
    labelling->plan = plan;
    labelling->hdf5 = hdf5;
    for (int axis = 0; axis < item->shape.rank; axis++) {
        const struct lw_axis *labels = lw_axis_names(item->axes[axis]) ? NULL : item->axes[axis];
        if (axis != lw_plan_axis(plan) && !is_alone(plan) && labels &&
            lw_axis_has_coordinates(labels))
            labels = shared_axis(arena, labels, item->shape.extent[axis]);
        labelling->axes[axis] = plan->stacked && axis == 0 ? stack_axis(arena, plan) : labels;
    }
    labelling->growing = coordinates_of(labelling, lw_plan_axis(plan));
}

// An axis that grows gets no names or units.
bool lw_hdf5_labelling_create(const struct lw_hdf5_labelling *labelling, hid_t dataset)
{
    const struct lw_write_plan *plan = labelling->plan;
    const struct lw_array *item = &plan->item;
    int rank = item->shape.rank;
    for (int axis = 0; axis < rank; axis++) {
        const struct lw_axis *labels = item->axes[axis];
        int64_t extent = item->shape.extent[axis];
        if (!labels || (axis == lw_plan_axis(plan) && !is_alone(plan)))
            continue;
        if ((labels->names && !lw_hdf5_set_texts(dataset, lw_hdf5_names_key(rank, axis).text,
                                                 labels->names, extent)) ||
            (labels->units && !lw_hdf5_set_texts(dataset, lw_hdf5_units_key(rank, axis).text,
                                                 labels->units, extent)))
            return false;
    }
    const struct lw_axis *last = rank > 0 ? labelling->axes[rank - 1] : NULL;
    double step = lw_axis_is_time(last) ? lw_plan_step(plan, last) : 0;
    const char *unit = lw_array_unit_axis(item) < 0 ? lw_array_stated_unit(item, 0) : NULL;
    return (step == 0 || lw_hdf5_set_number(dataset, "rate", lw_rate_of_step(step))) &&
           (!unit || lw_hdf5_set_text(dataset, "unit", unit));
}

static bool names_differ(const struct lw_array *held, const struct lw_array *added, int axis)
{
    const char *const *old = lw_axis_names(held->axes[axis]);
    const char *const *names = lw_axis_names(added->axes[axis]);
    for (int64_t i = 0; old && names && i < held->shape.extent[axis]; i++)
        if (*old[i] && strcmp(old[i], names[i]) != 0)
            return true;
    return false;
}

static bool units_differ(const struct lw_array *held, const struct lw_array *added, int growing)
{
    int old_axis = lw_array_unit_axis(held);
    int axis = lw_array_unit_axis(added);
    if (old_axis == growing)
        return false;
    if (old_axis >= 0 && axis >= 0 && old_axis != axis)
        return true;
    int64_t count = axis >= 0       ? added->shape.extent[axis]
                    : old_axis >= 0 ? held->shape.extent[old_axis]
                                    : 1;
    for (int64_t i = 0; i < count; i++) {
        const char *old = lw_array_stated_unit(held, i);
        const char *unit = lw_array_stated_unit(added, i);
        if (old && unit && !lw_units_alike(old, unit))
            return true;
    }
    return false;
}

static bool is_even(const struct lw_axis *axis, int64_t extent)
{
    return lw_axis_even_until(axis, 0, 0, extent) == extent;
}

static bool lie_alike(const struct lw_axis *a, const struct lw_axis *b, int64_t extent)
{
    double rounding = 1e-3 * fabs(lw_axis_step(a));
    int64_t count = is_even(a, extent) && is_even(b, extent) ? 1 : extent;
    for (int64_t i = 0; i < count; i++)
        if (!(fabs(lw_axis_coordinate(a, 0, i) - lw_axis_coordinate(b, 0, i)) <= rounding))
            return false;
    return true;
}

static void withdraw(struct lw_hdf5_labelling *labelling, struct lw_arena *arena, const char *key)
{
    LW_PUSH(arena, labelling->withdrawn, lw_arena_format(arena, "%s", key));
}

static void withdraw_date(struct lw_hdf5_labelling *labelling, struct lw_arena *arena)
{
    withdraw(labelling, arena, "start");
    withdraw(labelling, arena, "start_time");
    withdraw(labelling, arena, "start_axis");
}

// Rows from other times or tunings may join a dataset, which then loses its date or centre.
static const char *compare_axis(struct lw_hdf5_labelling *labelling, struct lw_arena *arena,
                                const struct lw_axis *held, int axis)
{
    const struct lw_shape *shape = &labelling->plan->item.shape;
    const struct lw_axis *added = labelling->axes[axis];
    int64_t extent = shape->extent[axis];
    struct lw_date date = lw_axis_date(held, 0, 0);
    struct lw_date other = lw_axis_date(lw_axis_has_coordinates(added) ? added : NULL, 0, 0);
    if (date.is_known && (!other.is_known || other.nanoseconds != date.nanoseconds))
        withdraw_date(labelling, arena);
    if (!lw_axis_has_coordinates(added) || extent == 0)
        return NULL;
    if (strcmp(lw_axis_unit(held), lw_axis_unit(added)) != 0 ||
        !lw_steps_match(lw_axis_step(held), lw_axis_step(added)))
        return lw_axis_is_time(held) ? "the sample rates differ" : "the steps of an axis differ";
    double centre = lw_axis_centre(held, 0, 0);
    bool is_retuned = centre != 0 && centre != lw_axis_centre(added, 0, 0);
    bool is_moved = !lie_alike(held, added, extent);
    bool is_shot = lw_axis_is_time(held) && is_even(held, extent) && is_even(added, extent);
    bool only_wraps = is_even(held, extent) && added->period && lie_alike(held, added, 1);
    if (is_retuned && !is_shot)
        return "the centre frequencies differ";
    if (is_moved && !is_shot && !only_wraps)
        return "the coordinates of an axis differ";
    if (is_retuned)
        withdraw(labelling, arena, lw_hdf5_centre_key(shape->rank, axis).text);
    if (is_moved)
        withdraw(labelling, arena, lw_hdf5_axis_key(axis, is_shot ? "start" : "step").text);
    return NULL;
}

const char *lw_hdf5_labelling_resume(struct lw_hdf5_labelling *labelling, struct lw_arena *arena,
                                     hid_t dataset, const struct lw_shape *shape)
{
    const struct lw_array *item = &labelling->plan->item;
    struct lw_hdf5_coordinates *growing = &labelling->growing;
    struct lw_array held = {.shape = *shape};
    lw_hdf5_read_labels(arena, labelling->hdf5, dataset, false, &held);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (axis == growing->axis)
            continue;
        if (names_differ(&held, item, axis))
            return "the channels' names differ";
        const char *conflict = lw_axis_unit(held.axes[axis])
                                   ? compare_axis(labelling, arena, held.axes[axis], axis)
                                   : NULL;
        if (conflict)
            return conflict;
    }
    if (units_differ(&held, item, growing->axis))
        return "the units differ";
    const struct lw_axis *along = held.axes[growing->axis];
    int64_t length = shape->extent[growing->axis];
    if (length == 0 && lw_axis_date(along, 0, 0).is_known)
        withdraw_date(labelling, arena);
    if (!lw_hdf5_table_can_grow(labelling->hdf5, dataset, growing->axis) ||
        (lw_hdf5_table_of(dataset, growing->axis) && length > 0 &&
         !lw_axis_has_coordinates(growing->timeline.axis)))
        return "it lists its coordinates, and the list cannot be carried on";
    if (lw_axis_unit(along))
        growing->first = (struct lw_segment){0, lw_axis_label(along, 0, 0), lw_axis_step(along),
                                             lw_axis_centre(along, 0, 0)};
    const char *reason = lw_timeline_resume(&growing->timeline, along, length);
    return reason ? lw_arena_format(arena, "it %s", reason) : NULL;
}

static bool label_fixed_axes(const struct lw_hdf5_labelling *labelling, hid_t dataset,
                             int64_t place)
{
    const struct lw_shape *shape = &labelling->plan->item.shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (axis == labelling->growing.axis || lw_hdf5_table_of(dataset, axis))
            continue;
        struct lw_hdf5_coordinates fixed = coordinates_of(labelling, axis);
        struct lw_items item = {.count = 1, .place = place, .length = shape->extent[axis]};
        if (!lw_hdf5_coordinates_add(&fixed, dataset, &item))
            return false;
    }
    return true;
}

// Where the items lie is known only once the first has come.
bool lw_hdf5_labelling_add(struct lw_hdf5_labelling *labelling, hid_t dataset,
                           const struct lw_items *items)
{
    struct lw_hdf5_coordinates *growing = &labelling->growing;
    if (labelling->has_begun)
        return lw_hdf5_coordinates_add(growing, dataset, items);
    labelling->has_begun = true;
    LW_EACH (key, labelling->withdrawn)
        if (!lw_hdf5_unset(dataset, *key))
            return false;
    int64_t length = growing->timeline.length;
    return (!growing->timeline.axis || lw_hdf5_table_resume(&growing->table, labelling->hdf5,
                                                            dataset, growing->axis, length)) &&
           lw_hdf5_coordinates_add(growing, dataset, items) &&
           (length > 0 || label_fixed_axes(labelling, dataset, items->place));
}
