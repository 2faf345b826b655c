// A graph's controls: the values that whoever runs it may set.
#pragma once

#include "base/containers.h"
#include "graph/vocabulary.h"

struct lw_bound {
    const struct lw_yaml *written; // NULL for no bound
    struct lw_scalar number;
};

struct lw_control {
    const char *name, *subject, *help;
    struct lw_position at;
    const struct lw_yaml *value; // NULL while it has none
    bool set;                    // from outside any file, so that its value has no place
    struct lw_bound min, max;
};

struct lw_controls {
    struct lw_names by_name; // each a struct lw_control
    lw_vocabulary names;
    bool are_unknown; // after an error, so that any name may be one of them
};

// Reads the `controls` map, which may be NULL.
struct lw_controls lw_controls_declare(const struct lw_yaml *map,
                                       struct lw_diagnostics *diagnostics);

// As lw_controls_declare, and applies each NAME=VALUE of `settings`.
struct lw_controls lw_controls_read(const struct lw_yaml *map, struct lw_strings settings,
                                    const char *file, struct lw_diagnostics *diagnostics);

// As lw_controls_read, for a subgraph whose call sets them in the map `settings`, which may be
// NULL.
struct lw_controls lw_controls_of_call(const struct lw_yaml *map, const struct lw_yaml *settings,
                                       const char *file, struct lw_diagnostics *diagnostics);

// NULL if there is no such control. The value is invalid if the control has no usable one.
const struct lw_yaml *lw_control_value(const struct lw_controls *controls, const char *name);

// Reports that there is no control of that name.
void lw_control_unknown(const struct lw_controls *controls, const char *name, struct lw_position at,
                        struct lw_diagnostics *diagnostics);
