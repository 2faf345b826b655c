// From a plot's data to its file.
#pragma once

#include "plot/frame.h"
#include "plot/plot.h"

// Replaces the file in one step. The same data gives the same bytes.
bool lw_picture_save(const struct lw_plot *plot, const struct lw_plot_data *data,
                     const struct lw_cancel *stop, struct lw_error *error);

// Makes it a partial file instead. True, with a warning that says where, if it is kept there.
bool lw_picture_keep(const struct lw_plot *plot, const struct lw_plot_data *data,
                     const struct lw_cancel *stop, struct lw_error *warning);

// These are given a frame that has only its title.
void lw_draw_lines(struct lw_scene *scene, struct lw_frame *frame, const struct lw_plot *plot,
                   const struct lw_plot_data *data);
void lw_draw_image(struct lw_scene *scene, struct lw_frame *frame, const struct lw_plot *plot,
                   const struct lw_plot_data *data);
