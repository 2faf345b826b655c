// The lines of a text file, through a buffer that holds little more than the longest, and the cells
// that they are split into.
#pragma once

#include "io/file.h"
#include "io/formats/text/cell.h"

// Where a line starts.
struct lw_line_start {
    int64_t position;
    int64_t line; // from 1
};

struct lw_line {
    struct lw_cell text; // valid until the next is read
    size_t end_length;   // of the LF, CRLF or CR after the text; 0 if the file stops short of one
    bool has_quote;
};

struct lw_lines {
    const struct lw_file *file;
    struct lw_line_start next;
    struct lw_error error; // its code is 0 until something fails

    char *buffer; // `held` bytes from the file's `origin` on, and a zero
    size_t held, capacity;
    int64_t origin;
};

// Goes to the first line, past any byte order mark. Refuses a file that is empty or not text. The
// caller frees the buffer, also on failure.
bool lw_lines_open(struct lw_lines *lines, const struct lw_file *file, struct lw_error *error);

// Reads the line at `next`, which the caller may set. False at the end, and after any failure.
bool lw_lines_read(struct lw_lines *lines, struct lw_line *line);

// Fails with the stored error, if there is one.
bool lw_lines_check(const struct lw_lines *lines, struct lw_error *error);

// What the buffer has from the next line on, which may be nothing. A zero follows it.
static inline char *lw_lines_held(const struct lw_lines *lines)
{
    uint64_t offset = (uint64_t)(lines->next.position - lines->origin);
    return lines->buffer + (offset < lines->held ? offset : lines->held);
}

enum {
    LW_LONGEST_LINE_END = 3
};

// Python's csv module ends lines with CR CR LF if a file is opened carelessly on Windows.
static inline size_t lw_line_end_length(const char *end)
{
    if (end[0] != '\r')
        return end[0] == '\n';
    if (end[1] == '\r' && end[2] == '\n')
        return 3;
    return end[1] == '\n' ? 2 : 1;
}

struct lw_rows;

struct lw_dialect {
    char separator; // a space stands for any run of spaces and tabs
    char decimal;
    bool pads_signs; // the space in "- 0.559" is no separator
    size_t margin;   // the cells at the start of each row that are no part of the table

    // Adds the cells of a row that has quotes, reading further lines if a cell goes on. False if
    // the quotes are not well formed. NULL if quotes mean nothing.
    bool (*split_quoted)(struct lw_rows *rows, struct lw_line *line);
};

struct lw_rows {
    struct lw_lines lines;
    struct lw_dialect dialect;

    // The row that was read last. Its cells are valid until the next is.
    struct lw_line_start place;
    struct lw_cell *cells;
    size_t count;
    char initial; // its first character
    bool quoted;  // some cell was quoted
    bool ended;   // it has a line end

    size_t capacity;
    struct lw_unquoted {
        char *text; // of a quoted row's cells, one after another
        size_t length, capacity;
        bool is_complete;
    } unquoted;
};

// The result lives as long as the arena. NULL on failure.
struct lw_rows *lw_rows_open(struct lw_arena *arena, const struct lw_file *file,
                             struct lw_error *error);

// False at the end, and after a failure, which lw_lines_check reports.
bool lw_rows_read(struct lw_rows *rows);
bool lw_rows_read_at(struct lw_rows *rows, struct lw_line_start place);

// A dialect's `split_quoted`, through libcsv.
bool lw_rows_split_quoted(struct lw_rows *rows, struct lw_line *line);

// A failure is kept in `lines`.
void lw_rows_add_cell(struct lw_rows *rows, struct lw_cell cell);

// Empty past the end of the row.
static inline struct lw_cell lw_rows_cell(const struct lw_rows *rows, size_t column)
{
    return column < rows->count ? rows->cells[column] : (struct lw_cell){"", 0};
}

static inline enum lw_cell_kind lw_rows_kind(const struct lw_rows *rows, size_t column)
{
    return lw_cell_guess(lw_rows_cell(rows, column)).kind;
}

// The cells up to the last that is not empty.
size_t lw_rows_width(const struct lw_rows *rows);

// moment.c: dates and times of day, as loggers and spreadsheets write them.

// Read's choices for the order of a date that is all numbers and does not start with four digits.
enum lw_date_order {
    LW_NO_ORDER,
    LW_DAY_FIRST,
    LW_MONTH_FIRST,
    LW_YEAR_FIRST,
};

// How dates are read, with a cache of the latest day, which most rows repeat.
struct lw_calendar {
    enum lw_date_order order;
    char day[40];
    int64_t midnight;
};

struct lw_moment {
    bool is_dated;
    int64_t nanoseconds; // since 1970 in UTC, or without a date since midnight
};

// Reads a date, a time of day, or both; with no zone, as UTC.
bool lw_cell_read_moment(struct lw_cell cell, struct lw_calendar *calendar,
                         struct lw_moment *moment);

// Converts a spreadsheet's count of days, or a fraction of a day, to the nearest millisecond.
bool lw_moment_of_days(double days, struct lw_moment *moment);

// In seconds.
double lw_moment_since(struct lw_moment moment, struct lw_moment start);

#define LW_NO_COLUMN SIZE_MAX
#define LW_DAY 86400.0 // in seconds

// The columns that give a row's date and time.
struct lw_clock {
    size_t column;
    size_t date_column, fraction_column; // or LW_NO_COLUMN
    double fraction;                     // the seconds in one unit of `fraction_column`
    bool in_minutes;                     // 13:45 is minutes and seconds
    bool is_compact;                     // the date is 20310517, so 134510 is a time of day
    int64_t zone;                        // the seconds by which the clock is ahead of UTC
    struct lw_calendar calendar;
    struct lw_moment first;
    bool start_is_open; // the dates do not tell the day from the month
};

// The moment of the row that was read last.
bool lw_clock_read(struct lw_clock *clock, const struct lw_rows *rows, struct lw_moment *moment);

// That row's moment in seconds after the first, or NaN. `before` is the previous row's result.
double lw_clock_seconds(struct lw_clock *clock, const struct lw_rows *rows, double before);
