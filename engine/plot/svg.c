// Writes a scene as SVG. This does not use cairo, which would turn the text into outlines.
#include "base/utf8.h"
#include "plot/scene.h"

static void put_path(FILE *file, const struct lw_polyline *path)
{
    const struct lw_pen *pen = &path->pen;
    const char *clip = path->is_clipped ? " clip-path=\"url(#area)\"" : "";
    if (path->count == 1) {
        fprintf(file, "<circle%s cx=\"%.2f\" cy=\"%.2f\" r=\"%g\" fill=\"#%06x\"/>\n", clip,
                path->points->x, path->points->y, pen->width / 2, pen->colour);
        return;
    }
    fprintf(file, "<%s%s stroke=\"#%06x\" stroke-width=\"%g\" ",
            path->closed ? "polygon" : "polyline", clip, pen->colour, pen->width);
    if (path->closed && pen->fill > 0)
        fprintf(file, "fill=\"#%06x\" fill-opacity=\"%g\" ", pen->colour, pen->fill);
    fputs("points=\"", file);
    for (size_t i = 0; i < path->count; i++)
        fprintf(file, "%s%.2f,%.2f", i ? " " : "", path->points[i].x, path->points[i].y);
    fputs("\"/>\n", file);
}

static void put_label(FILE *file, const struct lw_scene_label *label)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    struct lw_point at = label->at;
    fprintf(file, "<text x=\"%.2f\" y=\"%.2f\" font-size=\"%g\" text-anchor=\"%s\" fill=\"#%06x\"",
            at.x, at.y, label->size, anchors[label->anchor], label->colour);
    if (label->upwards)
        fprintf(file, " transform=\"rotate(-90 %.2f %.2f)\"", at.x, at.y);
    fputc('>', file);
    for (const char *text = label->text; *text; text += lw_utf8_length(text)) {
        const char *escape = lw_xml_escape(text);
        if (escape)
            fputs(escape, file);
        else
            fwrite(text, 1, lw_utf8_length(text), file);
    }
    fputs("</text>\n", file);
}

bool lw_svg_write(const struct lw_scene *scene, FILE *file,
                  void (*put_raster)(struct lw_arena *arena, FILE *file,
                                     const struct lw_raster *raster),
                  struct lw_error *error)
{
    fprintf(
        file,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" "
        "width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" fill=\"none\" "
        "stroke-linejoin=\"round\" font-family=\"" LW_TYPEFACE ", Verdana, sans-serif\">\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
        LW_SCENE_WIDTH, LW_SCENE_HEIGHT, LW_SCENE_WIDTH, LW_SCENE_HEIGHT, LW_PAPER);
    const struct lw_rectangle *clip = &scene->clip;
    if (clip->width > 0)
        fprintf(file,
                "<clipPath id=\"area\"><rect x=\"%g\" y=\"%g\" width=\"%g\" "
                "height=\"%g\"/></clipPath>\n",
                clip->left, clip->top, clip->width, clip->height);
    LW_EACH (primitive, scene->primitives) {
        if (primitive->kind == LW_PRIMITIVE_PATH)
            put_path(file, &primitive->path);
        else if (primitive->kind == LW_PRIMITIVE_LABEL)
            put_label(file, &primitive->label);
        else if (put_raster)
            put_raster(scene->arena, file, &primitive->raster);
    }
    return fputs("</svg>\n", file) >= 0 || lw_fail_memory(error);
}

static bool write_lines(const struct lw_scene *scene, FILE *file, struct lw_error *error)
{
    return lw_svg_write(scene, file, NULL, error);
}

const struct lw_scene_format lw_svg_lines = {write_lines};
