// Compiled kernels on disk, in labwire/kernels of the user's cache folder. It can only save time:
// any trouble is a miss, or a kernel not kept. Processes may share it.
#pragma once

#include <stddef.h>

// For the caller to free, or NULL unless this very key was stored and its entry is whole.
void *cuda_cache_find(const char *key, size_t *bytes);

void cuda_cache_store(const char *key, const void *value, size_t bytes);
