#include "device/cuda/kernels.h"

static bool prepare(struct cuda_prepared *prepared, struct lw_error *error)
{
    struct cuda_kernel *kernel = prepared->state;
    if (lw_map_is_zero_fill(prepared->op))
        return true;
    if (!cuda_kernel_load(prepared, lw_kernel_map(prepared->arena, prepared->op), kernel, error))
        return false;
    prepared->scratch_bytes = kernel->scratch_bytes;
    return true;
}

static bool submit(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    if (lw_map_is_zero_fill(op))
        return cuda_zero_output(prepared, bindings, error);
    void *arrays[1 + LW_MAX_INPUTS] = {bindings->outputs[0]->handle};
    for (size_t i = 0; i < op->input_count; i++)
        arrays[1 + i] = bindings->inputs[i]->handle;
    return cuda_kernel_launch(prepared, prepared->state, arrays, bindings, error);
}

const struct cuda_op_kind cuda_map_kind = {
    .state_bytes = sizeof(struct cuda_kernel),
    .prepare = prepare,
    .submit = submit,
};
