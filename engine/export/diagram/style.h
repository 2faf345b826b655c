// The colours and strokes of a diagram. Each differs from the others in greyscale too: by its
// lightness, its stroke or its words.
#pragma once

#include "node/infer.h"

#define LW_INK "#1a1a1a"
#define LW_SOFT_INK "#5c5c5c"
#define LW_FAINT_INK "#9a9a9a"
#define LW_ALARM "#c4161c"
#define LW_CAUTION "#8a5300"

enum lw_pen {
    LW_PEN_FLOATING,
    LW_PEN_INTEGER,
    LW_PEN_BOOLEAN,
    LW_PEN_UNKNOWN,
    LW_PEN_REFERENCE,
    LW_PEN_ERROR,
    LW_PEN_BROKEN,
    LW_PEN_COUNT,
};

enum lw_stroke {
    LW_SOLID,
    LW_DASHED,
    LW_DOTTED,
};

struct lw_pen_style {
    const char *meaning;
    const char *colour;
    const char *text_colour; // darker, for small letters
    enum lw_stroke stroke;
    const char *width; // in points, where it carries no array
    int weight;        // how hard the layout tries to keep it short and straight
};

extern const struct lw_pen_style lw_pen_styles[LW_PEN_COUNT];

enum lw_pen lw_pen_for(const struct lw_array *array); // NULL if it is not known

// The colour of a block's title, which tells where the node works.
enum lw_tint {
    LW_TINT_HOST,
    LW_TINT_TRANSFER,
    LW_TINT_DEVICE,
    LW_TINT_RESOURCE,
    LW_TINT_PLAIN,
    LW_TINT_COUNT,
};

struct lw_tint_style {
    const char *meaning; // NULL if the legend leaves it out
    const char *fill, *text;
    const char *light_fill; // of an inserted step
};

extern const struct lw_tint_style lw_tint_styles[LW_TINT_COUNT];
