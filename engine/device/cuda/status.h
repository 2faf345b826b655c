// CUDA's statuses as errors. `action` completes "cannot ...". No failure is left in the thread's
// last-error slot, where a host program would take it for its own.
#pragma once

#include <cuda_runtime_api.h>

#include "base/error.h"

void cuda_set_error(struct lw_error *error, cudaError_t status, const char *action);

static inline bool cuda_check(cudaError_t status, const char *action, struct lw_error *error)
{
    if (status != cudaSuccess)
        cuda_set_error(error, status, action);
    return status == cudaSuccess;
}

// For clean-up, which cannot fail.
void cuda_ignore(cudaError_t status);

// A status of cuFFT or cuBLAS.
struct cuda_library_status {
    const char *name, *cause;
    int code;
    bool vague; // the library also gives it when the device's memory has run out
};

// Looks behind the status for a lost device and for a lack of memory.
void cuda_set_library_error(struct lw_error *error, struct cuda_library_status status,
                            const char *action);
