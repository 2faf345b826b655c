// When one instruction may do the work of an earlier one. A reader runs only if its inputs' steps
// did, so moving work to its reader is right under any guard, as long as its inputs are still
// there.
#pragma once

#include "plan/fusion.h"

// NULL if `reader` may read the inputs of `maker` in its stead, and else why not.
const char *lw_deferral_obstacle(const struct lw_program *program,
                                 const struct lw_instruction *maker,
                                 const struct lw_instruction *reader);

// Records, for the explanation of the plan, that `reader` now does the work of `maker`. What
// `maker` had absorbed passes to the first such reader.
void lw_note_absorbed(struct lw_arena *arena, struct lw_instruction *reader,
                      struct lw_instruction *maker);
