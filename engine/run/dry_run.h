// Finds out whether a plan fits its devices, with no data and no output. A rehearsal has the least
// that a run falls back to: one slot, of one iteration.
#pragma once

#include "run/run.h"

// Makes each source give zeros, each sink drop what it is given, and each loop end after one
// iteration. Call before the run is created, under a guard of the plan's arena.
void lw_rehearsal_arrange(struct lw_plan *plan);

// In place of the run's steps: allocates, plans and releases as they would, and computes nothing.
// A failure is entered in the ledger.
void lw_rehearsal_equip(struct lw_run *run);
