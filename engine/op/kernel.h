// The op that runs the user's own source.
#pragma once

#include <stdint.h>

#include "base/dtype.h"

enum {
    LW_GRID_AXES = 3,
    LW_MAX_KERNEL_ARGS = 64,
};

// With the place that a compiler's messages should give for its first line.
struct lw_user_source {
    const char *text; // NULL if there is none in this language
    const char *file;
    int first_line;
};

struct lw_kernel_arg {
    enum lw_dtype dtype;
    unsigned char bytes[16]; // start with one element
};

// Its inputs are dense from the start of their memory, and it is never in place. Each iteration is
// one call, with the inputs, the output and then the args. The output is zeros before the call.
struct lw_user_kernel {
    const char *entry; // a name as C has them
    struct lw_user_source cuda, opencl;
    const struct lw_kernel_arg *args;
    size_t arg_count;
    int64_t grid[LW_GRID_AXES];  // threads in all, x first; each at least 1
    int64_t group[LW_GRID_AXES]; // the grid is rounded up to it; zeros for exactly `grid` threads
};
