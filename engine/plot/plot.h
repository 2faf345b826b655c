// A Plot node's settings, and what it has been given.
#pragma once

#include "node/type.h"
#include "op/stream.h"
#include "plot/history.h"
#include "plot/scene.h"

enum {
    LW_PLOT_COLUMNS = LW_SCENE_WIDTH * LW_PIXELS_PER_UNIT // more than any plot has pixels across
};

enum lw_plot_kind {
    LW_PLOT_LINE,
    LW_PLOT_IMAGE
};

enum lw_plot_form {
    LW_FORM_LINES,
    LW_FORM_TREND, // each line gains a point in each iteration
    LW_FORM_IMAGE,
    LW_FORM_COLOUR_IMAGE,
    LW_FORM_WATERFALL,
};

struct lw_plot {
    struct lw_template paths, title;
    struct lw_leftovers *leftovers; // of a numbered path
    enum lw_plot_kind kind;
    struct lw_axis_keys x, y, z; // z is for an image's colours
    bool log_y, log_z;           // as written; `y.log` and `z.log` are inferred from them

    // The rest is inferred.
    const struct lw_scene_format *format;
    bool in_loop;
    enum lw_plot_form form;
    struct lw_array input;
    bool takes_magnitude;
    bool may_be_short;   // in some iteration; known once it is lowered
    enum lw_dtype dtype; // of what the sink gets: a floating one

    int channel_axes;              // the input's first axes, over which it has a line each
    int64_t planes, rows, columns; // a complex row is two lines
    const struct lw_axis *row_labels;
    struct lw_ruler across; // of a waterfall, whose columns are the same in every iteration
};

struct lw_plot_data {
    int64_t iteration;                // the latest
    const void *item;                 // the latest, or NULL if there was none
    const struct lw_history *history; // of a trend or a waterfall, which have no use for the item
};

// How many elements of the input's axes from `first_axis` up to `end_axis` hold data.
int64_t lw_plot_filled(const struct lw_plot *plot, int first_axis, int end_axis, int64_t iteration);

static inline int64_t lw_plot_parts(const struct lw_plot *plot)
{
    return lw_dtype_kind(plot->dtype) == LW_COMPLEX ? 2 : 1;
}

static inline size_t lw_plot_line_count(const struct lw_plot *plot)
{
    return (size_t)(plot->rows * lw_plot_parts(plot));
}

// The first so many lines hold data.
static inline size_t lw_plot_filled_lines(const struct lw_plot *plot, int64_t iteration)
{
    return (size_t)(lw_plot_filled(plot, 0, plot->channel_axes, iteration) * lw_plot_parts(plot));
}

// A line's values, or those of an image's row. The rows of later planes count on.
static inline struct lw_values lw_plot_line(const struct lw_plot *plot, const void *item,
                                            int64_t line)
{
    int64_t parts = lw_plot_parts(plot);
    struct lw_values all = {item, lw_dtype_real(plot->dtype) == LW_F64, parts};
    return lw_values_after(all, line / parts * parts * plot->columns + line % parts);
}

// Those that hold data in an iteration. A waterfall has all its columns.
struct lw_coordinates lw_plot_columns(const struct lw_plot *plot, int64_t iteration);
struct lw_coordinates lw_plot_rows(const struct lw_plot *plot, int64_t iteration);

// What the values measure.
struct lw_quantity lw_plot_values(const struct lw_plot *plot);

// Makes NaN of the limits that the graph leaves out, and refuses keys that would hide data or state
// what is false. The form is known.
void lw_plot_check_keys(struct lw_infer *infer);

struct lw_sink lw_plot_sink(const struct lw_plot *plot);
