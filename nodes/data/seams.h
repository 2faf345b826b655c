// What becomes of an axis along which a Write joins its iterations.
#pragma once

#include "io/formats/format.h"
#include "node/infer.h"

// Leaves the plan's item with labels that are true of the joined file. False, with an error, if the
// blocks would overlap, slip or leave samples out.
bool lw_plan_seams(struct lw_infer *infer, struct lw_write_plan *plan);
