#include "plot/axes.h"

#include <stdlib.h>
#include <string.h>

// Within this fraction of a step a coordinate is 0, or a shifted spectrum would gain empty decades.
static const double rounding = 1e-6;

static struct lw_quantity quantity_of(const struct lw_axis *axis)
{
    const char *unit = lw_axis_unit(axis);
    return (struct lw_quantity){.name = lw_axis_is_time(axis)       ? "Time"
                                        : lw_axis_is_spectral(axis) ? "Frequency"
                                                                    : NULL,
                                .unit = *unit || axis->transform_length ? unit : NULL,
                                .epoch = axis->base->epoch};
}

// As in lw_axis_label, only a frequency has the centre added.
static bool has_centre(const struct lw_axis *axis)
{
    return lw_axis_unit(axis) && strcmp(lw_axis_unit(axis), "Hz") == 0;
}

// Bins have their numbers even if there is no rate.
static bool has_negative_bins(const struct lw_axis *axis, int64_t extent)
{
    return !axis->base && axis->transform_length && extent > 0 &&
           (lw_axis_wrap(axis, extent) < extent || lw_axis_sample(axis, 0, 0) < 0 ||
            lw_axis_sample(axis, 0, extent - 1) < 0);
}

struct lw_coordinates lw_coordinates_at(const struct lw_axis *labels, int64_t extent,
                                        int64_t iteration)
{
    struct lw_coordinates coordinates = {
        .quantity = {.name = "Index", .is_count = true}, .extent = extent, .iteration = iteration};
    if (!labels)
        return coordinates;
    if (labels->names) {
        coordinates.quantity =
            (struct lw_quantity){.is_count = true, .names = labels->names, .units = labels->units};
    } else if (lw_axis_has_coordinates(labels)) {
        coordinates.quantity = quantity_of(labels);
        coordinates.axis = labels;
        if (has_centre(labels))
            coordinates.origin = -lw_axis_centre(labels, iteration, 0);
    } else if (has_negative_bins(labels, extent)) {
        coordinates.quantity.name = "Bin";
        coordinates.axis = labels;
    }
    return coordinates;
}

struct lw_coordinates lw_coordinates_common(const struct lw_axis *labels, int64_t extent)
{
    struct lw_coordinates coordinates = lw_coordinates_at(labels, extent, 0);
    const struct lw_segment *at = NULL;
    if (!labels || !coordinates.axis)
        return coordinates;
    if (labels->blocks) {
        if (lw_axis_irregularity(labels, extent, extent, 1, &at) != LW_IRREGULAR_NONE)
            return lw_coordinates_at(NULL, extent, 0);
        coordinates.origin += lw_coordinate(&coordinates, 0);
        coordinates.quantity.reference = "start of block";
        coordinates.quantity.epoch = (struct lw_date){0};
    } else if (has_centre(labels) && lw_axis_is_retuned(labels)) {
        coordinates.origin = 0;
        coordinates.quantity.reference = "centre";
    }
    return coordinates;
}

static int64_t sample_at(const struct lw_coordinates *coordinates, int64_t index)
{
    const struct lw_axis *axis = coordinates->axis;
    return axis ? lw_axis_sample(axis, coordinates->iteration, index) : index;
}

static const struct lw_timebase *base_of(const struct lw_coordinates *coordinates)
{
    return coordinates->axis ? coordinates->axis->base : NULL;
}

static const struct lw_segment *segment_at(const struct lw_coordinates *coordinates, int64_t index)
{
    return lw_axis_segment(coordinates->axis, coordinates->iteration, index);
}

long double lw_coordinate(const struct lw_coordinates *coordinates, int64_t index)
{
    const struct lw_timebase *base = base_of(coordinates);
    int64_t sample = sample_at(coordinates, index);
    return base
               ? lw_sample_place(base, segment_at(coordinates, index), sample) - coordinates->origin
               : sample;
}

long double lw_coordinates_step(const struct lw_coordinates *coordinates, int64_t index)
{
    const struct lw_timebase *base = base_of(coordinates);
    long double stride = coordinates->axis ? coordinates->axis->stride : 1;
    return base ? stride * lw_usual_step(base, segment_at(coordinates, index),
                                         sample_at(coordinates, index))
                : stride;
}

bool lw_coordinates_adjoin(const struct lw_coordinates *coordinates, int64_t index, int64_t next)
{
    const struct lw_timebase *base = base_of(coordinates);
    int64_t one = sample_at(coordinates, index);
    int64_t other = sample_at(coordinates, next);
    if (llabs(other - one) > (coordinates->axis ? llabs(coordinates->axis->stride) : 1))
        return false;
    if (!base ||
        (!base->coordinates && segment_at(coordinates, index) == segment_at(coordinates, next)))
        return true;
    return lw_next_pause(base, MIN(one, other), MAX(one, other)) > MAX(one, other);
}

int64_t lw_coordinates_monotonic_until(const struct lw_coordinates *coordinates, int64_t first,
                                       int64_t end)
{
    const struct lw_axis *axis = coordinates->axis;
    int64_t wrap = lw_axis_wrap(axis, end);
    end = first < wrap ? wrap : end;
    if (!base_of(coordinates))
        return end;
    long double direction = 0;
    for (int64_t next = first;
         (next = lw_axis_even_until(axis, coordinates->iteration, next, end)) < end;) {
        long double step = lw_coordinate(coordinates, next) - lw_coordinate(coordinates, next - 1);
        if (direction == 0)
            direction = axis->base->coordinates ? step : lw_coordinates_step(coordinates, first);
        if (step * direction < 0)
            return next;
    }
    return end;
}

static long double snapped(const struct lw_coordinates *coordinates, int64_t index)
{
    long double value = lw_coordinate(coordinates, index);
    const struct lw_timebase *base = base_of(coordinates);
    bool is_computed = base && !base->coordinates;
    return is_computed && fabsl(value) <= rounding * fabsl(lw_coordinates_step(coordinates, index))
               ? 0
               : value;
}

long double lw_coordinates_least(const struct lw_coordinates *coordinates)
{
    long double least = INFINITY;
    for (int64_t first = 0, end = 0; first < coordinates->extent; first = end) {
        end = lw_coordinates_monotonic_until(coordinates, first, coordinates->extent);
        least = fminl(least, fminl(snapped(coordinates, first), snapped(coordinates, end - 1)));
    }
    return least;
}

bool lw_coordinate_is_positive(const struct lw_coordinates *coordinates, int64_t index)
{
    return snapped(coordinates, index) > 0;
}
