// The HTML-like labels of a diagram, each without the angle brackets round it.
#pragma once

#include "export/diagram/markup.h"
#include "export/diagram/sheet.h"

// A terminal's port is "t" and its number.
void lw_label_block(struct lw_buffer *out, const struct lw_sheet *sheet,
                    const struct lw_sheet_block *block);

void lw_label_frame(struct lw_buffer *out, const struct lw_sheet *sheet,
                    const struct lw_sheet_frame *frame);

// The title, the problems, the run's outcome and the legend.
void lw_label_caption(struct lw_buffer *out, const struct lw_sheet *sheet);

// The legend explains only what the diagram has, and may be empty.
void lw_label_legend(struct lw_buffer *out, const struct lw_sheet *sheet);

enum lw_tint lw_block_tint(const struct lw_sheet *sheet, const struct lw_sheet_block *block);

// Whether it is drawn in the light style of an inserted step.
bool lw_block_is_light(const struct lw_sheet_block *block);

// Whether the node has an error, of the check or of the run.
bool lw_sheet_node_is_faulty(const struct lw_sheet_node *drawn);
