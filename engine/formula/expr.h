// The typed expression that a map op computes for each element. Trees are immutable.
#pragma once

#include "base/arena.h"
#include "base/dtype.h"

enum lw_expr_kind {
    LW_EXPR_INPUT,    // the element of the op's input number `input`
    LW_EXPR_CONSTANT, // `constant`, as LW_EXPR_CAST would give it from c128

    // To an integer: round half to even, saturate, NaN gives 0. To bool: whether it is not zero.
    // From complex to any other kind but bool: of the real part.
    LW_EXPR_CAST,

    LW_EXPR_SWAP_BYTES, // the other byte order; each part of a complex number for itself
    LW_EXPR_COMPLEX,    // from a real and an imaginary part of one real dtype
    LW_EXPR_ADD,        // both arguments have the result's dtype, which is floating
    LW_EXPR_SCALE,      // a floating value, or each part of it, times a real of its precision
};

struct lw_expr {
    enum lw_expr_kind kind;
    enum lw_dtype dtype;
    const struct lw_expr *args[2]; // NULL after the last
    size_t input;
    struct lw_number constant;
};

const struct lw_expr *lw_expr_input(struct lw_arena *arena, size_t input, enum lw_dtype dtype);
const struct lw_expr *lw_expr_constant(struct lw_arena *arena, struct lw_number constant,
                                       enum lw_dtype dtype);
const struct lw_expr *lw_expr_complex(struct lw_arena *arena, const struct lw_expr *real,
                                      const struct lw_expr *imag);

// These give `x` itself where they would change nothing.
const struct lw_expr *lw_expr_cast(struct lw_arena *arena, const struct lw_expr *x,
                                   enum lw_dtype dtype);
const struct lw_expr *lw_expr_swap_bytes(struct lw_arena *arena, const struct lw_expr *x);
const struct lw_expr *lw_expr_offset(struct lw_arena *arena, const struct lw_expr *x,
                                     struct lw_number addend);
const struct lw_expr *lw_expr_scale(struct lw_arena *arena, const struct lw_expr *x, double factor);
