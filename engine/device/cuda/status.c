#include <stdint.h>

#include "base/arena.h"
#include "device/cuda/state.h"

enum {
    // Less than this may not hold a library's own kernels and tables.
    NEARLY_NO_MEMORY = 256 << 20
};

// After these, every call fails until the process ends. They are numbers because older toolkits
// lack some of the names.
static const int sticky[] = {
    214, // ECCUncorrectable
    226, // Contained
    700, // IllegalAddress
    702, // LaunchTimeout
    710, // Assert
    714, // HardwareStackError
    715, // IllegalInstruction
    716, // MisalignedAddress
    717, // InvalidAddressSpace
    718, // InvalidPc
    719, // LaunchFailure
    721, // TensorMemoryLeak
    810, // MpsClientTerminated
    911, // ExternalDevice
};

static bool is_sticky(cudaError_t status)
{
    for (size_t i = 0; i < LW_COUNT(sticky); i++)
        if ((int)status == sticky[i])
            return true;
    return false;
}

void cuda_ignore(cudaError_t status)
{
    if (status != cudaSuccess)
        (void)cudaGetLastError();
}

void cuda_set_error(struct lw_error *error, cudaError_t status, const char *action)
{
    cuda_ignore(status);
    bool lost = is_sticky(status);
    lw_error_set(error,
                 status == cudaErrorMemoryAllocation ? LW_CODE_OUT_OF_MEMORY : LW_CODE_DEVICE,
                 "cannot %s: %s%s (%s)", action, lost ? "the GPU is lost to this process: " : "",
                 cudaGetErrorString(status), cudaGetErrorName(status));
    error->device_lost = lost;
}

static bool memory_is_nearly_gone(void)
{
    size_t available = SIZE_MAX;
    size_t total = 0;
    cuda_ignore(cudaMemGetInfo(&available, &total));
    return available < NEARLY_NO_MEMORY;
}

void cuda_set_library_error(struct lw_error *error, struct cuda_library_status status,
                            const char *action)
{
    cudaError_t underlying = cudaDeviceSynchronize();
    (void)cudaGetLastError();
    if (is_sticky(underlying)) {
        cuda_set_error(error, underlying, action);
        return;
    }
    if (status.code == LW_CODE_OUT_OF_MEMORY || (status.vague && memory_is_nearly_gone()))
        lw_error_set(error, LW_CODE_OUT_OF_MEMORY, "cannot %s: out of memory (%s)", action,
                     status.name);
    else
        lw_error_set(error, status.code, "cannot %s: %s (%s)", action, status.cause, status.name);
}
