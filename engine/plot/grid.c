#include "plot/drawing.h"

enum {
    LEVELS = 256
};

struct span {
    int64_t first, end;
};

// The pixels of each bin. Even the narrowest gets one, and a gap under half a pixel is closed.
static struct span *pixels_of(struct lw_arena *arena, const struct lw_ruler *ruler, int pixels,
                              bool is_reversed)
{
    struct span *spans = LW_NEW_ARRAY(arena, struct span, ruler->bins.count);
    for (size_t i = 0; i < ruler->bins.count; i++) {
        const struct lw_bin *bin = &ruler->bins.items[i];
        bool adjoins = i > 0 && fabs(bin->from - bin[-1].to) * pixels < 0.5;
        double one = fmin(fmax(adjoins ? bin[-1].to : bin->from, 0), 1);
        double other = fmin(fmax(bin->to, 0), 1);
        // Neighbours must round their common edge alike, or a seam is left between them.
        double from = pixels * (is_reversed ? 1 - fmax(one, other) : fmin(one, other));
        double to = pixels * (is_reversed ? 1 - fmin(one, other) : fmax(one, other));
        int64_t middle = MIN((int64_t)((from + to) / 2), pixels - 1);
        spans[i] = lround(from) < lround(to) ? (struct span){lround(from), lround(to)}
                                             : (struct span){middle, middle + 1};
    }
    return spans;
}

// Returns a value for each pixel of the raster.
static double *resample(struct lw_arena *arena, const struct lw_plot_frame *frame,
                        const struct lw_cell_grid *grid, int64_t plane, struct lw_raster raster)
{
    size_t count = (size_t)raster.rows * (size_t)raster.columns;
    double *values = LW_NEW_ARRAY(arena, double, count);
    lw_set_to_nothing(values, count);
    const struct span *columns = pixels_of(arena, &grid->across, raster.columns, false);
    const struct span *rows = pixels_of(arena, &grid->up, raster.rows, !frame->y_runs_down);
    size_t width = grid->across.bins.count;
    for (size_t row = 0; row < grid->up.bins.count; row++) {
        const double *cells = grid->cells + ((size_t)plane * grid->up.bins.count + row) * width;
        for (int64_t y = rows[row].first; y < rows[row].end; y++)
            for (size_t i = 0; i < width; i++)
                for (int64_t x = columns[i].first; x < columns[i].end; x++)
                    lw_keep_higher(&values[y * raster.columns + x], cells[i]);
    }
    return values;
}

void lw_cell_grid_paint_levels(struct lw_scene *scene, const struct lw_plot_frame *frame,
                               const struct lw_cell_grid *grid, const struct lw_scale *levels)
{
    lw_colour map[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        map[level] = lw_colour_of_level(level / (LEVELS - 1.0));
    struct lw_raster raster = lw_scene_raster(scene, frame->area);
    const double *values = resample(scene->arena, frame, grid, 0, raster);
    for (int i = 0; i < raster.rows * raster.columns; i++)
        if (i > 0 && values[i] == values[i - 1])
            raster.pixels[i] = raster.pixels[i - 1];
        else if (isnan(values[i]))
            raster.pixels[i] = LW_NO_VALUE;
        else
            raster.pixels[i] = map[lround(lw_scale_place(levels, values[i]) * (LEVELS - 1))];
}

void lw_cell_grid_paint_colours(struct lw_scene *scene, const struct lw_plot_frame *frame,
                                const struct lw_cell_grid *grid, int64_t planes,
                                const double full[4])
{
    enum {
        ALPHA = 3
    };
    struct lw_raster raster = lw_scene_raster(scene, frame->area);
    const double *values[ALPHA + 1];
    for (int plane = 0; plane <= ALPHA; plane++)
        values[plane] =
            plane < MAX(planes, ALPHA) ? resample(scene->arena, frame, grid, plane, raster) : NULL;
    for (int i = 0; i < raster.rows * raster.columns; i++) {
        double opacity = values[ALPHA] ? fmin(fmax(values[ALPHA][i] / full[ALPHA], 0), 1) : 1;
        double parts[ALPHA];
        for (int plane = 0; plane < ALPHA; plane++)
            parts[plane] = 1 - opacity + opacity * values[plane][i] / full[plane];
        raster.pixels[i] = isnan(parts[0]) || isnan(parts[1]) || isnan(parts[2])
                               ? LW_NO_VALUE
                               : lw_colour_of_parts(parts[0], parts[1], parts[2]);
    }
}
