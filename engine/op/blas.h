// The BLAS op: the nine routines of level 3, row-major, on operands of one floating dtype.
#pragma once

#include "base/dtype.h"

// Below, a and b stand for op_a(a) and op_b(b); ' transposes, and * also conjugates.
enum lw_blas_routine {
    LW_BLAS_GEMM, // alpha a b + beta c

    // These have a square a, read one triangle of it, and put it on either side of b.
    LW_BLAS_SYMM, // alpha a b + beta c
    LW_BLAS_HEMM, // as SYMM; the imaginary parts of a's diagonal count as 0
    LW_BLAS_TRMM, // alpha a b
    LW_BLAS_TRSM, // alpha inverse(a) b

    // The rank updates compute one triangle. The other is c's, or 0 if there is no c.
    LW_BLAS_SYRK,  // alpha a a' + beta c
    LW_BLAS_HERK,  // alpha a a* + beta c, with a real alpha and beta
    LW_BLAS_SYR2K, // alpha a b' + alpha b a' + beta c
    LW_BLAS_HER2K, // alpha a b* + conj(alpha) b a* + beta c, with a real beta
};
enum lw_blas_operand {
    LW_BLAS_AS_IS,
    LW_BLAS_TRANSPOSE,
    LW_BLAS_ADJOINT
};
enum lw_blas_side {
    LW_BLAS_LEFT,
    LW_BLAS_RIGHT
};
enum lw_blas_triangle {
    LW_BLAS_LOWER,
    LW_BLAS_UPPER
};
enum lw_blas_diagonal {
    LW_BLAS_STORED_DIAGONAL,
    LW_BLAS_UNIT_DIAGONAL
};

// Views are [batch, rows, columns] with dense matrices; a and b have a batch stride of one matrix
// or 0, except that TRSM's b is dense. The inputs are a, b and, unless beta is 0, a dense c; SYRK
// and HERK take a again for b. The inner length is never 0.
//
// SYMM and HEMM take no op, and only GEMM takes op_b. A rank update applies op_a to a and b alike,
// and it is LW_BLAS_AS_IS or the routine's own lw_blas_reflection.
struct lw_blas {
    enum lw_blas_routine routine;
    enum lw_blas_operand op_a, op_b;
    enum lw_blas_side side;
    enum lw_blas_triangle triangle; // as it is stored, before any op
    enum lw_blas_diagonal diagonal; // of TRMM and TRSM
    struct lw_number alpha, beta;
    bool tf32; // GEMM may round f32 and c64 products to a 10-bit mantissa
};

static inline bool lw_blas_has_c(const struct lw_blas *blas)
{
    return blas->beta.real != 0 || blas->beta.imag != 0;
}

static inline bool lw_blas_is_triangular(const struct lw_blas *blas)
{
    return blas->routine == LW_BLAS_TRMM || blas->routine == LW_BLAS_TRSM;
}

static inline bool lw_blas_is_rank_update(const struct lw_blas *blas)
{
    return blas->routine >= LW_BLAS_SYRK;
}

// These take complex operands only.
static inline bool lw_blas_is_hermitian(const struct lw_blas *blas)
{
    return blas->routine == LW_BLAS_HEMM || blas->routine == LW_BLAS_HERK ||
           blas->routine == LW_BLAS_HER2K;
}

// The transposition that leaves the routine's symmetric or Hermitian matrix unchanged.
static inline enum lw_blas_operand lw_blas_reflection(const struct lw_blas *blas)
{
    return lw_blas_is_hermitian(blas) ? LW_BLAS_ADJOINT : LW_BLAS_TRANSPOSE;
}
