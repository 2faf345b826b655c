#include "run/ring.h"

#include <math.h>
#include <stdalign.h>
#include <stdlib.h>

#include "base/host.h"
#include "os/thread.h"

// A spinning thread yields this often, since the one that it waits for may be on the same core.
static const double yield_seconds = 30e-6;

enum {
    CACHE_LINE_BYTES = 64
};

struct lw_ring {
    // A spinning thread watches this. On a shared cache line that would slow each use of the lock.
    alignas(CACHE_LINE_BYTES) atomic_uint changes;

    alignas(CACHE_LINE_BYTES) enum lw_ring_policy policy;
    atomic_size_t users; // its owner, and each block that is not free

    lw_mutex lock; // guards what follows
    lw_condition changed;
    struct lw_block *free, *lent;    // stacks
    struct lw_block *queue, *newest; // its first and last blocks
    struct lw_ring_counts counts;
};

static void push(struct lw_block **link, struct lw_block *block)
{
    block->next = *link;
    *link = block;
}

static struct lw_block *pop(struct lw_block **link)
{
    struct lw_block *block = *link;
    if (block)
        *link = block->next;
    return block;
}

struct lw_ring *lw_ring_create(enum lw_ring_policy policy)
{
    struct lw_ring *ring = lw_host_alloc(sizeof *ring, &(struct lw_error){0});
    if (!ring)
        return NULL;
    *ring = (struct lw_ring){.policy = policy, .users = 1};
    lw_mutex_init_spinning(&ring->lock);
    lw_condition_init(&ring->changed);
    return ring;
}

// Rings that share a device may be freed in different threads, which must take turns.
static void free_blocks(struct lw_block *blocks)
{
    static lw_mutex devices = LW_MUTEX_INIT;
    lw_mutex_lock(&devices);
    for (struct lw_block *block; (block = pop(&blocks)); free(block))
        lw_lasting_free(block->device, &block->memory);
    lw_mutex_unlock(&devices);
}

static void drop_user(struct lw_ring *ring)
{
    if (--ring->users > 0)
        return;
    free_blocks(ring->free);
    lw_condition_destroy(&ring->changed);
    lw_mutex_destroy(&ring->lock);
    free(ring);
}

void lw_ring_destroy(struct lw_ring *ring)
{
    while (ring->queue || ring->lent)
        lw_block_release(pop(ring->queue ? &ring->queue : &ring->lent));
    lw_mutex_lock(&ring->lock);
    free_blocks(ring->free);
    ring->free = NULL;
    lw_mutex_unlock(&ring->lock);
    drop_user(ring);
}

struct lw_block *lw_ring_grow(struct lw_ring *ring, struct lw_device *device,
                              enum lw_memory_kind kind, size_t bytes, struct lw_error *error)
{
    struct lw_block *block = malloc(sizeof *block);
    struct lw_memory memory;
    if (!(block || lw_fail_memory(error)) ||
        !lw_lasting_alloc(device, kind, bytes, &memory, error)) {
        free(block);
        return NULL;
    }
    *block = (struct lw_block){memory, .ring = ring, .device = device, .references = 1};
    ring->users++;
    return block;
}

// The lock is free before anyone wakes, so that a spinning thread need not sleep for it.
static void unlock_and_wake(struct lw_ring *ring)
{
    lw_mutex_unlock(&ring->lock);
    ring->changes++;
    lw_condition_broadcast(&ring->changed);
}

// Called, and returns, with the lock held. False if the deadline has passed.
static bool await_change(struct lw_ring *ring, struct lw_wait wait)
{
    double now = lw_clock_seconds();
    if (now >= wait.deadline)
        return false;
    if (now >= wait.spin_until) {
        lw_condition_wait(&ring->changed, &ring->lock, wait.deadline);
        return true;
    }
    unsigned seen = ring->changes;
    double until = fmin(wait.spin_until, wait.deadline);
    lw_mutex_unlock(&ring->lock);
    for (double yielded = now; ring->changes == seen && now < until;) {
        now = lw_clock_seconds();
        if (now > yielded + yield_seconds) {
            lw_yield();
            yielded = now;
        }
    }
    lw_mutex_lock(&ring->lock);
    return true;
}

// Call with the lock held. The block is not free yet if its producer has retained it.
static void drop_oldest(struct lw_ring *ring)
{
    struct lw_block *block = pop(&ring->queue);
    ring->counts.dropped++;
    if (--block->references == 0) {
        push(&ring->free, block);
        ring->users--;
    }
}

static struct lw_block *take_free(struct lw_ring *ring)
{
    if (ring->counts.has_ended)
        return NULL;
    while (!ring->free && ring->queue && ring->policy != LW_RING_BLOCK)
        drop_oldest(ring);
    if (ring->free) {
        ring->free->references = 1;
        ring->users++;
    }
    return pop(&ring->free);
}

enum lw_ring_status lw_ring_take(struct lw_ring *ring, enum lw_ring_side side, struct lw_wait wait,
                                 struct lw_block **block)
{
    lw_mutex_lock(&ring->lock);
    do
        *block = side == LW_PRODUCER ? take_free(ring) : pop(&ring->queue);
    while (!*block && !ring->counts.has_ended && await_change(ring, wait));
    bool has_ended = ring->counts.has_ended;
    lw_mutex_unlock(&ring->lock);
    return *block ? LW_RING_OK : has_ended ? LW_RING_ENDED : LW_RING_TIMEOUT;
}

bool lw_block_send(struct lw_block *block)
{
    struct lw_ring *ring = block->ring;
    lw_mutex_lock(&ring->lock);
    if (ring->counts.has_ended) {
        lw_mutex_unlock(&ring->lock);
        lw_block_release(block);
        return false;
    }
    if (ring->queue && ring->policy == LW_RING_LATEST)
        drop_oldest(ring);
    push(ring->queue ? &ring->newest->next : &ring->queue, block);
    ring->newest = block;
    ring->counts.sent++;
    unlock_and_wake(ring);
    return true;
}

void lw_block_retain(struct lw_block *block)
{
    block->references++;
}

void lw_block_release(struct lw_block *block)
{
    if (!block || --block->references > 0)
        return;
    struct lw_ring *ring = block->ring;
    lw_mutex_lock(&ring->lock);
    push(&ring->free, block);
    unlock_and_wake(ring);
    drop_user(ring);
}

void lw_block_lend(struct lw_block *block)
{
    struct lw_ring *ring = block->ring;
    lw_mutex_lock(&ring->lock);
    push(&ring->lent, block);
    ring->counts.lent++;
    lw_mutex_unlock(&ring->lock);
}

struct lw_block *lw_ring_reclaim(struct lw_ring *ring, const void *address)
{
    lw_mutex_lock(&ring->lock);
    struct lw_block **link = &ring->lent;
    while (*link && (*link)->memory.host != address)
        link = &(*link)->next;
    struct lw_block *block = pop(link);
    ring->counts.lent -= block != NULL;
    lw_mutex_unlock(&ring->lock);
    return block;
}

void lw_ring_end(struct lw_ring *ring)
{
    lw_mutex_lock(&ring->lock);
    ring->counts.has_ended = true;
    unlock_and_wake(ring);
}

struct lw_ring_counts lw_ring_counts(struct lw_ring *ring)
{
    lw_mutex_lock(&ring->lock);
    struct lw_ring_counts counts = ring->counts;
    lw_mutex_unlock(&ring->lock);
    return counts;
}
