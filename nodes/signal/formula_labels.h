// The labels of a Formula's result that depend on what it computes.
#pragma once

#include "formula/typing.h"
#include "node/infer.h"

// The inputs are in the order of the scope's. The result has its shape and its merged axes.

// Sets the result's units, and whether it is a power. False, with a problem and a fix, if the
// formula adds or compares unlike units.
bool lw_formula_label_values(struct lw_arena *arena, const struct lw_formula *formula,
                             const struct lw_formula_scope *scope,
                             const struct lw_argument *const *inputs, struct lw_array *result,
                             struct lw_syntax_error *error, const char **fix);

// Leaves a centre frequency, or the times that a spectrum stands for, only where they stay true.
void lw_formula_label_phase(struct lw_arena *arena, const struct lw_formula *formula,
                            const struct lw_formula_scope *scope,
                            const struct lw_argument *const *inputs, struct lw_array *result);
