// What becomes of a checked graph's nodes in a file with no subgraphs.
#pragma once

#include "check/check.h"

enum lw_inline_form {
    LW_INLINE_WRITTEN,
    LW_INLINE_DROPPED,  // a call with no 'when' or 'error', or a store node
    LW_INLINE_BYPASSED, // a connector, whose readers are wired to its source
    LW_INLINE_RELAY,    // a connector that has a condition, or takes a value across a loop's border
    LW_INLINE_GATE,     // a call that has 'when' or 'error'
    LW_INLINE_JOIN,     // a join, which becomes a list inside its readers' 'error'
};

struct lw_inlined {
    enum lw_inline_form form;
    const char *id;               // valid in a file; NULL unless the node has an entry there
    const struct lw_wire *bypass; // the wire that its readers get instead, if it is bypassed
    const struct lw_node *store;  // or NULL
    lw_node_list members; // for a loop: its nodes that have an entry, in the order to write them
};

struct lw_inlining {
    struct lw_inlined *nodes; // by node index
    lw_node_list top;         // as `members`, for the top level
    size_t entries;
};

struct lw_inlining lw_inline(const struct lw_checked *checked);

// The wire whose source the file names for this one.
const struct lw_wire *lw_inlined_wire(const struct lw_inlined *nodes, const struct lw_wire *wire);

// The keys of one node in a written-out graph.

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
