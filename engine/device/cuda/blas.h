// What the files that call cuBLAS share.
#pragma once

#include <cublas_v2.h>

#include "device/cuda/state.h"
#include "device/cuda/symbols.h"

#define CUDA_BLAS_COMPLEX(X, name) X(cublasC##name##_64) X(cublasZ##name##_64)
#define CUDA_BLAS_ANY(X, name) \
    X(cublasS##name##_64) X(cublasD##name##_64) CUDA_BLAS_COMPLEX(X, name)

#define CUDA_BLAS_FUNCTIONS(X)       \
    X(cublasCreate)                  \
    X(cublasDestroy)                 \
    X(cublasSetMathMode)             \
    X(cublasSetStream)               \
    X(cublasSetWorkspace)            \
    X(cublasGetStatusName)           \
    X(cublasGetStatusString)         \
    X(cublasGemmEx_64)               \
    X(cublasGemmStridedBatchedEx_64) \
    CUDA_BLAS_ANY(X, symm)           \
    CUDA_BLAS_ANY(X, trmm)           \
    CUDA_BLAS_ANY(X, trsm)           \
    CUDA_BLAS_ANY(X, syrk)           \
    CUDA_BLAS_ANY(X, syr2k)          \
    CUDA_BLAS_COMPLEX(X, hemm)       \
    CUDA_BLAS_COMPLEX(X, herk)       \
    CUDA_BLAS_COMPLEX(X, her2k)

#define CUDA_BLAS_MEMBER(name) CUDA_FUNCTION(name);

// One for each queue, which keeps results repeatable however queues overlap.
struct cuda_blas {
    cublasHandle_t handle;
    void *workspace;
    CUDA_BLAS_FUNCTIONS(CUDA_BLAS_MEMBER)
};

// A real number is read from the start of the complex one.
union cuda_scalar {
    cuFloatComplex in_f32;
    cuDoubleComplex in_f64;
};

// The state of a prepared op.
struct cuda_blas_settings {
    cudaDataType type;
    cublasComputeType_t compute;
    union cuda_scalar alpha, beta;
};

static inline cublasOperation_t cuda_blas_operation(enum lw_blas_operand how)
{
    return how == LW_BLAS_AS_IS       ? CUBLAS_OP_N
           : how == LW_BLAS_TRANSPOSE ? CUBLAS_OP_T
                                      : CUBLAS_OP_C;
}

// The first queues GEMM. The second queues any other routine, for at most the first
// `most_matrices`. The output already holds c, or TRSM's b.
cublasStatus_t cuda_blas_general(const struct cuda_prepared *prepared,
                                 const struct lw_bindings *bindings);
cublasStatus_t cuda_blas_structured(const struct cuda_prepared *prepared,
                                    const struct lw_bindings *bindings, int64_t most_matrices);
