#include "device/opencl/blas.h"

#include "device/opencl/kernels.h"

enum {
    SMALL_MATRIX_BYTES = 256,
    LARGEST_TILE = 128, // CLBlast pads a side of a matrix up to this
};

// If alpha is 0, BLAS reads neither a nor b. CLBlast would pass their NaN on, so it gets zeros.
static bool ignores_factors(const struct lw_blas *blas)
{
    return blas->alpha.real == 0 && blas->alpha.imag == 0;
}

// The distance between a view's matrices. With a batch of one, that is the iteration stride.
static int64_t matrix_stride(const struct lw_op *op, const struct lw_view *view)
{
    return op->output.shape.extent[0] == 1 ? view->iteration_stride : view->stride[0];
}

static bool is_evenly_spaced(const struct lw_op *op, const struct lw_view *view)
{
    return view->iteration_stride == op->output.shape.extent[0] * matrix_stride(op, view);
}

// How many matrices one call of the routine takes.
static int64_t batch_of(const struct lw_op *op, int64_t iterations)
{
    if (op->blas.routine != LW_BLAS_GEMM)
        return 1;
    bool one_batch = is_evenly_spaced(op, &op->inputs[0]) && is_evenly_spaced(op, &op->inputs[1]);
    return op->output.shape.extent[0] * (one_batch ? iterations : 1);
}

// Matrix number `index`, counted through every iteration's batch. It has no buffer yet.
static struct opencl_matrix matrix_of(const struct lw_op *op, const struct lw_view *view,
                                      int64_t index)
{
    int64_t batch = op->output.shape.extent[0];
    int64_t offset =
        view->offset + index / batch * view->iteration_stride + index % batch * view->stride[0];
    return (struct opencl_matrix){.offset = (size_t)offset,
                                  .pitch = (size_t)view->shape.extent[2],
                                  .stride = (size_t)matrix_stride(op, view)};
}

static struct opencl_blas_call call_of(const struct opencl_prepared *prepared, int64_t index,
                                       int64_t batch)
{
    const struct lw_op *op = prepared->op;
    return (struct opencl_blas_call){
        .blas = &op->blas,
        .dtype = op->output.dtype,
        .m = (size_t)op->output.shape.extent[1],
        .n = (size_t)op->output.shape.extent[2],
        .k = (size_t)op->inputs[0].shape.extent[op->blas.op_a == LW_BLAS_AS_IS ? 2 : 1],
        .batch = (size_t)batch,
        .is_batched = batch_of(op, op->iterations) > 1,
        .a = matrix_of(op, &op->inputs[0], index),
        .b = matrix_of(op, &op->inputs[1], index),
        .c = matrix_of(op, &op->output, index),
        .queue = prepared->queue,
    };
}

static bool run_small(const struct opencl_prepared *prepared, struct lw_error *error)
{
    struct opencl_device *device = prepared->device;
    struct lw_memory memory = {.bytes = SMALL_MATRIX_BYTES};
    if (!opencl_alloc(device, &memory, error))
        return false;
    struct opencl_blas_call call = call_of(prepared, 0, 1);
    call.m = call.n = call.k = 1;
    call.a = call.b = call.c = (struct opencl_matrix){opencl_buffer(&memory), 0, 1, 1};
    call.c.offset = 1;
    call.queue = device->setup;
    bool ran = opencl_zero(call.queue, &memory, memory.bytes, error) &&
               opencl_blas_run(&call, error) && opencl_check_work(clFinish(call.queue), error);
    opencl_free(device, &memory);
    return ran;
}

// CLBlast compiles a routine at its first call, which would stall the loop for seconds.
static bool rehearse(const struct opencl_prepared *prepared, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    bool is_batched = batch_of(op, op->iterations) > 1;
    unsigned routine = is_batched ? LW_BLAS_HER2K + 1 : op->blas.routine;
    unsigned *built = &prepared->device->blas_built[op->output.dtype];
    if (*built >> routine & 1)
        return true;
    *built |= 1U << routine;
    struct lw_phrase fact = opencl_blas_library();
    lw_phrase_add(&fact, " has built %u in %s", routine, lw_dtype_name(op->output.dtype));
    if (!opencl_recalls(prepared->device, fact.text))
        opencl_tell_of_compiling(prepared->device);
    if (!run_small(prepared, error))
        return false;
    opencl_remember(prepared->device, fact.text);
    return true;
}

// CLBlast counts elements in an int.
static bool check_size(const struct lw_op *op, struct lw_error *error)
{
    for (size_t i = 0; i <= op->input_count; i++) {
        const struct lw_view *view = i < op->input_count ? &op->inputs[i] : &op->output;
        if (lw_view_reach(view, op->iterations) / lw_dtype_size(view->dtype) > INT32_MAX)
            return lw_fail(error, LW_CODE_BLAS,
                           "CLBlast takes no operand of more than %d elements; use smaller blocks",
                           INT32_MAX);
    }
    return true;
}

