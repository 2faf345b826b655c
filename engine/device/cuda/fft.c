// An FFT is a cuFFT plan, and the kernels of its stage.
#include <cufftXt.h>

#include "base/host.h"
#include "device/cuda/kernels.h"
#include "device/cuda/symbols.h"

// A plan's batch is fixed, so a short call also transforms the memory of the iterations that it
// lacks. Where those could take longer than a launch, a second plan serves short calls.
enum {
    MOST_PLANS = 2,
    SHORT_PLAN_SHARE = 16,
    BYTES_WORTH_A_SHORT_PLAN = 4 << 20,
};

struct library {
    CUDA_FUNCTION(cufftCreate);
    CUDA_FUNCTION(cufftDestroy);
    CUDA_FUNCTION(cufftSetAutoAllocation);
    CUDA_FUNCTION(cufftMakePlanMany64);
    CUDA_FUNCTION(cufftSetStream);
    CUDA_FUNCTION(cufftSetWorkArea);
    CUDA_FUNCTION(cufftXtExec);
};

struct plan {
    cufftHandle handle;
    int64_t iterations;
    size_t work_bytes;
};

struct fft {
    struct cuda_kernel load, store;
    struct lw_fft_stage stage;
    size_t work_start; // in the scratch memory, the plans' work area follows the stage
    struct library library;
    struct plan plans[MOST_PLANS]; // the longest first
    size_t plan_count;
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

static bool prepare_stage(struct cuda_prepared *prepared, struct lw_error *error)
{
    struct fft *fft = prepared->state;
    fft->stage = lw_fft_stage_of(prepared->op, false);
    fft->work_start = lw_aligned_size(fft->stage.bytes);
    return (!fft->stage.loads ||
            cuda_kernel_load(prepared, lw_kernel_stage_load(prepared->arena, &fft->stage),
                             &fft->load, error)) &&
           (!fft->stage.stores ||
            cuda_kernel_load(prepared, lw_kernel_stage_store(prepared->arena, &fft->stage),
                             &fft->store, error));
}

static cufftType type_of(const struct lw_fft_stage *stage)
{
    bool single = lw_dtype_real(stage->view.dtype) == LW_F32;
    if (stage->real_input)
        return single ? CUFFT_R2C : CUFFT_D2Z;
    if (stage->real_output)
        return single ? CUFFT_C2R : CUFFT_Z2D;
    return single ? CUFFT_C2C : CUFFT_Z2Z;
}

// A graph whose transforms are all fused has no use for cuFFT, so it is loaded for the first plan.
static bool load_library(struct library *library, struct lw_error *error)
{
    const struct cuda_symbol symbols[] = {
        CUDA_SYMBOL(library, cufftCreate),
        CUDA_SYMBOL(library, cufftDestroy),
        CUDA_SYMBOL(library, cufftSetAutoAllocation),
        CUDA_SYMBOL(library, cufftMakePlanMany64),
        CUDA_SYMBOL(library, cufftSetStream),
        CUDA_SYMBOL(library, cufftSetWorkArea),
        CUDA_SYMBOL(library, cufftXtExec),
    };
    void *loaded = cuda_load_library(CUDA_FFT_LIBRARY, error);
    return loaded && cuda_find_symbols(loaded, symbols, LW_COUNT(symbols), error);
}

static bool add_plan(struct cuda_prepared *prepared, int64_t iterations, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    struct fft *fft = prepared->state;
    const struct library *library = &fft->library;
    long long lengths[LW_MAX_RANK];
    int rank = fft->stage.size.rank;
    for (int axis = 0; axis < rank; axis++)
        lengths[axis] = fft->stage.size.extent[axis];
    int64_t batch = fft->stage.batch / op->iterations * iterations;

    struct lw_phrase action = {""};
    lw_phrase_add(&action, "plan an FFT of size %s", lw_shape_phrase(&op->fft.size).text);
    struct plan *plan = &fft->plans[fft->plan_count];
    if (!check(library->cufftCreate(&plan->handle), action.text, error))
        return false;
    fft->plan_count++;
    plan->iterations = iterations;
    return check(library->cufftSetAutoAllocation(plan->handle, 0), action.text, error) &&
           check(library->cufftMakePlanMany64(plan->handle, rank, lengths, NULL, 1, 0, NULL, 1, 0,
                                              type_of(&fft->stage), batch, &plan->work_bytes),
                 action.text, error) &&
           check(library->cufftSetStream(plan->handle, prepared->queue->stream), action.text,
                 error);
}

static bool prepare_plans(struct cuda_prepared *prepared, struct lw_error *error)
{
    const struct lw_op *op = prepared->op;
    struct fft *fft = prepared->state;
    if (fft->stage.size.rank == 0)
        return true;
    bool wants_short = op->iterations > 1 &&
                       lw_view_reach(&op->output, op->iterations) >= BYTES_WORTH_A_SHORT_PLAN;
    return load_library(&fft->library, error) && add_plan(prepared, op->iterations, error) &&
           (!wants_short || add_plan(prepared, howmany(op->iterations, SHORT_PLAN_SHARE), error));
}

static bool prepare(struct cuda_prepared *prepared, struct lw_error *error)
{
    const struct fft *fft = prepared->state;
    if (!prepare_stage(prepared, error) || !prepare_plans(prepared, error))
        return false;
    int64_t work_bytes = 0;
    for (size_t i = 0; i < fft->plan_count; i++)
        work_bytes = MAX(work_bytes, (int64_t)fft->plans[i].work_bytes);
    prepared->scratch_bytes = fft->work_start + (size_t)work_bytes;
    return true;
}

static bool transform(const struct cuda_prepared *prepared, void *from, void *to,
                      const struct lw_bindings *bindings, struct lw_error *error)
{
    const char *action = "run an FFT";
    const struct fft *fft = prepared->state;
    const struct plan *plan = &fft->plans[fft->plan_count - 1];
    while (plan->iterations < bindings->iterations)
        plan--;
    if (plan->work_bytes > 0) {
        char *work = (char *)bindings->scratch->handle + fft->work_start;
        if (!check(fft->library.cufftSetWorkArea(plan->handle, work), action, error))
            return false;
    }
    int direction = fft->stage.inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    return check(fft->library.cufftXtExec(plan->handle, from, to, direction), action, error);
}

static bool submit(const struct cuda_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    const struct fft *fft = prepared->state;
    void *input = bindings->inputs[0]->handle;
    void *output = bindings->outputs[0]->handle;
    void *stage = prepared->scratch_bytes ? bindings->scratch->handle : NULL;
    if (fft->stage.loads &&
        !cuda_kernel_launch(prepared, &fft->load, (void *[]){stage, input}, bindings, error))
        return false;
    if (fft->plan_count > 0 && !transform(prepared, fft->stage.loads ? stage : input,
                                          fft->stage.stores ? stage : output, bindings, error))
        return false;
    return !fft->stage.stores ||
           cuda_kernel_launch(prepared, &fft->store, (void *[]){output, stage}, bindings, error);
}

static void release(struct cuda_prepared *prepared)
{
    const struct fft *fft = prepared->state;
    for (size_t i = 0; i < fft->plan_count; i++)
        (void)fft->library.cufftDestroy(fft->plans[i].handle);
}

const struct cuda_op_kind cuda_fft_kind = {
    .state_bytes = sizeof(struct fft),
    .prepare = prepare,
    .submit = submit,
    .release = release,
    .library = CUDA_FFT_LIBRARY,
};
