// Tables of text: a row for each index of the last axis, and a column for each of all the others.
// The steps of reading one follow in their order, each under the name of its file.
#pragma once

#include <stdio.h>

#include "io/formats/text/table.h"

enum {
    LW_STRAY_ROWS = 2 // a preamble may have this many rows of bare numbers
};

enum lw_row_role {
    LW_ROW_BLANK,
    LW_ROW_COMMENT,
    LW_ROW_TEXT,
    LW_ROW_LABELLED, // a word and then numbers, as in a preamble
    LW_ROW_VALUES,   // starts with a number or a date
};

struct lw_sampled_row {
    struct lw_line_start place;
    enum lw_row_role role;
    size_t cells, words, numbers, bare; // `bare` counts numbers with no unit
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
    LW_LIST(struct lw_stretch) stretches; // only stretches with numbers
    struct lw_stretch data;               // the one most like a table; its count may be 0
    bool is_whole;                        // the file has no more rows
};

struct lw_csv {
    struct lw_table table;
    const struct lw_read_options *options;
    struct lw_sample sample;

    const struct lw_sampled_row *data; // the first row of data
    size_t cells;                      // of that row
    bool has_names;
    bool is_quoted;        // the header is quoted, as Write quotes it
    double start, step;    // in seconds, from the preamble; or 0
    bool step_is_guess;    // the step is stated with no unit
    const char *axis_unit; // from the preamble, or NULL
    size_t time;           // the column that the key `time` names, or LW_NO_COLUMN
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
                                struct lw_line_start start);

// The nearest row above `row` that is not blank, or NULL.
const struct lw_sampled_row *lw_sample_above(const struct lw_sample *sample,
                                             const struct lw_sampled_row *row);

// dialect.c

// Sets the rows' separator and margin, and takes the sample with those. Fails if it has no data.
bool lw_csv_find_separator(struct lw_csv *csv);

// Sets the decimal mark, by the first number of the data that can be read only one way.
bool lw_csv_find_decimal(const struct lw_csv *csv);

// header.c

// Finds where the data starts, and gives the table its columns, with their names and units.
bool lw_csv_read_header(struct lw_csv *csv);

// settings.c: the instrument's settings, in the preamble or beside the first rows.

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

// Before the rows are counted, gives a trend to each column that could be the axis.
bool lw_csv_watch_axis(struct lw_csv *csv);

// After the rows are counted, labels the reader's last axis and marks the columns that give it.
bool lw_csv_choose_axis(const struct lw_csv *csv);

// headings.c: the first line of a CSV file that Write makes.

// How an item is laid out in rows and columns.
struct lw_csv_layout {
    const struct lw_write_plan *plan;
    int first, end; // the item's axes that give columns
    int64_t channels, rows;
    int parts;                  // of a value
    const struct lw_axis *axis; // the labels of the rows, or NULL
    bool adds_seconds;          // the item's time, in a column of its own
    char separator;
};

// Writes a name from the graph as a cell, with a unit unless that is NULL.
void lw_put_name(FILE *text, const char *name, const char *unit);

// Writes the line without its end.
bool lw_put_headings(const struct lw_csv_layout *layout, FILE *text, struct lw_error *error);

// Fails unless the file's titles describe these items. `own` is what lw_put_headings wrote. Sets
// `line_end` to the file's, which an editor may have changed.
bool lw_check_headings(const struct lw_csv_layout *layout, const struct lw_file *file,
                       const char *own, const char **line_end, struct lw_error *error);
