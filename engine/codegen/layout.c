#include "codegen/layout.h"

#include <stdlib.h>

#include "codegen/kernel.h"

enum {
    BYTES_FOR_A_THREAD = 32, // this many in flight hide the latency of memory
    MOST_STEPS = 16,
    TILE_BYTES = 16384, // eight work-groups' tiles fit one multiprocessor
    TILE_MOST_ELEMENTS = 4096,
    TILE_ROWS = 64,
    MOST_STAGED_BYTES = TILE_BYTES / LW_WORK_GROUP_SIZE,
};

// A layout that is gaining axes.
struct merger {
    struct lw_layout *layout;
    const struct lw_op *map;
    bool last_is_vacant;  // the last axis has extent 1, so any axis may replace it
    bool last_is_counted; // the expression needs the index along the last axis
};

static bool continues_last_axis(const struct merger *merger, int axis, int64_t extent)
{
    const struct lw_layout *layout = merger->layout;
    if (merger->last_is_vacant)
        return true;
    if (merger->last_is_counted || layout->needs.index[axis])
        return false;
    for (size_t i = 0; i < merger->map->input_count; i++)
        if (layout->inputs[i].stride[layout->rank - 1] !=
            merger->map->inputs[i].stride[axis] * extent)
            return false;
    return true;
}

static void add_axis(struct merger *merger, int axis, int64_t extent)
{
    struct lw_layout *layout = merger->layout;
    if (extent == 1)
        return;
    if (!continues_last_axis(merger, axis, extent))
        layout->extent[layout->rank++] = 1;
    int last = layout->rank - 1;
    layout->extent[last] *= extent;
    layout->indices[axis].stride[last] = 1;
    for (size_t i = 0; i < merger->map->input_count; i++)
        layout->inputs[i].stride[last] = merger->map->inputs[i].stride[axis];
    merger->last_is_vacant = false;
    merger->last_is_counted = layout->needs.index[axis];
}

static void add_axes(struct lw_layout *layout, const struct lw_op *map)
{
    struct merger merger = {layout, map, map->iterations == 1, layout->needs.iteration};
    int kept = map->output.shape.rank;
    for (int axis = 0; axis < kept; axis++)
        add_axis(&merger, axis, map->output.shape.extent[axis]);
    layout->kept_rank = layout->rank;
    if (map->fold.kind == LW_FOLD_NONE)
        return;
    layout->extent[layout->rank++] = 1;
    merger.last_is_vacant = true;
    for (int axis = 0; axis < map->fold.shape.rank; axis++)
        add_axis(&merger, kept + axis, map->fold.shape.extent[axis]);
}

int lw_layout_closest_axis(const struct lw_layout *layout, size_t input)
{
    const int64_t *stride = layout->inputs[input].stride;
    int closest = layout->rank - 1;
    for (int axis = closest - 1; axis >= 0; axis--)
        if (stride[axis] != 0 && llabs(stride[axis]) < llabs(stride[closest]))
            closest = axis;
    return closest;
}

// Picks the rows axis and the inputs that run along it. Returns the sum of their element sizes.
static int64_t stage_inputs(struct lw_layout *layout, const struct lw_op *map)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < map->input_count; i++) {
        int axis = lw_layout_closest_axis(layout, i);
        int64_t size = (int64_t)lw_dtype_size(map->inputs[i].dtype);
        if (!layout->needs.read[i] || axis == layout->rank - 1 ||
            (bytes > 0 && axis != layout->row_axis) || bytes + size > MOST_STAGED_BYTES)
            continue;
        layout->row_axis = axis;
        layout->inputs[i].staged = true;
        bytes += size;
    }
    return bytes;
}

// A short axis leaves the rest of the tile to the other. Matrices too small to occupy a work-group
// are left to the cache.
static struct lw_layout tiled_if_better(struct lw_layout plain, const struct lw_op *map)
{
    struct lw_layout layout = plain;
    int64_t bytes = stage_inputs(&layout, map);
    if (bytes == 0)
        return plain;
    int64_t elements = MIN(TILE_BYTES / lw_covering_power(bytes, TILE_BYTES), TILE_MOST_ELEMENTS);
    int64_t rows = layout.extent[layout.row_axis] * (layout.row_axis == 0 ? map->iterations : 1);
    int64_t usual_rows = lw_covering_power(rows, MIN(TILE_ROWS, elements / 32));
    layout.tile_columns = lw_covering_power(layout.extent[layout.rank - 1], elements / usual_rows);
    layout.tile_rows = lw_covering_power(rows, elements / layout.tile_columns);
    layout.tiled = true;
    return layout.tile_rows * layout.tile_columns >= LW_WORK_GROUP_SIZE ? layout : plain;
}

static int64_t largest_index(const struct lw_op *map)
{
    int64_t largest =
        MAX(lw_shape_count(&map->output.shape) * map->iterations, lw_shape_count(&map->fold.shape));
    for (size_t i = 0; i < map->input_count; i++) {
        const struct lw_view *input = &map->inputs[i];
        size_t reach = lw_view_reach(input, map->iterations) / lw_dtype_size(input->dtype);
        largest = MAX(largest, (int64_t)reach);
    }
    return largest;
}

static int64_t steps_for_a_thread(const struct lw_op *map)
{
    // A fold writes little, so its inputs alone count.
    int64_t widest = map->fold.kind == LW_FOLD_NONE ? (int64_t)lw_dtype_size(map->output.dtype) : 1;
    for (size_t i = 0; i < map->input_count; i++)
        widest = MAX(widest, (int64_t)lw_dtype_size(map->inputs[i].dtype));
    return MIN(BYTES_FOR_A_THREAD / widest, MOST_STEPS);
}

struct lw_layout lw_layout_of(struct lw_arena *arena, const struct lw_op *map)
{
    struct lw_layout layout = {
        .needs = lw_needs_of(arena, map->map),
        .rank = 1,
        .extent = {1},
        .iteration.stride = {map->iterations > 1},
        .largest_index = largest_index(map),
        .steps = steps_for_a_thread(map),
    };
    for (size_t i = 0; i < map->input_count; i++) {
        layout.inputs[i].offset = map->inputs[i].offset;
        layout.inputs[i].stride[0] = map->iterations > 1 ? map->inputs[i].iteration_stride : 0;
    }
    add_axes(&layout, map);

    int64_t stride = 1;
    for (int axis = layout.kept_rank - 1; axis >= 0; axis--) {
        layout.output.stride[axis] = stride;
        stride *= layout.extent[axis];
    }
    return map->fold.kind == LW_FOLD_NONE ? tiled_if_better(layout, map) : layout;
}
