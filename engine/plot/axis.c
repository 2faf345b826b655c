#include "plot/axes.h"

#include "plot/scene.h"

enum {
    LEAST_ACROSS = 56, // between numbered ticks
    LEAST_UP = 32,
    LEAST_BETWEEN_DECADES = 24,
    LEAST_BETWEEN_NAMES = 15,
    LEAST_FOR_MINOR_TICKS = 28, // the length of a decade
    TEXT_GAP = 14,
    NARROWEST_NAME = 40, // a name is cut to this before others are left out
    WIDEST_NAME = 110,
};

// So that rounding does not drop a tick at the very end.
static const long double slack = 1e-9L;

struct marker {
    struct lw_arena *arena;
    const struct lw_scale *scale;
    double length;
    bool is_horizontal;
    struct lw_tick_format reading;
    long double low, high; // in the ticks' units
    struct lw_ticks markings;
};

static void add_tick(struct marker *marker, long double reads, const char *text)
{
    long double value = marker->reading.offset + reads * marker->reading.factor;
    LW_PUSH(marker->arena, marker->markings.ticks,
            (struct lw_tick){lw_scale_place(marker->scale, value), text});
    if (text)
        marker->markings.widest =
            fmax(marker->markings.widest, lw_typeset_width(text, LW_TICK_TEXT_SIZE));
}

// Whether the texts keep their distance. If they do not, the ticks are dropped for another try.
static bool accept(struct marker *marker, double least)
{
    struct lw_ticks *markings = &marker->markings;
    if (marker->is_horizontal)
        least = fmax(least, markings->widest + TEXT_GAP);
    double previous = -INFINITY;
    LW_EACH (tick, markings->ticks) {
        if (tick->text && (tick->place - previous) * marker->length < least) {
            *markings = (struct lw_ticks){0};
            return false;
        }
        previous = tick->text ? tick->place : previous;
    }
    return true;
}

// The steps 1, 2, 5, 10, 20 and so on have the ranks from 0 up; 0.5 has -1.
static int exponent_of_rank(int rank)
{
    return (int)floor(rank / 3.0);
}

static int digit_of_rank(int rank)
{
    return (const int[]){1, 2, 5}[rank - 3 * exponent_of_rank(rank)];
}

static long double step_of_rank(int rank)
{
    return digit_of_rank(rank) * powl(10, exponent_of_rank(rank));
}

static const char *decimal(struct lw_arena *arena, long double number, int exponent)
{
    return lw_arena_format(arena, "%s%.*Lf", number < 0 ? "−" : "", exponent < 0 ? -exponent : 0,
                           fabsl(number));
}

static void add_steps(struct marker *marker, int rank, bool is_count)
{
    int parts = digit_of_rank(rank) == 2 ? 4 : 5;
    if (is_count && step_of_rank(rank) < parts)
        parts = 1;
    long double part = step_of_rank(rank) / parts;
    int64_t last = (int64_t)floorl(marker->high / part + slack);
    for (int64_t i = (int64_t)ceill(marker->low / part - slack); i <= last; i++)
        add_tick(marker, i * part,
                 i % parts ? NULL : decimal(marker->arena, i * part, exponent_of_rank(rank)));
}

static void mark_evenly(struct marker *marker, bool is_count)
{
    double least = marker->is_horizontal ? LEAST_ACROSS : LEAST_UP;
    least = fmin(least, marker->length / 5);
    least = fmax(least, LEAST_BETWEEN_NAMES);
    int rank = 3 * (int)floorl(log10l((marker->high - marker->low) * least / marker->length));
    rank = is_count && rank < 0 ? 0 : rank;
    do
        add_steps(marker, rank++, is_count);
    while (!accept(marker, least));
}

static void mark_names(struct marker *marker, const struct lw_quantity *quantity)
{
    int64_t count = (int64_t)ceill(marker->high);
    int rank = 0;
    while (step_of_rank(rank) * marker->length < count && step_of_rank(rank) < count)
        rank++;
    do {
        int64_t step = (int64_t)step_of_rank(rank++);
        double room = (double)step * marker->length / (double)count - TEXT_GAP - 1;
        double width = marker->is_horizontal ? fmax(room, NARROWEST_NAME) : WIDEST_NAME;
        for (int64_t i = 0; i < count; i += step)
            add_tick(marker, i,
                     lw_name_with_unit(marker->arena, quantity->names[i],
                                       quantity->units ? quantity->units[i] : NULL,
                                       LW_TICK_TEXT_SIZE, width));
    } while (!accept(marker, LEAST_BETWEEN_NAMES));
}

static const char *decade_text(const struct marker *marker, int digit, int exponent)
{
    if (marker->low > 1e-4 && marker->high < 1e5)
        return decimal(marker->arena, digit * powl(10, exponent), exponent);
    const char *power = lw_power_of_ten(marker->arena, exponent);
    return digit == 1 ? power : lw_arena_format(marker->arena, "%d×%s", digit, power);
}

// Numbers the ticks once in `every` decades or, if that is 0, at each 1, 2 and 5.
static void add_decades(struct marker *marker, int every)
{
    double decade = marker->length / (double)marker->scale->span;
    int last = (int)ceill(log10l(marker->high));
    for (int exponent = (int)floorl(log10l(marker->low)); exponent <= last; exponent++)
        for (int digit = 1; digit <= (decade >= LEAST_FOR_MINOR_TICKS ? 9 : 1); digit++) {
            long double reads = digit * powl(10, exponent);
            bool is_numbered = every ? digit == 1 && exponent % every == 0
                                     : digit == 1 || digit == 2 || digit == 5;
            if (reads >= marker->low * (1 - slack) && reads <= marker->high * (1 + slack) &&
                (is_numbered || every <= 10))
                add_tick(marker, reads, is_numbered ? decade_text(marker, digit, exponent) : NULL);
        }
}

static void mark_decades(struct marker *marker)
{
    const double most_decades_in_detail = 2.5;
    int rank = marker->scale->span < most_decades_in_detail ? -1 : 0;
    do
        add_decades(marker, (int)step_of_rank(rank++));
    while (!accept(marker, LEAST_BETWEEN_DECADES));
}

struct lw_ticks lw_axis_mark(struct lw_arena *arena, const struct lw_quantity *quantity,
                             const struct lw_scale *scale, double length, bool is_horizontal)
{
    struct lw_tick_format reading = lw_tick_format_of(arena, quantity, scale);
    struct marker marker = {arena,
                            scale,
                            length,
                            is_horizontal,
                            reading,
                            .low = (scale->low - reading.offset) / reading.factor,
                            .high = (scale->high - reading.offset) / reading.factor};
    if (quantity->names)
        mark_names(&marker, quantity);
    else if (reading.by_decades)
        mark_decades(&marker);
    else
        mark_evenly(&marker, quantity->is_count && reading.factor == 1);
    marker.markings.caption = lw_typeset_clean(arena, reading.caption);
    return marker.markings;
}
