// The runtime loads machine code only from CUDA 12.8, so this uses the driver, whose statuses have
// the runtime's numbers. The driver is not linked, for the module must load where there is none.
#include "device/cuda/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "device/cuda/compile.h"
#include "device/cuda/status.h"
#include "device/cuda/symbols.h"

struct loaded {
    struct loaded *next;
    CUmodule module;
    char source[];
};

struct cuda_kernels {
    CUDA_FUNCTION(cuModuleLoadData);
    CUDA_FUNCTION(cuModuleGetFunction);
    CUDA_FUNCTION(cuModuleUnload);
    CUDA_FUNCTION(cuLaunchKernel);
    struct loaded *loaded;
};

static bool check(CUresult status, const char *action, struct lw_error *error)
{
    return cuda_check((cudaError_t)status, action, error);
}

static bool create_kernels(struct cuda_device *device, struct lw_error *error)
{
    struct cuda_kernels *kernels = calloc(1, sizeof *kernels);
    if (!kernels)
        return lw_fail_memory(error);
    const struct cuda_symbol symbols[] = {
        CUDA_SYMBOL(kernels, cuModuleLoadData),
        CUDA_SYMBOL(kernels, cuModuleGetFunction),
        CUDA_SYMBOL(kernels, cuModuleUnload),
        CUDA_SYMBOL(kernels, cuLaunchKernel),
    };
    void *driver = cuda_load_library(error, "libcuda.so.1");
    if (!driver || !cuda_find_symbols(driver, symbols, LW_COUNT(symbols), error)) {
        free(kernels);
        return false;
    }
    device->kernels = kernels;
    return true;
}

cudaError_t cuda_kernels_destroy(struct cuda_kernels *kernels)
{
    CUresult first_failure = CUDA_SUCCESS;
    while (kernels && kernels->loaded) {
        struct loaded *loaded = kernels->loaded;
        kernels->loaded = loaded->next;
        CUresult status = kernels->cuModuleUnload(loaded->module);
        if (first_failure == CUDA_SUCCESS)
            first_failure = status;
        free(loaded);
    }
    free(kernels);
    return (cudaError_t)first_failure;
}

static bool compile_and_load(struct cuda_device *device, struct loaded *loaded,
                             struct lw_error *error)
{
    void *cubin = cuda_compile(loaded->source, device->architecture, error);
    bool ok = cubin && check(device->kernels->cuModuleLoadData(&loaded->module, cubin),
                             "load a kernel", error);
    free(cubin);
    return ok;
}

static bool find_module(struct cuda_device *device, const char *source, CUmodule *module,
                        struct lw_error *error)
{
    struct loaded *loaded = device->kernels->loaded;
    while (loaded && strcmp(loaded->source, source) != 0)
        loaded = loaded->next;
    if (!loaded) {
        size_t bytes = strlen(source) + 1;
        loaded = malloc(sizeof *loaded + bytes);
        if (!loaded)
            return lw_fail_memory(error);
        memcpy(loaded->source, source, bytes);
        if (!compile_and_load(device, loaded, error)) {
            free(loaded);
            return false;
        }
        loaded->next = device->kernels->loaded;
        device->kernels->loaded = loaded;
    }
    *module = loaded->module;
    return true;
}

static bool find_function(const struct cuda_device *device, CUmodule module, const char *name,
                          CUfunction *function, struct lw_error *error)
{
    return check(device->kernels->cuModuleGetFunction(function, module, name), "load a kernel",
                 error);
}

struct generation {
    struct lw_arena *arena;
    cuda_generator *generate;
    const struct lw_op *op;
    struct lw_kernel kernel;
};

static void run_generator(void *context)
{
    struct generation *generation = context;
    generation->kernel = generation->generate(generation->arena, generation->op);
}

static bool generate_and_load(struct cuda_device *device, struct generation *generation,
                              struct cuda_kernel *kernel, struct lw_error *error)
{
    if (!generation->arena || !lw_arena_guard(generation->arena, run_generator, generation))
        return lw_fail_memory(error);
    const struct lw_kernel *generated = &generation->kernel;
    *kernel = (struct cuda_kernel){.grid = generated->grid,
                                   .finish_grid = generated->finish_grid,
                                   .input_count = generated->input_count,
                                   .scratch_bytes = generated->scratch_bytes};
    if (lw_grid_groups(&kernel->grid, generation->op->iterations) > INT32_MAX)
        return lw_fail(error, LW_CODE_OUT_OF_MEMORY, "the array is too large for the GPU");
    CUmodule module = NULL;
    return find_module(device, generated->source, &module, error) &&
           find_function(device, module, LW_KERNEL_ENTRY, &kernel->function, error) &&
           (!kernel->scratch_bytes ||
            find_function(device, module, LW_KERNEL_FINISH, &kernel->finish, error));
}

bool cuda_kernel_prepare(struct cuda_device *device, cuda_generator *generate,
                         const struct lw_op *op, struct cuda_kernel *kernel, struct lw_error *error)
{
    if (!device->kernels && !create_kernels(device, error))
        return false;
    struct generation generation = {.arena = lw_arena_create(), .generate = generate, .op = op};
    bool ok = generate_and_load(device, &generation, kernel, error);
    lw_arena_destroy(generation.arena);
    return ok;
}

static bool launch(const struct cuda_prepared *prepared, CUfunction function,
                   const struct lw_grid *grid, void **arrays, size_t array_count,
                   const struct lw_bindings *bindings, struct lw_error *error)
{
    int64_t iterations = bindings->iterations;
    int64_t first_iteration = bindings->first_iteration;
    void *arguments[1 + LW_MAX_INPUTS + 2];
    for (size_t i = 0; i < array_count; i++)
        arguments[i] = &arrays[i];
    arguments[array_count] = &iterations;
    arguments[array_count + 1] = &first_iteration;
    unsigned groups = (unsigned)lw_grid_groups(grid, iterations);
    return check(prepared->device->kernels->cuLaunchKernel(function, groups, 1, 1, LW_GROUP_THREADS,
                                                           1, 1, 0, prepared->queue->stream,
                                                           arguments, NULL),
                 "launch a kernel", error);
}

bool cuda_kernel_launch(const struct cuda_prepared *prepared, const struct cuda_kernel *kernel,
                        void **arrays, const struct lw_bindings *bindings, struct lw_error *error)
{
    size_t count = 1 + kernel->input_count;
    if (!kernel->finish)
        return launch(prepared, kernel->function, &kernel->grid, arrays, count, bindings, error);
    void *first[1 + LW_MAX_INPUTS] = {bindings->scratch->handle};
    memcpy(first + 1, arrays + 1, kernel->input_count * sizeof *first);
    void *second[] = {arrays[0], first[0]};
    return launch(prepared, kernel->function, &kernel->grid, first, count, bindings, error) &&
           launch(prepared, kernel->finish, &kernel->finish_grid, second, 2, bindings, error);
}
