// The keys of one node in a written-out graph.
#pragma once

#include "export/inlining.h"

struct lw_pair {
    const char *key;
    const char *value; // as one line of YAML
    const char *text;  // the value with its dollars doubled, if it is a single text; else NULL
};

typedef LW_LIST(struct lw_pair) lw_pair_list;

struct lw_pair lw_text_pair(struct lw_arena *arena, const char *key, const char *text);

// All the node's keys but a loop's `nodes`. `device` replaces an InitDevice's choice, and may be
// NULL.
lw_pair_list lw_entry_pairs(const struct lw_graph *graph, const struct lw_inlining *inlining,
                            const struct lw_node *node, const char *device);
