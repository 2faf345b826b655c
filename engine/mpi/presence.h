// In which iterations each step of an outermost loop has a value, as far as the graph alone tells.
#pragma once

#include "node/program.h"

struct lw_rhythm {
    // It runs in the last of each so many iterations, or never. INT64_MAX stands for any more.
    int64_t period;
    const struct lw_step *irregular_from; // the step that makes it depend on the data, or NULL
    bool is_certain;                      // only an error can leave it without a value
};

// By step index. Call under a guard of the program's arena.
const struct lw_rhythm *lw_find_rhythms(const struct lw_program *program);

// Whether the step is an Accumulate with `every`, in an outermost loop itself.
bool lw_step_gives_groups(const struct lw_step *step);

// After how many iterations all the loop's groups end together. None may be irregular.
int64_t lw_loop_alignment(const struct lw_rhythm *rhythms, const struct lw_step *loop);
