// cuBLAS takes over 0.1 s to load, so it is loaded for the first op that needs it.
#include <cublas_v2.h>
#include <stdlib.h>
#include <string.h>

#include "device/cuda/state.h"
#include "device/cuda/status.h"
#include "device/cuda/symbols.h"

enum {
    HOPPER = 90,
    WORKSPACE_FROM_HOPPER = 32 << 20,
    WORKSPACE_BEFORE_HOPPER = 4 << 20,
};

// One for each queue, which keeps results repeatable however queues overlap.
struct cuda_blas {
    CUDA_FUNCTION(cublasCreate);
    CUDA_FUNCTION(cublasDestroy);
    CUDA_FUNCTION(cublasSetStream);
    CUDA_FUNCTION(cublasSetWorkspace);
    CUDA_FUNCTION(cublasGetStatusName);
    CUDA_FUNCTION(cublasGetStatusString);
    CUDA_FUNCTION(cublasGemmEx_64);
    CUDA_FUNCTION(cublasGemmStridedBatchedEx_64);
    cublasHandle_t handle;
    void *workspace;
};

// A real number is read from the start of the complex one.
union scalar {
    cuFloatComplex in_f32;
    cuDoubleComplex in_f64;
};

struct gemm {
    cudaDataType type;
    cublasComputeType_t compute;
    union scalar alpha, beta;
};

static bool check(const struct cuda_blas *blas, cublasStatus_t result, const char *action,
                  struct lw_error *error)
{
    if (result == CUBLAS_STATUS_SUCCESS)
        return true;
    struct cuda_library_status status = {
        .name = blas->cublasGetStatusName(result),
        .cause = blas->cublasGetStatusString(result),
        .code = result == CUBLAS_STATUS_ALLOC_FAILED ? LW_CODE_OUT_OF_MEMORY : LW_CODE_BLAS,
        .vague = result != CUBLAS_STATUS_INVALID_VALUE && result != CUBLAS_STATUS_NOT_SUPPORTED,
    };
    cuda_set_library_error(error, status, action);
    return false;
}

void cuda_blas_destroy(struct cuda_blas *blas)
{
    if (!blas)
        return;
    if (blas->handle)
        (void)blas->cublasDestroy(blas->handle);
    cuda_ignore(cudaFree(blas->workspace));
    free(blas);
}

static bool load(struct cuda_blas *blas, struct lw_error *error)
{
    const struct cuda_symbol symbols[] = {
        CUDA_SYMBOL(blas, cublasCreate),        CUDA_SYMBOL(blas, cublasDestroy),
        CUDA_SYMBOL(blas, cublasSetStream),     CUDA_SYMBOL(blas, cublasSetWorkspace),
        CUDA_SYMBOL(blas, cublasGetStatusName), CUDA_SYMBOL(blas, cublasGetStatusString),
        CUDA_SYMBOL(blas, cublasGemmEx_64),     CUDA_SYMBOL(blas, cublasGemmStridedBatchedEx_64),
    };
    void *library = cuda_load_library(error, "libcublas.so.%d", CUBLAS_VER_MAJOR);
    return library && cuda_find_symbols(library, symbols, LW_COUNT(symbols), error);
}

// Setting the stream discards the workspace, so it comes first.
static bool start(struct cuda_blas *blas, const struct cuda_prepared *prepared,
                  struct lw_error *error)
{
    const char *action = "start cuBLAS";
    size_t bytes =
        prepared->device->architecture >= HOPPER ? WORKSPACE_FROM_HOPPER : WORKSPACE_BEFORE_HOPPER;
    return load(blas, error) && cuda_check(cudaMalloc(&blas->workspace, bytes), action, error) &&
           check(blas, blas->cublasCreate(&blas->handle), action, error) &&
           check(blas, blas->cublasSetStream(blas->handle, prepared->queue->stream), action,
                 error) &&
           check(blas, blas->cublasSetWorkspace(blas->handle, blas->workspace, bytes), action,
                 error);
}

static bool create_for_queue(const struct cuda_prepared *prepared, struct lw_error *error)
{
    struct cuda_blas *blas = calloc(1, sizeof *blas);
    if (!blas)
        return lw_fail_memory(error);
    if (!start(blas, prepared, error)) {
        cuda_blas_destroy(blas);
        return false;
    }
    prepared->queue->blas = blas;
    return true;
}

static bool is_switched_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "0") != 0;
}

// Only the pedantic modes overrule these variables, and they also rule out fast exact kernels.
static bool environment_lowers_precision(void)
{
    return is_switched_on("NVIDIA_TF32_OVERRIDE") ||
           is_switched_on("CUBLAS_EMULATE_SINGLE_PRECISION") ||
           is_switched_on("CUBLAS_EMULATE_DOUBLE_PRECISION");
}

static cublasComputeType_t compute_type(enum lw_dtype dtype, bool tf32)
{
    bool pedantic = environment_lowers_precision();
    if (lw_dtype_real(dtype) == LW_F64)
        return pedantic ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
    if (tf32)
        return CUBLAS_COMPUTE_32F_FAST_TF32;
    return pedantic ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
}

