// A kernel takes whole buffers, with no offset. So an op of several iterations copies each one's
// arrays through buffers of its own.
#include "device/opencl/kernels.h"

struct user_kernel {
    cl_kernel function;
    size_t threads[LW_GRID_AXES], work_group[LW_GRID_AXES];
    struct lw_memory copies[LW_MAX_INPUTS + 1]; // of the arrays that move with the iteration
};

static bool load(const struct opencl_prepared *prepared, struct lw_arena *arena,
                 cl_kernel *function, struct lw_error *error)
{
    const char *entry = prepared->op->kernel->entry;
    cl_program program =
        opencl_build_users(prepared->device, arena, &prepared->op->kernel->opencl, error);
    if (!program)
        return false;
    cl_int status = CL_SUCCESS;
    *function = clCreateKernel(program, entry, &status);
    if (status != CL_INVALID_KERNEL_NAME)
        return opencl_check(status, "load the kernel", error);
    char names[256] = "";
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL);
    return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "the OpenCL source has no kernel function '%s'%s%s (CL_INVALID_KERNEL_NAME)",
                   entry, *names ? "; it has " : "", names);
}

static bool set_args(cl_kernel function, const struct lw_op *op, struct lw_error *error)
{
    for (size_t i = 0; i < op->kernel->arg_count; i++) {
        const struct lw_kernel_arg *arg = &op->kernel->args[i];
        struct lw_phrase action = {""};
        lw_phrase_add(&action, "pass arg %zu, which is %s", i + 1, lw_dtype_name(arg->dtype));
        if (!opencl_check(clSetKernelArg(function, (cl_uint)(op->input_count + 1 + i),
                                         lw_dtype_size(arg->dtype), arg->bytes),
                          action.text, error))
            return false;
    }
    return true;
}

static const struct lw_view *array_at(const struct lw_op *op, size_t index)
{
    return index < op->input_count ? &op->inputs[index] : &op->output;
}

static bool allocate_copies(const struct opencl_prepared *prepared, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    struct user_kernel *state = prepared->state;
    for (size_t i = 0; op->iterations > 1 && i <= op->input_count; i++) {
        const struct lw_view *view = array_at(op, i);
        state->copies[i].bytes = lw_shape_bytes(&view->shape, view->dtype);
        if (view->iteration_stride != 0 &&
            !opencl_alloc(prepared->device, &state->copies[i], error))
            return false;
    }
    return true;
}

static bool prepare(struct opencl_prepared *prepared, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    struct user_kernel *state = prepared->state;
    if (!op->kernel->opencl.text)
        return lw_fail(
            error, LW_CODE_DEVICE,
            "a kernel written only in CUDA cannot run on an OpenCL device; add 'opencl'");
    for (int axis = 0; axis < LW_GRID_AXES; axis++)
        state->work_group[axis] = (size_t)op->kernel->work_group[axis];
    return load(prepared, prepared->arena, &state->function, error) &&
           opencl_check_signature(state->function, op, error) &&
           opencl_check_work_group(prepared->device, state->function, op->kernel, state->threads,
                                   error) &&
           set_args(state->function, op, error) && allocate_copies(prepared, error);
}

// The output's copy is filled too, and so starts as zeros.
static cl_int pass_array(const struct opencl_prepared *prepared, size_t index,
                         const struct lw_memory *memory, int64_t iteration)
{
    const struct user_kernel *state = prepared->state;
    const struct lw_memory *copy = &state->copies[index];
    cl_mem buffer = opencl_buffer(copy->handle ? copy : memory);
    cl_int status = clSetKernelArg(state->function, (cl_uint)index, sizeof(cl_mem), &buffer);
    if (status != CL_SUCCESS || !copy->handle)
        return status;
    return clEnqueueCopyBuffer(prepared->queue, opencl_buffer(memory), buffer,
                               opencl_offset(array_at(prepared->op, index), iteration), 0,
                               copy->bytes, 0, NULL, NULL);
}

static cl_int launch(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                     int64_t iteration)
{
    const struct lw_op *op = prepared->op;
    const struct user_kernel *state = prepared->state;
    cl_int status = pass_array(prepared, op->input_count, bindings->outputs[0], iteration);
    for (size_t i = 0; i < op->input_count && !status; i++)
        status = pass_array(prepared, i, bindings->inputs[i], iteration);
    if (!status)
        status = clEnqueueNDRangeKernel(
            prepared->queue, state->function, LW_GRID_AXES, NULL, state->threads,
            state->work_group[0] ? state->work_group : NULL, 0, NULL, NULL);
    const struct lw_memory *result = &state->copies[op->input_count];
    if (status || !result->handle)
        return status;
    return clEnqueueCopyBuffer(prepared->queue, opencl_buffer(result),
                               opencl_buffer(bindings->outputs[0]), 0,
                               opencl_offset(&op->output, iteration), result->bytes, 0, NULL, NULL);
}

// On a CPU a fault is a signal to the whole process. The kernel has ended before this returns, so
// that a program that catches the signal can tell whose it was.
static bool submit(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    bool ok = opencl_zero_output(prepared, bindings, error);
    for (int64_t iteration = 0; ok && iteration < bindings->iterations; iteration++)
        ok = opencl_check(launch(prepared, bindings, iteration), "run the kernel", error);
    return ok && (!prepared->device->info.is_processor ||
                  opencl_check_work(clFinish(prepared->queue), error));
}

static void release(struct opencl_prepared *prepared)
{
    struct user_kernel *state = prepared->state;
    if (state->function)
        clReleaseKernel(state->function);
    for (size_t i = 0; i < LW_COUNT(state->copies); i++)
        if (state->copies[i].handle)
            opencl_free(prepared->device, &state->copies[i]);
}

const struct opencl_op_kind opencl_user_kernel_kind = {
    .state_bytes = sizeof(struct user_kernel),
    .prepare = prepare,
    .submit = submit,
    .release = release,
};
