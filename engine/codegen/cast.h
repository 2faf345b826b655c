// LW_EXPR_CAST as kernel source.
#pragma once

#include "base/arena.h"
#include "base/dtype.h"

// `x` is a variable's name.
const char *lw_source_cast(struct lw_arena *arena, const char *x, enum lw_dtype from,
                           enum lw_dtype to);
