// Loads graphs over a small registry: Probe, Sink, Clear, Loop and Free.
#pragma once

#include "graph/load.h"
#include "support/suite.h"

struct tone {
    double level;
    int64_t turns;
};

// Probe has one optional parameter of each kind.
struct probe {
    bool flag;
    int64_t count, limit;
    double rate;
    struct lw_number gain;
    int mode;
    enum lw_dtype dtype;
    struct lw_shape shape, size;
    const char *text;
    struct lw_strings names;
    struct lw_template message;
    double offset;
    int64_t axis;
    struct lw_shape axes;
    struct lw_literal_array array;
    struct lw_text source;
    struct lw_records tones;
};

struct loaded {
    struct lw_graph *graph;
    struct lw_diagnostics diagnostics;
    const char *printed;
};

// The file is "g.yaml", and is read if `text` is NULL. `settings` is NULL or ends with NULL.
struct loaded load(const char *text, const char *const *settings);

// A graph with `nodes` from line 2, column 9, and `controls` from line 3, column 12.
const char *graph_text(const char *nodes, const char *controls);

// The same with one Probe, 'p', whose `keys` start at line 2, column 26.
const char *probe_text(const char *keys, const char *controls);

const struct lw_node *node_of(const struct loaded *loaded, const char *id);

// The config of 'p', in a graph that must have no fault.
const struct probe *probe_of(struct loaded loaded);

// There is exactly one diagnostic, and it has these words.
void assert_one_error(struct loaded loaded, const char *words);
