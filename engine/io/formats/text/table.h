// The rows of numbers in a text file. One pass counts them and learns what each column holds, and
// from then on any of them can be read, in memory that does not grow with the file.
#pragma once

#include <inttypes.h>
#include <math.h>

#include "io/formats/format.h"
#include "io/formats/text/rows.h"
#include "io/formats/text/titles.h"

// trend.c: how evenly a column steps, learnt a row at a time in memory that does not grow.

struct lw_trend_point {
    int64_t row;
    double value;
};

// Zeroed is empty.
struct lw_trend {
    int64_t count;
    struct lw_trend_point first, last;
    double least_step, most_step;

    // The upper and the lower convex hull. They show how far the points stray from any line.
    struct lw_hull {
        LW_LIST(struct lw_trend_point) corners;
    } hulls[2];
};

struct lw_interval {
    double least, most;
};

static inline bool lw_interval_is_empty(struct lw_interval range)
{
    return !(range.least <= range.most);
}

struct lw_interval lw_interval_overlap(struct lw_interval a, struct lw_interval b);

// Ignores values that are not finite. Setting `count` to 0 restarts the trend.
void lw_trend_add(struct lw_arena *arena, struct lw_trend *trend, int64_t row, double value);

// Whether the trend ends higher than it starts and never falls, or the reverse. Equal values are
// allowed, since rounding repeats them.
bool lw_trend_rises(const struct lw_trend *trend);
bool lw_trend_falls(const struct lw_trend *trend);

// The range of even steps that fit the values, whose error is the spread of their steps or `doubt`.
// Empty if that takes more error than rounding or jitter explains in `rows` rows.
struct lw_interval lw_trend_steps(const struct lw_trend *trend, double doubt, int64_t rows);

// The step that an instrument was most likely set to: a round step, or that of a round rate.
double lw_simplest_step(struct lw_interval steps);

// table.c

// A count of the cells or the rows of one kind.
struct lw_cell_tally {
    int64_t count;
    int64_t line;        // of the first
    const char *example; // the first, for messages
};

// From this row on, the file has a column in another unit, and scale * x + offset converts it.
struct lw_unit_change {
    int64_t row;
    double scale, offset;
};

// A column's numbers so far: their sum, their largest magnitude, the latest, and the step to it.
struct lw_total {
    double sum, peak, last, step;
    int64_t terms; // how many are not zero
};

struct lw_column {
    const char *name;       // may be empty, and may have a unit in it
    const char *unit;       // if stated apart from the name; or NULL
    struct lw_trend *trend; // of its numbers or its moments; NULL if none is wanted
    bool has_unit_beside;   // in the next column
    enum lw_meaning meaning;
    bool is_wanted; // its numbers are converted, and not just checked
    bool is_label;  // it labels the rows or another column, and so is no channel

    // What counting finds.
    int64_t numbers;
    struct lw_total total;
    struct lw_cell_tally gaps, texts, doubts;
    struct lw_origin origin; // subtracted from the values in the trend

    bool has_unit_cells;
    const char *latest_unit; // as the file has it
    LW_LIST(struct lw_unit_change) changes;
    struct lw_cell_tally unconvertible; // units that cannot be converted
};

struct lw_table {
    struct lw_arena *arena;
    struct lw_reader *reader;
    struct lw_rows *rows;
    struct lw_error *error; // valid while the file is being opened
    struct lw_column *columns;
    size_t width;
    struct lw_clock *clock; // or NULL

    // Reads on to the next row that was counted. False if there is none.
    bool (*advance)(const struct lw_table *table);

    int64_t length;
    int64_t limit;        // the most rows to count, or 0
    bool marks_thousands; // a number surely has thousands marks
    bool is_plain;        // plain.c's fast path may read its rows
    double *values;       // of the latest row

    // The last row whose wanted values are the sums of those above it, and the last such row that
    // is unlikely to be so by chance.
    int64_t adding_row, sums_row, sums_line; // each 0 if there is none

    // Where every `stride`th row starts. When this is full, every other place is dropped.
    struct lw_line_start *places;
    int64_t stride;
};

// These three start their message with "line 7 of 'FILE' " or "column 'left' of 'FILE' ".
#define lw_table_fail(table, code, line, ...) \
    lw_fail((table)->error, code, "%s", lw_table_message(table, LW_LINE(table, line), __VA_ARGS__))
#define lw_table_warn(table, line, ...)                   \
    lw_reader_warn((table)->arena, (table)->reader, "%s", \
                   lw_table_message(table, LW_LINE(table, line), __VA_ARGS__))