static union scalar scalar_of(struct lw_number number, enum lw_dtype dtype)
{
    if (lw_dtype_real(dtype) == LW_F64)
        return (union scalar){.in_f64 = {number.real, number.imag}};
    return (union scalar){.in_f32 = {(float)number.real, (float)number.imag}};
}

// The distance between a view's matrices, counting on across iterations if the batch is of one.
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
    static const cublasOperation_t operations[] = {
        [LW_BLAS_AS_IS] = CUBLAS_OP_N,
        [LW_BLAS_TRANSPOSE] = CUBLAS_OP_T,
        [LW_BLAS_ADJOINT] = CUBLAS_OP_C,
    };
    const struct lw_op *op = prepared->op;
    const struct cuda_blas *blas = prepared->queue->blas;
    const struct gemm *gemm = prepared->state;
    const struct lw_view *a = &op->inputs[0];
    const struct lw_view *b = &op->inputs[1];
    const void *a_start = cuda_address(bindings->inputs[0], a, first);
    const void *b_start = cuda_address(bindings->inputs[1], b, first);
    void *c_start = cuda_address(bindings->output, &op->output, first);
    int64_t batch = op->output.shape.extent[0] * iterations;
    int64_t rows = op->output.shape.extent[1];
    int64_t columns = op->output.shape.extent[2];
    int64_t inner = a->shape.extent[op->blas.op_a == LW_BLAS_AS_IS ? 2 : 1];

    if (batch == 1)
        return blas->cublasGemmEx_64(blas->handle, operations[op->blas.op_b],
                                     operations[op->blas.op_a], columns, rows, inner, &gemm->alpha,
                                     b_start, gemm->type, b->shape.extent[2], a_start, gemm->type,
                                     a->shape.extent[2], &gemm->beta, c_start, gemm->type, columns,
                                     gemm->compute, CUBLAS_GEMM_DEFAULT);
    return blas->cublasGemmStridedBatchedEx_64(
        blas->handle, operations[op->blas.op_b], operations[op->blas.op_a], columns, rows, inner,
        &gemm->alpha, b_start, gemm->type, b->shape.extent[2], matrix_stride(op, b), a_start,
        gemm->type, a->shape.extent[2], matrix_stride(op, a), &gemm->beta, c_start, gemm->type,
        columns, rows * columns, batch, gemm->compute, CUBLAS_GEMM_DEFAULT);
}

static bool multiply_all(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                         struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    bool one_batch = is_evenly_spaced(op, &op->inputs[0]) && is_evenly_spaced(op, &op->inputs[1]);
    int64_t together = one_batch ? bindings->iterations : 1;
    for (int64_t first = 0; first < bindings->iterations; first += together)
        if (!check(prepared->queue->blas, multiply(prepared, bindings, first, together),
                   "multiply matrices", error))
            return false;
    return true;
}

// cuBLAS chooses and loads its kernel at the first call, which would stall the loop for 0.1 s. A
// captured call does both and runs nothing, so any aligned address stands in for the operands.
static bool rehearse(const struct cuda_prepared *prepared, struct lw_error *error)
{
    const char *action = "prepare a matrix product";
    cudaStream_t stream = prepared->queue->stream;
    struct lw_memory any = {.handle = prepared->queue->blas->workspace};
    struct lw_bindings bindings = {
        .output = &any, .inputs = {&any, &any}, .iterations = prepared->op->iterations};
    if (!cuda_check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), action, error))
        return false;
    bool multiplied = multiply_all(prepared, &bindings, error);
    cudaGraph_t recorded = NULL;
    cudaError_t status = cudaStreamEndCapture(stream, &recorded);
    cuda_ignore(recorded ? cudaGraphDestroy(recorded) : status);
    return multiplied && cuda_check(status, action, error);
}

static bool prepare(struct cuda_prepared *prepared, struct lw_error *error)
{
    static const cudaDataType types[LW_DTYPE_COUNT] = {
        [LW_F32] = CUDA_R_32F,
        [LW_F64] = CUDA_R_64F,
        [LW_C64] = CUDA_C_32F,
        [LW_C128] = CUDA_C_64F,
    };
    const struct lw_blas *blas = &prepared->op->blas;
    enum lw_dtype dtype = prepared->op->output.dtype;
    *(struct gemm *)prepared->state = (struct gemm){
        .type = types[dtype],
        .compute = compute_type(dtype, blas->tf32),
        .alpha = scalar_of(blas->alpha, dtype),
        .beta = scalar_of(blas->beta, dtype),
    };
    return (prepared->queue->blas || create_for_queue(prepared, error)) &&
           rehearse(prepared, error);
}

static bool submit(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    return (op->input_count < 3 || op->in_place || cuda_copy_input(prepared, bindings, 2, error)) &&
           multiply_all(prepared, bindings, error);
}

const struct cuda_op_kind cuda_blas_kind = {
    .state_bytes = sizeof(struct gemm),
    .prepare = prepare,
    .submit = submit,
};
