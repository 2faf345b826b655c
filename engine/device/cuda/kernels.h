// Generated kernels on a device.
#pragma once

#include "codegen/kernel.h"
#include "device/cuda/driver.h"

// Zeroed is none. Needs no release.
struct cuda_kernel {
    CUfunction function, finish; // as struct lw_kernel describes them
    struct lw_grid grid, finish_grid;
    unsigned threads; // in a group of `function`
    size_t input_count, scratch_bytes;
};

bool cuda_kernel_load(const struct cuda_prepared *prepared, struct lw_kernel generated,
                      struct cuda_kernel *kernel, struct lw_error *error);

// `arrays` are the output and then the inputs. The bindings give the iterations and the scratch
// memory.
bool cuda_kernel_launch(const struct cuda_prepared *prepared, const struct cuda_kernel *kernel,
                        void **arrays, const struct lw_bindings *bindings, struct lw_error *error);
