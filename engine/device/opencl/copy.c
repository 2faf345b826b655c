#include "device/opencl/state.h"

size_t opencl_offset(const struct lw_view *view, int64_t iteration)
{
    return (size_t)(view->offset + iteration * view->iteration_stride) * lw_dtype_size(view->dtype);
}

struct place {
    const struct lw_memory *memory;
    size_t offset;
};

static cl_int copy(cl_command_queue queue, enum lw_copy direction, struct place from,
                   struct place to, size_t bytes)
{
    if (direction == LW_COPY_TO_DEVICE)
        return clEnqueueWriteBuffer(queue, opencl_buffer(to.memory), CL_FALSE, to.offset, bytes,
                                    (char *)from.memory->host + from.offset, 0, NULL, NULL);
    if (direction == LW_COPY_TO_HOST)
        return clEnqueueReadBuffer(queue, opencl_buffer(from.memory), CL_FALSE, from.offset, bytes,
                                   (char *)to.memory->host + to.offset, 0, NULL, NULL);
    return clEnqueueCopyBuffer(queue, opencl_buffer(from.memory), opencl_buffer(to.memory),
                               from.offset, to.offset, bytes, 0, NULL, NULL);
}

bool opencl_copy_input(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                       size_t input, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    const struct lw_view *view = &op->inputs[input];
    enum lw_copy direction = op->kind == LW_OP_COPY ? op->copy : LW_COPY_WITHIN;
    int64_t together =
        view->iteration_stride == lw_shape_count(&view->shape) ? bindings->iterations : 1;
    size_t bytes = lw_shape_bytes(&view->shape, view->dtype) * (size_t)together;
    cl_int status = CL_SUCCESS;
    for (int64_t first = 0; first < bindings->iterations && !status; first += together) {
        struct place from = {bindings->inputs[input], opencl_offset(view, first)};
        struct place to = {bindings->outputs[0], opencl_offset(&op->output, first)};
        status = copy(prepared->queue, direction, from, to, bytes);
    }
    return opencl_check(status, "copy an array", error);
}

// Drivers fill a pattern at a time, so it is the longest that fits evenly.
bool opencl_zero(cl_command_queue queue, const struct lw_memory *memory, size_t bytes,
                 struct lw_error *error)
{
    static const cl_uchar zeros[16];
    size_t pattern = sizeof zeros;
    while (bytes % pattern != 0)
        pattern /= 2;
    return opencl_check(
        clEnqueueFillBuffer(queue, opencl_buffer(memory), zeros, pattern, 0, bytes, 0, NULL, NULL),
        "fill a buffer", error);
}

bool opencl_zero_output(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                        struct lw_error *error)
{
    return opencl_zero(prepared->queue, bindings->outputs[0],
                       lw_view_reach(&prepared->op->output, bindings->iterations), error);
}

static bool submit(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    return opencl_copy_input(prepared, bindings, 0, error);
}

const struct opencl_op_kind opencl_copy_kind = {.submit = submit};
