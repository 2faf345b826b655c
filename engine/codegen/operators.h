// The operators of formula/expr.h as kernel source.
#pragma once

#include "codegen/source.h"
#include "formula/expr.h"

// Defines the functions that operators call on this dtype.
void lw_source_add_functions(struct lw_buffer *source, enum lw_dtype dtype);

// Whether the node is an operator that calls one, on its first argument's dtype.
bool lw_operator_calls_function(const struct lw_expr *node);

// Whether the node is an operator that a device without double precision cannot do in software.
bool lw_operator_needs_doubles(const struct lw_expr *node);

// Writes the operator's value. `args` are the names of variables.
void lw_source_add_operator(struct lw_buffer *source, const struct lw_expr *node,
                            const char *const *args);
