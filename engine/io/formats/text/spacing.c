#include <stdlib.h>

#include "io/formats/text/table.h"

enum {
    TYPICAL_STEPS = 1001, // how many steps the median is taken of
    LEAST_MEAN_RUN = 3,   // in rows; if runs are shorter on average, the steps are just uneven
};

static const double LEAST_PAUSE = 1.6; // from one row to the next, in steps

static double simplest_step(struct lw_interval steps, struct lw_axis_scale scale)
{
    return lw_simplest_step(
        (struct lw_interval){steps.least * scale.factor, steps.most * scale.factor});
}

// NULL for numbers that no axis can count in.
static struct lw_timebase *even_base(struct lw_arena *arena, double first, double step,
                                     struct lw_axis_scale scale)
{
    double start = scale.offset + first * scale.factor;
    return isfinite(start) && isnormal(step) && isnormal(1 / step)
               ? lw_timebase_even(arena, start, step, scale.unit)
               : NULL;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_step(const double *values, int64_t count)
{
    double steps[TYPICAL_STEPS];
    size_t taken = (size_t)MIN(count - 1, TYPICAL_STEPS);
    for (size_t i = 0; i < taken; i++)
        steps[i] = values[i + 1] - values[i];
    qsort(steps, taken, sizeof *steps, compare_doubles);
    return steps[(taken - 1) / 2];
}

// Values in runs. A step of over `pause` starts a new run.
struct runs {
    const double *values;
    int64_t count;
    double pause;
};

static bool starts_run(const struct runs *runs, int64_t row)
{
    return row == 0 || runs->values[row] - runs->values[row - 1] > runs->pause;
}

// The steps that every run allows.
static struct lw_interval common_steps(struct lw_arena *arena, const struct runs *runs,
                                       double doubt)
{
    struct lw_interval steps = {0, INFINITY};
    struct lw_trend trend = {0};
    for (int64_t row = 0; row < runs->count && !lw_interval_is_empty(steps); row++) {
        lw_trend_add(arena, &trend, row, runs->values[row]);
        if (row + 1 < runs->count && !starts_run(runs, row + 1))
            continue;
        steps = lw_interval_overlap(steps, lw_trend_steps(&trend, doubt, runs->count));
        trend.count = 0;
    }
    return steps;
}

// NULL unless the values rise in runs that have one step.
static struct lw_timebase *fit_runs(struct lw_arena *arena, const double *values, int64_t count,
                                    struct lw_axis_scale scale)
{
    struct runs runs = {values, count, LEAST_PAUSE * median_step(values, count)};
    struct lw_interval seen = {INFINITY, 0};
    int64_t total = 1;
    for (int64_t row = 1; row < count; row++) {
        double step = values[row] - values[row - 1];
        total += starts_run(&runs, row);
        seen.least = MIN(seen.least, step);
        seen.most = starts_run(&runs, row) ? seen.most : MAX(seen.most, step);
    }
    if (seen.least <= 0 || (total > 1 && total * LEAST_MEAN_RUN > count))
        return NULL;
    struct lw_interval steps = common_steps(arena, &runs, seen.most - seen.least);
    if (lw_interval_is_empty(steps))
        steps = common_steps(arena, &runs, INFINITY);
    struct lw_timebase *base = even_base(arena, values[0], simplest_step(steps, scale), scale);
    if (lw_interval_is_empty(steps) || !base)
        return NULL;
    struct lw_segment *segments = LW_NEW_ARRAY(arena, struct lw_segment, (size_t)total);
    base->segment_count = 0;
    for (int64_t row = 0; row < count; row++)
        if (starts_run(&runs, row))
            segments[base->segment_count++] = (struct lw_segment){
                row, scale.offset + values[row] * scale.factor, base->segments->step, 0};
    base->segments = segments;
    return base;
}

// Steps against the usual direction are left out, so times that start again keep their rate.
static double mean_step(const double *values, int64_t count)
{
    double sums[2] = {0};
    int64_t steps[2] = {0};
    for (int64_t row = 1; row < count; row++) {
        double step = values[row] - values[row - 1];
        sums[step < 0] += step;
        steps[step < 0] += step != 0;
    }
    bool falls = steps[1] > steps[0];
    return sums[falls] / (double)(count - 1 - steps[!falls]);
}

struct lw_timebase *lw_fit_values(struct lw_arena *arena, double *values, int64_t count,
                                  struct lw_axis_scale scale)
{
    for (int64_t row = 0; row < count; row++)
        if (!isfinite(scale.offset + values[row] * scale.factor))
            return NULL;
    struct lw_timebase *base = count > 1 ? fit_runs(arena, values, count, scale) : NULL;
    if (base || count < 2)
        return base;
    base = even_base(arena, values[0], mean_step(values, count) * scale.factor, scale);
    if (!base)
        return NULL;
    for (int64_t row = 0; row < count; row++)
        values[row] = scale.offset + values[row] * scale.factor;
    base->coordinates = values;
    base->coordinate_count = count;
    return base;
}

// A row with no value has a true place only between two rows of an even table.
bool lw_fit_column(const struct lw_table *table, size_t column, struct lw_axis_scale scale,
                   const char *advice, struct lw_timebase **base)
{
    const struct lw_trend *trend = table->columns[column].trend;
    *base = NULL;
    if (trend->count < 2)
        return true;
    struct lw_interval steps = lw_trend_steps(trend, 0, trend->count);
    bool goes_back = trend->least_step < 0 && strcmp(scale.unit, "s") == 0;
    if (!lw_interval_is_empty(steps) && !goes_back &&
        trend->last.row - trend->first.row == table->length - 1) {
        *base = even_base(table->arena, trend->first.value, simplest_step(steps, scale), scale);
        return true;
    }
    double *values = lw_table_values(table, column, advice);
    *base = values ? lw_fit_values(table->arena, values, table->length, scale) : NULL;
    return values != NULL;
}
