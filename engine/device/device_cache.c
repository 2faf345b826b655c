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

    // Of a plan.
    struct lw_op_clone *op;
    void *queue;
    size_t scratch_bytes;
};

struct lw_shelf {
    struct lw_shelf *next;
    struct lw_depot *depot;
    const struct lw_backend *backend;
    size_t index;
    void *device;
    bool is_lent;
    struct item *items; // oldest first, so that each slot gets the queue that has its plans
};

static void forget(struct item *item)
{
    lw_arena_destroy(item->op ? item->op->arena : NULL);
    free(item);
}

static void destroy(const struct lw_shelf *shelf, struct item *item)
{
    if (item->kind == MEMORY)
        shelf->backend->free(shelf->device, &item->memory);
    else if (item->kind == PLAN)
        shelf->backend->unprepare(shelf->device, item->handle);
    else
        shelf->backend->queue_destroy(shelf->device, item->handle);
    forget(item);
}

// Whether there was any.
static bool discard(struct lw_shelf *shelf, enum kind kind, bool only_stale)
{
    bool any = false;
    for (struct item **link = &shelf->items; *link;) {
        struct item *item = *link;
        if (item->kind != kind || item->state == TAKEN || (only_stale && item->state != STALE)) {
            link = &item->next;
            continue;
        }
        *link = item->next;
        destroy(shelf, item);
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

static bool create(const struct lw_shelf *shelf, struct item *item, struct lw_error *error)
{
    const struct lw_backend *backend = shelf->backend;
    if (item->kind == QUEUE)
        return backend->queue_create(shelf->device, &item->handle, error);
    if (item->kind == PLAN)
        return backend->prepare(shelf->device, &item->op->op, item->queue, &item->handle,
                                &item->scratch_bytes, error);
    bool allocated = backend->alloc(shelf->device, &item->memory, error);
    item->handle = item->memory.handle;
    return allocated;
}

// What lies idle must never cost a run its memory, nor take it past its limit.
static bool create_with_room(struct lw_shelf *shelf, struct item *item, struct lw_error *error)
{
    if (item->kind == MEMORY)
        discard(shelf, MEMORY, false);
    while (!create(shelf, item, error))
        if (error->code != LW_CODE_OUT_OF_MEMORY ||
            !(discard(shelf, MEMORY, false) || discard(shelf, PLAN, false)))
            return false;
    return true;
}

static void append(struct lw_shelf *shelf, struct item *item)
{
    struct item **link = &shelf->items;
    while (*link)
        link = &(*link)->next;
    *link = item;
}

// Takes over the op of `wanted`. NULL on failure.
static const struct item *take(struct lw_shelf *shelf, struct item wanted, struct lw_error *error)
{
    struct item *item = shelf->items;
    while (item && !matches(item, &wanted))
        item = item->next;
    if (item) {
        shelf->depot->plans_reused += wanted.kind == PLAN;
        lw_arena_destroy(wanted.op ? wanted.op->arena : NULL);
        item->state = TAKEN;
        return item;
    }
    item = malloc(sizeof *item);
    if (!(item || lw_fail_memory(error)) || !create_with_room(shelf, &wanted, error)) {
        lw_arena_destroy(wanted.op ? wanted.op->arena : NULL);
        free(item);
        return NULL;
    }
    shelf->depot->plans_made += wanted.kind == PLAN;
    *item = wanted;
    item->state = TAKEN;
    append(shelf, item);
    return item;
}

bool lw_shelf_queue(struct lw_shelf *shelf, void **queue, struct lw_error *error)
{
    const struct item *item = take(shelf, (struct item){.kind = QUEUE}, error);
    if (item)
        *queue = item->handle;
    return item != NULL;
}

bool lw_shelf_alloc(struct lw_shelf *shelf, struct lw_memory *memory, struct lw_error *error)
{
    const struct item *item = take(shelf, (struct item){.kind = MEMORY, .memory = *memory}, error);
    if (item)
        *memory = item->memory;
    return item != NULL;
}

bool lw_shelf_prepare(struct lw_shelf *shelf, const struct lw_op *op, void *queue, void **prepared,
                      size_t *scratch_bytes, struct lw_error *error)
{
    struct item wanted = {.kind = PLAN, .op = lw_op_clone(op), .queue = queue};
    if (!wanted.op)
        return lw_fail_memory(error);
    const struct item *item = take(shelf, wanted, error);
    if (!item)
        return false;
    *prepared = item->handle;
    *scratch_bytes = item->scratch_bytes;
    return true;
}

// A back end may give all its queues one handle.
void lw_shelf_put(struct lw_shelf *shelf, const void *handle)
{
    struct item *item = shelf->items;
    while (item->handle != handle || item->state != TAKEN)
        item = item->next;
    item->state = PUT_BACK;
}

// A queue that was not taken has no plan that was.
void lw_shelf_return(struct lw_shelf *shelf)
{
    for (enum kind kind = MEMORY; kind <= QUEUE; kind++)
        discard(shelf, kind, true);
    for (struct item *item = shelf->items; item; item = item->next)
        item->state = STALE;
    shelf->is_lent = false;
}

static struct lw_shelf *add_shelf(struct lw_depot *depot, const struct lw_device_choice *choice,
                                  struct lw_error *error)
{
    struct lw_shelf *shelf = malloc(sizeof *shelf);
    void *device = NULL;
    if (!(shelf || lw_fail_memory(error)) ||
        !choice->backend->open(choice->index, &device, error)) {
        free(shelf);
        return NULL;
    }
    *shelf = (struct lw_shelf){NULL, depot, choice->backend, choice->index, .device = device};
    struct lw_shelf **link = &depot->shelves;
    while (*link)
        link = &(*link)->next;
    *link = shelf;
    return shelf;
}

bool lw_depot_lend(struct lw_depot *depot, const struct lw_device_choice *choice,
                   struct lw_shelf **lent, void **handle, struct lw_error *error)
{
    struct lw_shelf *shelf = depot->shelves;
    while (shelf &&
           (shelf->is_lent || shelf->backend != choice->backend || shelf->index != choice->index))
        shelf = shelf->next;
    shelf = shelf ? shelf : add_shelf(depot, choice, error);
    if (!shelf)
        return false;
    shelf->is_lent = true;
    *lent = shelf;
    *handle = shelf->device;
    return true;
}

bool lw_depot_clear(struct lw_depot *depot, struct lw_error *error)
{
    bool closed = true;
    while (depot->shelves) {
        struct lw_shelf *shelf = depot->shelves;
        depot->shelves = shelf->next;
        lw_shelf_return(shelf);
        closed = shelf->backend->close(shelf->device, error) && closed;
        free(shelf);
    }
    return closed;
}
