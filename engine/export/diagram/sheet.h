// What a diagram shows, before any of it is DOT: blocks in frames, and links between terminals. As
// in LabVIEW, a terminal is the place on a block where a wire starts or ends.
#pragma once

#include "export/diagram/style.h"
#include "graph/graph.h"

// What a terminal takes or gives, in the order of a block's rows. In this order the wires of the
// usual acquire, loop and release do not cross.
enum lw_terminal_kind {
    LW_TERMINAL_DEVICE,
    LW_TERMINAL_VALUE,
    LW_TERMINAL_ERROR,
    LW_TERMINAL_BUFFER,
    LW_TERMINAL_LIBRARY,
    LW_TERMINAL_KIND_COUNT,
};

struct lw_terminal {
    struct lw_sheet_block *block;
    size_t number; // in its block
    enum lw_terminal_kind kind;
    const char *name;             // may be empty
    const struct lw_node *source; // of an output: the node that gives it
    const struct lw_array *array; // of an output that gives a value: NULL if that is not known
    bool is_of_map;               // of an input: it is one of a map's, so its row may move
};

typedef LW_LIST(struct lw_terminal *) lw_terminal_list;

enum lw_block_kind {
    LW_BLOCK_NODE,
    LW_BLOCK_REGISTER, // either half of a Feedback
    LW_BLOCK_MERGE,    // of a list within `error`
    LW_BLOCK_ENTRY,    // the terminals of a frame, on its left
    LW_BLOCK_EXIT,     // and on its right
    LW_BLOCK_TUNNEL,   // where a wire passes the side of a frame
    LW_BLOCK_MARKER,   // unseen, at the right of a frame, for a spacer to start at
    LW_BLOCK_LOOSE,    // the end of a wire that names no node; its output has that name
};

enum lw_edge_of_frame {
    LW_ANYWHERE,
    LW_LEFT_EDGE,
    LW_RIGHT_EDGE,
};

struct lw_sheet_block {
    size_t number; // on the sheet
    enum lw_block_kind kind;
    const struct lw_node *node;
    struct lw_sheet_frame *frame;
    lw_terminal_list inputs, outputs;
    enum lw_edge_of_frame pinned;
    enum lw_pen pen; // of a tunnel
};

// A loop, an opened subgraph, or the sheet itself.
struct lw_sheet_frame {
    size_t number;
    const struct lw_node *owner; // NULL for the sheet and the resource frame
    struct lw_sheet_frame *parent;
    LW_LIST(struct lw_sheet_frame *) frames;
    LW_LIST(struct lw_sheet_block *) blocks;
    struct lw_sheet_block *entry, *exit, *marker; // NULL until one is needed
};

struct lw_sheet_link {
    const struct lw_terminal *from;
    struct lw_terminal *to;
    enum lw_pen pen;
    bool is_array;
};

// Puts one block to the right of another, with no wire.
struct lw_spacer {
    const struct lw_sheet_block *left, *right;
};

// What a report says of a node.
struct lw_node_outcome {
    bool is_known;
    int64_t runs, skipped;
    int64_t iterations;     // of an outermost loop
    double seconds;         // 0 if it was not timed
    const char *bottleneck; // of an outermost loop, or NULL
    bool failed, warned;
    bool skipped_for_error;
};

// All that the sheet knows of one node.
struct lw_sheet_node {
    const struct lw_node *shown_as; // itself, or the node that stands for it
    struct lw_sheet_block *block;   // NULL for a frame, and for a node that is not shown
    bool holds_nodes;
    struct lw_sheet_frame *frames[2]; // outside and inside the implied loop, which may split a call
    bool uses_device;                 // of a call: whether any of its nodes does
    LW_LIST(size_t) problems;         // by number
    struct lw_node_outcome outcome;
};

struct lw_sheet {
    struct lw_arena *arena;
    const struct lw_graph *graph;
    bool expanded;

    struct lw_sheet_node *nodes; // by node index
    struct lw_sheet_frame root;
    size_t frame_count;
    LW_LIST(struct lw_sheet_block *) blocks;
    LW_LIST(struct lw_sheet_link) links;
    LW_LIST(struct lw_spacer) spacers;
    size_t widest_bundle; // roughly the most links that end in one column

    // Many inserted resources would bury the data path under their wires. They then stand apart in
    // this frame, and terminals name them. With only a few, it is NULL.
    struct lw_sheet_frame *resource_frame;

    // The errors of the check, numbered from 1. Only the first few are marked and listed.
    LW_LIST(const struct lw_diagnostic *) problems;
    size_t further_problems;

    const char *run_summary;            // NULL without a report
    const char *run_error;              // NULL unless the run failed
    LW_LIST(const char *) run_warnings; // the first few
};

static inline struct lw_sheet_node *lw_sheet_node_of(const struct lw_sheet *sheet,
                                                     const struct lw_node *node)
{
    return &sheet->nodes[node->index];
}

// Makes the frames and the nodes' blocks.
void lw_sheet_open(struct lw_sheet *sheet, const struct lw_graph *graph, bool expanded);

// False if the sheet has too much to read, or to lay out in good time.
bool lw_sheet_fits(const struct lw_sheet *sheet, struct lw_error *error);

// The block where a wire into or out of the node ends; for a frame, its entry or exit.
struct lw_sheet_block *lw_sheet_block_for(struct lw_sheet *sheet, const struct lw_node *node,
                                          enum lw_block_kind end);

struct lw_sheet_block *lw_sheet_add_block(struct lw_sheet *sheet, enum lw_block_kind kind,
                                          const struct lw_node *node, struct lw_sheet_frame *frame);

// The terminal with that kind and name on this side of its block, added if it is new.
struct lw_terminal *lw_sheet_terminal(struct lw_sheet *sheet, lw_terminal_list *side,
                                      struct lw_terminal wanted);

bool lw_block_is_inside(const struct lw_sheet_block *block, const struct lw_sheet_frame *frame);

// The Subgraph node in whose file the node is written, or NULL.
const struct lw_node *lw_sheet_caller(const struct lw_sheet *sheet, const struct lw_node *node);

bool lw_same_position(struct lw_position a, struct lw_position b);

// The steps after lw_sheet_open, in order.
void lw_sheet_mark_problems(struct lw_sheet *sheet, const struct lw_diagnostics *diagnostics);
void lw_sheet_link(struct lw_sheet *sheet);
void lw_sheet_arrange(struct lw_sheet *sheet);
void lw_sheet_dig_tunnels(struct lw_sheet *sheet);

bool lw_sheet_has_problem_at(const struct lw_sheet *sheet, struct lw_position at);

// Reads the report of a run onto the sheet. Sets `*unreported_id` to the id of a node that the
// report does not know, or to NULL.
bool lw_sheet_read_report(struct lw_sheet *sheet, const char *path, const char **unreported_id,
                          struct lw_error *error);

// "12 runs, 1 skipped" or "12 iterations, 3.4 ms".
struct lw_phrase lw_outcome_phrase(const struct lw_node_outcome *outcome);

// A sheet in Graphviz's DOT language. Names in it are numbers, so no user's text is ever syntax.
const char *lw_sheet_dot(const struct lw_sheet *sheet);
