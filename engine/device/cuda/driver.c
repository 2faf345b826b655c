// The runtime loads machine code only from CUDA 12.8, so this uses the driver, whose statuses have
// the runtime's numbers. The driver is not linked, for the module must load where there is none.
#include <stdlib.h>
#include <string.h>

#include "device/cuda/kernels.h"
#include "device/cuda/symbols.h"

struct loaded {
    struct loaded *next;
    CUmodule module;
    char *key;
    struct cuda_binary binary;
};

struct cuda_driver {
    CUDA_FUNCTION(cuModuleLoadData);
    CUDA_FUNCTION(cuModuleGetFunction);
    CUDA_FUNCTION(cuModuleUnload);
    CUDA_FUNCTION(cuFuncGetAttribute);
    CUDA_FUNCTION(cuLaunchKernel);
    struct cuda_target target;
    struct loaded *loaded;
};

static bool check(CUresult status, const char *action, struct lw_error *error)
{
    return cuda_check((cudaError_t)status, action, error);
}

static bool create_driver(struct cuda_device *device, struct lw_error *error)
{
    struct cuda_driver *driver = calloc(1, sizeof *driver);
    if (!driver)
        return lw_fail_memory(error);
    const struct cuda_symbol symbols[] = {
        CUDA_SYMBOL(driver, cuModuleLoadData), CUDA_SYMBOL(driver, cuModuleGetFunction),
        CUDA_SYMBOL(driver, cuModuleUnload),   CUDA_SYMBOL(driver, cuFuncGetAttribute),
        CUDA_SYMBOL(driver, cuLaunchKernel),
    };
    void *library = cuda_load_library("libcuda.so.1", error);
    if (!library || !cuda_find_symbols(library, symbols, LW_COUNT(symbols), error) ||
        !cuda_choose_target(device->architecture, device->toolkit, &driver->target, error)) {
        free(driver);
        return false;
    }
    device->driver = driver;
    return true;
}

static void free_loaded(struct loaded *loaded)
{
    free(loaded->key);
    free(loaded->binary.code);
    free(loaded);
}

cudaError_t cuda_driver_destroy(struct cuda_driver *driver)
{
    CUresult first_failure = CUDA_SUCCESS;
    while (driver && driver->loaded) {
        struct loaded *loaded = driver->loaded;
        driver->loaded = loaded->next;
        CUresult status = driver->cuModuleUnload(loaded->module);
        if (first_failure == CUDA_SUCCESS)
            first_failure = status;
        free_loaded(loaded);
    }
    free(driver);
    return (cudaError_t)first_failure;
}

// Takes ownership of the key.
static struct loaded *load(struct cuda_device *device, const struct cuda_source *source, char *key,
                           struct lw_error *error)
{
    struct cuda_driver *driver = device->driver;
    struct loaded *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        free(key);
        (void)lw_fail_memory(error);
        return NULL;
    }
    loaded->key = key;
    if (!cuda_compile(source, driver->target, &loaded->binary, error) ||
        !check(driver->cuModuleLoadData(&loaded->module, loaded->binary.code), "load a kernel",
               error)) {
        free_loaded(loaded);
        return NULL;
    }
    loaded->next = driver->loaded;
    driver->loaded = loaded;
    return loaded;
}

bool cuda_function_load(struct cuda_device *device, const struct cuda_source *source,
                        const char *name, CUfunction *function, struct lw_error *error)
{
    if (!device->driver && !create_driver(device, error))
        return false;
    char *key = cuda_source_key(source, device->driver->target);
    if (!key)
        return lw_fail_memory(error);
    struct loaded *loaded = device->driver->loaded;
    while (loaded && strcmp(loaded->key, key) != 0)
        loaded = loaded->next;
    if (loaded)
        free(key);
    else
        loaded = load(device, source, key, error);
    return loaded && check(device->driver->cuModuleGetFunction(function, loaded->module,
                                                               name ? name : loaded->binary.symbol),
                           "load a kernel", error);
}

bool cuda_function_most_threads(const struct cuda_device *device, CUfunction function, int *threads,
                                struct lw_error *error)
{
    return check(device->driver->cuFuncGetAttribute(
                     threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function),
                 "load a kernel", error);
}

bool cuda_function_launch(const struct cuda_prepared *prepared, CUfunction function,
                          const struct cuda_blocks *blocks, void **arguments,
                          struct lw_error *error)
{
    const unsigned *count = blocks->count;
    const unsigned *size = blocks->size;
    return check(prepared->device->driver->cuLaunchKernel(function, count[0], count[1], count[2],
                                                          size[0], size[1], size[2], 0,
                                                          prepared->queue->stream, arguments, NULL),
                 "launch a kernel", error);
}
