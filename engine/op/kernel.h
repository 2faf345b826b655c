// The op that runs the user's own source.
#pragma once

#include <stdint.h>

#include "base/dtype.h"

enum {
    LW_GRID_AXES = 3,
    LW_MAX_KERNEL_ARGS = 64,
};

// Source text, with the file and first line that a compiler's messages should give.
struct lw_user_source {
    const char *text; // NULL if there is none in this language
    const char *file;
    int first_line;
};

struct lw_kernel_arg {
    enum lw_dtype dtype;
    unsigned char bytes[16]; // the value is at the start
};

// The op's inputs are dense from the start of their memory, and it is never in place. Each
// iteration is one launch, with the inputs, the output and then the args. The output is zeroed
// before the launch.
struct lw_user_kernel {
    const char *entry; // a C identifier
    struct lw_user_source cuda, opencl;
    const struct lw_kernel_arg *args;
    size_t arg_count;
    int64_t grid[LW_GRID_AXES];       // threads in all, x first; each at least 1
    int64_t work_group[LW_GRID_AXES]; // the grid is rounded up to it; zeros launch exactly `grid`
};
