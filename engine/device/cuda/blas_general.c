// GEMM, the one routine that cuBLAS runs over a strided batch.
#include "device/cuda/blas.h"

// The distance between a view's matrices. With a batch of one, that is the iteration stride.
static int64_t matrix_stride(const struct lw_op *op, const struct lw_view *view)
{
    return op->output.shape.extent[0] == 1 ? view->iteration_stride : view->stride[0];
}

static bool is_evenly_spaced(const struct lw_op *op, const struct lw_view *view)
{
    return view->iteration_stride == op->output.shape.extent[0] * matrix_stride(op, view);
}

// cuBLAS is column-major and so sees every matrix transposed: it is asked for C' = B' A'.
static cublasStatus_t multiply(const struct cuda_prepared *prepared,
                               const struct lw_bindings *bindings, int64_t first,
                               int64_t iterations)
{
    const struct lw_op *op = prepared->op;
    const struct cuda_blas *blas = prepared->queue->blas;
    const struct cuda_blas_settings *gemm = prepared->state;
    const struct lw_view *a = &op->inputs[0];
    const struct lw_view *b = &op->inputs[1];
    const void *a_start = cuda_address(bindings->inputs[0], a, first);
    const void *b_start = cuda_address(bindings->inputs[1], b, first);
    void *c_start = cuda_address(bindings->outputs[0], &op->output, first);
    int64_t batch = op->output.shape.extent[0] * iterations;
    int64_t rows = op->output.shape.extent[1];
    int64_t columns = op->output.shape.extent[2];
    int64_t inner = a->shape.extent[op->blas.op_a == LW_BLAS_AS_IS ? 2 : 1];

    if (batch == 1)
        return blas->cublasGemmEx_64(blas->handle, cuda_blas_operation(op->blas.op_b),
                                     cuda_blas_operation(op->blas.op_a), columns, rows, inner,
                                     &gemm->alpha, b_start, gemm->type, b->shape.extent[2], a_start,
                                     gemm->type, a->shape.extent[2], &gemm->beta, c_start,
                                     gemm->type, columns, gemm->compute, CUBLAS_GEMM_DEFAULT);
    return blas->cublasGemmStridedBatchedEx_64(
        blas->handle, cuda_blas_operation(op->blas.op_b), cuda_blas_operation(op->blas.op_a),
        columns, rows, inner, &gemm->alpha, b_start, gemm->type, b->shape.extent[2],
        matrix_stride(op, b), a_start, gemm->type, a->shape.extent[2], matrix_stride(op, a),
        &gemm->beta, c_start, gemm->type, columns, rows * columns, batch, gemm->compute,
        CUBLAS_GEMM_DEFAULT);
}

cublasStatus_t cuda_blas_general(const struct cuda_prepared *prepared,
                                 const struct lw_bindings *bindings)
{
    const struct lw_op *op = prepared->op;
    bool one_batch = is_evenly_spaced(op, &op->inputs[0]) && is_evenly_spaced(op, &op->inputs[1]);
    int64_t together = one_batch ? bindings->iterations : 1;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int64_t first = 0; first < bindings->iterations && !status; first += together)
        status = multiply(prepared, bindings, first, together);
    return status;
}
