// The HTML-like labels of a diagram.
#pragma once

#include "base/text.h"
#include "export/diagram/sheet.h"

// Text in Graphviz's HTML-like labels. All that a user wrote goes through here, and stays text.

struct lw_font {
    int size; // in points
    const char *colour;
    bool bold, italic;
    int columns;    // to wrap at; 0 for no wrapping
    int most_lines; // after which an ellipsis stands for the rest; 0 for one line
    bool hangs;     // its later lines are indented
};

void lw_markup_text(struct lw_strbuf *out, const char *text, struct lw_font font);

// A paragraph in a table of one column.
void lw_markup_row(struct lw_strbuf *out, const char *text, struct lw_font font);

// Opens a table with no lines and no spacing. `attributes` may be empty.
void lw_markup_table(struct lw_strbuf *out, const char *attributes);

// The functions below each write a whole label, without the angle brackets round it.

// A terminal's port is "t" and its number.
void lw_label_block(struct lw_strbuf *out, const struct lw_sheet *sheet,
                    const struct lw_sheet_block *block);

void lw_label_frame(struct lw_strbuf *out, const struct lw_sheet *sheet,
                    const struct lw_sheet_frame *frame);

// The title, the problems, the run's outcome and the legend.
void lw_label_caption(struct lw_strbuf *out, const struct lw_sheet *sheet);

// The legend explains only what the diagram has, and may be empty.
void lw_label_legend(struct lw_strbuf *out, const struct lw_sheet *sheet);

enum lw_tint lw_block_tint(const struct lw_sheet *sheet, const struct lw_sheet_block *block);

// Whether it is drawn in the light style of an inserted step.
bool lw_block_is_light(const struct lw_sheet_block *block);

// Whether the node has an error, of the check or of the run.
bool lw_sheet_node_is_faulty(const struct lw_sheet_node *drawn);
