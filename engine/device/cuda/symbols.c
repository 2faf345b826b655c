#include "device/cuda/symbols.h"

#include <dlfcn.h>
#include <string.h>

#include "os/installation.h"

bool cuda_find_library(const char *file, struct lw_error *error)
{
    return lw_library_exists(file) ||
           lw_fail(error, LW_CODE_DEVICE,
                   "%s is missing; install it, or add its folder to LD_LIBRARY_PATH", file);
}

void *cuda_load_library(const char *file, struct lw_error *error)
{
    if (!cuda_find_library(file, error))
        return NULL;
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        lw_error_set(error, LW_CODE_DEVICE, "cannot load %s (%s)", file, dlerror());
    return library;
}

bool cuda_find_symbols(void *library, const struct cuda_symbol *symbols, size_t count,
                       struct lw_error *error)
{
    for (size_t i = 0; i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function)
            return lw_fail(error, LW_CODE_DEVICE, "a CUDA library is too old; update it (%s)",
                           dlerror());
        memcpy(symbols[i].member, &function, sizeof function);
    }
    return true;
}
