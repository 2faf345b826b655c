// `labwire fit`: searches with trials of the graph, each an instance with one value of the control.
#pragma once

#include "api/run_object.h"

// Finds the largest value of the control with which the graph fits its devices, and answers with
// the batch record. A stop request ends the search. Call under the guard of the graph's
// diagnostics.
enum labwire_status lw_fit(struct lw_open_graph *graph, const void *control);
