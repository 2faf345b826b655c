// Runs a map op on host memory, a cache-sized tile at a time. The CPU back end computes with it,
// and the engine decodes and encodes files with it where no device does.
#pragma once

#include "base/pool.h"
#include "op/op.h"

struct lw_evaluator;

// NULL on failure. The op must outlive it.
struct lw_evaluator *lw_evaluator_create(const struct lw_op *map, struct lw_error *error);

// Takes NULL.
void lw_evaluator_destroy(struct lw_evaluator *evaluator);

// Allocates nothing and cannot fail. Large maps are split over the pool, which may be NULL.
void lw_evaluator_run(const struct lw_evaluator *evaluator, struct lw_pool *pool, void *output,
                      const void *const *inputs, int64_t first_iteration, int64_t iterations);
