#pragma once

#include "node/infer.h"

// Sets the limits that the graph leaves out to NaN, and refuses keys that would hide data or state
// what is false. Call it once the plot's form is known.
void lw_plot_check_keys(struct lw_infer *infer);
