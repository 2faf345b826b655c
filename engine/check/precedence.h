// Which node must run before which, and an order that holds all of it. A loop runs as a whole, so
// an edge that crosses its border binds the loop itself.
#pragma once

#include "graph/graph.h"

struct lw_edge {
    struct lw_node *before, *after;

    // For an edge from one of the engine's rules: the node that it is about, and the function that
    // reports a conflict with the wires. Both are NULL for a wire.
    const struct lw_node *subject;
    void (*explain)(struct lw_diagnostics *diagnostics, const struct lw_edge *edge);

    struct lw_position at;     // of a wire
    struct lw_node *from, *to; // `before` and `after`, lifted to their common loop
    bool cut;                  // reported as part of a cycle, and no longer held
};

typedef LW_LIST(struct lw_edge *) lw_edge_list;

struct lw_vertex {
    lw_edge_list incoming, outgoing;
    size_t position; // in the order
    size_t waiting;  // while sorting, the incoming edges that are not yet met
    bool placed;
    size_t visit; // the latest search that came here
    struct lw_edge *reached_by;
};

struct lw_precedence {
    struct lw_graph *graph;
    struct lw_vertex *vertices; // by node index
    lw_node_list order;         // a loop's own nodes follow it
    size_t visits;
    LW_LIST(struct lw_vertex *) open; // the search's queue, kept for reuse
};

struct lw_precedence *lw_precedence_of_wires(struct lw_graph *graph);

// Takes `before`, `after` and the reason from `edge`.
void lw_precedence_add(struct lw_precedence *precedence, struct lw_edge edge);

// Sets the order: acquiring nodes as early and releasing ones as late as they can be, the rest by
// id, but outermost loops after the others if a host program pushes or pulls. Reports and cuts each
// cycle; a wire that is cut leaves the graph and breaks its node.
void lw_precedence_sort(struct lw_precedence *precedence, struct lw_diagnostics *diagnostics);

// Whether a path of wires leads from one node to the other. Needs the order.
bool lw_precedence_is_wired(struct lw_precedence *precedence, struct lw_node *before,
                            struct lw_node *after);

// What the sort does when every node that is left waits for another. Both functions give the node
// whose incoming edges they cut.

// Reports a cycle that holds `stuck` up, and cuts it.
struct lw_node *lw_cut_cycle(struct lw_precedence *precedence, struct lw_node *stuck,
                             struct lw_diagnostics *diagnostics);

// Cuts every edge that `stuck` waits for, and reports nothing.
struct lw_node *lw_cut_all_edges(struct lw_precedence *precedence, struct lw_node *stuck);
