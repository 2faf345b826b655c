#include "op/view.h"

struct lw_view lw_view_dense(enum lw_dtype dtype, const struct lw_shape *shape)
{
    struct lw_view view = {.dtype = dtype, .shape = *shape, .iteration_stride = 1};
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        view.stride[axis] = view.iteration_stride;
        view.iteration_stride *= shape->extent[axis];
    }
    return view;
}

static bool same_strides(const struct lw_view *a, const struct lw_view *b)
{
    for (int axis = 0; axis < a->shape.rank; axis++)
        if (a->shape.extent[axis] > 1 && a->stride[axis] != b->stride[axis])
            return false;
    return true;
}

bool lw_view_is_dense(const struct lw_view *view)
{
    struct lw_view dense = lw_view_dense(view->dtype, &view->shape);
    return lw_shape_count(&view->shape) == 0 || same_strides(view, &dense);
}

struct lw_view lw_view_reshape(const struct lw_view *view, const struct lw_shape *shape)
{
    struct lw_view reshaped = lw_view_dense(view->dtype, shape);
    reshaped.iteration_stride = view->iteration_stride;
    reshaped.offset = view->offset;
    return reshaped;
}

struct lw_view lw_view_transpose(const struct lw_view *view, const int *order)
{
    struct lw_view transposed = *view;
    for (int axis = 0; axis < view->shape.rank; axis++) {
        transposed.shape.extent[axis] = view->shape.extent[order[axis]];
        transposed.stride[axis] = view->stride[order[axis]];
    }
    return transposed;
}

struct lw_view lw_view_broadcast(const struct lw_view *view, const struct lw_shape *shape)
{
    struct lw_view wide = *view;
    wide.shape = *shape;
    for (int axis = 0; axis < shape->rank; axis++) {
        int from = axis - (shape->rank - view->shape.rank);
        wide.stride[axis] = from >= 0 && view->shape.extent[from] != 1 ? view->stride[from] : 0;
    }
    return wide;
}

struct lw_view lw_view_gather(const struct lw_view *view, int axis, int64_t extent)
{
    struct lw_view gathered = *view;
    gathered.gather_extent = view->shape.extent[axis];
    gathered.gather_stride = view->stride[axis];
    gathered.shape.extent[axis] = extent;
    gathered.stride[axis] = 0;
    return gathered;
}

bool lw_view_coincides(const struct lw_view *a, const struct lw_view *b)
{
    return lw_dtype_size(a->dtype) == lw_dtype_size(b->dtype) && a->offset == b->offset &&
           lw_shape_equal(&a->shape, &b->shape) && same_strides(a, b) && !a->gather_extent &&
           !b->gather_extent;
}

size_t lw_view_reach(const struct lw_view *view, int64_t iterations)
{
    if (iterations == 0 || lw_shape_count(&view->shape) == 0)
        return 0;
    int64_t last = view->offset + (iterations - 1) * view->iteration_stride;
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (view->stride[axis] > 0)
            last += (view->shape.extent[axis] - 1) * view->stride[axis];
    if (view->gather_extent > 0 && view->gather_stride > 0)
        last += (view->gather_extent - 1) * view->gather_stride;
    return (size_t)(last + 1) * lw_dtype_size(view->dtype);
}
