#include "device/device_cache.h"

#include <stdlib.h>

// In the order that they must be destroyed.
enum kind {
    MEMORY,
    PLAN,
    QUEUE
};

enum state {
    STALE, // from an earlier loan
    TAKEN,
    PUT_BACK
};

struct item {
    struct item *next;
    enum kind kind;
    enum state state;
    void *handle;
    struct lw_memory memory;

    // Only a PLAN has these.
    struct lw_op_clone *op;
    void *queue;
    size_t scratch_bytes;
};

struct lw_cached_device {
    struct lw_cached_device *next;
    struct lw_device_cache *cache;
    const struct lw_backend *backend;
    size_t index;
    void *handle;
    bool is_lent;
    struct item *items; // oldest first, so that each slot gets the queue that has its plans
};

static void forget(struct item *item)
{
    lw_arena_destroy(item->op ? item->op->arena : NULL);
    free(item);
}

static void destroy(const struct lw_cached_device *cached, struct item *item)
{
    if (item->kind == MEMORY)
        cached->backend->free(cached->handle, &item->memory);
    else if (item->kind == PLAN)
        cached->backend->unprepare(cached->handle, item->handle);
    else
        cached->backend->queue_destroy(cached->handle, item->handle);
    forget(item);
}

// Destroys the idle items of one kind, and says whether there were any.
static bool discard(struct lw_cached_device *cached, enum kind kind, bool only_stale)
{
    bool any = false;
    for (struct item **link = &cached->items; *link;) {
        struct item *item = *link;
        if (item->kind != kind || item->state == TAKEN || (only_stale && item->state != STALE)) {
            link = &item->next;
            continue;
        }
        *link = item->next;
        destroy(cached, item);
        any = true;
    }
    return any;
}

static bool matches(const struct item *item, const struct item *wanted)
{
    if (item->kind != wanted->kind || item->state == TAKEN)
        return false;
    if (item->kind == PLAN)
        return item->queue == wanted->queue && lw_op_clones_equal(item->op, wanted->op);
    return item->memory.kind == wanted->memory.kind && item->memory.bytes == wanted->memory.bytes;
}

static bool create(const struct lw_cached_device *cached, struct item *item, struct lw_error *error)
{
    const struct lw_backend *backend = cached->backend;
    if (item->kind == QUEUE)
        return backend->queue_create(cached->handle, &item->handle, error);
    if (item->kind == PLAN)
        return backend->prepare(cached->handle, &item->op->op, item->queue, &item->handle,
                                &item->scratch_bytes, error);
    bool allocated = backend->alloc(cached->handle, &item->memory, error);
    item->handle = item->memory.handle;
    return allocated;
}

// Idle items must never cost a run its memory, nor take it past its limit.
static bool create_with_room(struct lw_cached_device *cached, struct item *item,
                             struct lw_error *error)
{
    if (item->kind == MEMORY)
        discard(cached, MEMORY, false);
    while (!create(cached, item, error))
        if (error->code != LW_CODE_OUT_OF_MEMORY ||
            !(discard(cached, MEMORY, false) || discard(cached, PLAN, false)))
            return false;
    return true;
}

static void append(struct lw_cached_device *cached, struct item *item)
{
    struct item **link = &cached->items;
    while (*link)
        link = &(*link)->next;
    *link = item;
}

// Reuses or creates an item like `wanted`, and takes ownership of its op. NULL on failure.
static const struct item *take(struct lw_cached_device *cached, struct item wanted,
                               struct lw_error *error)
{
    struct item *item = cached->items;
    while (item && !matches(item, &wanted))
        item = item->next;
    if (item) {
        cached->cache->plans_reused += wanted.kind == PLAN;
        lw_arena_destroy(wanted.op ? wanted.op->arena : NULL);
        item->state = TAKEN;
        return item;
    }
    item = malloc(sizeof *item);
    if (!(item || lw_fail_memory(error)) || !create_with_room(cached, &wanted, error)) {
        lw_arena_destroy(wanted.op ? wanted.op->arena : NULL);
        free(item);
        return NULL;
    }
    cached->cache->plans_made += wanted.kind == PLAN;
    *item = wanted;
    item->state = TAKEN;
    append(cached, item);
    return item;
}

bool lw_cached_queue(struct lw_cached_device *cached, void **queue, struct lw_error *error)
{
    const struct item *item = take(cached, (struct item){.kind = QUEUE}, error);
    if (item)
        *queue = item->handle;
    return item != NULL;
}

bool lw_cached_alloc(struct lw_cached_device *cached, struct lw_memory *memory,
                     struct lw_error *error)
{
    const struct item *item = take(cached, (struct item){.kind = MEMORY, .memory = *memory}, error);
    if (item)
        *memory = item->memory;
    return item != NULL;
}

bool lw_cached_prepare(struct lw_cached_device *cached, const struct lw_op *op, void *queue,
                       void **prepared, size_t *scratch_bytes, struct lw_error *error)
{
    struct item wanted = {.kind = PLAN, .op = lw_op_clone(op), .queue = queue};
    if (!wanted.op)
        return lw_fail_memory(error);
    const struct item *item = take(cached, wanted, error);
    if (!item)
        return false;
    *prepared = item->handle;
    *scratch_bytes = item->scratch_bytes;
    return true;
}

// A back end may give all its queues one handle.
void lw_cached_put(struct lw_cached_device *cached, const void *handle)
{
    struct item *item = cached->items;
    while (item->handle != handle || item->state != TAKEN)
        item = item->next;
    item->state = PUT_BACK;
}

// If the loan did not take a queue, it took none of that queue's plans either.
void lw_cached_return(struct lw_cached_device *cached)
{
    for (enum kind kind = MEMORY; kind <= QUEUE; kind++)
        discard(cached, kind, true);
    for (struct item *item = cached->items; item; item = item->next)
        item->state = STALE;
    cached->is_lent = false;
}

static struct lw_cached_device *add_device(struct lw_device_cache *cache,
                                           const struct lw_device_choice *choice,
                                           struct lw_error *error)
{
    struct lw_cached_device *cached = malloc(sizeof *cached);
    void *device = NULL;
    if (!(cached || lw_fail_memory(error)) ||
        !choice->backend->open(choice->index, &device, error)) {
        free(cached);
        return NULL;
    }
    *cached =
        (struct lw_cached_device){NULL, cache, choice->backend, choice->index, .handle = device};
    struct lw_cached_device **link = &cache->devices;
    while (*link)
        link = &(*link)->next;
    *link = cached;
    return cached;
}

bool lw_device_cache_lend(struct lw_device_cache *cache, const struct lw_device_choice *choice,
                          struct lw_cached_device **lent, void **handle, struct lw_error *error)
{
    struct lw_cached_device *cached = cache->devices;
    while (cached && (cached->is_lent || cached->backend != choice->backend ||
                      cached->index != choice->index))
        cached = cached->next;
    cached = cached ? cached : add_device(cache, choice, error);
    if (!cached)
        return false;
    cached->is_lent = true;
    *lent = cached;
    *handle = cached->handle;
    return true;
}

bool lw_device_cache_clear(struct lw_device_cache *cache, struct lw_error *error)
{
    bool closed = true;
    while (cache->devices) {
        struct lw_cached_device *cached = cache->devices;
        cache->devices = cached->next;
        lw_cached_return(cached);
        closed = cached->backend->close(cached->handle, error) && closed;
        free(cached);
    }
    return closed;
}
