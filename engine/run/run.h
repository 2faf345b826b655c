// A plan being run, a step at a time.
#pragma once

#include "run/endpoint.h"
#include "run/pipeline.h"

struct lw_run {
    struct lw_executor executor;
    struct lw_pipeline pipeline;
    struct lw_endpoints endpoints;
    bool in_loop;
    size_t next_step;
    size_t only_releases_from; // the index from which other steps are passed over
};

// Acquires nothing. `pool` may be NULL. Call under a guard of the plan's arena, which owns the run.
struct lw_run *lw_run_create(const struct lw_plan *plan, struct lw_pool *pool,
                             const struct lw_cancel *stop);

// Runs one top-level node, or one group of an outermost loop. False once the run has ended,
// and only then is everything released.
bool lw_run_step(struct lw_run *run);

// Whether the run is in a loop that has an endpoint, and that loop has started.
bool lw_run_is_connected(const struct lw_run *run);

// A dry run finds out whether a plan fits its devices, with no data and no output. It uses the
// least memory that a run can fall back to: one slot, of one iteration.

// Makes each source give zeros, each sink drop what it is given, and each loop end after one
// iteration. Call before the run is created, under a guard of the plan's arena.
void lw_dry_run_arrange(struct lw_plan *plan);

// Allocates, plans and releases as the run's steps would, but computes nothing. Call it in place of
// lw_run_step. A failure is entered in the ledger.
void lw_dry_run_prepare(struct lw_run *run);
