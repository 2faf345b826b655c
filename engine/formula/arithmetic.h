// Operators on single numbers, as Python has them, but with integers of 63 bits and a sign.
#pragma once

#include "formula/syntax.h"

// Applies an operator from LW_SYNTAX_EQUAL on; a comparison gives 0 or 1. Returns NULL, or why
// there is no result.
const char *lw_arithmetic(enum lw_syntax_kind operation, struct lw_scalar a, struct lw_scalar b,
                          struct lw_scalar *result);
