// Replaces $name, $(expression) and $$ in the values of a graph.
#pragma once

#include "formula/syntax.h"
#include "graph/controls.h"

// The controls and data files that a $name or a $(…) can refer to.
struct lw_scope {
    struct lw_diagnostics *diagnostics;
    const struct lw_registry *registry;
    struct lw_controls controls;
    struct lw_names files;    // the data files described so far, by path
    struct lw_yaml_size size; // of the graph, as far as it is expanded
};

// The value with its controls in place, or an invalid one.
const struct lw_yaml *lw_substitute(struct lw_scope *scope, const struct lw_yaml *value);

// As lw_substitute, but $(iteration) may stand in a text, and cuts it into `pieces`.
const struct lw_yaml *lw_substitute_template(struct lw_scope *scope, const struct lw_yaml *value);

// For a key that takes only text: NULL if `subject` is anything else, or after an error.
const char *lw_substitute_text(struct lw_scope *scope, const struct lw_yaml *value,
                               const char *subject);

// Works out a $(…): an expression over controls and the headers of data files.

// What stands after a '$', without the parentheses round it.
struct lw_reference {
    struct lw_scope *scope;
    const struct lw_yaml *scalar; // the scalar that holds it
    size_t offset;                // of `text` within the scalar's text
    const char *text;
};

// Both give NULL after an error.
const struct lw_syntax *lw_reference_parse(const struct lw_reference *reference);
const struct lw_yaml *lw_calculate(const struct lw_reference *reference,
                                   const struct lw_syntax *tree);
