#pragma once

#include "node/infer.h"

// Makes NaN of the limits that the graph leaves out, and refuses keys that would hide data or state
// what is false. Call it once the plot's form is known.
void lw_plot_check_keys(struct lw_infer *infer);
