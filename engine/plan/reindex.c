#include <stdlib.h>

#include "plan/fusion.h"

static bool find_motion(const struct lw_view *array, int64_t extent, int64_t stride,
                        struct lw_motion *motion)
{
    *motion = (struct lw_motion){0};
    if (extent <= 1 || stride == 0)
        return true;
    for (int axis = 0; axis < array->shape.rank; axis++) {
        if (array->shape.extent[axis] > 1 && array->stride[axis] <= llabs(stride)) {
            *motion = (struct lw_motion){axis, stride / array->stride[axis]};
            return stride % array->stride[axis] == 0;
        }
    }
    return false;
}

static bool add_axis(const struct lw_view *array, int64_t extent, int64_t stride,
                     struct lw_motion cut_from, struct lw_reindexing *reindexing)
{
    struct lw_motion motion;
    if (!find_motion(array, extent, stride, &motion))
        return false;
    int64_t length = motion.steps ? array->shape.extent[motion.axis] : 1;
    if (motion.steps != 0 && llabs(motion.steps) * (extent - 1) >= length) {
        int64_t inner = length / llabs(motion.steps);
        struct lw_motion outer = {cut_from.axis, cut_from.steps * inner};
        if (inner <= 1 || length % motion.steps != 0 || extent % inner != 0 ||
            !add_axis(array, extent / inner, stride * inner, outer, reindexing))
            return false;
        extent = inner;
    }
    if (reindexing->shape.rank == LW_MAX_RANK)
        return false;
    int axis = reindexing->shape.rank++;
    reindexing->shape.extent[axis] = extent;
    reindexing->cut_from[axis] = cut_from;
    reindexing->motion[axis] = motion;
    return true;
}

// An index that left its range would have to carry into the axis before.
static bool stays_within(const struct lw_reindexing *reindexing, int64_t gather_extent, int axis,
                         int64_t length)
{
    int64_t lowest = reindexing->origin[axis];
    int64_t highest = lowest;
    for (int own = 0; own <= reindexing->shape.rank; own++) {
        bool gathers = own == reindexing->shape.rank;
        struct lw_motion motion = gathers ? reindexing->gather : reindexing->motion[own];
        int64_t extent = gathers ? gather_extent : reindexing->shape.extent[own];
        if (motion.axis == axis)
            *(motion.steps < 0 ? &lowest : &highest) += motion.steps * (extent - 1);
    }
    return lowest >= 0 && highest < length;
}

bool lw_reindex(const struct lw_view *view, const struct lw_shape *array,
                struct lw_reindexing *reindexing)
{
    struct lw_view dense = lw_view_dense(view->dtype, array);
    *reindexing = (struct lw_reindexing){0};
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (!add_axis(&dense, view->shape.extent[axis], view->stride[axis],
                      (struct lw_motion){axis, 1}, reindexing))
            return false;
    if (!find_motion(&dense, view->gather_extent, view->gather_stride, &reindexing->gather))
        return false;
    for (int axis = 0; axis < array->rank; axis++) {
        reindexing->origin[axis] = view->offset / dense.stride[axis] % array->extent[axis];
        if (!stays_within(reindexing, view->gather_extent, axis, array->extent[axis]))
            return false;
    }
    return true;
}
