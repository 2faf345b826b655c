// The work that a back end does. An op describes arithmetic and layout; memory comes with each
// call.
//
// An op never changes its inputs, unless `in_place`, and writes every element of its output.
// The output is dense, starts its memory, and has its iterations back to back. It is never empty:
// the engine drops such work.
#pragma once

#include "formula/expr.h"
#include "op/view.h"

enum {
    LW_MAX_INPUTS = 16
};

enum lw_op_kind {
    LW_OP_COPY,
    LW_OP_MAP,
    LW_OP_FFT,
    LW_OP_BLAS
};

// One dense input of the output's size in bytes.
enum lw_copy {
    LW_COPY_TO_DEVICE,
    LW_COPY_TO_HOST,
    LW_COPY_WITHIN
};

// One dense input at offset 0. Transforms the last `size.rank` axes, with no scaling, as numpy.fft
// does. A real input makes it real to complex, and a real output complex to real; the latter
// takes any input, Hermitian or not, as numpy.fft.irfftn does.
struct lw_fft {
    struct lw_shape size; // the lengths on the real side, if there is one
    bool inverse;
};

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

struct lw_op {
    enum lw_op_kind kind;
    struct lw_view output;
    const struct lw_view *inputs;
    size_t input_count;
    int64_t iterations; // the most that one call runs

    // The output has the memory of an input whose view coincides with its own: a map's, a complex
    // FFT's, or c.
    bool in_place;

    union {
        enum lw_copy copy;
        const struct lw_expr *map; // every input has the output's shape, and any strides
        struct lw_fft fft;
        struct lw_blas blas;
    };
};
