// Level 3 BLAS by CLBlast.
#pragma once

#include "device/opencl/state.h"

// A matrix, or the first of a batch. All distances are in elements.
struct opencl_matrix {
    cl_mem buffer;
    size_t offset, pitch, stride;
};

// One call of a routine. The result is m by n, and k is the inner length. Only GEMM takes a batch.
struct opencl_blas_call {
    const struct lw_blas *blas;
    enum lw_dtype dtype;
    size_t m, n, k, batch;
    bool is_batched; // the batched routine is compiled separately, so short calls use it too
    struct opencl_matrix a, b, c; // TRMM and TRSM find b in c
    cl_mem work;                  // for a GEMM that is not batched; may be NULL
    cl_command_queue queue;
};

// "CLBlast 1.5.3".
struct lw_phrase opencl_blas_library(void);

bool opencl_blas_run(struct opencl_blas_call *x, struct lw_error *error);

// The size of `work` that spares GEMM an allocation in each call.
bool opencl_blas_work_bytes(struct opencl_blas_call *x, size_t *bytes, struct lw_error *error);

// Drops the programs with which CLBlast would keep the device's context alive.
void opencl_blas_release(const struct opencl_device *device);
