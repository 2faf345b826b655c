// Dates and times of day, as loggers and spreadsheets write them.
#pragma once

#include "io/formats/text/rows.h"

// Of a date that is all numbers and does not start with four digits. These are Read's choices.
enum lw_date_order {
    LW_NO_ORDER,
    LW_DAY_FIRST,
    LW_MONTH_FIRST,
    LW_YEAR_FIRST,
};

// How dates are read, and the last day that was: most rows repeat it.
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

// The same for a spreadsheet's count of days, or the fraction of one, to a millisecond.
bool lw_moment_of_days(double days, struct lw_moment *moment);

// In seconds.
double lw_moment_since(struct lw_moment moment, struct lw_moment start);

#define LW_NO_COLUMN SIZE_MAX
#define LW_DAY 86400.0 // in seconds

// The columns that tell a row's moment.
struct lw_clock {
    size_t column;
    size_t date_column, fraction_column; // or LW_NO_COLUMN
    double fraction;                     // the seconds in one of that column's numbers
    bool in_minutes;                     // 13:45 is minutes and seconds
    bool is_compact;                     // the date is 20310517, so 134510 is a time of day
    int64_t zone;                        // the seconds by which it is ahead of UTC
    struct lw_calendar calendar;
    struct lw_moment first;
    bool start_is_open; // the dates do not tell the day from the month
};

// Of the row that was read last.
bool lw_clock_read(struct lw_clock *clock, const struct lw_rows *rows, struct lw_moment *moment);

// The same as seconds after the first, or NaN. `before` is that of the row before.
double lw_clock_seconds(struct lw_clock *clock, const struct lw_rows *rows, double before);
