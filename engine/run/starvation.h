// A loop whose sources gave it nothing has no result, and must not put an empty one in the place of
// an earlier run's.
#pragma once

#include "run/pipeline.h"

// Call when the loop has ended, while its feeds are open. It raises error 4 if a source is at
// fault. False if the loop's outputs must stay as they were for any reason.
bool lw_check_supply(struct lw_pipeline *pipeline, bool was_stopped);

// Call once every rank's iterations are in the ledger. It raises error 4 if no block was long
// enough for some step.
void lw_check_block_lengths(struct lw_ledger *ledger, const struct lw_step *loop);
