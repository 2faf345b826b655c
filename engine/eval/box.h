// A part of a map's work: a range of its iterations, and one along each axis of its domain.
#pragma once

#include "op/op.h"

// Axis 0 is the iteration, and the domain's axes follow.
struct lw_box {
    int64_t first[1 + LW_MAX_RANK], extent[1 + LW_MAX_RANK];
};

static inline struct lw_box lw_box_whole(const struct lw_shape *domain, int64_t iterations)
{
    struct lw_box box = {.extent = {iterations}};
    for (int axis = 0; axis < domain->rank; axis++)
        box.extent[1 + axis] = domain->extent[axis];
    return box;
}

// A view's stride along an axis of a box.
static inline int64_t lw_box_stride(const struct lw_view *view, int axis)
{
    return axis == 0 ? view->iteration_stride : view->stride[axis - 1];
}
