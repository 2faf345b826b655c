// The routines for symmetric, Hermitian and triangular matrices, one call for each matrix.
//
// cuBLAS is column-major and so sees every matrix transposed. It is asked for the transpose of the
// result, which swaps the sides, the triangles, and rows with columns.
#include "device/cuda/blas.h"

// The arguments of one call, as cuBLAS sees them. The pointers suit any precision.
struct matrices {
    const struct cuda_blas *blas;
    enum lw_dtype dtype;
    cublasSideMode_t side;
    cublasFillMode_t uplo;
    cublasOperation_t op;
    cublasDiagType_t diag;
    int64_t m, n, k;
    const void *alpha, *beta;
    const void *a, *b;
    void *c;
    int64_t a_pitch, b_pitch;
};

#define IN_COMPLEX(CALL, name) \
    (x->dtype == LW_C64 ? CALL(cublasC##name##_64) : CALL(cublasZ##name##_64))
#define IN_ANY_PRECISION(CALL, name)                 \
    (x->dtype == LW_F32   ? CALL(cublasS##name##_64) \
     : x->dtype == LW_F64 ? CALL(cublasD##name##_64) \
                          : IN_COMPLEX(CALL, name))

#define SYMMETRIC(routine)                                                                      \
    x->blas->routine(x->blas->handle, x->side, x->uplo, x->m, x->n, x->alpha, x->a, x->a_pitch, \
                     x->b, x->b_pitch, x->beta, x->c, x->m)
#define MULTIPLY(routine)                                                                     \
    x->blas->routine(x->blas->handle, x->side, x->uplo, x->op, x->diag, x->m, x->n, x->alpha, \
                     x->a, x->a_pitch, x->b, x->b_pitch, x->c, x->m)
#define SOLVE(routine)                                                                        \
    x->blas->routine(x->blas->handle, x->side, x->uplo, x->op, x->diag, x->m, x->n, x->alpha, \
                     x->a, x->a_pitch, x->c, x->m)
#define RANK_K(routine)                                                                       \
    x->blas->routine(x->blas->handle, x->uplo, x->op, x->n, x->k, x->alpha, x->a, x->a_pitch, \
                     x->beta, x->c, x->m)
#define RANK_2K(routine)                                                                      \
    x->blas->routine(x->blas->handle, x->uplo, x->op, x->n, x->k, x->alpha, x->a, x->a_pitch, \
                     x->b, x->b_pitch, x->beta, x->c, x->m)

static cublasStatus_t symm(const struct matrices *x)
{
    return IN_ANY_PRECISION(SYMMETRIC, symm);
}

static cublasStatus_t hemm(const struct matrices *x)
{
    return IN_COMPLEX(SYMMETRIC, hemm);
}

static cublasStatus_t trmm(const struct matrices *x)
{
    return IN_ANY_PRECISION(MULTIPLY, trmm);
}

static cublasStatus_t trsm(const struct matrices *x)
{
    return IN_ANY_PRECISION(SOLVE, trsm);
}

static cublasStatus_t syrk(const struct matrices *x)
{
    return IN_ANY_PRECISION(RANK_K, syrk);
}

static cublasStatus_t herk(const struct matrices *x)
{
    return IN_COMPLEX(RANK_K, herk);
}

static cublasStatus_t syr2k(const struct matrices *x)
{
    return IN_ANY_PRECISION(RANK_2K, syr2k);
}

static cublasStatus_t her2k(const struct matrices *x)
{
    return IN_COMPLEX(RANK_2K, her2k);
}

static cublasStatus_t (*const routines[])(const struct matrices *) = {
    [LW_BLAS_SYMM] = symm, [LW_BLAS_HEMM] = hemm, [LW_BLAS_TRMM] = trmm,   [LW_BLAS_TRSM] = trsm,
    [LW_BLAS_SYRK] = syrk, [LW_BLAS_HERK] = herk, [LW_BLAS_SYR2K] = syr2k, [LW_BLAS_HER2K] = her2k,
};

// A triangular matrix keeps its op, since op(a)' = op(a'). In a rank update, the factor that has
// the op changes places with the one that has none.
static enum lw_blas_operand transposed_op(const struct lw_blas *blas)
{
    if (!lw_blas_is_rank_update(blas))
        return blas->op_a;
    return blas->op_a == LW_BLAS_AS_IS ? lw_blas_reflection(blas) : LW_BLAS_AS_IS;
}

static struct matrices matrices_of(const struct cuda_prepared *prepared)
{
    const struct lw_op *op = prepared->op;
    const struct lw_blas *blas = &op->blas;
    const struct cuda_blas_settings *settings = prepared->state;
    return (struct matrices){
        .blas = prepared->queue->blas,
        .dtype = op->output.dtype,
        .side = blas->side == LW_BLAS_LEFT ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
        .uplo = blas->triangle == LW_BLAS_LOWER ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
        .op = cuda_blas_operation(transposed_op(blas)),
        .diag = blas->diagonal == LW_BLAS_UNIT_DIAGONAL ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
        .m = op->output.shape.extent[2],
        .n = op->output.shape.extent[1],
        .k = op->inputs[0].shape.extent[blas->op_a == LW_BLAS_AS_IS ? 2 : 1],
        .alpha = &settings->alpha,
        .beta = &settings->beta,
        .a_pitch = op->inputs[0].shape.extent[2],
        .b_pitch = op->inputs[1].shape.extent[2],
    };
}

// The address of matrix number `index`, counted through every iteration's batch.
static void *address_of(const struct lw_memory *memory, const struct lw_view *view, int64_t index)
{
    int64_t batch = view->shape.extent[0];
    return cuda_address(memory, view, index / batch) +
           index % batch * view->stride[0] * (int64_t)lw_dtype_size(view->dtype);
}

cublasStatus_t cuda_blas_structured(const struct cuda_prepared *prepared,
                                    const struct lw_bindings *bindings, int64_t most_matrices)
{
    const struct lw_op *op = prepared->op;
    struct matrices matrices = matrices_of(prepared);
    int64_t count = bindings->iterations * op->output.shape.extent[0];
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int64_t i = 0; i < count && i < most_matrices && !status; i++) {
        matrices.a = address_of(bindings->inputs[0], &op->inputs[0], i);
        matrices.b = address_of(bindings->inputs[1], &op->inputs[1], i);
        matrices.c = address_of(bindings->outputs[0], &op->output, i);
        status = routines[op->blas.routine](&matrices);
    }
    return status;
}
