#include "io/formats/text/table.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    MOST_CORNERS = 64
};

// Even values lie within a band about a line, at most this many steps wide: a lost row takes a
// whole step. A few rows lie near a line by chance, so for FEW_ROWS the band is half as wide.
static const double WIDEST_BAND = 0.6, FEW_ROWS = 20;

static const double PRINTED_ERROR = 1e-14; // of two numbers with the 15 digits that Write gives

struct lw_interval lw_interval_overlap(struct lw_interval a, struct lw_interval b)
{
    return (struct lw_interval){MAX(a.least, b.least), MIN(a.most, b.most)};
}

// How far `middle` lies above the line between the others, times the rows between those.
static double bulge(struct lw_trend_point before, struct lw_trend_point middle,
                    struct lw_trend_point after)
{
    return (middle.value - before.value) * (double)(after.row - before.row) -
           (after.value - before.value) * (double)(middle.row - before.row);
}

// Only a smooth curve has so many corners, and it hardly changes without its flattest one.
static void drop_flattest(struct lw_trend_point *corners)
{
    size_t flattest = 1;
    double least = INFINITY;
    for (size_t i = 1; i + 1 < MOST_CORNERS; i++) {
        double size = fabs(bulge(corners[i - 1], corners[i], corners[i + 1]));
        flattest = size < least ? i : flattest;
        least = MIN(size, least);
    }
    memmove(corners + flattest, corners + flattest + 1,
            (MOST_CORNERS - 1 - flattest) * sizeof *corners);
}

static void extend(struct lw_arena *arena, struct lw_hull *hull, double side,
                   struct lw_trend_point point)
{
    struct lw_trend_point *corners = hull->corners.items;
    size_t count = hull->corners.count;
    while (count > 1 && side * bulge(corners[count - 2], corners[count - 1], point) <= 0)
        count--;
    if (count == MOST_CORNERS) {
        drop_flattest(corners);
        count--;
    }
    hull->corners.count = count;
    if (count < hull->corners.capacity)
        corners[hull->corners.count++] = point;
    else
        LW_PUSH(arena, hull->corners, point);
}

static double slope(struct lw_trend_point from, struct lw_trend_point to)
{
    return (to.value - from.value) / (double)(to.row - from.row);
}

static bool is_monotonic(const struct lw_trend *trend)
{
    return trend->least_step > 0 || trend->most_step < 0;
}

void lw_trend_add(struct lw_arena *arena, struct lw_trend *trend, int64_t row, double value)
{
    struct lw_trend_point point = {row, value};
    if (!isfinite(value))
        return;
    if (trend->count++ == 0) {
        trend->first = point;
        trend->least_step = INFINITY;
        trend->most_step = -INFINITY;
        trend->hulls[0].corners.count = trend->hulls[1].corners.count = 0;
    } else {
        double step = slope(trend->last, point);
        trend->least_step = MIN(trend->least_step, step);
        trend->most_step = MAX(trend->most_step, step);
    }
    trend->last = point;
    if (!is_monotonic(trend))
        return;
    extend(arena, &trend->hulls[0], 1, point);
    extend(arena, &trend->hulls[1], -1, point);
}

bool lw_trend_rises(const struct lw_trend *trend)
{
    return trend->least_step >= 0 && trend->last.value > trend->first.value;
}

bool lw_trend_falls(const struct lw_trend *trend)
{
    return trend->most_step <= 0 && trend->last.value < trend->first.value;
}

// The slopes of the bands of this width that hold every point.
static struct lw_interval slopes_within(const struct lw_trend *trend, double width)
{
    struct lw_interval slopes = {trend->least_step - width, trend->most_step + width};
    LW_EACH (high, trend->hulls[0].corners)
        LW_EACH (low, trend->hulls[1].corners) {
            struct lw_trend_point edge = {low->row, low->value + width};
            if (high->row > low->row)
                slopes.least = MAX(slopes.least, slope(edge, *high));
            else if (high->row < low->row)
                slopes.most = MIN(slopes.most, slope(edge, *high));
        }
    return slopes;
}

// Steps of one and of two units are lost rows, unless the short ones are the exception.
static bool has_lost_rows(const struct lw_trend *trend, double mean)
{
    double shortest = MIN(fabs(trend->least_step), fabs(trend->most_step));
    return fabs(trend->most_step - trend->least_step - shortest) <= 1e-6 * shortest &&
           mean < 1.75 * shortest;
}

struct lw_interval lw_trend_steps(const struct lw_trend *trend, double doubt, int64_t rows)
{
    if (trend->count < 2)
        return (struct lw_interval){-INFINITY, INFINITY};
    double mean = fabs(slope(trend->first, trend->last));
    if (!is_monotonic(trend) || !isnormal(mean) || has_lost_rows(trend, mean))
        return (struct lw_interval){INFINITY, -INFINITY};
    double widest = WIDEST_BAND * mean * (double)rows / ((double)rows + FEW_ROWS);
    double width = MAX(doubt, trend->most_step - trend->least_step) +
                   4 * DBL_EPSILON * fabs(trend->first.value) +
                   PRINTED_ERROR * fabs(trend->last.value - trend->first.value);
    while (width < widest && lw_interval_is_empty(slopes_within(trend, width)))
        width *= 2; // a clock that wanders
    return slopes_within(trend, MIN(width, widest));
}

static bool holds(struct lw_interval range, double x)
{
    return x >= range.least && x <= range.most;
}

// Rates such as 1024 and 51200 count as two digits.
double lw_simplest_step(struct lw_interval steps)
{
    double middle = steps.least / 2 + steps.most / 2;
    for (int digits = 1; digits <= DBL_DIG; digits++) {
        double of_round_rate = 1 / lw_round_to_digits(1 / middle, digits);
        if (holds(steps, of_round_rate))
            return of_round_rate;
        for (int tens = 1; digits == 2 && tens <= 1000; tens *= 10) {
            double of_binary_rate = exp2(round(log2(middle * tens))) / tens;
            if (holds(steps, of_binary_rate))
                return of_binary_rate;
        }
        if (holds(steps, lw_round_to_digits(middle, digits)))
            return lw_round_to_digits(middle, digits);
    }
    return middle;
}
