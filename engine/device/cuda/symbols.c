#include "device/cuda/symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *cuda_load_library(struct lw_error *error, const char *file_format, ...)
{
    char file[NAME_MAX];
    va_list arguments;
    va_start(arguments, file_format);
    vsnprintf(file, sizeof file, file_format, arguments);
    va_end(arguments);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        lw_error_set(error, LW_CODE_DEVICE,
                     "cannot load %s; install it, or add its folder to LD_LIBRARY_PATH (%s)", file,
                     dlerror());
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
