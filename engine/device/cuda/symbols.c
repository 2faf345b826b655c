#include "device/cuda/symbols.h"

#include <dlfcn.h>
#include <string.h>

bool cuda_load_symbols(const char *file, const struct cuda_symbol *symbols, size_t count,
                       struct lw_error *error)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < count; i++) {
        void *function = library ? dlsym(library, symbols[i].name) : NULL;
        if (!function)
            return lw_fail(error, LW_CODE_DEVICE,
                           "cannot load %s; install it, or add its folder to LD_LIBRARY_PATH (%s)",
                           file, dlerror());
        memcpy(symbols[i].member, &function, sizeof function);
    }
    return true;
}
