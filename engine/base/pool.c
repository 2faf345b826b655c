#include "base/pool.h"

#include <math.h>
#include <stdlib.h>

#include "os/text.h"
#include "os/thread.h"

struct lw_pool {
    lw_mutex lock;
    lw_condition posted, done;
    struct lw_job *waiting; // jobs with an index not yet started, oldest first
    bool closing;
    size_t thread_count;
    lw_thread threads[];
};

static struct lw_job **link_to(struct lw_pool *pool, const struct lw_job *job)
{
    struct lw_job **link = &pool->waiting;
    while (*link && *link != job)
        link = &(*link)->next;
    return link;
}

// Called, and returns, with the lock held.
static void run_next_index(struct lw_pool *pool, struct lw_job *job)
{
    size_t index = job->started++;
    if (job->started == job->count)
        *link_to(pool, job) = job->next;
    lw_mutex_unlock(&pool->lock);
    job->run(job->context, index);
    lw_mutex_lock(&pool->lock);
    if (++job->finished == job->count)
        lw_condition_broadcast(&pool->done);
}

static void *work(void *argument)
{
    struct lw_pool *pool = argument;
    lw_use_c_locale();
    lw_mutex_lock(&pool->lock);
    while (pool->waiting || !pool->closing) {
        if (pool->waiting)
            run_next_index(pool, pool->waiting);
        else
            lw_condition_wait(&pool->posted, &pool->lock, INFINITY);
    }
    lw_mutex_unlock(&pool->lock);
    return NULL;
}

// Gives zero, or the errno value with which a thread failed to start.
static int start_threads(struct lw_pool *pool, size_t threads)
{
    int failure = 0;
    while (pool->thread_count < threads && !failure) {
        failure = lw_thread_start(&pool->threads[pool->thread_count], work, pool);
        pool->thread_count += !failure;
    }
    return failure;
}

struct lw_pool *lw_pool_create(size_t threads, struct lw_error *error)
{
    struct lw_pool *pool = calloc(1, sizeof *pool + threads * sizeof pool->threads[0]);
    if (!pool) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    lw_mutex_init(&pool->lock);
    lw_condition_init(&pool->posted);
    lw_condition_init(&pool->done);

    int failure = start_threads(pool, threads);
    if (failure) {
        lw_error_set_errno(error, failure, "cannot start a thread");
        error->code = LW_CODE_OUT_OF_MEMORY;
        lw_pool_destroy(pool);
        return NULL;
    }
    return pool;
}

void lw_pool_destroy(struct lw_pool *pool)
{
    if (!pool)
        return;
    lw_mutex_lock(&pool->lock);
    pool->closing = true;
    lw_condition_broadcast(&pool->posted);
    lw_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        lw_thread_join(pool->threads[i]);
    lw_condition_destroy(&pool->done);
    lw_condition_destroy(&pool->posted);
    lw_mutex_destroy(&pool->lock);
    free(pool);
}

void lw_pool_post(struct lw_pool *pool, struct lw_job *job)
{
    job->started = job->finished = 0;
    job->next = NULL;
    if (job->count == 0)
        return;
    lw_mutex_lock(&pool->lock);
    *link_to(pool, NULL) = job;
    lw_mutex_unlock(&pool->lock);
    if (job->count == 1)
        lw_condition_signal(&pool->posted);
    else
        lw_condition_broadcast(&pool->posted);
}

bool lw_pool_wait(struct lw_pool *pool, struct lw_job *job, int64_t nanoseconds)
{
    double deadline = nanoseconds > 0 ? lw_clock_seconds() + 1e-9 * (double)nanoseconds : INFINITY;
    bool in_time = nanoseconds != 0;
    lw_mutex_lock(&pool->lock);
    while (job->finished < job->count && in_time)
        in_time = lw_condition_wait(&pool->done, &pool->lock, deadline);
    bool done = job->finished == job->count;
    lw_mutex_unlock(&pool->lock);
    return done;
}

void lw_pool_for(struct lw_pool *pool, size_t count, void (*run)(void *context, size_t index),
                 void *context)
{
    if (!pool || pool->thread_count == 0 || count < 2) {
        for (size_t index = 0; index < count; index++)
            run(context, index);
        return;
    }
    struct lw_job job = {.run = run, .context = context, .count = count};
    lw_pool_post(pool, &job);
    lw_mutex_lock(&pool->lock);
    while (job.started < job.count)
        run_next_index(pool, &job);
    lw_mutex_unlock(&pool->lock);
    lw_pool_wait(pool, &job, -1);
}
