// The timebase of an LVM file, from its segments' headers and X values.
#include "io/formats/support.h"
#include "io/formats/text/lvm.h"

// Relative errors of a step: that of a sample clock, the most that is accepted with a note, and the
// most at which a round Delta_X is no accident. 0.000020 is as likely 51200 Hz as 50000.
static const double NEGLIGIBLE = 1e-4, SMALL = 1e-3, EVIDENT = 0.015;

static const double X_ROUNDING = 1e-6;
static const double LEAST_ABSOLUTE_X = 1e9; // larger times count from 1904
static const struct lw_date YEAR_1904 = {true, -2082844800000000000};

static const char ADVICE[] = "correct or remove that row";

// One segment of the first channel, and where its start comes from.
struct piece {
    const struct lw_lvm_stamp *stamp;
    double start;
    enum {
        BY_X,
        BY_CLOCK,
        FOLLOWS_ON
    } source;
};

struct timing {
    const struct lw_table *table;
    struct lw_axis_scale scale;
    double rate;
    LW_LIST(struct piece) pieces;
    bool is_time, is_skewed;
    bool has_x, is_placed_by_x; // some piece has X values; some later piece's start is by its X
    double resolution;          // of the pieces' starts

    // The widest range of allowed steps, and its width as a fraction.
    struct lw_interval vaguest;
    double doubt;
};

static bool are_alike(const struct lw_lvm_stamp *a, const struct lw_lvm_stamp *b)
{
    return a->row == b->row && a->x0 == b->x0 && a->delta == b->delta && a->date == b->date &&
           a->time == b->time && a->has_x == b->has_x && a->first_x == b->first_x &&
           a->last_x == b->last_x && a->x_steps.least == b->x_steps.least;
}

void lw_lvm_add_stamp(struct lw_arena *arena, struct lw_lvm_times *times,
                      const struct lw_lvm_stamp *stamp)
{
    size_t count = times->stamps.count;
    if (count == 0 || !are_alike(&times->stamps.items[count - 1], stamp))
        LW_PUSH(arena, times->stamps, *stamp);
}

static double x_of(const struct lw_lvm_stamp *stamp)
{
    return stamp->has_x ? stamp->first_x : stamp->x0;
}

// How much later `to` is by the wall clock, in the unit of X.
static double elapsed(const struct timing *timing, const struct lw_lvm_stamp *from,
                      const struct lw_lvm_stamp *to)
{
    int64_t nanoseconds = 0;
    bool fits = !__builtin_sub_overflow(to->date + to->time, from->date + from->time, &nanoseconds);
    return timing->is_time && fits ? (double)nanoseconds / 1e9 / timing->scale.factor : 0;
}

// A waveform that was never given a time has a date in 1904.
static bool are_apart(const struct timing *timing, const struct lw_lvm_stamp *a,
                      const struct lw_lvm_stamp *b)
{
    double step =
        a->has_x && a->rows > 1 ? fabs(a->last_x - a->first_x) / (double)(a->rows - 1) : a->delta;
    double apart =
        MAX(fabs(a->x0 - b->x0), a->date < 0 || b->date < 0 ? 0 : fabs(elapsed(timing, a, b)));
    if (a->has_x && b->has_x)
        apart = MAX(apart, MAX(fabs(a->first_x - b->first_x), fabs(a->last_x - b->last_x)));
    return apart > step + a->rounding;
}

static const struct lw_lvm_stamp *stamp_of(const struct lw_lvm_stamp *first,
                                           const struct lw_lvm_stamp *end, size_t column)
{
    while (first + 1 < end && first[1].column <= column)
        first++;
    return first;
}

