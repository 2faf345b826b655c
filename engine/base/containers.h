// A hash table of names, and a priority queue.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/arena.h"

// A hash table from names to objects, in an arena. Zeroed is empty. It keeps the names' pointers.
struct lw_names {
    struct lw_name *entries;
    size_t count, capacity;
};

// FNV-1a, which is the same on every machine and in every run.
uint64_t lw_hash(const void *bytes, size_t count);

// NULL if the name is not there.
void *lw_names_find(const struct lw_names *names, const char *name);

// Adds a non-null object and returns NULL, or returns the object that has the name already.
void *lw_names_add(struct lw_names *names, struct lw_arena *arena, const char *name, void *object);

// A binary heap in the caller's array, whose first item is always the one that goes first.
struct lw_heap {
    void *items; // with room for all that are pushed
    size_t size; // of an item, in bytes
    bool (*goes_first)(const void *a, const void *b);
    size_t count;
};

static inline void *lw_heap_item(const struct lw_heap *heap, size_t index)
{
    return (char *)heap->items + index * heap->size;
}

static inline void lw_heap_push(struct lw_heap *heap, const void *item)
{
    size_t at = heap->count++;
    for (; at > 0 && heap->goes_first(item, lw_heap_item(heap, (at - 1) / 2)); at = (at - 1) / 2)
        memcpy(lw_heap_item(heap, at), lw_heap_item(heap, (at - 1) / 2), heap->size);
    memcpy(lw_heap_item(heap, at), item, heap->size);
}

// The heap must not be empty.
static inline void lw_heap_pop(struct lw_heap *heap, void *first)
{
    memcpy(first, heap->items, heap->size);
    const void *last = lw_heap_item(heap, --heap->count);
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count &&
                 heap->goes_first(lw_heap_item(heap, child + 1), lw_heap_item(heap, child));
        if (!heap->goes_first(lw_heap_item(heap, child), last))
            break;
        memcpy(lw_heap_item(heap, at), lw_heap_item(heap, child), heap->size);
    }
    memmove(lw_heap_item(heap, at), last, heap->size);
}
