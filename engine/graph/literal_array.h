// Reads an array that is written out as a number or as lists within lists.
#pragma once

#include "graph/document.h"

// False after saying what is wrong with `subject`.
bool lw_read_literal_array(const struct lw_yaml *value, struct lw_literal_array *array,
                           const char *subject, struct lw_diagnostics *diagnostics);
