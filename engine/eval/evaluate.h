// Runs a map op on host memory, a cache-sized tile at a time. The CPU back end computes with it,
// and the engine decodes and encodes files with it where no device does.
#pragma once

#include "base/pool.h"
#include "op/op.h"

// A part of a map's work: a range of its iterations, which is axis 0, and one along each axis of
// its domain.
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

struct lw_evaluator;

// NULL on failure. The op must outlive it. Its output may have gaps between rows.
struct lw_evaluator *lw_evaluator_create(const struct lw_op *map, struct lw_error *error);

// Accepts NULL.
void lw_evaluator_destroy(struct lw_evaluator *evaluator);

// Allocates nothing and cannot fail. Large maps are split over the pool, which may be NULL.
// An evaluator serves one call at a time.
void lw_evaluator_run(struct lw_evaluator *evaluator, struct lw_pool *pool, void *output,
                      const void *const *inputs, int64_t first_iteration, int64_t iterations,
                      int64_t end_iteration);

struct lw_map_part {
    struct lw_box box; // not empty; a fold takes only what lies within it
    void *output;      // where the box's first result goes
    const void *const *inputs;
    size_t local_inputs;     // this many first inputs also start where the box does
    int64_t first_iteration; // of the call, not of the box
};

// Starts a call that is run in parts, by computing the hoisted tables that they share. It reads no
// input that differs along every axis.
void lw_evaluator_begin(struct lw_evaluator *evaluator, struct lw_pool *pool,
                        const void *const *inputs, int64_t first_iteration, int64_t iterations,
                        int64_t end_iteration);

// Several threads may each run a part at once.
void lw_evaluator_run_part(const struct lw_evaluator *evaluator, struct lw_pool *pool,
                           const struct lw_map_part *part);
