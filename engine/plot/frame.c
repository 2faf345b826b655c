#include "plot/drawing.h"

#include <string.h>

enum {
    MARGIN = 12,
    LEAST_RIGHT_MARGIN = 26, // for half of the last number
    LEAST_NUMBER_WIDTH = 32, // so that the area seldom moves between redraws
    TITLE_SIZE = 15,
    TITLE_LINE = 20,
    MOST_TITLE_LINES = 3,
    CAPTION_SIZE = 13,
    LEAST_CAPTION_SIZE = 9,
    CAPTION_ROOM = 22,
    TICK_LENGTH = 5,
    MINOR_TICK_LENGTH = 3,
    TICK_ROOM = 8, // from the axis to its numbers
    NOTE_SIZE = 10,
    NOTE_ROOM = 10,
    BAR_GAP = 14,
    BAR_WIDTH = 14,
};

static const struct lw_pen axis_pen = {LW_INK, .width = 1};
static const struct lw_pen minor_pen = {LW_INK, .width = 0.6};
static const struct lw_pen grid_pen = {LW_GRID_INK, .width = 0.8};

// From the middle of a digit down to its baseline.
static const double half_digit = 0.36 * LW_TICK_TEXT_SIZE;

struct title {
    const char *lines[MOST_TITLE_LINES];
    int count;
};

static struct title wrap_title(struct lw_arena *arena, const char *bytes)
{
    const double width = LW_SCENE_WIDTH - 2 * MARGIN;
    const char *text = lw_typeset_clean(arena, bytes);
    struct title title = {0};
    while (*text && title.count < MOST_TITLE_LINES - 1)
        title.lines[title.count++] = lw_typeset_take_line(arena, &text, TITLE_SIZE, width);
    if (*text)
        title.lines[title.count++] = lw_typeset_cut(arena, text, TITLE_SIZE, width);
    return title;
}

// The middle for a text, as near `wanted` as the picture's edges let it be.
static double centred(double wanted, double text_width, double extent)
{
    double least = MARGIN / 2.0 + text_width / 2;
    return fmin(fmax(wanted, least), extent - least);
}

static void draw_title(struct lw_scene *scene, const struct title *title, struct lw_rectangle area)
{
    double widest = 0;
    for (int i = 0; i < title->count; i++)
        widest = fmax(widest, lw_typeset_width(title->lines[i], TITLE_SIZE));
    double x = centred(area.left + area.width / 2, widest, LW_SCENE_WIDTH);
    for (int i = 0; i < title->count; i++) {
        struct lw_point at = {x, area.top - MARGIN - (title->count - 1 - i) * TITLE_LINE};
        lw_scene_text(scene, (struct lw_scene_label){title->lines[i], at, TITLE_SIZE,
                                                     LW_ANCHOR_MIDDLE, .colour = LW_INK});
    }
}

static struct lw_ticks mark(struct lw_scene *scene, const struct lw_side *side, double length,
                            bool is_horizontal)
{
    return lw_axis_mark(scene->arena, &side->quantity, &side->scale, length, is_horizontal);
}

static double number_room(const struct lw_ticks *marks)
{
    return ceil(TICK_ROOM + fmax(marks->widest, LEAST_NUMBER_WIDTH));
}

static double vertical_axis_room(const struct lw_ticks *marks)
{
    return number_room(marks) + (*marks->caption ? CAPTION_ROOM : 0);
}

static struct lw_rectangle with_aspect(struct lw_rectangle box, double aspect)
{
    double width = round(fmin(box.width, box.height * aspect));
    double height = round(fmin(box.height, box.width / aspect));
    return (struct lw_rectangle){box.left + floor((box.width - width) / 2),
                                 box.top + floor((box.height - height) / 2), width, height};
}

