// What formula/expr.h asks of each operator, for one element and in wider arithmetic.
#pragma once

#include "formula/expr.h"
#include "op/element.h"

// The value as the dtype would hold it after LW_EXPR_CAST.
number reference_cast(enum lw_dtype dtype, number value);

// For the kinds from LW_EXPR_ADD on, with arguments of `dtype`. Floating results are not rounded.
number reference_operator(enum lw_expr_kind kind, enum lw_dtype dtype, number a, number b);

// The low bits of an integer, as the dtype would hold them.
number reference_wrap(enum lw_dtype dtype, unsigned __int128 bits);
