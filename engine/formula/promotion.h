// NumPy 2's rules for the dtype in which two values meet.
#pragma once

#include "formula/expr.h"
#include "formula/literal.h"

// The range of an integer term. A long double holds every integer of 64 bits.
struct lw_bounds {
    bool are_known;
    long double low, high;
};

// A weak value is like a number of Python's: it is computed in 64 bits, and takes the width of the
// first strong value that it meets.
struct lw_typed {
    const struct lw_expr *expr; // NULL after an error
    bool weak;

    // Set for an integer that was widened so that it cannot wrap round. `narrow` is NumPy's dtype
    // for it, and is what counts when it meets a floating-point value.
    bool is_widened;
    enum lw_dtype narrow;
    struct lw_bounds bounds;
};

// A term with no bounds but those of its dtype.
struct lw_typed lw_typed_of(const struct lw_expr *expr, bool weak);

enum lw_dtype lw_typed_narrow(struct lw_typed term);

// Records that NumPy would give the term the dtype `narrow`.
struct lw_typed lw_typed_widened(struct lw_typed term, enum lw_dtype narrow);

// Signed or unsigned; bool is neither.
bool lw_dtype_is_integer(enum lw_dtype dtype);

// For an integer dtype or bool.
bool lw_dtype_holds(enum lw_dtype dtype, int64_t integer);

// As numpy.promote_types.
enum lw_dtype lw_promote(enum lw_dtype a, enum lw_dtype b);

// As numpy.result_type. Two weak terms stay at 64 bits.
enum lw_dtype lw_typed_promote_narrow(struct lw_typed a, struct lw_typed b);

// As lw_typed_promote_narrow, but an integer result is wide enough for widened terms.
enum lw_dtype lw_typed_promote(struct lw_typed a, struct lw_typed b);

struct lw_typed lw_typed_literal(struct lw_arena *arena, struct lw_scalar value);

// False unless the term is a real literal. An integer past 63 bits comes as a real.
bool lw_typed_is_literal(struct lw_typed term, struct lw_scalar *value);

// False for an integer literal that an integer `dtype` cannot hold.
bool lw_typed_fits(struct lw_typed term, enum lw_dtype dtype);

// The term in a dtype that it was promoted to. An integer that is too wide wraps round.
const struct lw_expr *lw_typed_as(struct lw_arena *arena, struct lw_typed term,
                                  enum lw_dtype dtype);

// The values that an integer term can take, and the dtype that holds them.

// For a term of an integer dtype, or of bool.
struct lw_bounds lw_typed_bounds(struct lw_typed term);

// The bounds of a result if nothing wraps round. Unknown for a kind that has no rule. A unary kind
// ignores `b`.
struct lw_bounds lw_bounds_after(enum lw_expr_kind kind, struct lw_bounds a, struct lw_bounds b);

struct lw_bounds lw_bounds_union(struct lw_bounds a, struct lw_bounds b);

// The narrowest integer dtype that holds the bounds and is no narrower than `least`, with the same
// signedness if possible. If none holds them, a dtype of 64 bits.
enum lw_dtype lw_bounds_dtype(struct lw_bounds bounds, enum lw_dtype least);