#define lw_table_note(table, column, ...)                 \
    lw_reader_note((table)->arena, (table)->reader, "%s", \
                   lw_table_message(table, lw_table_column_phrase(table, column), __VA_ARGS__))
#define LW_LINE(table, line) lw_arena_format((table)->arena, "line %" PRId64, line)
LW_PRINTF(3)
const char *lw_table_message(const struct lw_table *table, const char *place, const char *format,
                             ...);

// "column 'left'", or "column 2" if it has no name.
const char *lw_table_column_phrase(const struct lw_table *table, size_t column);

// The parts of a column's name, with the unit that is stated apart if there is one.
struct lw_title lw_table_title(const struct lw_table *table, size_t column);

// Adds a cell of the row that was read last.
void lw_table_tally(const struct lw_table *table, struct lw_cell_tally *tally, struct lw_cell cell);

// From the next row to be counted on, the column is in this unit.
void lw_table_take_unit(const struct lw_table *table, size_t index, struct lw_cell unit);

// A row's value in the column's first unit.
double lw_column_convert(const struct lw_column *column, int64_t row, double value);

// Counts the row that was read last, and reads and counts the plain rows that follow it.
void lw_table_count_rows(struct lw_table *table);

// Sets `is_wanted` of each column. Counting sets it anyway where there is a trend.
void lw_table_want_all(const struct lw_table *table, bool wanted);

// Forgets the rows that were counted.
void lw_table_restart(struct lw_table *table);

// Reads the next row that was counted, for its wanted `values`. False if the row no longer fits.
bool lw_table_read_row(const struct lw_table *table);

// Reads the values of a column with a trend again, into the arena. Fails if a row has no value,
// with a message that ends in `advice`.
double *lw_table_values(const struct lw_table *table, size_t column, const char *advice);

// Fails unless the column holds only gaps, and numbers of one kind of unit.
bool lw_table_check_column(const struct lw_table *table, size_t column, const char *advice);

// plain.c: the fast path through a table. Nearly every row is plain numbers in the columns that had
// numbers before, and is read in one sweep, without being split.

// Reads the next row if it is plain, has a line end, and is in the buffer. Sets the wanted
// `values`, minus their origins, and of the row only its `place`.
bool lw_table_read_plain(const struct lw_table *table);

// clock.c

// If the latest row needs a date order and the clock has none, finds one from the later rows.
bool lw_clock_settle_order(struct lw_clock *clock, const struct lw_table *table);

// sums.c

// Adds the wanted `values` of the row that is being counted to their columns' totals.
void lw_table_add_up(struct lw_table *table);

// Whether the rows from this one on are few enough to be a summary of the others.
bool lw_table_may_end_at(const struct lw_table *table, int64_t row);

// spacing.c: from the rows' coordinates to a timebase that is even, has pauses, or is uneven.

// The values must be finite and in the arena, and are changed. NULL if they give no step.
struct lw_timebase *lw_fit_values(struct lw_arena *arena, double *values, int64_t count,
                                  struct lw_axis_scale scale);

// As lw_fit_values, for a column whose trend has followed every row. The column is read again only
// if it is uneven. Fails as lw_table_values does.
bool lw_fit_column(const struct lw_table *table, size_t column, struct lw_axis_scale scale,
                   const char *advice, struct lw_timebase **base);

// channels.c

// A column, or two for the real and imaginary parts.
struct lw_table_channel {
    const char *name, *unit;
    size_t column;
    const char *title; // its name, with the unit if the file has that there
};

struct lw_table_channels {
    LW_LIST(struct lw_table_channel) list;
    bool complex;
};

// Moves the unit in each name to `unit`, which may be stated already. Brackets may also hold a
// remark, so an unknown word counts as a unit only if the titles are `ours`.
void lw_table_split_titles(struct lw_arena *arena, struct lw_table_channels *channels, bool ours);

// If all columns are pairs as Write names them, makes each pair one complex channel.
void lw_table_join_parts(struct lw_arena *arena, struct lw_table_channels *channels);

// Keeps the wanted channels, in that order, or all if none is named.
bool lw_table_pick(const struct lw_table *table, const struct lw_strings *wanted,
                   struct lw_table_channels *channels);

// table_reader.c

// Makes the table's reader give these channels, which must be checked, and warns of their gaps.
// The table must be in the arena.
void lw_table_fill_reader(const struct lw_table *table, const struct lw_table_channels *channels);
