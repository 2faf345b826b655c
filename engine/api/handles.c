// The table of handles, which takes no lock.
#include <stdatomic.h>

#include "api/run_object.h"

enum {
    MOST_OPEN = 4096,
    HANDLE_SHIFT = 32,
    IS_SHUT = 1 << 30,
    USERS = IS_SHUT - 1,
};

// A state is the handle above HANDLE_SHIFT, IS_SHUT and the count of users; 0 if the entry is free.
static struct entry {
    _Atomic uint64_t state;
    void *object;
} table[MOST_OPEN];

static _Atomic int64_t latest;

static struct entry *entry_of(int64_t handle)
{
    return &table[(uint64_t)handle % MOST_OPEN];
}

int32_t lw_handle_open(void *object)
{
    for (int tries = 0; tries < MOST_OPEN; tries++) {
        int64_t handle = ++latest;
        struct entry *entry = entry_of(handle);
        uint64_t vacant = 0;
        if (handle <= INT32_MAX &&
            atomic_compare_exchange_strong(&entry->state, &vacant, (uint64_t)IS_SHUT)) {
            entry->object = object;
            entry->state = (uint64_t)handle << HANDLE_SHIFT;
            return (int32_t)handle;
        }
    }
    return 0;
}

void *lw_handle_enter(int32_t handle)
{
    struct entry *entry = entry_of(handle);
    uint64_t state = entry->state;
    while (handle > 0 && state >> HANDLE_SHIFT == (uint64_t)handle && !(state & IS_SHUT))
        if (atomic_compare_exchange_weak(&entry->state, &state, state + 1))
            return entry->object;
    return NULL;
}

void lw_handle_leave(int32_t handle)
{
    entry_of(handle)->state--;
}

bool lw_handle_shut(int32_t handle)
{
    return !(atomic_fetch_or(&entry_of(handle)->state, IS_SHUT) & IS_SHUT);
}

void lw_handle_close(int32_t handle)
{
    struct entry *entry = entry_of(handle);
    while ((entry->state & USERS) > 1)
        lw_sleep(1e-4);
    entry->state = 0;
}
