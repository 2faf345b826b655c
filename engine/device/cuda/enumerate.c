// Describes the GPUs without creating a context on any.
#include <cublas_v2.h>
#include <cufft.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/cuda/compile.h"
#include "device/cuda/state.h"
#include "device/cuda/symbols.h"

// CUDA writes 12.4 as 12040.
static struct lw_phrase version_phrase(int version)
{
    struct lw_phrase phrase = {""};
    lw_phrase_add(&phrase, "%d.%d", version / 1000, version % 1000 / 10);
    return phrase;
}

static bool count_devices(int driver, int *count, struct lw_error *error)
{
    cudaError_t status = cudaGetDeviceCount(count);
    if (status == cudaSuccess && *count > 0)
        return true;
    cuda_ignore(status);
    const char *name = cudaGetErrorName(status);
    if (driver == 0 || status == cudaErrorStubLibrary)
        return lw_fail(error, LW_CODE_DEVICE, "no NVIDIA driver is installed (%s)", name);
    if (status == cudaErrorInsufficientDriver)
        return lw_fail(error, LW_CODE_DEVICE,
                       "the NVIDIA driver is for CUDA %s and too old for CUDA %s; update it, or "
                       "build Labwire with an older toolkit (%s)",
                       version_phrase(driver).text, version_phrase(CUDART_VERSION).text, name);
    if (status == cudaSuccess || status == cudaErrorNoDevice)
        return lw_fail(
            error, LW_CODE_DEVICE,
            "the NVIDIA driver finds no GPU, or CUDA_VISIBLE_DEVICES hides them all (%s)",
            cudaGetErrorName(cudaErrorNoDevice));
    cuda_set_error(error, status, "start CUDA");
    return false;
}

// As nvidia-smi prints it.
static void describe_uuid(const cudaUUID_t *uuid, struct lw_device_info *info)
{
    struct lw_phrase phrase = {"GPU"};
    for (size_t i = 0; i < sizeof uuid->bytes; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        lw_phrase_add(&phrase, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid->bytes[i]);
    }
    snprintf(info->uuid, sizeof info->uuid, "%.40s", phrase.text);
}

// Asking cuFFT or cuBLAS would load it, so their versions come from their headers.
static void describe_libraries(struct lw_device_info *info)
{
    int runtime = 0;
    cuda_ignore(cudaRuntimeGetVersion(&runtime));
    snprintf(info->libraries, sizeof info->libraries,
             "CUDA runtime %.16s, built for cuFFT %d.%d.%d and cuBLAS %d.%d.%d",
             version_phrase(runtime).text, CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH,
             CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH);
}

bool cuda_enumerate(size_t index, struct lw_device_info *info, size_t *count,
                    struct lw_error *error)
{
    int driver = 0;
    int devices = 0;
    *count = 0;
    cuda_ignore(cudaDriverGetVersion(&driver));
    if (!count_devices(driver, &devices, error))
        return false;
    *count = (size_t)devices;
    if (index >= *count)
        return lw_fail(error, LW_CODE_DEVICE, "there is no CUDA device %zu; the last is %d", index,
                       devices - 1);

    struct cudaDeviceProp properties;
    if (!cuda_check(cudaGetDeviceProperties(&properties, (int)index), "describe the GPU", error))
        return false;
    *info = (struct lw_device_info){.memory = properties.totalGlobalMem,
                                    .reaches_pinned_memory = properties.unifiedAddressing};
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    snprintf(info->capability, sizeof info->capability, "%d.%d", properties.major,
             properties.minor);
    snprintf(info->driver, sizeof info->driver, "CUDA %.16s", version_phrase(driver).text);
    describe_uuid(&properties.uuid, info);
    describe_libraries(info);
    return true;
}

static int architecture_of(const struct lw_device_info *info)
{
    char *point = NULL;
    long major = strtol(info->capability, &point, 10);
    return (int)(10 * major + strtol(point + 1, NULL, 10));
}

// cuFFT and cuBLAS drop old GPUs when NVRTC does. Without NVRTC, they are left to say so
// themselves.
bool cuda_can_compute(const struct lw_device_info *info, const char *library,
                      struct lw_error *error)
{
    static _Atomic int known_good; // a graph has many ops, and they need not all ask NVRTC
    if (library && !cuda_find_library(library, error))
        return false;
    int architecture = architecture_of(info);
    if (architecture == known_good)
        return true;
    if (!cuda_find_compiler(error))
        return library != NULL;
    int toolkit = 0;
    cuda_ignore(cudaRuntimeGetVersion(&toolkit));
    if (!cuda_choose_target(architecture, toolkit, &(struct cuda_target){0}, error))
        return false;
    known_good = architecture;
    return true;
}
