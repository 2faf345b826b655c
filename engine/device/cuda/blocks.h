// The blocks of threads in which a user's kernel runs.
#pragma once

#include "base/error.h"
#include "op/kernel.h"

struct cuda_blocks {
    unsigned count[LW_GRID_AXES], size[LW_GRID_AXES];
};

// `most_threads` is the most that a block of the compiled kernel can have.
bool cuda_choose_blocks(const struct lw_user_kernel *kernel, int most_threads,
                        struct cuda_blocks *blocks, struct lw_error *error);
