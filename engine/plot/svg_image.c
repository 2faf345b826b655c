// The module `svg`: a raster goes into an SVG file as an embedded PNG.
#include <png.h>

#include "io/formats/module.h"
#include "plot/scene.h"

static void put_base64(FILE *file, const uint8_t *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < count; i += 3) {
        uint32_t group = 0;
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (i + j < count ? bytes[i + j] : 0);
        for (size_t j = 0; j < 4; j++)
            fputc_unlocked(i + j <= count ? digits[group >> (18 - 6 * j) & 63] : '=', file);
    }
}

static void put_raster(struct lw_arena *arena, FILE *file, const struct lw_raster *raster)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)raster->columns,
                       .height = (png_uint_32)raster->rows,
                       .format = PNG_FORMAT_RGB};
    size_t count = 3 * (size_t)image.width * image.height;
    uint8_t *parts = lw_arena_alloc(arena, count, 1);
    for (size_t i = 0; i < count; i++)
        parts[i] = (uint8_t)(raster->pixels[i / 3] >> (16 - 8 * (i % 3)));
    png_alloc_size_t size = 2 * count + BUFSIZ;
    uint8_t *png = lw_arena_alloc(arena, size, 1);
    if (!png_image_write_to_memory(&image, png, &size, false, parts, 0, NULL))
        lw_arena_give_up(arena);
    fprintf(file,
            "<image x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" "
            "xlink:href=\"data:image/png;base64,",
            raster->box.left, raster->box.top, raster->box.width, raster->box.height);
    put_base64(file, png, size);
    fputs("\"/>\n", file);
}

static bool write_svg(const struct lw_scene *scene, FILE *file, struct lw_error *error)
{
    return lw_svg_write(scene, file, put_raster, error);
}

const void *const lw_module_table = &(const struct lw_scene_format){write_svg};
