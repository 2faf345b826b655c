// Reads a graph file: YAML, controls, parameters and wires.
#pragma once

#include "graph/document.h"
#include "graph/graph.h"

struct lw_load {
    const char *path;
    const char *text; // if not NULL, the file's contents, and `path` only names them

    struct lw_strings settings; // each NAME=VALUE, as for --set; a later one wins
    const struct lw_registry *registry;
    bool may_be_subgraph; // an Input may then lack its dtype or shape, but nothing can run
};

// Reports every problem that it finds and goes on, marking the nodes concerned as broken.
// A node is also broken, with only a data error, if its rate() or shape() cannot read the file.
// NULL if there is no graph to check any further. Call under a guard of the diagnostics' arena,
// in which the graph lives.
struct lw_graph *lw_graph_load(const struct lw_load *load, struct lw_diagnostics *diagnostics);

// Gives a YAML value the parameter's type and fills its field in `config`, or reports what
// `subject` must be and returns false. Controls are already substituted.
bool lw_param_set(const struct lw_param *param, const struct lw_yaml *value, void *config,
                  const char *subject, struct lw_diagnostics *diagnostics);

// Fills the fields that have a default. False if the table has one that its own parameter refuses.
bool lw_params_preset(const struct lw_param *params, void *config, struct lw_arena *arena);

// Reads an array that is written out as a number or as lists within lists. False after saying what
// is wrong with `subject`.
bool lw_read_literal_array(const struct lw_yaml *value, struct lw_literal_array *array,
                           const char *subject, struct lw_diagnostics *diagnostics);
