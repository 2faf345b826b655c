// What can be known of a Write's files before the run, so that it is not found out in the morning.
#pragma once

#include "io/sink.h"
#include "node/infer.h"

// A first file that cannot be written is an error. A later numbered one is a warning, since the
// loop may never reach it.
void lw_foresee(struct lw_infer *infer, const struct lw_writing *writing);
