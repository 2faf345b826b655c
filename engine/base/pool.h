// Worker threads, which take jobs in the order posted.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct lw_pool;

// Calls of run(context, index) for each index below `count`. The job must not move until done.
struct lw_job {
    void (*run)(void *context, size_t index);
    void *context;
    size_t count;

    // Private to the pool.
    size_t started, finished;
    struct lw_job *next;
};

// NULL if memory ran out or not every thread could start.
struct lw_pool *lw_pool_create(size_t threads, struct lw_error *error);

// Finishes the posted jobs first. Takes NULL.
void lw_pool_destroy(struct lw_pool *pool);

// Runs a job to its end, the calling thread taking part. Several threads may call at once.
// A null pool, or one of no threads, leaves it all to the caller.
void lw_pool_for(struct lw_pool *pool, size_t count, void (*run)(void *context, size_t index),
                 void *context);

// Starts a job in the background. The pool needs at least one thread.
void lw_pool_post(struct lw_pool *pool, struct lw_job *job);

// Waits at most this long, or for ever if negative, and says whether the job is done.
bool lw_pool_wait(struct lw_pool *pool, struct lw_job *job, int64_t nanoseconds);