// Writes the date of a time axis's 0 at the foot of the picture, and returns the height used.
static double draw_epoch(struct lw_scene *scene, const struct lw_plot_frame *frame)
{
    struct lw_date x = frame->x.quantity.epoch;
    struct lw_date y = frame->y.quantity.epoch;
    if (!x.is_known && !y.is_known)
        return 0;
    const struct lw_quantity *other = x.is_known ? &frame->y.quantity : &frame->x.quantity;
    const char *axis = !other->unit || strcmp(other->unit, "s") != 0 ? "Time"
                       : x.is_known                                  ? "The horizontal time"
                                                                     : "The vertical time";
    const char *text = lw_arena_format(scene->arena, "%s counts from %s", axis,
                                       lw_date_phrase(x.is_known ? x : y).text);
    struct lw_point at = {LW_SCENE_WIDTH - MARGIN, LW_SCENE_HEIGHT - MARGIN / 2.0};
    lw_scene_text(
        scene, (struct lw_scene_label){text, at, NOTE_SIZE, LW_ANCHOR_END, .colour = LW_FAINT_INK});
    return NOTE_ROOM;
}

void lw_plot_frame_lay_out(struct lw_scene *scene, struct lw_plot_frame *frame)
{
    struct title title = wrap_title(scene->arena, frame->title);
    struct lw_rectangle area = {.top = MARGIN + 4 + title.count * TITLE_LINE};
    area.height =
        LW_SCENE_HEIGHT - area.top - (TICK_ROOM + LW_TICK_TEXT_SIZE + CAPTION_ROOM + MARGIN);
    area.height -= draw_epoch(scene, frame);
    frame->y_marks = mark(scene, &frame->y, area.height, false);
    area.left = MARGIN + vertical_axis_room(&frame->y_marks);
    area.width =
        LW_SCENE_WIDTH - area.left - fmax(ceil(frame->key_width) + MARGIN, LEAST_RIGHT_MARGIN);
    if (frame->aspect > 0) {
        area = with_aspect(area, frame->aspect);
        frame->y_marks = mark(scene, &frame->y, area.height, false);
    }
    frame->x_marks = mark(scene, &frame->x, area.width, true);
    frame->area = area;
    draw_title(scene, &title, area);
}

struct lw_point lw_plot_frame_point(const struct lw_plot_frame *frame, double x_place,
                                    double y_place)
{
    const struct lw_rectangle *area = &frame->area;
    return (struct lw_point){area->left + x_place * area->width,
                             area->top +
                                 (frame->y_runs_down ? y_place : 1 - y_place) * area->height};
}

void lw_plot_frame_draw_grid(struct lw_scene *scene, const struct lw_plot_frame *frame)
{
    LW_EACH (tick, frame->x_marks.ticks)
        if (tick->text)
            lw_scene_line(scene, lw_plot_frame_point(frame, tick->place, 0),
                          lw_plot_frame_point(frame, tick->place, 1), grid_pen);
    LW_EACH (tick, frame->y_marks.ticks)
        if (tick->text)
            lw_scene_line(scene, lw_plot_frame_point(frame, 0, tick->place),
                          lw_plot_frame_point(frame, 1, tick->place), grid_pen);
}

// A long caption is set smaller before it is cut, since its unit comes last.
static void draw_caption(struct lw_scene *scene, const char *text, struct lw_point at, bool upwards)
{
    double extent = upwards ? LW_SCENE_HEIGHT : LW_SCENE_WIDTH;
    double size = CAPTION_SIZE;
    while (size > LEAST_CAPTION_SIZE && lw_typeset_width(text, size) > extent - MARGIN)
        size--;
    text = lw_typeset_cut(scene->arena, text, size, extent - MARGIN);
    double *middle = upwards ? &at.y : &at.x;
    *middle = centred(*middle, lw_typeset_width(text, size), extent);
    lw_scene_text(scene,
                  (struct lw_scene_label){text, at, size, LW_ANCHOR_MIDDLE, upwards, LW_INK});
}

static void draw_tick(struct lw_scene *scene, const struct lw_tick *tick, struct lw_point at,
                      struct lw_point outwards)
{
    double length = tick->text ? TICK_LENGTH : MINOR_TICK_LENGTH;
    lw_scene_line(scene, (struct lw_point){at.x + outwards.x / 2, at.y + outwards.y / 2},
                  (struct lw_point){at.x + outwards.x * length, at.y + outwards.y * length},
                  tick->text ? axis_pen : minor_pen);
}

