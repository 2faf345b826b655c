// Ordinary host memory, for the engine and for back ends that compute in it.
#pragma once

#include <stddef.h>

#include "base/error.h"

enum {
    LW_ALIGNMENT = 256
};

// The next multiple of LW_ALIGNMENT.
size_t lw_aligned_size(size_t bytes);

// The machine's physical memory in bytes.
size_t lw_host_memory(void);

// Aligned to LW_ALIGNMENT and not yet touched; release it with free. NULL on failure.
void *lw_host_alloc(size_t bytes, struct lw_error *error);
