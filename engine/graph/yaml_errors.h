// Reports YAML that is invalid, or that does not mean what its author meant, in the author's terms.
#pragma once

#include <yaml.h>

#include "graph/document.h"

struct lw_yaml_source {
    const char *file; // or NULL
    const char *text;
    size_t length;
    struct lw_diagnostics *diagnostics;
};

struct lw_position lw_yaml_mark(const struct lw_yaml_source *source, yaml_mark_t mark);

// Reports why the parser stopped.
void lw_explain_yaml_error(const struct lw_yaml_source *source, const yaml_parser_t *parser);

// Reports, and makes invalid, a scalar of `length` bytes that an editor or an escape has spoilt.
void lw_check_scalar(struct lw_yaml *scalar, size_t length, struct lw_diagnostics *diagnostics);

// Reports keys that have no value, and gives them invalid values. In a map written with braces, it
// drops keys that are only the rest of a value that a comma split.
void lw_check_values(struct lw_yaml *map, bool braces, struct lw_diagnostics *diagnostics);
