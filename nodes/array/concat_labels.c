#include "nodes/array/axes.h"

#include <math.h>

#include "node/labels.h"
#include "node/units.h"

enum {
    MOST_UNITS = 1 << 20 // a longer axis is no list of channels
};

struct joint {
    struct lw_infer *infer;
    const struct lw_argument *parts;
    size_t count;
    int along;
    int64_t extent; // of the result
};

static int64_t extent_of(const struct joint *joint, size_t part)
{
    return joint->parts[part].array.shape.extent[joint->along];
}

static const struct lw_axis *labels_of(const struct joint *joint, size_t part)
{
    return joint->parts[part].array.axes[joint->along];
}

// NULL unless every element has a name.
static const char *const *joined_names(const struct joint *joint)
{
    LW_LIST(const char *) names = {0};
    for (size_t i = 0; i < joint->count; i++) {
        const char *const *own = lw_axis_names(labels_of(joint, i));
        for (int64_t at = 0; at < extent_of(joint, i); at++) {
            if (!own)
                return NULL;
            LW_PUSH(joint->infer->arena, names, own[at]);
        }
    }
    return names.items;
}

// Whether an index of a part has, within half a step, the coordinate and the date of its place.
static bool lies_at(const struct lw_axis *part, int64_t index, const struct lw_axis *whole,
                    int64_t place)
{
    struct lw_date own = lw_axis_date(part, 0, index);
    struct lw_date due = lw_axis_date(whole, 0, place);
    double apart = own.is_known && due.is_known
                       ? lw_seconds_between(due, own)
                       : lw_axis_label(part, 0, index) - lw_axis_label(whole, 0, place);
    return fabs(apart) <= fabs(lw_axis_step(whole)) / 2;
}

// Times that count from 0, as a Feedback's do, may lie anywhere.
static bool follow_on(const struct joint *joint, const struct lw_axis *whole)
{
    int64_t origin = 0;
    for (size_t i = 0; i < joint->count; origin += extent_of(joint, i++)) {
        const struct lw_axis *part = labels_of(joint, i);
        int64_t last = extent_of(joint, i) - 1;
        if (last >= 0 && lw_axis_unit(part) &&
            (part->blocks || part->base->epoch.is_known || lw_axis_is_spectral(part) ||
             lw_axis_centre(part, 0, 0) != 0) &&
            !(lies_at(part, 0, whole, origin) && lies_at(part, last, whole, origin + last) &&
              lw_axis_centre(part, 0, 0) == lw_axis_centre(whole, 0, 0)))
            return false;
    }
    return true;
}

// A part's axis with its first segment extended evenly, to cover the other parts.
static const struct lw_axis *evened(struct lw_arena *arena, const struct lw_axis *part)
{
    if (!lw_axis_unit(part) || part->blocks || lw_timebase_is_even(part->base))
        return part;
    struct lw_timebase *base = lw_timebase_even(arena, lw_axis_coordinate(part, 0, 0),
                                                lw_axis_step(part), part->base->unit);
    base->epoch = part->base->epoch;
    return lw_axis_over(arena, lw_timebase_tuned(arena, base, lw_axis_centre(part, 0, 0)));
}

// The coordinates of the part `lead`, extended to both sides. If the other parts lie elsewhere,
// frequencies are dropped, and times become those of a new signal with no date.
static const struct lw_axis *joined_coordinates(const struct joint *joint, size_t lead)
{
    struct lw_arena *arena = joint->infer->arena;
    int64_t origin = 0;
    for (size_t i = 0; i < lead; i++)
        origin += extent_of(joint, i);
    const struct lw_axis *part =
        lw_axis_unwrapped(arena, evened(arena, labels_of(joint, lead)), extent_of(joint, lead));
    if (!part || (!part->base && !part->blocks && !part->is_one_sided))
        return NULL;
    struct lw_axis *whole = lw_axis_stepped(arena, part, -origin, 1);
    if (!whole->base || follow_on(joint, whole))
        return whole;
    if (lw_axis_is_spectral(whole)) { // as when zeros go between the two halves of a spectrum
        whole->lowest = -(joint->extent / 2);
        whole->period = whole->transform_length = joint->extent;
        return whole->stride == 1 && !whole->is_one_sided && follow_on(joint, whole) ? whole : NULL;
    }
    double start = whole->blocks ? 0 : lw_axis_coordinate(whole, 0, 0);
    return lw_axis_over(arena,
                        lw_timebase_even(arena, start, lw_axis_step(whole), whole->base->unit));
}

