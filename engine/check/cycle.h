// What the sort does when every node that is left waits for another. Both functions give the node
// whose incoming edges they cut.
#pragma once

#include "check/precedence.h"

// Reports a cycle that holds `stuck` up, and cuts it.
struct lw_node *lw_cut_cycle(struct lw_precedence *precedence, struct lw_node *stuck,
                             struct lw_diagnostics *diagnostics);

// Cuts every edge that `stuck` waits for, and reports nothing.
struct lw_node *lw_cut_all_edges(struct lw_precedence *precedence, struct lw_node *stuck);
