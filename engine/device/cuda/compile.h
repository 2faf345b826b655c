// Kernel source to machine code, from the cache or else with NVRTC. Needs no GPU and no driver.
#pragma once

#include <stddef.h>

#include "base/error.h"

// Checks that follow a user's source fail with static assertions, whose messages start so. It is
// in two pieces, so that a log that merely quotes a check does not have it.
#define CUDA_CHECK_MARK "\"labwire\" \": \""

struct cuda_source {
    const char *text;

    // For a user's source only.
    const char *file, *entry;
    size_t checks_start; // in the text
};

struct cuda_target {
    int architecture; // 90 for compute capability 9.0
    int toolkit;      // 12040 for the runtime of CUDA 12.4, which stands for the NVRTC beside it
};

// One block, which the caller frees through `cubin`.
struct cuda_binary {
    char *cubin;
    const char *symbol; // of a user's entry, as C++ mangles it
};

// All that decides the machine code, as text for the caller to free. NULL if memory ran out.
char *cuda_source_key(const struct cuda_source *source, struct cuda_target target);

bool cuda_compile(const struct cuda_source *source, struct cuda_target target,
                  struct cuda_binary *binary, struct lw_error *error);
