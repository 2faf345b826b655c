// Says, of a view of a dense array, which of the array's axes each of its own moves along. That is
// what it takes to compute an element where it is read.
#pragma once

#include "op/view.h"

// One step of a view's axis is `steps` along the array's `axis`. It does not move if that is 0.
struct lw_motion {
    int axis;
    int64_t steps;
};

struct lw_reindexing {
    // The view's shape, in which an axis that would run across several of the array's is cut up.
    struct lw_shape shape;
    struct lw_motion cut_from[LW_MAX_RANK]; // each axis's motion along the view's own

    struct lw_motion motion[LW_MAX_RANK], gather;
    int64_t origin[LW_MAX_RANK]; // the array's indices of the view's first element
};

// False if the array's indices are no linear function of the view's.
bool lw_reindex(const struct lw_view *view, const struct lw_shape *array,
                struct lw_reindexing *reindexing);
