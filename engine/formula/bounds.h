// The values that an integer term can take, and the dtype that holds them.
#pragma once

#include "formula/promotion.h"

// For a term of an integer dtype, or of bool.
struct lw_bounds lw_typed_bounds(struct lw_typed term);

// The bounds of a result if nothing wraps round. Unknown for a kind that has no rule. A unary kind
// ignores `b`.
struct lw_bounds lw_bounds_after(enum lw_expr_kind kind, struct lw_bounds a, struct lw_bounds b);

struct lw_bounds lw_bounds_union(struct lw_bounds a, struct lw_bounds b);

// The narrowest integer dtype that holds the bounds and is no narrower than `least`, with the same
// signedness if possible. If none holds them, a dtype of 64 bits.
enum lw_dtype lw_bounds_dtype(struct lw_bounds bounds, enum lw_dtype least);