// X0 and Time may both advance, so they are never added. Time is used where X starts again, or
// where X has plainly missed a pause.
static void add_piece(struct timing *timing, const struct lw_lvm_stamp *stamp)
{
    struct piece piece = {stamp, x_of(stamp), BY_X};
    if (timing->pieces.count > 0) {
        const struct piece *first = timing->pieces.items;
        const struct piece *last = first + timing->pieces.count - 1;
        double advance = x_of(stamp) - x_of(last->stamp);
        double time = elapsed(timing, last->stamp, stamp);
        piece.start += last->start - x_of(last->stamp);
        if (time != 0 && (advance <= 0 || time - advance > MAX(advance, 1 / timing->scale.factor)))
            piece = (struct piece){stamp, first->start + elapsed(timing, first->stamp, stamp),
                                   BY_CLOCK};
        else if (advance == 0 && timing->is_time)
            piece = (struct piece){
                stamp, last->start + (double)last->stamp->rows * last->stamp->delta, FOLLOWS_ON};
        timing->is_placed_by_x |= piece.source == BY_X;
    }
    timing->has_x |= stamp->has_x;
    LW_PUSH(timing->table->arena, timing->pieces, piece);
}

static bool gather(struct timing *timing, const struct lw_lvm_times *times,
                   const struct lw_table_channels *channels)
{
    const struct lw_table *table = timing->table;
    size_t column = channels->list.items[0].column;
    const struct lw_lvm_stamp *limit = times->stamps.items + times->stamps.count;
    for (const struct lw_lvm_stamp *first = times->stamps.items, *end = first; first < limit;
         first = end) {
        while (end < limit && end->row == first->row)
            end++;
        const struct lw_lvm_stamp *own = stamp_of(first, end, column);
        LW_EACH (channel, channels->list) {
            const struct lw_lvm_stamp *other = stamp_of(first, end, channel->column);
            timing->is_skewed |= are_apart(timing, own, other);
            if (own->delta != other->delta && own->delta > 0 && other->delta > 0)
                return lw_fail(
                    table->error, LW_CODE_BAD_ARGUMENT,
                    "the channels of %s differ in rate: Delta_X is %s for %s and %s for %s; set "
                    "'channels' to some of one rate",
                    table->reader->name, lw_element_phrase(LW_F64, &own->delta, 0).text,
                    lw_table_column_phrase(table, column),
                    lw_element_phrase(LW_F64, &other->delta, 0).text,
                    lw_table_column_phrase(table, channel->column));
        }
        add_piece(timing, own);
    }
    return true;
}

static struct lw_interval stated_steps(const struct lw_lvm_stamp *stamp)
{
    return stamp->delta > 0 ? (struct lw_interval){stamp->delta - stamp->rounding,
                                                   stamp->delta + stamp->rounding}
                            : (struct lw_interval){0, INFINITY};
}

// Pieces that follow on show the step by their starts. A clock may jitter, and it takes several
// pieces to see that.
static struct lw_interval refined(struct lw_interval steps, const struct piece *first,
                                  const struct piece *end)
{
    struct lw_interval seen = {INFINITY, -INFINITY};
    double rounding = 0;
    int64_t evidence = 0;
    for (const struct piece *piece = first + 1; piece < end; piece++) {
        double rows = (double)piece[-1].stamp->rows;
        double step = (piece->start - piece[-1].start) / rows;
        if (piece->source == FOLLOWS_ON || piece[-1].source == FOLLOWS_ON || step < steps.least ||
            step > steps.most)
            continue;
        seen = (struct lw_interval){MIN(seen.least, step), MAX(seen.most, step)};
        rounding = MAX(rounding, X_ROUNDING / rows);
        evidence += piece->source == BY_X ? 3 : 1;
    }
    seen = (struct lw_interval){seen.least - rounding, seen.most + rounding};
    return evidence >= 3 && isfinite(steps.most) ? lw_interval_overlap(steps, seen) : steps;
}

