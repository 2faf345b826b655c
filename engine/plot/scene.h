// A picture as a list of shapes, which each file format draws in order. y runs downwards.
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/arena.h"

// colours.c

typedef uint32_t lw_colour; // 0xRRGGBB in sRGB

enum {
    LW_PAPER = 0xffffff,
    LW_INK = 0x1a1a1a,
    LW_FAINT_INK = 0x666666,
    LW_GRID_INK = 0xe4e4e4,
    LW_NO_VALUE = 0xc8c8c8, // a grey, which the colour map does not have
};

// The colour map, from 0 to 1. Its perceived lightness rises evenly, so it also reads in greyscale.
lw_colour lw_colour_of_level(double level);

// A few lines get colours that are far apart; many get those of the map, in order.
lw_colour lw_colour_of_line(size_t line, size_t count);

// Each part is clamped to the range from 0 to 1.
lw_colour lw_colour_of_parts(double red, double green, double blue);

// typeset.c: fitting text into a picture. Widths are estimates, so that no layout depends on the
// fonts at hand.

// Any bytes as printable UTF-8 on one line. The functions below take only such text.
const char *lw_typeset_clean(struct lw_arena *arena, const char *bytes);

double lw_typeset_width(const char *text, double size);

// Cuts text that is too wide, and ends it with an ellipsis.
const char *lw_typeset_cut(struct lw_arena *arena, const char *text, double size, double width);

// As lw_typeset_cut with the ellipsis in the middle, since names often differ only in their ends.
const char *lw_typeset_abridge(struct lw_arena *arena, const char *text, double size, double width);

// Takes the words that fit off the front of `*text`.
const char *lw_typeset_take_line(struct lw_arena *arena, const char **text, double size,
                                 double width);

// scene.c

#define LW_TYPEFACE "DejaVu Sans"

enum {
    LW_SCENE_WIDTH = 640,
    LW_SCENE_HEIGHT = 400,
    LW_PIXELS_PER_UNIT = 2,
};

struct lw_point {
    double x, y;
};

struct lw_rectangle {
    double left, top, width, height;
};

struct lw_pen {
    lw_colour colour;
    double width;
    double fill; // the opacity of the inside of a closed path
};

// A path of one point is a dot as wide as the pen.
struct lw_polyline {
    const struct lw_point *points;
    size_t count;
    bool closed;
    struct lw_pen pen;
    bool is_clipped; // to the scene's `clip`
};

enum lw_anchor {
    LW_ANCHOR_START,
    LW_ANCHOR_MIDDLE,
    LW_ANCHOR_END
};

struct lw_scene_label {
    const char *text;   // printable UTF-8
    struct lw_point at; // on the baseline
    double size;
    enum lw_anchor anchor;
    bool upwards;
    lw_colour colour;
};

struct lw_raster {
    struct lw_rectangle box;
    int columns, rows;
    lw_colour *pixels;
};

struct lw_primitive {
    enum {
        LW_PRIMITIVE_PATH,
        LW_PRIMITIVE_LABEL,
        LW_PRIMITIVE_RASTER
    } kind;
    union {
        struct lw_polyline path;
        struct lw_scene_label label;
        struct lw_raster raster;
    };
};

struct lw_scene {
    struct lw_arena *arena;
    LW_LIST(struct lw_primitive) primitives;
    struct lw_rectangle clip; // has no width unless a path needs it
};

// The points must live in the scene's arena.
void lw_scene_path(struct lw_scene *scene, struct lw_polyline path);

void lw_scene_line(struct lw_scene *scene, struct lw_point from, struct lw_point to,
                   struct lw_pen pen);
void lw_scene_outline(struct lw_scene *scene, struct lw_rectangle box, struct lw_pen pen);
void lw_scene_text(struct lw_scene *scene, struct lw_scene_label label);

// Gives the pixels that cover the box, for the caller to fill.
struct lw_raster lw_scene_raster(struct lw_scene *scene, struct lw_rectangle box);

// A file format for scenes. `write` may allocate in the scene's arena.
struct lw_scene_format {
    bool (*write)(const struct lw_scene *scene, FILE *file, struct lw_error *error);
};

// Writes SVG, but only of a scene with no raster. The module `svg` takes any scene, and the module
// `cairo` writes PNG.
extern const struct lw_scene_format lw_svg_lines;

// `put_raster` may be NULL if the scene has no raster.
bool lw_svg_write(const struct lw_scene *scene, FILE *file,
                  void (*put_raster)(struct lw_arena *arena, FILE *file,
                                     const struct lw_raster *raster),
                  struct lw_error *error);
