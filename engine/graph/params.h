// Gives a YAML value the type of the parameter that it sets.
#pragma once

#include "graph/document.h"

// Fills the parameter's field in `config`, or reports what `subject` must be and returns false.
// Controls are already substituted.
bool lw_param_set(const struct lw_param *param, const struct lw_yaml *value, void *config,
                  const char *subject, struct lw_diagnostics *diagnostics);

// Fills the fields that have a default. False if the table has one that its own parameter refuses.
bool lw_params_preset(const struct lw_param *params, void *config, struct lw_arena *arena);
