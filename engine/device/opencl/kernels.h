// Generated kernels on a device.
#pragma once

#include "codegen/kernel.h"
#include "device/opencl/state.h"

// Zeroed is none.
struct opencl_kernel {
    cl_kernel function, finish; // as struct lw_kernel describes them
    struct lw_grid grid, finish_grid;
    size_t threads; // in a group of `function`
    size_t input_count, scratch_bytes;
};

// Fails if the device's groups are too small for them.
bool opencl_runs_generated(const struct lw_device_info *info, struct lw_error *error);

// Release follows a failure too.
bool opencl_kernel_load(struct opencl_device *device, struct lw_kernel generated,
                        struct opencl_kernel *kernel, struct lw_error *error);
void opencl_kernel_release(struct opencl_kernel *kernel);

bool opencl_kernel_launch(const struct opencl_prepared *prepared,
                          const struct opencl_kernel *kernel, const struct lw_bindings *bindings,
                          struct lw_error *error);
