// Tables of text: a row for each index of the last axis, and a column for each of all the others.
// The steps of reading one follow in their order, each under the name of its file.
#pragma once

#include <stdio.h>

#include "io/formats/text/table.h"

enum {
    LW_STRAY_ROWS = 2 // of bare numbers, that a preamble may have
};

enum lw_row_role {
    LW_ROW_BLANK,
    LW_ROW_COMMENT,
    LW_ROW_TEXT,
    LW_ROW_LABELLED, // a word and then numbers, as in a preamble
    LW_ROW_VALUES,   // starts with a number or a date
};

struct lw_sampled_row {
    struct lw_place place;
    enum lw_row_role role;
    size_t cells, words, numbers, bare; // the last have no unit
    size_t lead, end; // the first cell that is not empty, and the one after the last number
    size_t weight;    // the characters that are explained as numbers
};

// Rows of one role, with nothing between them but blank ones and comments.
struct lw_stretch {
    enum lw_row_role role;
    size_t first, end; // among the sample's rows
    size_t count, weight;
};

// The first rows of a file, from which its dialect and the start of its data are found.
struct lw_sample {
    LW_LIST(struct lw_sampled_row) rows;
    LW_LIST(struct lw_stretch) stretches; // those with numbers
    struct lw_stretch data;               // the one most like a table; its count may be 0
    bool is_whole;                        // the file has no more rows
};

struct lw_csv {
    struct lw_table table;
    const struct lw_read_options *options;
    struct lw_sample sample;

    const struct lw_sampled_row *data; // its first row
    size_t cells;                      // of that row
    bool has_names;
    bool is_quoted;        // the header is, as Write's is
    double start, step;    // in seconds, by the settings; or 0
    bool step_is_guess;    // it is stated with no unit
    const char *axis_unit; // by the settings, or NULL
    size_t time;           // the column that the key names, or LW_NO_COLUMN
};

// A copy of a row.
struct lw_titles {
    const struct lw_sampled_row *row; // NULL if there is none
    LW_LIST(const char *) cells;
    size_t filled;
};

static inline const char *lw_title_at(const struct lw_titles *titles, size_t column)
{
    return column < titles->cells.count ? titles->cells.items[column] : "";
}

// sample.c

// These test the row that was read last.
bool lw_row_is_blank(const struct lw_rows *rows);
bool lw_row_is_comment(const struct lw_rows *rows);
bool lw_row_counts_from_zero(const struct lw_rows *rows, size_t first); // just 0, 1, 2 and so on

// Looks at the rows from `start` on, with this separator and either decimal mark.
struct lw_sample lw_sample_take(const struct lw_table *table, char separator,
                                struct lw_place start);

// The nearest row above `row` that is not blank, or NULL.
const struct lw_sampled_row *lw_sample_above(const struct lw_sample *sample,
                                             const struct lw_sampled_row *row);

// dialect.c

// Sets the separator and the margin of the rows, and the sample that they make, which has data.
bool lw_csv_find_separator(struct lw_csv *csv);

// Sets the decimal mark, by the first number of the data that can be read only one way.
bool lw_csv_find_decimal(const struct lw_csv *csv);

// header.c

// Finds where the data starts, and gives the table its columns, with their names and units.
bool lw_csv_read_header(struct lw_csv *csv);

// settings.c

// Whether a row that starts with this cell states a setting.
bool lw_is_setting(const char *tag);

// Takes the names, the units and the step that the header leaves to the settings.
void lw_csv_read_settings(struct lw_csv *csv, const struct lw_titles *units);

// clock.c

// Whether a spreadsheet's count of days would make this a likely date.
bool lw_is_day_number(double number);

// Gives the table a clock, if its first row has a date or a time of day.
bool lw_csv_find_clock(struct lw_csv *csv);

// axis.c

// Before the rows are counted: has the table follow each column that could be the axis.
bool lw_csv_watch_axis(struct lw_csv *csv);

// After: labels the reader's last axis, and marks the columns that give it.
bool lw_csv_choose_axis(const struct lw_csv *csv);

// headings.c: the first line of a CSV file that Write makes.

// How an item is laid out in rows and columns.
struct lw_layout {
    const struct lw_write_plan *plan;
    int first, end; // the item's axes that give columns
    int64_t channels, rows;
    int parts;                  // of a value
    const struct lw_axis *axis; // the labels of the rows, or NULL
    bool adds_seconds;          // the item's time, in a column of its own
    char separator;
};

// The graph's own text as a cell, with a unit unless that is NULL.
void lw_put_name(FILE *text, const char *name, const char *unit);

// Writes the line without its end.
bool lw_put_headings(const struct lw_layout *layout, FILE *text, struct lw_error *error);

// Fails unless the titles of the file are true of these items. `own` is what lw_put_headings gave.
// An editor may have changed the `line_end`.
bool lw_check_headings(const struct lw_layout *layout, const struct lw_file *file, const char *own,
                       const char **line_end, struct lw_error *error);