// Only a lone GEMM takes its work area from us. The others allocate theirs in each call and do not
// say how much, so this gives an upper bound: padded copies of the three matrices of a product.
static bool bound_own_bytes(struct opencl_prepared *prepared, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    struct opencl_blas_call call = call_of(prepared, 0, batch_of(op, op->iterations));
    size_t size = lw_dtype_size(call.dtype);
    size_t m = roundup(call.m, LARGEST_TILE);
    size_t n = roundup(call.n, LARGEST_TILE);
    size_t k = roundup(call.k, LARGEST_TILE);
    size_t copies = (m * k + k * n + m * n) * size;
    if (op->blas.routine != LW_BLAS_GEMM) {
        // Some first fill out their square matrix, and copy the output up to the end of b.
        size_t square = lw_blas_is_rank_update(&op->blas) ? 0 : k * k * size;
        size_t b =
            lw_blas_is_triangular(&op->blas) ? lw_view_reach(&op->output, op->iterations) : 0;
        prepared->library_bytes = copies + square + b;
        return true;
    }
    size_t for_one = 0;                                // none for a small product
    call.a.offset = call.b.offset = call.c.offset = 1; // so that it would copy each matrix
    if (!opencl_blas_work_bytes(&call, &for_one, error))
        return false;
    prepared->library_bytes = call.batch * for_one;
    return true;
}

static bool prepare(struct opencl_prepared *prepared, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    if (ignores_factors(&op->blas) && lw_blas_is_triangular(&op->blas))
        return true;
    if (!check_size(op, error) || !rehearse(prepared, error))
        return false;
    if (ignores_factors(&op->blas)) {
        size_t a_bytes = lw_view_reach(&op->inputs[0], op->iterations);
        size_t b_bytes = lw_view_reach(&op->inputs[1], op->iterations);
        prepared->scratch_bytes = MAX(a_bytes, b_bytes);
    }
    if (ignores_factors(&op->blas) || op->blas.routine != LW_BLAS_GEMM ||
        batch_of(op, op->iterations) > 1)
        return bound_own_bytes(prepared, error);
    struct opencl_blas_call last = call_of(prepared, op->iterations - 1, 1);
    return opencl_blas_work_bytes(&last, &prepared->scratch_bytes, error);
}

// TRMM and TRSM work in place, so each matrix of the output starts as its b, which may be shared.
static bool copy_factor(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                        struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    if (lw_view_is_dense(&op->inputs[1]))
        return opencl_copy_input(prepared, bindings, 1, error);
    size_t size = lw_dtype_size(op->output.dtype);
    int64_t count = bindings->iterations * op->output.shape.extent[0];
    cl_int status = CL_SUCCESS;
    for (int64_t index = 0; index < count && !status; index++) {
        struct opencl_blas_call call = call_of(prepared, index, 1);
        status = clEnqueueCopyBuffer(prepared->queue, opencl_buffer(bindings->inputs[1]),
                                     opencl_buffer(bindings->outputs[0]), call.b.offset * size,
                                     call.c.offset * size, call.m * call.n * size, 0, NULL, NULL);
    }
    return opencl_check(status, "copy a matrix", error);
}

// Fills the output with what the routine expects to find there, and zeros where it writes nothing.
static bool start_output(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                         struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    if (lw_blas_has_c(&op->blas))
        return op->in_place || opencl_copy_input(prepared, bindings, 2, error);
    if (lw_blas_is_triangular(&op->blas))
        return copy_factor(prepared, bindings, error);
    return !lw_blas_is_rank_update(&op->blas) || opencl_zero_output(prepared, bindings, error);
}

static bool multiply(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                     struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    bool zeros = ignores_factors(&op->blas);
    int64_t count = bindings->iterations * op->output.shape.extent[0];
    int64_t batch = batch_of(op, bindings->iterations);
    bool ok =
        !zeros || opencl_zero(prepared->queue, bindings->scratch, prepared->scratch_bytes, error);
    for (int64_t index = 0; ok && index < count; index += batch) {
        struct opencl_blas_call call = call_of(prepared, index, batch);
        call.a.buffer = opencl_buffer(zeros ? bindings->scratch : bindings->inputs[0]);
        call.b.buffer = opencl_buffer(zeros ? bindings->scratch : bindings->inputs[1]);
        call.c.buffer = opencl_buffer(bindings->outputs[0]);
        call.work = prepared->scratch_bytes && !zeros ? opencl_buffer(bindings->scratch) : NULL;
        ok = opencl_blas_run(&call, error);
    }
    return ok;
}

static bool submit(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    const struct lw_blas *blas = &prepared->op->blas;
    if (ignores_factors(blas) && lw_blas_is_triangular(blas))
        return opencl_zero_output(prepared, bindings, error);
    return start_output(prepared, bindings, error) && multiply(prepared, bindings, error);
}

const struct opencl_op_kind opencl_blas_kind = {.prepare = prepare, .submit = submit};