static void draw_number(struct lw_scene *scene, const char *text, struct lw_point middle,
                        enum lw_anchor anchor)
{
    middle.y += half_digit;
    lw_scene_text(
        scene, (struct lw_scene_label){text, middle, LW_TICK_TEXT_SIZE, anchor, .colour = LW_INK});
}

static void draw_bottom_axis(struct lw_scene *scene, const struct lw_plot_frame *frame)
{
    const struct lw_rectangle *area = &frame->area;
    double bottom = area->top + area->height;
    LW_EACH (tick, frame->x_marks.ticks) {
        double x = lw_plot_frame_point(frame, tick->place, 0).x;
        draw_tick(scene, tick, (struct lw_point){x, bottom}, (struct lw_point){0, 1});
        if (!tick->text)
            continue;
        x = centred(x, lw_typeset_width(tick->text, LW_TICK_TEXT_SIZE), LW_SCENE_WIDTH);
        draw_number(scene, tick->text,
                    (struct lw_point){x, bottom + TICK_ROOM + LW_TICK_TEXT_SIZE / 2.0},
                    LW_ANCHOR_MIDDLE);
    }
    struct lw_point at = {area->left + area->width / 2,
                          bottom + TICK_ROOM + LW_TICK_TEXT_SIZE + CAPTION_ROOM - 2};
    draw_caption(scene, frame->x_marks.caption, at, false);
}

static void draw_vertical_axis(struct lw_scene *scene, const struct lw_plot_frame *frame,
                               bool at_right)
{
    const struct lw_ticks *marks = &frame->y_marks;
    double outwards = at_right ? 1 : -1;
    LW_EACH (tick, marks->ticks) {
        struct lw_point at = lw_plot_frame_point(frame, at_right, tick->place);
        draw_tick(scene, tick, at, (struct lw_point){outwards, 0});
        at.x += outwards * TICK_ROOM;
        if (tick->text)
            draw_number(scene, tick->text, at, at_right ? LW_ANCHOR_START : LW_ANCHOR_END);
    }
    struct lw_point at = lw_plot_frame_point(frame, at_right, 0.5);
    at.x += outwards * (number_room(marks) + CAPTION_ROOM / 2.0 + 2) + half_digit;
    draw_caption(scene, marks->caption, at, true);
}

void lw_plot_frame_draw_axes(struct lw_scene *scene, const struct lw_plot_frame *frame)
{
    lw_scene_outline(scene, frame->area, axis_pen);
    draw_bottom_axis(scene, frame);
    draw_vertical_axis(scene, frame, false);
}

void lw_plot_frame_explain_empty(struct lw_scene *scene, const struct lw_plot_frame *frame,
                                 bool has_values, bool log)
{
    const char *text = !has_values ? "No data"
                       : log       ? "No finite values above 0"
                                   : "No finite values";
    lw_scene_text(scene,
                  (struct lw_scene_label){text, lw_plot_frame_point(frame, 0.5, 0.5), CAPTION_SIZE,
                                          LW_ANCHOR_MIDDLE, .colour = LW_FAINT_INK});
}

// A bar that turns out shorter has fewer numbers, which are no wider.
double lw_plot_frame_bar_width(struct lw_scene *scene, const struct lw_side *levels)
{
    struct lw_ticks marks = mark(scene, levels, LW_SCENE_HEIGHT, false);
    return BAR_GAP + BAR_WIDTH + vertical_axis_room(&marks);
}

void lw_plot_frame_draw_bar(struct lw_scene *scene, const struct lw_plot_frame *frame,
                            const struct lw_side *levels)
{
    struct lw_plot_frame bar = {.area = frame->area};
    bar.area.left += frame->area.width + BAR_GAP;
    bar.area.width = BAR_WIDTH;
    bar.y_marks = mark(scene, levels, bar.area.height, false);
    struct lw_raster raster = lw_scene_raster(scene, bar.area);
    for (int row = 0; row < raster.rows; row++) {
        lw_colour colour = lw_colour_of_level(1 - (row + 0.5) / raster.rows);
        for (int column = 0; column < raster.columns; column++)
            raster.pixels[row * raster.columns + column] = colour;
    }
    lw_scene_outline(scene, bar.area, axis_pen);
    draw_vertical_axis(scene, &bar, true);
}
