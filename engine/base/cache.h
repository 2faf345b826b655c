// The cache on disk.
#pragma once

#include <stddef.h>

// The cache keeps what is slow to make, such as compiled kernels and plans, in labwire/kernels of
// the user's cache folder. It can only save time: any trouble is a miss, or a value not kept.
// Processes and threads may share it.
enum {
    LW_CACHE_BYTES = 128 << 20 // past this, the entries that were used longest ago are dropped
};

// The value, for the caller to free. NULL unless this very key was stored and its entry is whole.
void *lw_cache_find(const char *key, size_t *bytes);

// The key must hold all that decides the value, which is never empty. Replaces an earlier one.
void lw_cache_store(const char *key, const void *value, size_t bytes);
