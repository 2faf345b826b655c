// An image reduced to about as many cells as a picture has pixels, and its painting.
#pragma once

#include "plot/frame.h"
#include "plot/values.h"

struct lw_grid {
    struct lw_ruler across, up;
    const double *cells; // [planes, bins up, bins across]
};

// Colours one plane by its levels. A pixel shows the greatest of the cells that it touches.
void lw_grid_paint_levels(struct lw_scene *scene, const struct lw_frame *frame,
                          const struct lw_grid *grid, const struct lw_scale *levels);

// For red, green, blue and perhaps alpha, each from 0 to its `full`.
void lw_grid_paint_colours(struct lw_scene *scene, const struct lw_frame *frame,
                           const struct lw_grid *grid, int64_t planes, const double full[4]);
