// What the files of the OpenCL back end share.
#pragma once

// Devices need OpenCL 1.2. Managed memory alone uses 2.0, where the device has it.
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "base/text.h"
#include "device/backend.h"

struct opencl_program;

struct opencl_device {
    cl_device_id id;
    struct lw_device_info info;
    cl_context context;
    cl_command_queue setup; // for what is finished before the call returns
    size_t memory_used;

    struct opencl_program *programs;
    unsigned blas_built[LW_DTYPE_COUNT]; // a bit for each routine
    struct lw_listener listener;
    bool has_told_of_compiling;
};

struct opencl_prepared {
    const struct lw_op *op;
    struct opencl_device *device;
    cl_command_queue queue;
    struct lw_arena *arena; // only during `prepare`, which runs under its guard
    size_t scratch_bytes, library_bytes;
    void *state; // the op kind's own: `state_bytes` of it, zeroed
};

// The implementation of one kind of op. Only `submit` is required. `release` also follows a
// `prepare` that failed or was cut short.
struct opencl_op_kind {
    size_t state_bytes;
    bool (*prepare)(struct opencl_prepared *prepared, struct lw_error *error);
    bool (*submit)(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error);
    void (*release)(struct opencl_prepared *prepared);
    bool is_generated; // its kernels need work-groups of LW_GROUP_THREADS

    // Whether the op needs double precision in hardware. NULL stands for lw_op_computes_in_double.
    bool (*needs_doubles)(struct lw_arena *arena, const struct lw_op *op);
};

extern const struct opencl_op_kind opencl_copy_kind, opencl_map_kind, opencl_fft_kind,
    opencl_blas_kind, opencl_user_kernel_kind, opencl_fused_kind;

bool opencl_can_fuse(size_t index, const struct lw_op *fused);