// How far the simplest of these steps may be off, as a fraction. 0 for a round Delta_X.
static double doubt_of(struct lw_interval steps, double delta)
{
    double doubt = (steps.most - steps.least) / 2 / steps.least;
    bool is_round = lw_round_to_digits(delta, 1) == delta ||
                    lw_steps_match(lw_round_to_digits(1 / delta, 3) * delta, 1);
    return delta >= steps.least && delta <= steps.most && is_round && doubt <= EVIDENT ? 0 : doubt;
}

static double likeliest_step(struct lw_interval steps, double delta)
{
    return !isfinite(steps.most)                      ? 0
           : doubt_of(steps, delta) == 0 && delta > 0 ? delta
                                                      : lw_simplest_step(steps);
}

double lw_lvm_stated_step(const struct lw_lvm_stamp *stamp)
{
    struct lw_interval steps = stated_steps(stamp);
    return doubt_of(steps, stamp->delta) <= SMALL ? likeliest_step(steps, stamp->delta) : 0;
}

// With no rate there can be no pause either, and the samples would pass for continuous.
static bool tell_doubt(const struct timing *timing, bool has_pause)
{
    const struct lw_table *table = timing->table;
    double least = lw_round_to_digits(1 / (timing->vaguest.most * timing->scale.factor), 5);
    double most = lw_round_to_digits(1 / (timing->vaguest.least * timing->scale.factor), 5);
    const char *cause =
        least == 0
            ? lw_arena_format(table->arena, "no Delta_X of %s tells its rate", table->reader->name)
            : lw_arena_format(table->arena,
                              "Delta_X of %s is rounded, and allows any rate from %s to %s",
                              table->reader->name, lw_element_phrase(LW_F64, &least, 0).text,
                              lw_element_phrase(LW_F64, &most, 0).text);
    if (timing->doubt > SMALL && has_pause)
        return lw_fail(table->error, LW_CODE_BAD_ARGUMENT,
                       "%s; set 'rate', so that its pauses can be placed", cause);
    lw_reader_note(table->arena, table->reader, "%s, so %s", cause,
                   timing->doubt > SMALL ? "none is taken; set 'rate'"
                                         : "the simplest is taken; 'rate' can give it exactly");
    return true;
}

// The step of pieces that have one Delta_X. 0 if it is unknown, and NaN if their X values disagree.
static double find_step(struct timing *timing, const struct piece *first, const struct piece *end)
{
    struct lw_interval steps = stated_steps(first->stamp);
    int64_t longest = 0;
    for (const struct piece *piece = first; piece < end; piece++) {
        steps = piece->stamp->has_x ? lw_interval_overlap(steps, piece->stamp->x_steps) : steps;
        longest = MAX(longest, piece->stamp->rows);
    }
    if (lw_interval_is_empty(steps))
        return NAN;
    double given =
        timing->is_time && timing->rate > 0 ? 1 / timing->rate / timing->scale.factor : 0;
    if (given > 0 && (!timing->is_placed_by_x || (given >= steps.least && given <= steps.most)))
        return given;
    steps = refined(steps, first, end);
    double doubt = doubt_of(steps, first->stamp->delta);
    double step = likeliest_step(steps, first->stamp->delta);
    if (given == 0 && doubt > timing->doubt) {
        timing->doubt = doubt;
        timing->vaguest = steps;
    }
    timing->resolution = MAX(timing->resolution, 2 * doubt * step * (double)longest);
    return step;
}

