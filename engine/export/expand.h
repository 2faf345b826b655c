// A graph written out: controls substituted, subgraphs inlined, and every inserted step in place.
#pragma once

#include "check/check.h"

// The text of a graph file, in the graph's arena. The graph has no error. `device` replaces every
// InitDevice's choice, and may be NULL. Sets `fits` to whether a file may be so large.
const char *lw_expanded_text(const struct lw_checked *checked, const char *device, bool *fits);
