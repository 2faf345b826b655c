#include "nodes/data/data.h"

#include <inttypes.h>

#include "node/labels.h"

// An HDF5 file's `rate` belongs to its samples, whichever axis has them.
static void move_first_axis_last(struct lw_array *array)
{
    int last = array->shape.rank - 1;
    struct lw_array old = *array;
    for (int axis = 0; axis <= last; axis++) {
        array->shape.extent[axis] = old.shape.extent[(axis + 1) % (last + 1)];
        array->axes[axis] = old.axes[(axis + 1) % (last + 1)];
    }
    if (!old.axes[0] && lw_axis_is_time(old.axes[last])) {
        array->axes[last] = old.axes[last];
        array->axes[last - 1] = NULL;
    }
}

bool lw_infer_time_axis(struct lw_infer *infer, const struct lw_timing_keys *keys,
                        struct lw_reader *reader)
{
    struct lw_array *array = &reader->array;
    enum lw_order *order = &reader->storage.order;
    int rank = array->shape.rank;
    if (keys->time_axis == -1 || keys->time_axis == rank - 1)
        return true;
    if (keys->time_axis != 0 || rank < 2 || (*order != LW_ROW_MAJOR && rank > 2)) {
        lw_infer_error(infer, "time_axis",
                       "%s is %s%s, whose axis %" PRId64 " cannot be made the last", reader->name,
                       lw_array_phrase(array).text,
                       *order == LW_COLUMN_MAJOR ? " in Fortran order" : "", keys->time_axis);
        lw_diagnose_fix(infer->diagnostics,
                        "leave 'time_axis' out, and use a Transpose and a Label");
        return false;
    }
    move_first_axis_last(array);
    *order = *order == LW_ROW_MAJOR ? LW_INTERLEAVED : LW_ROW_MAJOR;
    return true;
}

static const struct lw_timebase *with_rate(struct lw_arena *arena, const struct lw_axis *axis,
                                           double rate)
{
    const char *unit = lw_axis_unit(axis);
    if (!axis || !unit || (*unit && !lw_axis_is_time(axis)))
        return lw_timebase_even(arena, 0, 1 / rate, "s");
    const struct lw_timebase *rescaled = lw_timebase_rescaled(arena, axis->base, 1 / rate);
    if (*unit)
        return rescaled;

    // A column with no unit tells where the pauses are, but not how many seconds its start is.
    struct lw_timebase *base = lw_timebase_moved(arena, rescaled, -rescaled->segments[0].start);
    base->unit = "s";
    return base;
}

static bool can_close_gaps(struct lw_infer *infer, enum lw_gaps gaps, const char *name,
                           const struct lw_timebase *base)
{
    if (gaps == LW_GAPS_JOIN && !lw_timebase_has_one_step(base)) {
        lw_infer_error(infer, "gaps",
                       "the rate of %s changes part way, so its samples cannot be joined", name);
        lw_diagnose_fix(infer->diagnostics, "if they do have one rate, give it as 'rate'");
        return false;
    }
    if (gaps == LW_GAPS_SPLIT && base->coordinates) {
        lw_infer_error(infer, "gaps",
                       "the steps of %s are uneven throughout, with no pause to split at", name);
        lw_diagnose_fix(infer->diagnostics, "set 'gaps: join', to take them as even");
        return false;
    }
    return true;
}

bool lw_infer_timing(struct lw_infer *infer, const struct lw_timing_keys *keys,
                     struct lw_reader *reader)
{
    struct lw_arena *arena = infer->arena;
    struct lw_array *array = &reader->array;
    const struct lw_axis *old = lw_array_last_axis(array);
    const struct lw_timebase *base = old ? old->base : NULL;
    if (keys->rate > 0)
        base = with_rate(arena, old, keys->rate);
    if (base && !can_close_gaps(infer, keys->gaps, reader->name, base))
        return false;
    if (base && keys->gaps == LW_GAPS_JOIN)
        base = lw_timebase_joined(arena, base);
    if (lw_infer_given(infer, "centre") && !base) {
        lw_infer_error(infer, "centre", "%s has no rate, so 'centre' has no frequencies to go with",
                       reader->name);
        lw_diagnose_fix(infer->diagnostics, "give it a 'rate' too");
        return false;
    }
    if (lw_infer_given(infer, "centre"))
        base = lw_timebase_tuned(arena, base, keys->centre);
    struct lw_axis *axis = base && (!old || base != old->base) ? lw_axis_over(arena, base) : NULL;
    if (!old && !reader->pipe && lw_shape_is_tall(&array->shape)) {
        axis = axis ? axis : lw_axis_copy(arena, NULL);
        axis->may_be_channels = !lw_infer_given(infer, "time_axis");
    }
    if (axis)
        array->axes[array->shape.rank - 1] = axis;
    return true;
}
