// What surrounds the data: the title, the axes and the room for a key at the right.
#pragma once

#include "plot/axis.h"
#include "plot/scene.h"

struct lw_side {
    struct lw_quantity quantity;
    struct lw_scale scale;
};

struct lw_frame {
    const char *title;
    struct lw_side x, y;
    bool y_runs_down;
    double aspect;    // the width that the area must have for its height, or 0
    double key_width; // 0 for no key

    // From lw_frame_lay_out.
    struct lw_box area; // in whole units
    struct lw_markings x_marks, y_marks;
};

// Finds the area, and draws the title and any date.
void lw_frame_lay_out(struct lw_scene *scene, struct lw_frame *frame);

// The point at two places, each from 0 to 1.
struct lw_point lw_frame_point(const struct lw_frame *frame, double x_place, double y_place);

void lw_frame_draw_grid(struct lw_scene *scene, const struct lw_frame *frame);
void lw_frame_draw_axes(struct lw_scene *scene, const struct lw_frame *frame);

// Says in the area why nothing is drawn there.
void lw_frame_excuse(struct lw_scene *scene, const struct lw_frame *frame, bool has_values,
                     bool log);

// The key_width for a colour bar, and the bar itself.
double lw_frame_bar_width(struct lw_scene *scene, const struct lw_side *levels);
void lw_frame_draw_bar(struct lw_scene *scene, const struct lw_frame *frame,
                       const struct lw_side *levels);
