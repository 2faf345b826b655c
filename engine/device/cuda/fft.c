// An FFT is a cuFFT plan. Where cuFFT alone would not keep the op's promises, a kernel loads the
// input into a stage in scratch memory, and perhaps another stores the result from there.
#include <cufft.h>

#include "device/cuda/kernels.h"
#include "device/cuda/status.h"

struct fft {
    struct cuda_kernel load, store;
    size_t stage_bytes; // the plan's work area follows the stage
    cufftType type;
    bool has_plan;
    cufftHandle plan;
};

// Indexed by cufftResult, whose names differ between toolkits.
static const struct cuda_library_status statuses[] = {
    [0x1] = {"CUFFT_INVALID_PLAN", "the plan is not valid", LW_CODE_FFT, false},
    [0x2] = {"CUFFT_ALLOC_FAILED", "out of memory", LW_CODE_OUT_OF_MEMORY, false},
    [0x4] = {"CUFFT_INVALID_VALUE", "cuFFT refused an argument", LW_CODE_FFT, false},
    [0x5] = {"CUFFT_INTERNAL_ERROR", "cuFFT or the driver failed", LW_CODE_FFT, true},
    [0x6] = {"CUFFT_EXEC_FAILED", "the GPU did not run it", LW_CODE_FFT, true},
    [0x7] = {"CUFFT_SETUP_FAILED", "cuFFT did not start", LW_CODE_FFT, true},
    [0x8] = {"CUFFT_INVALID_SIZE", "cuFFT does not take this size", LW_CODE_FFT, false},
    [0xB] = {"CUFFT_INVALID_DEVICE", "cuFFT cannot use this GPU", LW_CODE_FFT, false},
    [0xD] = {"CUFFT_NO_WORKSPACE", "the plan has no work area", LW_CODE_FFT, false},
    [0xE] = {"CUFFT_NOT_IMPLEMENTED", "cuFFT lacks this transform", LW_CODE_FFT, false},
    [0x10] = {"CUFFT_NOT_SUPPORTED", "cuFFT lacks this transform", LW_CODE_FFT, false},
    [0x11] = {"CUFFT_MISSING_DEPENDENCY", "cuFFT cannot load NVRTC or nvJitLink", LW_CODE_FFT,
              false},
    [0x12] = {"CUFFT_NVRTC_FAILURE", "cuFFT could not compile a kernel", LW_CODE_FFT, false},
    [0x13] = {"CUFFT_NVJITLINK_FAILURE", "cuFFT could not link a kernel", LW_CODE_FFT, false},
};

static bool check(cufftResult result, const char *action, struct lw_error *error)
{
    if (result == CUFFT_SUCCESS)
        return true;
    struct lw_phrase number = {""};
    lw_phrase_add(&number, "cufftResult %d", (int)result);
    struct cuda_library_status status = {number.text, "cuFFT failed", LW_CODE_FFT, false};
    if (result < LW_COUNT(statuses) && statuses[result].name)
        status = statuses[result];
    cuda_set_library_error(error, status, action);
    return false;
}

static bool is_real(const struct lw_view *view)
{
    return lw_dtype_kind(view->dtype) == LW_REAL;
}

static int64_t last_length(const struct lw_op *op)
{
    return op->fft.size.extent[op->fft.size.rank - 1];
}

static int64_t line_count(const struct lw_op *op)
{
    const struct lw_view *whole = is_real(&op->inputs[0]) ? &op->inputs[0] : &op->output;
    return lw_shape_count(&whole->shape) / last_length(op);
}

// Whether a complex transform runs within the stage, whatever the op's dtypes. cuFFT runs real rows
// of odd length in pairs, so that one row's NaN or rounding error would reach the other.
static bool runs_in_stage(const struct lw_op *op)
{
    if (is_real(&op->inputs[0]) || is_real(&op->output))
        return last_length(op) % 2 == 1;
    return lw_shape_count(&op->fft.size) == 1;
}

// cuFFT overwrites the input of a complex-to-real transform, and takes evenly spaced batches only.
static bool needs_stage(const struct lw_op *op)
{
    const struct lw_view *input = &op->inputs[0];
    return runs_in_stage(op) || is_real(&op->output) ||
           (op->iterations > 1 && input->iteration_stride != lw_shape_count(&input->shape));
}

// The stage, as lines along the last axis.
static struct lw_view stage_view(const struct lw_op *op)
{
    const struct lw_view *input = &op->inputs[0];
    struct lw_shape lines = {2, {line_count(op), last_length(op)}};
    if (runs_in_stage(op))
        return lw_view_dense(lw_dtype_complex(input->dtype), &lines);
    lines.extent[1] = lw_shape_count(&input->shape) / line_count(op);
    return lw_view_dense(input->dtype, &lines);
}

static struct lw_kernel generate_cast(struct lw_arena *arena, const struct lw_view *from,
                                      enum lw_dtype to, int64_t iterations)
{
    struct lw_op map = {
        .kind = LW_OP_MAP,
        .output = lw_view_dense(to, &from->shape),
        .inputs = from,
        .input_count = 1,
        .iterations = iterations,
        .map = lw_expr_cast(arena, lw_expr_input(arena, 0, from->dtype), to),
    };
    return lw_kernel_map(arena, &map);
}

static struct lw_kernel generate_load(struct lw_arena *arena, const struct lw_op *op)
{
    struct lw_view stage = stage_view(op);
    if (is_real(&op->output))
        return lw_kernel_hermitian(arena, op, stage.shape.extent[1]);
    return generate_cast(arena, &op->inputs[0], stage.dtype, op->iterations);
}

