#include "plot/scene.h"

void lw_scene_path(struct lw_scene *scene, struct lw_polyline path)
{
    LW_PUSH(scene->arena, scene->primitives,
            (struct lw_primitive){LW_PRIMITIVE_PATH, .path = path});
}

void lw_scene_line(struct lw_scene *scene, struct lw_point from, struct lw_point to,
                   struct lw_pen pen)
{
    const struct lw_point ends[] = {from, to};
    lw_scene_path(scene, (struct lw_polyline){lw_arena_copy(scene->arena, ends, sizeof ends),
                                              LW_COUNT(ends), .pen = pen});
}

void lw_scene_outline(struct lw_scene *scene, struct lw_rectangle box, struct lw_pen pen)
{
    // The outline lies wholly outside the box, so that it hides no pixel.
    double left = box.left - pen.width / 2;
    double top = box.top - pen.width / 2;
    double right = left + box.width + pen.width;
    double bottom = top + box.height + pen.width;
    const struct lw_point corners[] = {{left, top}, {right, top}, {right, bottom}, {left, bottom}};
    lw_scene_path(scene, (struct lw_polyline){lw_arena_copy(scene->arena, corners, sizeof corners),
                                              LW_COUNT(corners), true, .pen = pen});
}

void lw_scene_text(struct lw_scene *scene, struct lw_scene_label label)
{
    if (*label.text)
        LW_PUSH(scene->arena, scene->primitives,
                (struct lw_primitive){LW_PRIMITIVE_LABEL, .label = label});
}

struct lw_raster lw_scene_raster(struct lw_scene *scene, struct lw_rectangle box)
{
    struct lw_raster raster = {box, .columns = (int)(box.width * LW_PIXELS_PER_UNIT),
                               .rows = (int)(box.height * LW_PIXELS_PER_UNIT)};
    raster.pixels = LW_NEW_ARRAY(scene->arena, lw_colour, (size_t)raster.columns * raster.rows);
    LW_PUSH(scene->arena, scene->primitives,
            (struct lw_primitive){LW_PRIMITIVE_RASTER, .raster = raster});
    return raster;
}
