// The loader's state. The graph's own file has a namespace of ids, and so does each call of a
// subgraph. All of them add their nodes to one flat graph.
#pragma once

#include "graph/graph.h"
#include "graph/substitute.h"

struct lw_loader {
    struct lw_graph *graph;
    struct lw_arena *arena;
    struct lw_diagnostics *diagnostics;
    struct lw_scope scope; // with the controls of the file that is being read
    lw_vocabulary types;
    struct lw_names keys_by_type;
    struct lw_names subgraphs; // the files parsed so far, by identity
    int depth;                 // the loops and calls round the node that is being read
    bool may_be_subgraph;      // as the load asks
    bool needs_caller;         // the graph's own file has an Input that no program can push to
};

// A node as its own file knows it.
struct lw_local_node {
    const char *id; // without the prefix `call.`
    struct lw_node *node;
    struct lw_namespace *called; // for a Subgraph whose file could be read
};

// A wire may name a node further down, so wires are joined when every node is there.
struct lw_pending_wire {
    const struct lw_local_node *to;
    const struct lw_port *port;
    const struct lw_yaml *from;
    const char *subject;
    const struct lw_yaml_entry *entry; // on a port that takes a map
};

struct lw_namespace {
    struct lw_loader *loader;
    const char *path;
    const char *identity; // NULL for a graph that is given as text

    // Both are NULL for the graph's own file.
    const struct lw_namespace *caller;
    struct lw_node *call;

    LW_LIST(struct lw_local_node *) locals;
    struct lw_names by_id;
    lw_vocabulary ids, inputs, outputs;
    LW_LIST(struct lw_pending_wire) wires;
    struct lw_node *end; // waits for all the call's nodes; NULL until a wire needs it
};

// The loader's steps. Each that returns bool gives false if a limit was passed, which leaves the
// graph incomplete.

// Adds the nodes of a `nodes` map, and of the loops and subgraphs among them.
bool lw_read_nodes(struct lw_namespace *space, const struct lw_yaml *map, struct lw_node *loop);

// Whether a `nodes` map has an Input that leaves its dtype or shape to a caller.
bool lw_needs_caller(const struct lw_registry *registry, const struct lw_yaml *map);

// Reads the file that a Subgraph names. `controls` is the call's map of settings, or NULL.
bool lw_call_subgraph(struct lw_namespace *caller, struct lw_local_node *call,
                      const struct lw_text *file, const struct lw_yaml *controls);

// Joins the wires of the namespace and of the subgraphs that it calls.
bool lw_join_wires(struct lw_namespace *space);
