#include "device/cuda/kernels.h"

struct user_kernel {
    CUfunction function;
    struct cuda_blocks blocks;
};

static bool prepare(struct cuda_prepared *prepared, struct lw_error *error)
{
    const struct lw_user_kernel *kernel = prepared->op->kernel;
    struct user_kernel *state = prepared->state;
    if (!kernel->cuda.text)
        return lw_fail(error, LW_CODE_DEVICE,
                       "a kernel written only in OpenCL cannot run on a CUDA device; add 'cuda'");
    struct cuda_source source = cuda_checked_source(prepared->arena, prepared->op);
    int most_threads = 0;
    return cuda_function_load(prepared->device, &source, NULL, &state->function, error) &&
           cuda_function_most_threads(prepared->device, state->function, &most_threads, error) &&
           cuda_choose_blocks(kernel, most_threads, &state->blocks, error);
}

static bool launch(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                   int64_t iteration, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    const struct user_kernel *state = prepared->state;
    char *arrays[LW_MAX_INPUTS + 1];
    for (size_t i = 0; i < op->input_count; i++)
        arrays[i] = cuda_address(bindings->inputs[i], &op->inputs[i], iteration);
    arrays[op->input_count] = cuda_address(bindings->outputs[0], &op->output, iteration);

    void *arguments[LW_COUNT(arrays) + LW_MAX_KERNEL_ARGS];
    for (size_t i = 0; i <= op->input_count; i++)
        arguments[i] = &arrays[i];
    for (size_t i = 0; i < op->kernel->arg_count; i++)
        arguments[op->input_count + 1 + i] = (void *)op->kernel->args[i].bytes;
    return cuda_function_launch(prepared, state->function, &state->blocks, arguments, error);
}

static bool submit(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    bool ok = cuda_zero_output(prepared, bindings, error);
    for (int64_t iteration = 0; ok && iteration < bindings->iterations; iteration++)
        ok = launch(prepared, bindings, iteration, error);
    return ok;
}

const struct cuda_op_kind cuda_user_kernel_kind = {
    .state_bytes = sizeof(struct user_kernel),
    .prepare = prepare,
    .submit = submit,
};
