// The parts of a picture, each under the name of its file.
#pragma once

#include <limits.h>

#include "plot/plot.h"

// frame.c: what surrounds the data: the title, the axes and the room for a key at the right.

struct lw_side {
    struct lw_quantity quantity;
    struct lw_scale scale;
};

struct lw_plot_frame {
    const char *title;
    struct lw_side x, y;
    bool y_runs_down;
    double aspect;    // the area's width over its height, or 0 for any
    double key_width; // 0 for no key

    // Set by lw_plot_frame_lay_out.
    struct lw_rectangle area; // in whole units
    struct lw_ticks x_marks, y_marks;
};

// Finds the area, and draws the title and any date.
void lw_plot_frame_lay_out(struct lw_scene *scene, struct lw_plot_frame *frame);

// The point at two places, each from 0 to 1.
struct lw_point lw_plot_frame_point(const struct lw_plot_frame *frame, double x_place,
                                    double y_place);

void lw_plot_frame_draw_grid(struct lw_scene *scene, const struct lw_plot_frame *frame);
void lw_plot_frame_draw_axes(struct lw_scene *scene, const struct lw_plot_frame *frame);

// Says in the area why nothing is drawn there.
void lw_plot_frame_explain_empty(struct lw_scene *scene, const struct lw_plot_frame *frame,
                                 bool has_values, bool log);

// The key_width for a colour bar, and the bar itself.
double lw_plot_frame_bar_width(struct lw_scene *scene, const struct lw_side *levels);
void lw_plot_frame_draw_bar(struct lw_scene *scene, const struct lw_plot_frame *frame,
                            const struct lw_side *levels);

// grid.c: an image reduced to about as many cells as a picture has pixels, and its painting.

struct lw_cell_grid {
    struct lw_ruler across, up;
    const double *cells; // [planes, bins up, bins across]
};

// Colours one plane by its levels. A pixel shows the greatest of the cells that it touches.
void lw_cell_grid_paint_levels(struct lw_scene *scene, const struct lw_plot_frame *frame,
                               const struct lw_cell_grid *grid, const struct lw_scale *levels);

// Paints planes of red, green, blue and perhaps alpha, each from 0 to its `full`.
void lw_cell_grid_paint_colours(struct lw_scene *scene, const struct lw_plot_frame *frame,
                                const struct lw_cell_grid *grid, int64_t planes,
                                const double full[4]);

// legend.c: the key to a plot's lines.

enum {
    LW_MOST_IN_LEGEND = 16
};

// If more lines are drawn than fit, the legend names the first, the last and some evenly between.
struct lw_legend {
    struct lw_legend_entry {
        const char *name;
        lw_colour colour;
    } entries[LW_MOST_IN_LEGEND];
    size_t count, lines;
    double width; // 0 if no legend is needed
};

struct lw_legend lw_legend_of(struct lw_arena *arena, const struct lw_plot *plot, size_t lines,
                              int64_t iteration);
void lw_legend_draw(struct lw_scene *scene, const struct lw_plot_frame *frame,
                    const struct lw_legend *legend);

// picture.c: from a plot's data to its file.

// Replaces the file in one step. The same data gives the same bytes.
bool lw_picture_save(const struct lw_plot *plot, const struct lw_plot_data *data,
                     const struct lw_cancel *stop, struct lw_error *error);

// Saves the picture as a partial file instead. True, with a warning that says where, if it did.
bool lw_picture_keep(const struct lw_plot *plot, const struct lw_plot_data *data,
                     const struct lw_cancel *stop, struct lw_error *warning);

// These take a frame in which only the title is set.
void lw_draw_lines(struct lw_scene *scene, struct lw_plot_frame *frame, const struct lw_plot *plot,
                   const struct lw_plot_data *data);
void lw_draw_image(struct lw_scene *scene, struct lw_plot_frame *frame, const struct lw_plot *plot,
                   const struct lw_plot_data *data);

// backup.c: a loop redraws its picture under the final name, where a viewer watches it. Meanwhile
// the picture that was there has a second name, NAME.previous.EXT, and so can be put back.

// A zeroed backup has not been taken.
struct lw_backup {
    bool is_taken;
    char path[PATH_MAX]; // empty if there was no picture
};

// Does nothing if the backup is taken already.
bool lw_backup_take(struct lw_backup *backup, const char *picture, struct lw_error *error);

// Both do nothing unless the backup is taken, and clear `is_taken`.
void lw_backup_restore(struct lw_backup *backup, const char *picture);
void lw_backup_discard(struct lw_backup *backup);
