#include "base/containers.h"

#include <stdint.h>
#include <string.h>

struct lw_name {
    const char *name;
    void *object;
};

uint64_t lw_hash(const void *bytes, size_t count)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}

// Folded, so that the high bits reach the low ones.
static size_t hash(const char *name)
{
    uint64_t sum = lw_hash(name, strlen(name));
    return (size_t)(sum ^ (sum >> 32));
}

static struct lw_name *entry_for(const struct lw_names *names, const char *name)
{
    size_t mask = names->capacity - 1;
    size_t index = hash(name) & mask;
    while (names->entries[index].name && strcmp(names->entries[index].name, name) != 0)
        index = (index + 1) & mask;
    return &names->entries[index];
}

static void grow(struct lw_names *names, struct lw_arena *arena)
{
    struct lw_names larger = {.count = names->count};
    larger.capacity = names->capacity ? 2 * names->capacity : 16;
    larger.entries = LW_NEW_ARRAY(arena, struct lw_name, larger.capacity);
    for (size_t i = 0; i < names->capacity; i++)
        if (names->entries[i].name)
            *entry_for(&larger, names->entries[i].name) = names->entries[i];
    *names = larger;
}

void *lw_names_find(const struct lw_names *names, const char *name)
{
    return names->capacity ? entry_for(names, name)->object : NULL;
}

void *lw_names_add(struct lw_names *names, struct lw_arena *arena, const char *name, void *object)
{
    if (2 * names->count >= names->capacity)
        grow(names, arena);
    struct lw_name *entry = entry_for(names, name);
    if (entry->name)
        return entry->object;
    *entry = (struct lw_name){name, object};
    names->count++;
    return NULL;
}
