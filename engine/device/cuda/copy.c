#include "device/cuda/state.h"

char *cuda_address(const struct lw_memory *memory, const struct lw_view *view, int64_t iteration)
{
    char *start = memory->handle ? memory->handle : memory->host;
    int64_t element = view->offset + iteration * view->iteration_stride;
    return start + element * (int64_t)lw_dtype_size(view->dtype);
}

// The addresses tell CUDA the direction.
bool cuda_copy_input(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                     size_t input, struct lw_error *error)
{
    const struct lw_view *view = &prepared->op->inputs[input];
    size_t bytes = lw_shape_bytes(&view->shape, view->dtype);
    int64_t together =
        view->iteration_stride == lw_shape_count(&view->shape) ? bindings->iterations : 1;
    for (int64_t first = 0; first < bindings->iterations; first += together) {
        void *to = cuda_address(bindings->outputs[0], &prepared->op->output, first);
        const void *from = cuda_address(bindings->inputs[input], view, first);
        if (!cuda_check(cudaMemcpyAsync(to, from, bytes * (size_t)together, cudaMemcpyDefault,
                                        prepared->queue->stream),
                        "copy an array", error))
            return false;
    }
    return true;
}

bool cuda_zero_output(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                      struct lw_error *error)
{
    size_t bytes = lw_view_reach(&prepared->op->output, bindings->iterations);
    return cuda_check(
        cudaMemsetAsync(bindings->outputs[0]->handle, 0, bytes, prepared->queue->stream),
        "fill a buffer", error);
}

static bool submit(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    return cuda_copy_input(prepared, bindings, 0, error);
}

const struct cuda_op_kind cuda_copy_kind = {.submit = submit};
