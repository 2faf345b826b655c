// The BLAS op.
#pragma once

#include "base/dtype.h"

enum lw_blas_routine {
    LW_BLAS_GEMM
};
enum lw_blas_operand {
    LW_BLAS_AS_IS,
    LW_BLAS_TRANSPOSE,
    LW_BLAS_ADJOINT
};

// output = alpha * op_a(a) * op_b(b) + beta * c, all of one floating dtype.
// Views are [batch, rows, columns] with dense matrices; a and b have a batch stride of one matrix
// or 0. The inputs are a, b and, unless beta is 0, a dense c. The inner length is never 0.
struct lw_blas {
    enum lw_blas_routine routine;
    enum lw_blas_operand op_a, op_b;
    struct lw_number alpha, beta;
    bool tf32; // may round f32 and c64 products to a 10-bit mantissa
};
