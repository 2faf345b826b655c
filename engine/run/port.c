#include "run/port.h"

#include <math.h>
#include <sched.h>

#include "base/clock.h"

// The thread that a busy wait is for may be on the same core.
static const double seconds_a_yield = 30e-6;

void lw_exchange_open(struct lw_exchange *exchange)
{
    *exchange = (struct lw_exchange){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    lw_condition_init(&exchange->changed);
}

void lw_exchange_close(struct lw_exchange *exchange)
{
    pthread_cond_destroy(&exchange->changed);
    pthread_mutex_destroy(&exchange->lock);
}

static void append(struct lw_blocks *blocks, struct lw_block *block)
{
    block->next = NULL;
    *(blocks->last ? &blocks->last->next : &blocks->first) = block;
    blocks->last = block;
}

static void prepend(struct lw_blocks *blocks, struct lw_block *block)
{
    block->next = blocks->first;
    blocks->first = block;
    blocks->last = blocks->last ? blocks->last : block;
}

// `before` is NULL for the first.
static struct lw_block *remove_after(struct lw_blocks *blocks, struct lw_block *before)
{
    struct lw_block **link = before ? &before->next : &blocks->first;
    struct lw_block *block = *link;
    *link = block->next;
    if (blocks->last == block)
        blocks->last = before;
    return block;
}

// The lock is free before anyone is told, so that a busy waiter need not sleep for it.
static void unlock_and_tell(struct lw_exchange *exchange)
{
    pthread_mutex_unlock(&exchange->lock);
    atomic_fetch_add(&exchange->changes, 1);
    pthread_cond_broadcast(&exchange->changed);
}

// Called, and returns, with the lock held. False if the patience was spent.
static bool await_change(struct lw_exchange *exchange, struct lw_patience patience)
{
    double now = lw_clock_seconds();
    if (now >= patience.deadline)
        return false;
    if (now >= patience.busy_until) {
        lw_condition_wait(&exchange->changed, &exchange->lock, patience.deadline);
        return true;
    }
    unsigned seen = atomic_load(&exchange->changes);
    double until = fmin(patience.busy_until, patience.deadline);
    pthread_mutex_unlock(&exchange->lock);
    for (double yielded = now; atomic_load(&exchange->changes) == seen && now < until;) {
        now = lw_clock_seconds();
        if (now > yielded + seconds_a_yield) {
            sched_yield();
            yielded = now;
        }
    }
    pthread_mutex_lock(&exchange->lock);
    return true;
}

static enum lw_taking look(const struct lw_exchange *exchange, enum lw_fullness fullness)
{
    bool has_one = exchange->queues[fullness].first != NULL;
    if (exchange->has_ended && (fullness == LW_EMPTY || !has_one))
        return LW_TOO_LATE;
    return has_one ? LW_TAKEN : LW_TOO_SOON;
}

enum lw_taking lw_exchange_take(struct lw_exchange *exchange, enum lw_fullness fullness,
                                struct lw_patience patience, struct lw_block **block)
{
    pthread_mutex_lock(&exchange->lock);
    enum lw_taking taking = look(exchange, fullness);
    while (taking == LW_TOO_SOON && await_change(exchange, patience))
        taking = look(exchange, fullness);
    *block = taking == LW_TAKEN ? remove_after(&exchange->queues[fullness], NULL) : NULL;
    pthread_mutex_unlock(&exchange->lock);
    return taking;
}

bool lw_exchange_put(struct lw_exchange *exchange, enum lw_fullness fullness,
                     struct lw_block *block)
{
    pthread_mutex_lock(&exchange->lock);
    bool in_time = fullness == LW_EMPTY || !exchange->has_ended;
    if (fullness == LW_EMPTY) {
        prepend(&exchange->queues[LW_EMPTY], block);
    } else if (in_time) {
        append(&exchange->queues[LW_FULL], block);
        exchange->filled++;
    }
    unlock_and_tell(exchange);
    return in_time;
}

void lw_exchange_lend(struct lw_exchange *exchange, struct lw_block *block)
{
    pthread_mutex_lock(&exchange->lock);
    append(&exchange->loans, block);
    pthread_mutex_unlock(&exchange->lock);
}

struct lw_block *lw_exchange_reclaim(struct lw_exchange *exchange, const void *address)
{
    pthread_mutex_lock(&exchange->lock);
    struct lw_block *before = NULL;
    struct lw_block *block = exchange->loans.first;
    for (; block && block->memory.host != address; block = block->next)
        before = block;
    if (block)
        remove_after(&exchange->loans, before);
    pthread_mutex_unlock(&exchange->lock);
    return block;
}

int64_t lw_exchange_end(struct lw_exchange *exchange)
{
    pthread_mutex_lock(&exchange->lock);
    exchange->has_ended = true;
    int64_t filled = exchange->filled;
    unlock_and_tell(exchange);
    return filled;
}

struct lw_census lw_exchange_census(struct lw_exchange *exchange)
{
    pthread_mutex_lock(&exchange->lock);
    struct lw_census census = {exchange->filled, 0, exchange->has_ended};
    for (const struct lw_block *block = exchange->loans.first; block; block = block->next)
        census.lent++;
    pthread_mutex_unlock(&exchange->lock);
    return census;
}
