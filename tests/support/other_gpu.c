// Preloaded, it makes CUDA's runtime tell of a GPU for each compute capability in OTHER_GPUS, such
// as "61 90". Work still goes to the machine's own GPU, if it has one.
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

// 0 past the last.
static int architecture_of(int device)
{
    char *rest = getenv("OTHER_GPUS");
    int architecture = 0;
    for (int i = 0; rest && i <= device; i++)
        architecture = (int)strtol(rest, &rest, 10);
    return architecture;
}

EXPORTED cudaError_t cudaGetDeviceCount(int *count)
{
    for (*count = 0; architecture_of(*count) > 0;)
        ++*count;
    return cudaSuccess;
}

EXPORTED cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    *prop = (struct cudaDeviceProp){.name = "Other GPU",
                                    .totalGlobalMem = (size_t)8 << 30,
                                    .major = architecture_of(device) / 10,
                                    .minor = architecture_of(device) % 10,
                                    .unifiedAddressing = 1};
    return cudaSuccess;
}

EXPORTED cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    if (attr != cudaDevAttrComputeCapabilityMajor && attr != cudaDevAttrComputeCapabilityMinor)
        return cudaErrorInvalidValue;
    int architecture = architecture_of(device);
    *value = attr == cudaDevAttrComputeCapabilityMajor ? architecture / 10 : architecture % 10;
    return cudaSuccess;
}
