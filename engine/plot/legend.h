// The key to a plot's lines.
#pragma once

#include "plot/frame.h"
#include "plot/plot.h"

enum {
    LW_MOST_IN_LEGEND = 16
};

// Of more lines than fit, it names the first, the last and some evenly between.
struct lw_legend {
    struct lw_legend_entry {
        const char *name;
        lw_colour colour;
    } entries[LW_MOST_IN_LEGEND];
    size_t count, lines;
    double width; // 0 if there is nothing to tell
};

struct lw_legend lw_legend_of(struct lw_arena *arena, const struct lw_plot *plot, size_t lines,
                              int64_t iteration);
void lw_legend_draw(struct lw_scene *scene, const struct lw_frame *frame,
                    const struct lw_legend *legend);
