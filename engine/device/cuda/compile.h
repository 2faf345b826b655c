// Kernel source to machine code, from the cache or else with NVRTC. Needs no GPU and no driver.
#pragma once

#include "base/error.h"
#include "op/op.h"

// Checks that follow a user's source fail with static assertions, whose messages start with this.
// It is in two pieces, so that a log that merely quotes a check does not contain it.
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
    bool is_virtual;  // the code is PTX, which the driver compiles for this GPU or any later one
};

// Fails unless NVRTC is installed, and does not load it.
bool cuda_find_compiler(struct lw_error *error);

// Machine code if NVRTC knows the GPU, since a driver older than the toolkit would refuse PTX.
// Otherwise PTX for the nearest earlier one. Fails if the GPU is older than all that NVRTC knows.
bool cuda_choose_target(int architecture, int toolkit, struct cuda_target *target,
                        struct lw_error *error);

// One allocation, which the caller frees through `code`.
struct cuda_binary {
    char *code;
    const char *symbol; // of a user's entry, as C++ mangles it
};

// All that decides the machine code, as text for the caller to free. NULL if memory ran out.
char *cuda_source_key(const struct cuda_source *source, struct cuda_target target);

bool cuda_compile(const struct cuda_source *source, struct cuda_target target,
                  struct cuda_binary *binary, struct lw_error *error);

// A user's source, made in the arena under its guard, with checks that its entry takes what the op
// will pass. The compiler makes them, since the driver knows at most the parameters' sizes.
struct cuda_source cuda_checked_source(struct lw_arena *arena, const struct lw_op *op);

// The blocks of threads in which a kernel runs.
struct cuda_blocks {
    unsigned count[LW_GRID_AXES], size[LW_GRID_AXES];
};

// `most_threads` is the most that a block of the compiled kernel can have.
bool cuda_choose_blocks(const struct lw_user_kernel *kernel, int most_threads,
                        struct cuda_blocks *blocks, struct lw_error *error);
