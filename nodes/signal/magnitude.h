#pragma once

#include "formula/expr.h"

// The square of the absolute value of a floating `x`, without taking a root.
const struct lw_expr *lw_squared_magnitude(struct lw_arena *arena, const struct lw_expr *x);
