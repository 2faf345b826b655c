#include "device/cpu/rows.h"

struct cpu_rows cpu_rows_cut(const struct lw_op *transform, int64_t most)
{
    const struct lw_shape *shape = &transform->output.shape;
    struct lw_shape leading = lw_shape_slice(shape, 0, shape->rank - 1);
    struct cpu_rows rows = {.all = lw_box_whole(&leading, transform->iterations),
                            .axis_count = shape->rank,
                            .cut_axis = shape->rank - 1,
                            .inner = 1};
    while (rows.cut_axis > 0 && rows.all.extent[rows.cut_axis] <= most / rows.inner)
        rows.inner *= rows.all.extent[rows.cut_axis--];
    int64_t extent = rows.all.extent[rows.cut_axis];
    rows.piece = MIN(most / rows.inner, extent);
    return rows;
}

static int64_t extent_of(const struct cpu_rows *rows, int64_t iterations, int axis)
{
    return axis == 0 ? iterations : rows->all.extent[axis];
}

static int64_t pieces_of(const struct cpu_rows *rows, int64_t iterations)
{
    return howmany(extent_of(rows, iterations, rows->cut_axis), rows->piece);
}

int64_t cpu_rows_batches(const struct cpu_rows *rows, int64_t iterations)
{
    int64_t count = pieces_of(rows, iterations);
    for (int axis = 0; axis < rows->cut_axis; axis++)
        count *= extent_of(rows, iterations, axis);
    return count;
}

struct cpu_batch cpu_rows_batch(const struct cpu_rows *rows, int64_t iterations, int64_t index)
{
    int64_t extent = extent_of(rows, iterations, rows->cut_axis);
    int64_t first = index % pieces_of(rows, iterations) * rows->piece;
    int64_t outer = index / pieces_of(rows, iterations);
    int64_t piece = MIN(extent - first, rows->piece);
    struct cpu_batch batch = {.box = rows->all,
                              .first = (outer * extent + first) * rows->inner,
                              .count = piece * rows->inner};
    batch.box.first[rows->cut_axis] = first;
    batch.box.extent[rows->cut_axis] = piece;
    for (int axis = rows->cut_axis - 1; axis >= 0; axis--) {
        batch.box.first[axis] = outer % extent_of(rows, iterations, axis);
        batch.box.extent[axis] = 1;
        outer /= extent_of(rows, iterations, axis);
    }
    return batch;
}

struct lw_box cpu_rows_box(const struct cpu_rows *rows, const struct cpu_batch *batch,
                           const struct lw_op *map)
{
    struct lw_box box = batch->box;
    int run = map->output.shape.rank; // in a box, where the iteration comes first
    for (int axis = run; axis < rows->axis_count; axis++) {
        box.first[axis + 1] = batch->box.first[axis];
        box.extent[axis + 1] = batch->box.extent[axis];
    }
    box.first[run] = 0;
    box.extent[run] = map->output.shape.extent[run - 1];
    return box;
}

void cpu_rows_space(struct lw_view *view, int run_axis, int64_t pitch)
{
    view->iteration_stride = pitch;
    for (int axis = view->shape.rank - 1; axis >= 0; axis--) {
        view->stride[axis] = axis == run_axis ? 1 : view->iteration_stride;
        view->iteration_stride *= axis == run_axis ? 1 : view->shape.extent[axis];
    }
}
