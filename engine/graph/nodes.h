// Makes a graph's nodes and wires from its `nodes` map.
#pragma once

#include "graph/graph.h"
#include "graph/substitute.h"

// False if a limit was passed, and the graph is incomplete.
bool lw_read_nodes(struct lw_graph *graph, const struct lw_yaml *map, struct lw_scope *scope);
