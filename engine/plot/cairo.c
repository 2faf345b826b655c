// The module `cairo`, which draws a scene as PNG.
#include <cairo.h>
#include <math.h>

#include "io/formats/module.h"
#include "plot/scene.h"

static void set_colour(cairo_t *cairo, lw_colour colour, double opacity)
{
    cairo_set_source_rgba(cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                          (colour & 0xff) / 255.0, opacity);
}

static void draw_path(cairo_t *cairo, const struct lw_polyline *path, struct lw_rectangle clip)
{
    if (path->is_clipped) {
        cairo_rectangle(cairo, clip.left, clip.top, clip.width, clip.height);
        cairo_clip(cairo);
    }
    for (size_t i = 0; i < path->count; i++)
        cairo_line_to(cairo, path->points[i].x, path->points[i].y);
    if (path->closed || path->count == 1)
        cairo_close_path(cairo);
    if (path->closed && path->pen.fill > 0) {
        set_colour(cairo, path->pen.colour, path->pen.fill);
        cairo_fill_preserve(cairo);
    }
    set_colour(cairo, path->pen.colour, 1);
    cairo_set_line_width(cairo, path->pen.width);
    cairo_set_line_cap(cairo, path->count == 1 ? CAIRO_LINE_CAP_ROUND : CAIRO_LINE_CAP_BUTT);
    cairo_stroke(cairo);
}

static void draw_label(cairo_t *cairo, const struct lw_scene_label *label)
{
    static const double share_before[] = {0, 0.5, 1}; // by anchor
    cairo_translate(cairo, label->at.x, label->at.y);
    if (label->upwards)
        cairo_rotate(cairo, -M_PI_2);
    cairo_set_font_size(cairo, label->size);
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, label->text, &extents);
    cairo_move_to(cairo, -share_before[label->anchor] * extents.x_advance, 0);
    set_colour(cairo, label->colour, 1);
    cairo_show_text(cairo, label->text);
    cairo_new_path(cairo);
}

static void draw_raster(cairo_t *cairo, const struct lw_raster *raster)
{
    cairo_surface_t *pixels = cairo_image_surface_create_for_data(
        (unsigned char *)raster->pixels, CAIRO_FORMAT_RGB24, raster->columns, raster->rows,
        raster->columns * (int)sizeof *raster->pixels);
    cairo_translate(cairo, raster->box.left, raster->box.top);
    cairo_scale(cairo, 1.0 / LW_PIXELS_PER_UNIT, 1.0 / LW_PIXELS_PER_UNIT);
    cairo_set_source_surface(cairo, pixels, 0, 0);
    cairo_paint(cairo);
    cairo_surface_destroy(pixels);
}

// The desktop's choice of hinting and of coloured edges has no place in a file.
static void set_font(cairo_t *cairo)
{
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    cairo_select_font_face(cairo, LW_TYPEFACE, CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
}

static void draw_scene(cairo_t *cairo, const struct lw_scene *scene)
{
    set_colour(cairo, LW_PAPER, 1);
    cairo_paint(cairo);
    cairo_scale(cairo, LW_PIXELS_PER_UNIT, LW_PIXELS_PER_UNIT);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    set_font(cairo);
    LW_EACH (primitive, scene->primitives) {
        cairo_save(cairo);
        if (primitive->kind == LW_PRIMITIVE_PATH)
            draw_path(cairo, &primitive->path, scene->clip);
        else if (primitive->kind == LW_PRIMITIVE_LABEL)
            draw_label(cairo, &primitive->label);
        else
            draw_raster(cairo, &primitive->raster);
        cairo_restore(cairo);
    }
}

static cairo_status_t put_bytes(void *file, const unsigned char *bytes, unsigned count)
{
    return fwrite(bytes, 1, count, file) == count ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_NO_MEMORY;
}

static bool write_png(const struct lw_scene *scene, FILE *file, struct lw_error *error)
{
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, LW_SCENE_WIDTH * LW_PIXELS_PER_UNIT,
                                   LW_SCENE_HEIGHT * LW_PIXELS_PER_UNIT);
    cairo_t *cairo = cairo_create(surface);
    draw_scene(cairo, scene);
    cairo_status_t status = cairo_status(cairo);
    cairo_destroy(cairo);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_write_to_png_stream(surface, put_bytes, file);
    cairo_surface_destroy(surface);
    return status == CAIRO_STATUS_SUCCESS ||
           lw_fail(error, LW_CODE_FILE_IO,
                   "cannot draw the plot as PNG, which needs memory and a font such as "
                   "fonts-dejavu-core [cairo: %s]",
                   cairo_status_to_string(status));
}

const void *const lw_module_table = &(const struct lw_scene_format){write_png};
