// Kernel source to machine code, with NVRTC. Needs no GPU and no driver.
#pragma once

#include "base/error.h"

// A cubin for the caller to free, or NULL. `architecture` is 90 for compute capability 9.0.
void *cuda_compile(const char *source, int architecture, struct lw_error *error);
