// Text in Graphviz's HTML-like labels. All that a user wrote goes through here, and stays text.
#pragma once

#include "base/text.h"

struct lw_font {
    int size; // in points
    const char *colour;
    bool bold, italic;
    int columns;    // to wrap at; 0 for no wrapping
    int most_lines; // after which an ellipsis stands for the rest; 0 for one line
    bool hangs;     // its later lines are indented
};

void lw_markup_text(struct lw_buffer *out, const char *text, struct lw_font font);

// A paragraph in a table of one column.
void lw_markup_row(struct lw_buffer *out, const char *text, struct lw_font font);

// Opens a table with no lines and no spacing. `attributes` may be empty.
void lw_markup_table(struct lw_buffer *out, const char *attributes);
