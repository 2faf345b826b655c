// NumPy 2's rules for the dtype in which two values meet.
#pragma once

#include "formula/expr.h"
#include "formula/literal.h"

// A weak value is like a number of Python's: it is computed in 64 bits, and takes the width of the
// first strong value that it meets.
struct lw_term {
    const struct lw_expr *expr; // NULL after an error
    bool weak;
};

// Signed or unsigned; bool is neither.
bool lw_dtype_is_integer(enum lw_dtype dtype);

// For an integer dtype or bool.
bool lw_dtype_holds(enum lw_dtype dtype, int64_t integer);

// As numpy.promote_types.
enum lw_dtype lw_promote(enum lw_dtype a, enum lw_dtype b);

// As numpy.result_type. Two weak terms stay at 64 bits.
enum lw_dtype lw_term_promote(struct lw_term a, struct lw_term b);

struct lw_term lw_term_literal(struct lw_arena *arena, struct lw_scalar value);

// False unless the term is a real literal. An integer past 63 bits comes as a real.
bool lw_term_is_literal(struct lw_term term, struct lw_scalar *value);

// False for an integer literal that an integer `dtype` cannot hold.
bool lw_term_fits(struct lw_term term, enum lw_dtype dtype);

// The term in a dtype that it was promoted to. An integer that is too wide wraps round.
const struct lw_expr *lw_term_as(struct lw_arena *arena, struct lw_term term, enum lw_dtype dtype);
