// Ordinary host memory, for the engine and for back ends that compute in it.
#pragma once

#include <stddef.h>

#include "base/error.h"

enum {
    LW_ALIGNMENT = 256
};

// The next multiple of LW_ALIGNMENT.
size_t lw_aligned_size(size_t bytes);

// Aligned to LW_ALIGNMENT and not yet touched; release it with free. NULL on failure.
void *lw_host_alloc(size_t bytes, struct lw_error *error);

// Fails unless lw_host_has_room for so many bytes, which the library named is about to allocate.
bool lw_host_check_room(size_t bytes, const char *library, struct lw_error *error);