static struct lw_kernel generate_store(struct lw_arena *arena, const struct lw_op *op)
{
    struct lw_view kept = stage_view(op);
    kept.shape.extent[1] = lw_shape_count(&op->output.shape) / line_count(op);
    return generate_cast(arena, &kept, op->output.dtype, op->iterations);
}

static bool prepare_stage(struct cuda_prepared *prepared, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    struct fft *fft = prepared->state;
    struct lw_view stage = stage_view(op);
    size_t bytes = lw_view_reach(&stage, op->iterations);
    fft->stage_bytes = (bytes + LW_ALIGNMENT - 1) / LW_ALIGNMENT * LW_ALIGNMENT;
    return cuda_kernel_prepare(prepared->device, generate_load, op, &fft->load, error) &&
           (!runs_in_stage(op) ||
            cuda_kernel_prepare(prepared->device, generate_store, op, &fft->store, error));
}

static cufftType type_of(const struct lw_op *op)
{
    bool single = lw_dtype_real(op->output.dtype) == LW_F32;
    if (!runs_in_stage(op) && is_real(&op->inputs[0]))
        return single ? CUFFT_R2C : CUFFT_D2Z;
    if (!runs_in_stage(op) && is_real(&op->output))
        return single ? CUFFT_C2R : CUFFT_Z2D;
    return single ? CUFFT_C2C : CUFFT_Z2Z;
}

// Axes of length 1 change nothing and are left out. The batch is that of all the op's iterations.
static bool prepare_plan(struct cuda_prepared *prepared, size_t *work_bytes, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    struct fft *fft = prepared->state;
    long long lengths[LW_MAX_RANK];
    int rank = 0;
    for (int axis = 0; axis < op->fft.size.rank; axis++)
        if (op->fft.size.extent[axis] > 1)
            lengths[rank++] = op->fft.size.extent[axis];
    if (rank == 0)
        return true;
    int64_t batch = line_count(op) * last_length(op) / lw_shape_count(&op->fft.size);

    struct lw_phrase action = {""};
    lw_phrase_add(&action, "plan an FFT of size %s", lw_shape_phrase(&op->fft.size).text);
    fft->type = type_of(op);
    fft->has_plan = check(cufftCreate(&fft->plan), action.text, error);
    return fft->has_plan && check(cufftSetAutoAllocation(fft->plan, 0), action.text, error) &&
           check(cufftMakePlanMany64(fft->plan, rank, lengths, NULL, 1, 0, NULL, 1, 0, fft->type,
                                     batch * op->iterations, work_bytes),
                 action.text, error) &&
           check(cufftSetStream(fft->plan, prepared->queue->stream), action.text, error);
}

static bool prepare(struct cuda_prepared *prepared, struct lw_error *error)
{
    const struct fft *fft = prepared->state;
    size_t work_bytes = 0;
    if ((needs_stage(prepared->op) && !prepare_stage(prepared, error)) ||
        !prepare_plan(prepared, &work_bytes, error))
        return false;
    prepared->scratch_bytes = fft->stage_bytes + work_bytes;
    return true;
}

static cufftResult execute(const struct fft *fft, void *from, void *to, int direction)
{
    switch (fft->type) {
    case CUFFT_R2C:
        return cufftExecR2C(fft->plan, from, to);
    case CUFFT_D2Z:
        return cufftExecD2Z(fft->plan, from, to);
    case CUFFT_C2R:
        return cufftExecC2R(fft->plan, from, to);
    case CUFFT_Z2D:
        return cufftExecZ2D(fft->plan, from, to);
    case CUFFT_C2C:
        return cufftExecC2C(fft->plan, from, to, direction);
    default:
        return cufftExecZ2Z(fft->plan, from, to, direction);
    }
}

static bool transform(const struct cuda_prepared *prepared, void *from, void *to, char *scratch,
                      struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    const struct fft *fft = prepared->state;
    if (prepared->scratch_bytes > fft->stage_bytes &&
        !check(cufftSetWorkArea(fft->plan, scratch + fft->stage_bytes), "run an FFT", error))
        return false;
    bool inverse = is_real(&op->output) || (op->fft.inverse && !is_real(&op->inputs[0]));
    return check(execute(fft, from, to, inverse ? CUFFT_INVERSE : CUFFT_FORWARD), "run an FFT",
                 error);
}

// A short call transforms the memory of the iterations that it lacks too, which saves a plan.
static bool submit(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    const struct fft *fft = prepared->state;
    void *input = bindings->inputs[0]->handle;
    void *output = bindings->output->handle;
    void *stage = prepared->scratch_bytes ? bindings->scratch->handle : NULL;
    if (fft->load.function &&
        !cuda_kernel_launch(prepared, &fft->load, (void *[]){stage, input}, bindings, error))
        return false;
    if (fft->has_plan && !transform(prepared, fft->load.function ? stage : input,
                                    fft->store.function ? stage : output, stage, error))
        return false;
    return !fft->store.function ||
           cuda_kernel_launch(prepared, &fft->store, (void *[]){output, stage}, bindings, error);
}

static void release(struct cuda_prepared *prepared)
{
    const struct fft *fft = prepared->state;
    if (fft->has_plan)
        (void)cufftDestroy(fft->plan);
}

const struct cuda_op_kind cuda_fft_kind = {sizeof(struct fft), prepare, submit, release};
