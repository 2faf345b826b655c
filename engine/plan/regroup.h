// Rewrites a loop to run its iterations in groups.
#pragma once

#include "node/program.h"

// How often a step runs.
struct lw_pace {
    bool is_rare;    // only when a total is complete
    bool is_guarded; // perhaps not in each iteration
};

// `paces` is by step index, here and below.
bool lw_is_rare(const struct lw_pace *paces, const struct lw_instruction *instruction);

// The program must be indexed again afterwards.
void lw_regroup(struct lw_program *program, struct lw_step *loop, const struct lw_pace *paces);
