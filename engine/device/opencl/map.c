#include "device/opencl/kernels.h"

static bool prepare(struct opencl_prepared *prepared, struct lw_error *error)
{
    struct opencl_kernel *kernel = prepared->state;
    if (lw_map_is_zero_fill(prepared->op))
        return true;
    if (!opencl_kernel_load(prepared->device, lw_kernel_map(prepared->arena, prepared->op), kernel,
                            error))
        return false;
    prepared->scratch_bytes = kernel->scratch_bytes;
    return true;
}

static bool submit(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    const struct opencl_kernel *kernel = prepared->state;
    return kernel->function ? opencl_kernel_launch(prepared, kernel, bindings, error)
                            : opencl_zero_output(prepared, bindings, error);
}

static void release(struct opencl_prepared *prepared)
{
    opencl_kernel_release(prepared->state);
}

const struct opencl_op_kind opencl_map_kind = {
    .state_bytes = sizeof(struct opencl_kernel),
    .prepare = prepare,
    .submit = submit,
    .release = release,
    .is_generated = true,
    .needs_doubles = lw_map_needs_doubles,
};
