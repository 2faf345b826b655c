#include "codegen/layout.h"

#include <stdlib.h>

#include "codegen/kernel.h"

enum {
    TILE_BYTES = 16384, // eight groups' tiles fit one multiprocessor
    TILE_MOST_ELEMENTS = 4096,
    TILE_ROWS = 64,
    MOST_STAGED_BYTES = TILE_BYTES / LW_GROUP_THREADS,
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

// The smallest power of two that covers `extent`, or `limit`, itself one, if that is less.
static int64_t covering_power(int64_t extent, int64_t limit)
{
    int64_t power = 1;
    while (power < extent && power < limit)
        power *= 2;
    return power;
}

static bool continues_last_axis(const struct lw_layout *layout, const struct lw_op *map, int axis)
{
    if (layout->rank == 1 && layout->extent[0] == 1 && map->iterations == 1)
        return true;
    for (size_t i = 0; i < map->input_count; i++)
        if (layout->inputs[i].stride[layout->rank - 1] !=
            map->inputs[i].stride[axis] * map->output.shape.extent[axis])
            return false;
    return true;
}

static void add_axis(struct lw_layout *layout, const struct lw_op *map, int axis)
{
    if (!continues_last_axis(layout, map, axis))
        layout->extent[layout->rank++] = 1;
    int last = layout->rank - 1;
    layout->extent[last] *= map->output.shape.extent[axis];
    for (size_t i = 0; i < map->input_count; i++)
        layout->inputs[i].stride[last] = map->inputs[i].stride[axis];
}

// The axis along which an input's elements lie closest, the last one if that is as good as any.
static int closest_axis(const struct lw_layout *layout, const struct lw_walk *input)
{
    int closest = layout->rank - 1;
    for (int axis = closest - 1; axis >= 0; axis--)
        if (input->stride[axis] != 0 && llabs(input->stride[axis]) < llabs(input->stride[closest]))
            closest = axis;
    return closest;
}

// Picks the rows axis and the inputs that run along it. Gives the bytes of one element of each.
static int64_t stage_inputs(struct lw_layout *layout, const struct lw_op *map)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < map->input_count; i++) {
        int axis = closest_axis(layout, &layout->inputs[i]);
        int64_t size = (int64_t)lw_dtype_size(map->inputs[i].dtype);
        if (axis == layout->rank - 1 || (bytes > 0 && axis != layout->row_axis) ||
            bytes + size > MOST_STAGED_BYTES)
            continue;
        layout->row_axis = axis;
        layout->inputs[i].staged = true;
        bytes += size;
    }
    return bytes;
}

// A short axis leaves the rest of the tile to the other. Matrices too small to occupy a group are
// left to the cache.
static struct lw_layout tiled_if_better(struct lw_layout plain, const struct lw_op *map)
{
    struct lw_layout layout = plain;
    int64_t bytes = stage_inputs(&layout, map);
    if (bytes == 0)
        return plain;
    int64_t elements = least(TILE_BYTES / covering_power(bytes, TILE_BYTES), TILE_MOST_ELEMENTS);
    int64_t rows = layout.extent[layout.row_axis] * (layout.row_axis == 0 ? map->iterations : 1);
    int64_t usual_rows = covering_power(rows, least(TILE_ROWS, elements / 32));
    layout.tile_columns = covering_power(layout.extent[layout.rank - 1], elements / usual_rows);
    layout.tile_rows = covering_power(rows, elements / layout.tile_columns);
    layout.tiled = true;
    return layout.tile_rows * layout.tile_columns >= LW_GROUP_THREADS ? layout : plain;
}

static int64_t largest_index(const struct lw_op *map)
{
    int64_t largest = lw_shape_count(&map->output.shape) * map->iterations;
    for (size_t i = 0; i < map->input_count; i++) {
        const struct lw_view *input = &map->inputs[i];
        size_t reach = lw_view_reach(input, map->iterations) / lw_dtype_size(input->dtype);
        if ((int64_t)reach > largest)
            largest = (int64_t)reach;
    }
    return largest;
}

struct lw_layout lw_layout_of(const struct lw_op *map)
{
    struct lw_layout layout = {.rank = 1, .extent = {1}, .largest_index = largest_index(map)};
    for (size_t i = 0; i < map->input_count; i++) {
        layout.inputs[i].offset = map->inputs[i].offset;
        layout.inputs[i].stride[0] = map->iterations > 1 ? map->inputs[i].iteration_stride : 0;
    }
    for (int axis = 0; axis < map->output.shape.rank; axis++)
        if (map->output.shape.extent[axis] > 1)
            add_axis(&layout, map, axis);

    int64_t stride = 1;
    for (int axis = layout.rank - 1; axis >= 0; axis--) {
        layout.output.stride[axis] = stride;
        stride *= layout.extent[axis];
    }
    return tiled_if_better(layout, map);
}