// NULL if the headers do not give the timebase. Sets `is_uneven` if the X values contradict them.
static struct lw_timebase *fit_pieces(struct timing *timing, bool *is_uneven)
{
    struct lw_arena *arena = timing->table->arena;
    const struct piece *pieces = timing->pieces.items;
    size_t count = timing->pieces.count;
    struct lw_segment *segments = LW_NEW_ARRAY(arena, struct lw_segment, count);
    double factor = timing->scale.factor;
    double tick = INFINITY;
    for (size_t i = 0, end = 0; i < count;) {
        while (end < count && pieces[end].stamp->delta == pieces[i].stamp->delta)
            end++;
        double step = find_step(timing, pieces + i, pieces + end) * factor;
        *is_uneven = isnan(step);
        for (; i < end; i++) {
            double start = timing->scale.offset + pieces[i].start * factor;
            if (!isfinite(start) || !isnormal(step) || !isnormal(1 / step))
                return NULL;
            segments[i] = (struct lw_segment){
                pieces[i].stamp->row, pieces[i].source == FOLLOWS_ON ? NAN : start, step, 0};
            tick = pieces[i].source == BY_CLOCK ? MIN(tick, pieces[i].stamp->tick) : tick;
        }
    }
    double resolution = timing->resolution * factor + (isfinite(tick) ? tick : 0);
    return lw_timebase_of_stamps(arena, segments, count, resolution, timing->scale.unit);
}

// Fits the timebase to each row's own time: its X value, or its header's if every row has one.
static bool fit_rows(const struct timing *timing, size_t x_column, struct lw_timebase **base)
{
    const struct lw_table *table = timing->table;
    if (timing->pieces.count == 1)
        return lw_fit_column(table, x_column, timing->scale, ADVICE, base);
    double *values = timing->has_x ? lw_table_values(table, x_column, ADVICE)
                                   : LW_NEW_ARRAY(table->arena, double, (size_t)table->length);
    if (!values)
        return false;
    double shift = 0;
    LW_EACH (piece, timing->pieces) {
        if (!timing->has_x || piece->source != FOLLOWS_ON)
            shift = piece->start - values[piece->stamp->row];
        for (int64_t row = 0; row < piece->stamp->rows; row++)
            values[piece->stamp->row + row] += shift;
    }
    *base = lw_fit_values(table->arena, values, table->length, timing->scale);
    return true;
}

// Date and Time are those of the first sample, unless X is a date itself.
static struct lw_date place_origin(struct timing *timing, struct lw_origin origin, bool is_dated)
{
    const struct piece *first = timing->pieces.items;
    double offset = lw_origin_value(origin) * timing->scale.factor;
    double start = first->start * timing->scale.factor;
    bool is_absolute = timing->is_time && offset + start >= LEAST_ABSOLUTE_X;
    timing->scale.offset = is_absolute ? -start : offset;
    struct lw_date date = {timing->is_time && is_dated && first->stamp->date > 0,
                           first->stamp->date + first->stamp->time};
    if (is_absolute && origin.count > 0 && origin.scale == 1e9 && timing->scale.factor == 1)
        return (struct lw_date){true, YEAR_1904.nanoseconds + origin.count};
    return is_absolute ? lw_date_after(YEAR_1904, offset + start)
                       : lw_date_after(date, -offset - start);
}

bool lw_lvm_label(const struct lw_table *table, const struct lw_lvm_times *times,
                  const struct lw_table_channels *channels, struct lw_axis_scale scale, double rate)
{
    struct timing timing = {table, scale, rate, .is_time = strcmp(scale.unit, "s") == 0};
    if (!gather(&timing, times, channels))
        return false;
    if (timing.pieces.count == 0)
        return true;
    size_t x_column = channels->list.items[0].column;
    while (!table->columns[x_column].trend)
        x_column--;
    struct lw_date epoch = place_origin(&timing, table->columns[x_column].origin, times->is_dated);
    bool by_rows = table->length > 1 && timing.pieces.count == (size_t)table->length;
    struct lw_timebase *base = by_rows ? NULL : fit_pieces(&timing, &by_rows);
    if (by_rows && !fit_rows(&timing, x_column, &base))
        return false;
    if (!by_rows && timing.doubt > NEGLIGIBLE &&
        !tell_doubt(&timing, base && base->segment_count > 1))
        return false;
    if (!base || (!by_rows && timing.doubt > SMALL))
        return true;
    base->epoch = epoch;
    base->is_skewed = timing.is_skewed;
    table->reader->array.axes[1] = lw_axis_over(table->arena, base);
    return true;
}
