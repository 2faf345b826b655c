// An FFT is a VkFFT plan, perhaps between the kernels of a stage.
#include "device/opencl/kernels.h"
#include "device/opencl/plan.h"

struct fft {
    struct lw_fft_stage stage;
    struct opencl_kernel load, store;
    struct opencl_plan *plan; // NULL if every length is 1
};

static bool try_plan(const struct opencl_prepared *prepared, bool as_complex,
                     struct lw_error *error)
{
    struct fft *fft = prepared->state;
    fft->stage = lw_fft_stage_of(prepared->op, as_complex);
    if (fft->stage.size.rank == 0)
        return true;
    opencl_plan_destroy(fft->plan);
    fft->plan = opencl_plan_create(prepared->device, &fft->stage, error);
    return fft->plan && opencl_plan_verify(prepared->device, fft->plan, &fft->stage, error);
}

// A real transform that the library lacks, or gets wrong, is run as a complex one.
static bool prepare_plan(const struct opencl_prepared *prepared, struct lw_error *error)
{
    const struct fft *fft = prepared->state;
    if (try_plan(prepared, false, error))
        return true;
    return error->code == LW_CODE_FFT && (fft->stage.real_input || fft->stage.real_output) &&
           try_plan(prepared, true, error);
}

static bool prepare(struct opencl_prepared *prepared, struct lw_error *error)
{
    struct fft *fft = prepared->state;
    if (!prepare_plan(prepared, error))
        return false;
    prepared->scratch_bytes = fft->stage.bytes;
    prepared->library_bytes = fft->plan ? opencl_plan_bytes(fft->plan) : 0;
    return (!fft->stage.loads ||
            opencl_kernel_load(prepared->device, lw_kernel_stage_load(prepared->arena, &fft->stage),
                               &fft->load, error)) &&
           (!fft->stage.stores ||
            opencl_kernel_load(prepared->device,
                               lw_kernel_stage_store(prepared->arena, &fft->stage), &fft->store,
                               error));
}

// A short call transforms the memory of the iterations that it lacks too, which saves a plan.
static bool submit(const struct opencl_prepared *prepared, const struct lw_bindings *bindings,
                   struct lw_error *error)
{
    const struct fft *fft = prepared->state;
    struct lw_bindings load = *bindings;
    struct lw_bindings store = *bindings;
    load.outputs[0] = fft->stage.loads ? bindings->scratch : bindings->inputs[0];
    store.inputs[0] = fft->stage.stores ? bindings->scratch : bindings->outputs[0];
    return (!fft->stage.loads || opencl_kernel_launch(prepared, &fft->load, &load, error)) &&
           (!fft->plan ||
            opencl_plan_run(fft->plan, prepared->queue, opencl_buffer(load.outputs[0]),
                            opencl_buffer(store.inputs[0]), error)) &&
           (!fft->stage.stores || opencl_kernel_launch(prepared, &fft->store, &store, error));
}

static void release(struct opencl_prepared *prepared)
{
    struct fft *fft = prepared->state;
    opencl_kernel_release(&fft->load);
    opencl_kernel_release(&fft->store);
    opencl_plan_destroy(fft->plan);
}

const struct opencl_op_kind opencl_fft_kind = {
    .state_bytes = sizeof(struct fft),
    .prepare = prepare,
    .submit = submit,
    .release = release,
};
