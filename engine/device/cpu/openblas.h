// OpenBLAS is loaded only for a graph that multiplies. Each thread that runs in it maps a large
// buffer, and tries for ever if it cannot, so it is given no more threads than there is room for.
#pragma once

#include <stddef.h>

#include "base/error.h"

// Fails unless it is installed, and does not load it.
bool cpu_openblas_exists(struct lw_error *error);

// The function of that name, which one thread at a time can then call. NULL on failure.
void *cpu_openblas_load(const char *name, struct lw_error *error);

// How many of so many threads may call it at once now.
size_t cpu_openblas_callers(size_t wanted);

// Lets it share a product among so many threads, or fewer. Only the first call counts, and none if
// the program had loaded OpenBLAS itself.
void cpu_openblas_start_threads(size_t wanted);
