// cuBLAS takes over 0.1 s to load, so it is loaded for the first op that needs it.
#include "device/cuda/blas.h"

#include <stdlib.h>
#include <string.h>

enum {
    HOPPER = 90,
    WORKSPACE_FROM_HOPPER = 32 << 20,
    WORKSPACE_BEFORE_HOPPER = 4 << 20,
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
#define SYMBOL(name) CUDA_SYMBOL(blas, name),
    const struct cuda_symbol symbols[] = {CUDA_BLAS_FUNCTIONS(SYMBOL)};
#undef SYMBOL
    void *library = cuda_load_library(CUDA_BLAS_LIBRARY, error);
    return library && cuda_find_symbols(library, symbols, LW_COUNT(symbols), error);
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

// Setting the stream discards the workspace, so it comes first.
static bool start(struct cuda_blas *blas, const struct cuda_prepared *prepared,
                  struct lw_error *error)
{
    const char *action = "start cuBLAS";
    size_t bytes =
        prepared->device->architecture >= HOPPER ? WORKSPACE_FROM_HOPPER : WORKSPACE_BEFORE_HOPPER;
    cublasMath_t math = environment_lowers_precision() ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;
    return load(blas, error) && cuda_check(cudaMalloc(&blas->workspace, bytes), action, error) &&
           check(blas, blas->cublasCreate(&blas->handle), action, error) &&
           check(blas, blas->cublasSetMathMode(blas->handle, math), action, error) &&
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

static cublasComputeType_t compute_type(enum lw_dtype dtype, bool tf32)
{
    bool pedantic = environment_lowers_precision();
    if (lw_dtype_real(dtype) == LW_F64)
        return pedantic ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
    if (tf32)
        return CUBLAS_COMPUTE_32F_FAST_TF32;
    return pedantic ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
}

static union cuda_scalar scalar_of(struct lw_number number, enum lw_dtype dtype)
{
    if (lw_dtype_real(dtype) == LW_F64)
        return (union cuda_scalar){.in_f64 = {number.real, number.imag}};
    return (union cuda_scalar){.in_f32 = {(float)number.real, (float)number.imag}};
}

static bool multiply(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                     int64_t most_matrices, struct lw_error *error)
{
    cublasStatus_t status = prepared->op->blas.routine == LW_BLAS_GEMM
                                ? cuda_blas_general(prepared, bindings)
                                : cuda_blas_structured(prepared, bindings, most_matrices);
    return check(prepared->queue->blas, status, "run a BLAS routine", error);
}

// cuBLAS chooses and loads its kernel at the first call, which would stall the loop for 0.1 s. A
// captured call does both and runs nothing, so any aligned addresses stand in for the operands.
static bool rehearse(const struct cuda_prepared *prepared, struct lw_error *error)
{
    const char *action = "prepare a BLAS routine";
    cudaStream_t stream = prepared->queue->stream;
    struct lw_memory any = {.handle = prepared->queue->blas->workspace};
    struct lw_memory other = {.handle = (char *)any.handle + WORKSPACE_BEFORE_HOPPER / 2};
    struct lw_bindings bindings = {
        .outputs = {&other}, .inputs = {&any, &any}, .iterations = prepared->op->iterations};
    if (!cuda_check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), action, error))
        return false;
    bool multiplied = multiply(prepared, &bindings, 1, error);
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
    struct lw_number alpha = blas->alpha;
    if (blas->routine == LW_BLAS_HER2K) // transposing its two terms swaps alpha with its conjugate
        alpha.imag = -alpha.imag;
    *(struct cuda_blas_settings *)prepared->state = (struct cuda_blas_settings){
        .type = types[dtype],
        .compute = compute_type(dtype, blas->tf32),
        .alpha = scalar_of(alpha, dtype),
        .beta = scalar_of(blas->beta, dtype),
    };
    return (prepared->queue->blas || create_for_queue(prepared, error)) &&
           rehearse(prepared, error);
}

// Fills the output with what the routine expects to find there, and zeros where it writes nothing.
// Unlike the TRMM of other libraries, that of cuBLAS has an output of its own.
static bool start_output(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                         struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    if (lw_blas_has_c(&op->blas))
        return op->in_place || cuda_copy_input(prepared, bindings, 2, error);
    if (op->blas.routine == LW_BLAS_TRSM)
        return cuda_copy_input(prepared, bindings, 1, error);
    return !lw_blas_is_rank_update(&op->blas) ||
           cuda_check(cudaMemsetAsync(cuda_address(bindings->outputs[0], &op->output, 0), 0,
                                      lw_view_reach(&op->output, bindings->iterations),
                                      prepared->queue->stream),
                      "clear a matrix", error);
}

static bool submit(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    return start_output(prepared, bindings, error) &&
           multiply(prepared, bindings, INT64_MAX, error);
}

const struct cuda_op_kind cuda_blas_kind = {
    .state_bytes = sizeof(struct cuda_blas_settings),
    .prepare = prepare,
    .submit = submit,
    .library = CUDA_BLAS_LIBRARY,
};
