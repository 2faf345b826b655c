#include "plot/drawing.h"

#include <float.h>

enum {
    GAP = 12, // from the area
    SAMPLE_LENGTH = 18,
    NAME_INDENT = GAP + SAMPLE_LENGTH + 6,
    WIDEST_NAME = 150,
    LINE_HEIGHT = 17,
};

// Prints an index's coordinate with enough digits to tell it from its neighbours.
static const char *name_of_index(struct lw_arena *arena, const struct lw_coordinates *coordinates,
                                 int64_t index)
{
    const struct lw_quantity *quantity = &coordinates->quantity;
    if (quantity->names)
        return quantity->names[index];
    long double value = lw_coordinate(coordinates, index);
    long double steps = fabsl(value / lw_coordinates_step(coordinates, index));
    long double wanted = fmaxl(log10l(steps) + 3, log10l(fabsl(value)) + 1);
    int digits = (int)fminl(fmaxl(wanted, 6), DBL_DIG + 1);
    bool has_unit = quantity->unit && *quantity->unit;
    return lw_arena_format(arena, "%s%.*Lg%s%s", quantity->reference && value >= 0 ? "+" : "",
                           digits, value, has_unit ? " " : "", has_unit ? quantity->unit : "");
}

// An axis with one index is left out of the name, unless that index has a name.
static const char *name_of_line(struct lw_arena *arena, const struct lw_plot *plot, int64_t line,
                                int64_t iteration)
{
    int64_t parts = lw_plot_parts(plot);
    int64_t row = line / parts;
    const char *name = "";
    const char *unit = NULL;
    for (int axis = plot->channel_axes - 1; axis >= 0; axis--) {
        const struct lw_axis *labels = plot->input.axes[axis];
        int64_t extent = plot->input.shape.extent[axis];
        struct lw_coordinates coordinates = plot->form == LW_FORM_TREND
                                                ? lw_coordinates_common(labels, extent)
                                                : lw_coordinates_at(labels, extent, iteration);
        if (extent > 1 || lw_axis_names(labels))
            name =
                lw_arena_format(arena, "%s%s%s", name_of_index(arena, &coordinates, row % extent),
                                *name ? ", " : "", name);
        unit = labels && labels->units ? labels->units[row % extent] : unit;
        row /= extent;
    }
    if (parts > 1)
        name = lw_arena_format(arena, "%s%s%s", line % parts ? "Im" : "Re", *name ? " " : "", name);
    return lw_name_with_unit(arena, name, unit, LW_TICK_TEXT_SIZE, WIDEST_NAME);
}

struct lw_legend lw_legend_of(struct lw_arena *arena, const struct lw_plot *plot, size_t lines,
                              int64_t iteration)
{
    struct lw_legend legend = {.lines = lines, .count = MIN(lines, LW_MOST_IN_LEGEND)};
    for (size_t i = 0; i < legend.count; i++) {
        size_t line = i > 0 ? i * (lines - 1) / (legend.count - 1) : 0;
        const char *name = name_of_line(arena, plot, (int64_t)line, iteration);
        legend.entries[i] = (struct lw_legend_entry){name, lw_colour_of_line(line, lines)};
        if (*name)
            legend.width =
                fmax(legend.width, NAME_INDENT + lw_typeset_width(name, LW_TICK_TEXT_SIZE));
    }
    if (legend.count < lines)
        legend.width = fmax(legend.width, GAP + lw_typeset_width("16 of 1000", LW_TICK_TEXT_SIZE));
    return legend;
}

static void draw_name(struct lw_scene *scene, const char *name, struct lw_point middle,
                      lw_colour colour)
{
    middle.y += LW_TICK_TEXT_SIZE / 3.0;
    lw_scene_text(scene,
                  (struct lw_scene_label){name, middle, LW_TICK_TEXT_SIZE, .colour = colour});
}

void lw_legend_draw(struct lw_scene *scene, const struct lw_plot_frame *frame,
                    const struct lw_legend *legend)
{
    double left = frame->area.left + frame->area.width;
    double y = frame->area.top + LINE_HEIGHT / 2.0;
    for (size_t i = 0; legend->width > 0 && i < legend->count; i++) {
        lw_scene_line(scene, (struct lw_point){left + GAP, y},
                      (struct lw_point){left + GAP + SAMPLE_LENGTH, y},
                      (struct lw_pen){legend->entries[i].colour, .width = 2.5});
        draw_name(scene, legend->entries[i].name, (struct lw_point){left + NAME_INDENT, y}, LW_INK);
        y += LINE_HEIGHT;
    }
    if (legend->count < legend->lines)
        draw_name(scene, lw_arena_format(scene->arena, "%zu of %zu", legend->count, legend->lines),
                  (struct lw_point){left + GAP, y}, LW_FAINT_INK);
}
