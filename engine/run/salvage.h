// A failure must not cost a night's total. What a final Accumulate has so far is taken through the
// steps after its loop, which the ledger still counts as skipped, and ends in partial files.
#pragma once

#include "run/executor.h"

// Call just before an outermost loop ends in the ledger.
void lw_salvage_totals(struct lw_executor *executor, const struct lw_step *loop);

// Call after a top-level step that is no loop has had its turn, or was skipped.
void lw_salvage_step(struct lw_executor *executor, const struct lw_step *step);