static bool label_along(const struct joint *joint, struct lw_array *result)
{
    struct lw_infer *infer = joint->infer;
    size_t lead = 0;
    for (size_t i = 1; i < joint->count; i++)
        if (lw_axis_priority(labels_of(joint, i)) > lw_axis_priority(labels_of(joint, lead)))
            lead = i;
    bool may_have_history = false; // of earlier blocks, from a Feedback
    for (size_t i = 0; i < joint->count; i++)
        may_have_history |= !labels_of(joint, i) || !labels_of(joint, i)->blocks;
    for (size_t i = 0; i < joint->count; i++)
        if (!(may_have_history ? lw_infer_even_stream : lw_infer_even)(infer, &joint->parts[i],
                                                                       joint->along) ||
            !lw_infer_steps_match(infer, &joint->parts[lead], joint->along, &joint->parts[i],
                                  joint->along))
            return false;
    const char *const *names = joined_names(joint);
    result->axes[joint->along] =
        names ? lw_axis_named(infer->arena, names, NULL) : joined_coordinates(joint, lead);
    return true;
}

// Channels that were recorded at different times have no one date.
static void share_date(const struct joint *joint, int axis, struct lw_array *result)
{
    const struct lw_axis *whole = result->axes[axis];
    if (!lw_axis_is_time(whole) || !whole->base->epoch.is_known)
        return;
    bool is_shared = true;
    for (size_t i = 0; i < joint->count; i++) {
        const struct lw_axis *own = joint->parts[i].array.axes[axis];
        is_shared &=
            !lw_axis_is_time(own) || !own->base->epoch.is_known || lies_at(own, 0, whole, 0);
    }
    if (is_shared)
        return;
    struct lw_timebase *base = lw_arena_copy(joint->infer->arena, whole->base, sizeof *base);
    struct lw_axis *undated = lw_axis_copy(joint->infer->arena, whole);
    base->epoch = (struct lw_date){0};
    undated->base = base;
    result->axes[axis] = undated;
}

// Whether the parts are channels, each of which may have a unit of its own.
static bool are_channels(const struct joint *joint)
{
    bool has_unit = false;
    for (size_t i = 0; i < joint->count; i++) {
        const struct lw_array *part = &joint->parts[i].array;
        const struct lw_axis *labels = labels_of(joint, i);
        int axis = lw_array_unit_axis(part);
        if ((axis >= 0 && axis != joint->along) || (labels && (labels->base || labels->blocks)))
            return false;
        has_unit |= axis >= 0 || part->unit;
    }
    return has_unit && joint->extent <= MOST_UNITS;
}

static const char *const *listed_units(const struct joint *joint)
{
    LW_LIST(const char *) units = {0};
    for (size_t i = 0; i < joint->count; i++)
        for (int64_t at = 0; at < extent_of(joint, i); at++)
            LW_PUSH(joint->infer->arena, units, lw_array_unit_at(&joint->parts[i].array, at));
    return units.items;
}

void lw_infer_joined(struct lw_infer *infer, const struct lw_argument *parts, size_t count,
                     int along, struct lw_array *result)
{
    struct joint joint = {infer, parts, count, along, result->shape.extent[along]};
    bool lists_units = are_channels(&joint);
    if (!lw_infer_alternatives(infer, parts, count, along, !lists_units, result) ||
        !label_along(&joint, result))
        return;
    for (int axis = 0; axis < result->shape.rank; axis++)
        if (axis != along)
            share_date(&joint, axis, result);
    if (lists_units)
        lw_array_set_units(infer->arena, result, along, listed_units(&joint));
    lw_infer_measured(infer, result);
}
