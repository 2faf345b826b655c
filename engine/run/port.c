#include "run/port.h"

#include <math.h>
#include <stdlib.h>

#include "os/thread.h"

// A spinning thread yields this often, since the one that it waits for may be on the same core.
static const double yield_seconds = 30e-6;

struct lw_ring_port {
    enum lw_port_policy policy;
    atomic_size_t users; // its owner, and each block that is not free
    atomic_uint changes; // a spinning thread watches this

    lw_mutex lock; // of what follows
    lw_condition changed;
    struct lw_block *free, *lent;    // stacks
    struct lw_block *queue, *newest; // its first and last blocks
    struct lw_port_counts counts;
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

struct lw_ring_port *lw_port_create(enum lw_port_policy policy)
{
    struct lw_ring_port *port = malloc(sizeof *port);
    if (!port)
        return NULL;
    *port = (struct lw_ring_port){.policy = policy, .users = 1};
    lw_mutex_init_spinning(&port->lock);
    lw_condition_init(&port->changed);
    return port;
}

// Ports that share a device may be let go in different threads, which must take turns with it.
static void free_blocks(struct lw_block *blocks)
{
    static lw_mutex devices = LW_MUTEX_INIT;
    lw_mutex_lock(&devices);
    for (struct lw_block *block; (block = pop(&blocks)); free(block))
        lw_lasting_free(block->device, &block->memory);
    lw_mutex_unlock(&devices);
}

static void let_go(struct lw_ring_port *port)
{
    if (--port->users > 0)
        return;
    free_blocks(port->free);
    lw_condition_destroy(&port->changed);
    lw_mutex_destroy(&port->lock);
    free(port);
}

void lw_port_destroy(struct lw_ring_port *port)
{
    while (port->queue || port->lent)
        lw_block_release(pop(port->queue ? &port->queue : &port->lent));
    lw_mutex_lock(&port->lock);
    free_blocks(port->free);
    port->free = NULL;
    lw_mutex_unlock(&port->lock);
    let_go(port);
}

struct lw_block *lw_port_grow(struct lw_ring_port *port, struct lw_device *device,
                              enum lw_memory_kind kind, size_t bytes, struct lw_error *error)
{
    struct lw_block *block = malloc(sizeof *block);
    struct lw_memory memory;
    if (!(block || lw_fail_memory(error)) ||
        !lw_lasting_alloc(device, kind, bytes, &memory, error)) {
        free(block);
        return NULL;
    }
    *block = (struct lw_block){memory, .port = port, .device = device, .references = 1};
    port->users++;
    return block;
}

// The lock is free before anyone wakes, so that a spinning thread need not sleep for it.
static void unlock_and_wake(struct lw_ring_port *port)
{
    lw_mutex_unlock(&port->lock);
    port->changes++;
    lw_condition_broadcast(&port->changed);
}

// Called, and returns, with the lock held. False if the deadline has passed.
static bool await_change(struct lw_ring_port *port, struct lw_wait wait)
{
    double now = lw_clock_seconds();
    if (now >= wait.deadline)
        return false;
    if (now >= wait.spin_until) {
        lw_condition_wait(&port->changed, &port->lock, wait.deadline);
        return true;
    }
    unsigned seen = port->changes;
    double until = fmin(wait.spin_until, wait.deadline);
    lw_mutex_unlock(&port->lock);
    for (double yielded = now; port->changes == seen && now < until;) {
        now = lw_clock_seconds();
        if (now > yielded + yield_seconds) {
            lw_yield();
            yielded = now;
        }
    }
    lw_mutex_lock(&port->lock);
    return true;
}

// With the lock held. The block is not free yet if its producer has retained it.
static void drop_oldest(struct lw_ring_port *port)
{
    struct lw_block *block = pop(&port->queue);
    port->counts.dropped++;
    if (--block->references == 0) {
        push(&port->free, block);
        port->users--;
    }
}

static struct lw_block *take_free(struct lw_ring_port *port)
{
    if (port->counts.has_ended)
        return NULL;
    while (!port->free && port->queue && port->policy != LW_PORT_BLOCK)
        drop_oldest(port);
    if (port->free) {
        port->free->references = 1;
        port->users++;
    }
    return pop(&port->free);
}

enum lw_port_status lw_port_take(struct lw_ring_port *port, enum lw_port_side side,
                                 struct lw_wait wait, struct lw_block **block)
{
    lw_mutex_lock(&port->lock);
    do
        *block = side == LW_PRODUCER ? take_free(port) : pop(&port->queue);
    while (!*block && !port->counts.has_ended && await_change(port, wait));
    bool has_ended = port->counts.has_ended;
    lw_mutex_unlock(&port->lock);
    return *block ? LW_PORT_OK : has_ended ? LW_PORT_ENDED : LW_PORT_TIMEOUT;
}

bool lw_block_send(struct lw_block *block)
{
    struct lw_ring_port *port = block->port;
    lw_mutex_lock(&port->lock);
    if (port->counts.has_ended) {
        lw_mutex_unlock(&port->lock);
        lw_block_release(block);
        return false;
    }
    if (port->queue && port->policy == LW_PORT_LATEST)
        drop_oldest(port);
    push(port->queue ? &port->newest->next : &port->queue, block);
    port->newest = block;
    port->counts.sent++;
    unlock_and_wake(port);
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
    struct lw_ring_port *port = block->port;
    lw_mutex_lock(&port->lock);
    push(&port->free, block);
    unlock_and_wake(port);
    let_go(port);
}

void lw_block_lend(struct lw_block *block)
{
    struct lw_ring_port *port = block->port;
    lw_mutex_lock(&port->lock);
    push(&port->lent, block);
    port->counts.lent++;
    lw_mutex_unlock(&port->lock);
}

struct lw_block *lw_port_reclaim(struct lw_ring_port *port, const void *address)
{
    lw_mutex_lock(&port->lock);
    struct lw_block **link = &port->lent;
    while (*link && (*link)->memory.host != address)
        link = &(*link)->next;
    struct lw_block *block = pop(link);
    port->counts.lent -= block != NULL;
    lw_mutex_unlock(&port->lock);
    return block;
}

void lw_port_end(struct lw_ring_port *port)
{
    lw_mutex_lock(&port->lock);
    port->counts.has_ended = true;
    unlock_and_wake(port);
}

struct lw_port_counts lw_port_counts(struct lw_ring_port *port)
{
    lw_mutex_lock(&port->lock);
    struct lw_port_counts counts = port->counts;
    lw_mutex_unlock(&port->lock);
    return counts;
}
