// Functions of a library that the module does not link.
#pragma once

#include <stddef.h>

#include "base/error.h"

// A member of a table of functions, with the type that the vendor's header gives the function.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the second `name` is declared here
#define CUDA_FUNCTION(name) __typeof__(name) *name

// A row for cuda_find_symbols. Headers rename some functions by macros; this follows them.
#define CUDA_SYMBOL(table, name) ((struct cuda_symbol){CUDA_TEXT(name), &(table)->name})
#define CUDA_TEXT(token) CUDA_QUOTE(token)
#define CUDA_QUOTE(token) #token

struct cuda_symbol {
    const char *name;
    void *member;
};

// Each needs its vendor's header.
#define CUDA_FFT_LIBRARY "libcufft.so." CUDA_TEXT(CUFFT_VER_MAJOR)
#define CUDA_BLAS_LIBRARY "libcublas.so." CUDA_TEXT(CUBLAS_VER_MAJOR)

// Fails unless the library is installed, and does not load it.
bool cuda_find_library(const char *file, struct lw_error *error);

// The library stays loaded for the life of the process. NULL on failure.
void *cuda_load_library(const char *file, struct lw_error *error);

bool cuda_find_symbols(void *library, const struct cuda_symbol *symbols, size_t count,
                       struct lw_error *error);
