// Most graphs compile nothing, so NVRTC is loaded for the first kernel.
#include "device/cuda/compile.h"

#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "device/cuda/symbols.h"

struct compiler {
    CUDA_FUNCTION(nvrtcCreateProgram);
    CUDA_FUNCTION(nvrtcDestroyProgram);
    CUDA_FUNCTION(nvrtcCompileProgram);
    CUDA_FUNCTION(nvrtcGetCUBINSize);
    CUDA_FUNCTION(nvrtcGetCUBIN);
    CUDA_FUNCTION(nvrtcGetProgramLogSize);
    CUDA_FUNCTION(nvrtcGetProgramLog);
    CUDA_FUNCTION(nvrtcGetErrorString);
    CUDA_FUNCTION(nvrtcVersion);
    nvrtcProgram program;
    int architecture;
};

// NVRTC would look for this library on the system's search path alone, and not on the module's.
static bool load_builtins(const struct compiler *compiler, struct lw_error *error)
{
    int major = 0;
    int minor = 0;
    (void)compiler->nvrtcVersion(&major, &minor);
    return cuda_load_library(error, "libnvrtc-builtins.so.%d.%d", major, minor);
}

static bool load(struct compiler *compiler, struct lw_error *error)
{
    const struct cuda_symbol symbols[] = {
        CUDA_SYMBOL(compiler, nvrtcCreateProgram),  CUDA_SYMBOL(compiler, nvrtcDestroyProgram),
        CUDA_SYMBOL(compiler, nvrtcCompileProgram), CUDA_SYMBOL(compiler, nvrtcGetCUBINSize),
        CUDA_SYMBOL(compiler, nvrtcGetCUBIN),       CUDA_SYMBOL(compiler, nvrtcGetProgramLogSize),
        CUDA_SYMBOL(compiler, nvrtcGetProgramLog),  CUDA_SYMBOL(compiler, nvrtcGetErrorString),
        CUDA_SYMBOL(compiler, nvrtcVersion),
    };
    void *library = cuda_load_library(error, "libnvrtc.so.%d", CUDA_VERSION / 1000);
    return library && cuda_find_symbols(library, symbols, LW_COUNT(symbols), error) &&
           load_builtins(compiler, error);
}

// For the caller to free, or NULL if there is none.
static char *read_log(const struct compiler *compiler)
{
    size_t bytes = 0;
    if (compiler->nvrtcGetProgramLogSize(compiler->program, &bytes) != NVRTC_SUCCESS || bytes <= 1)
        return NULL;
    char *log = calloc(bytes, 1);
    if (log)
        (void)compiler->nvrtcGetProgramLog(compiler->program, log);
    return log;
}

static void set_error(const struct compiler *compiler, nvrtcResult status, struct lw_error *error)
{
    const char *name = compiler->nvrtcGetErrorString(status);
    if (status == NVRTC_ERROR_INVALID_OPTION) {
        lw_error_set(error, LW_CODE_DEVICE,
                     "this CUDA toolkit cannot compile for compute capability %d.%d; build Labwire "
                     "with one that supports the GPU (%s)",
                     compiler->architecture / 10, compiler->architecture % 10, name);
        return;
    }
    char *log = read_log(compiler);
    lw_error_set(error,
                 status == NVRTC_ERROR_OUT_OF_MEMORY ? LW_CODE_OUT_OF_MEMORY : LW_CODE_DEVICE,
                 "cannot compile a kernel (%s)%s%s", name, log ? ":\n" : "", log ? log : "");
    free(log);
}

// Machine code and not PTX, which a driver older than the toolkit would refuse.
static nvrtcResult build(const struct compiler *compiler, char **cubin)
{
    char target[32];
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d", compiler->architecture);
    const char *options[] = {target, "--fmad=false"};
    size_t bytes = 0;
    nvrtcResult status =
        compiler->nvrtcCompileProgram(compiler->program, LW_COUNT(options), options);
    if (status == NVRTC_SUCCESS)
        status = compiler->nvrtcGetCUBINSize(compiler->program, &bytes);
    if (status != NVRTC_SUCCESS)
        return status;
    *cubin = malloc(bytes);
    return *cubin ? compiler->nvrtcGetCUBIN(compiler->program, *cubin) : NVRTC_ERROR_OUT_OF_MEMORY;
}

void *cuda_compile(const char *source, int architecture, struct lw_error *error)
{
    struct compiler compiler = {.architecture = architecture};
    if (!load(&compiler, error))
        return NULL;
    char *cubin = NULL;
    nvrtcResult status =
        compiler.nvrtcCreateProgram(&compiler.program, source, "kernel.cu", 0, NULL, NULL);
    if (status == NVRTC_SUCCESS)
        status = build(&compiler, &cubin);
    if (status != NVRTC_SUCCESS) {
        set_error(&compiler, status, error);
        free(cubin);
        cubin = NULL;
    }
    if (compiler.program)
        (void)compiler.nvrtcDestroyProgram(&compiler.program);
    return cubin;
}
