// The first line of a CSV file that Write makes.
#pragma once

#include <stdio.h>

#include "io/formats/format.h"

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
