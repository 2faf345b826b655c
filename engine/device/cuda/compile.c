#include "device/cuda/compile.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"

static void set_error(struct lw_error *error, nvrtcResult status, nvrtcProgram program,
                      int architecture)
{
    if (status == NVRTC_ERROR_INVALID_OPTION) {
        lw_error_set(error, LW_CODE_DEVICE,
                     "this CUDA toolkit cannot compile for compute capability %d.%d; build Labwire "
                     "with one that supports the GPU (%s)",
                     architecture / 10, architecture % 10, nvrtcGetErrorString(status));
        return;
    }
    size_t bytes = 0;
    char *log = nvrtcGetProgramLogSize(program, &bytes) == NVRTC_SUCCESS ? malloc(bytes) : NULL;
    bool logged = log && nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS && *log;
    lw_error_set(error,
                 status == NVRTC_ERROR_OUT_OF_MEMORY ? LW_CODE_OUT_OF_MEMORY : LW_CODE_DEVICE,
                 "cannot compile a kernel (%s)%s%s", nvrtcGetErrorString(status),
                 logged ? ":\n" : "", logged ? log : "");
    free(log);
}

// Machine code and not PTX, which a driver older than the toolkit would refuse.
static nvrtcResult build(nvrtcProgram program, int architecture, char **cubin)
{
    char target[32];
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);
    const char *options[] = {target, "--fmad=false"};
    size_t bytes = 0;
    nvrtcResult status = nvrtcCompileProgram(program, LW_COUNT(options), options);
    if (status == NVRTC_SUCCESS)
        status = nvrtcGetCUBINSize(program, &bytes);
    if (status != NVRTC_SUCCESS)
        return status;
    *cubin = malloc(bytes);
    return *cubin ? nvrtcGetCUBIN(program, *cubin) : NVRTC_ERROR_OUT_OF_MEMORY;
}

void *cuda_compile(const char *source, int architecture, struct lw_error *error)
{
    nvrtcProgram program = NULL;
    char *cubin = NULL;
    nvrtcResult status = nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (status == NVRTC_SUCCESS)
        status = build(program, architecture, &cubin);
    if (status != NVRTC_SUCCESS) {
        set_error(error, status, program, architecture);
        free(cubin);
        cubin = NULL;
    }
    if (program)
        nvrtcDestroyProgram(&program);
    return cubin;
}
