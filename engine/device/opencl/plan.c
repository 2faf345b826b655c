// The one file that includes VkFFT, which is a very long header.
#include "device/opencl/plan.h"

#include <locale.h>
#include <stddef.h>
#include <stdio.h>

#include "device/opencl/kernels.h"

// VkFFT keeps the address of `context`, from which load_program recovers this struct.
struct builder {
    cl_context context;
    struct opencl_device *device;
    struct lw_error *error;
};

static cl_program load_program(cl_context *context, const char *text, cl_int *status)
{
    const struct builder *builder = (struct builder *)context;
    const struct opencl_source source = {text, "-w", false};
    cl_program program = opencl_program_load(builder->device, &source, builder->error);
    *status = program ? clRetainProgram(program) : CL_BUILD_PROGRAM_FAILURE;
    return program;
}

// VkFFT would compile for every plan, and print what fails; its own way of saving programs cuts a
// binary at the first zero. So it is handed the device's programs, already built.
#define clCreateProgramWithSource(in, count, texts, lengths, status) \
    ((void)(lengths), load_program(app->configuration.context, *(texts), status))
#define clBuildProgram(...) CL_SUCCESS

// VkFFT does not say what it allocates, so its calls are counted.
static _Thread_local size_t allocated_bytes, peak_bytes;

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *status)
{
    allocated_bytes += bytes;
    peak_bytes = MAX(peak_bytes, allocated_bytes);
    return clCreateBuffer(context, flags, bytes, host, status);
}

static cl_int release_buffer(cl_mem buffer)
{
    size_t bytes = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    allocated_bytes -= bytes;
    return clReleaseMemObject(buffer);
}

#define clCreateBuffer create_buffer
#define clReleaseMemObject release_buffer

// VkFFT would also set the whole process's locale. The engine has set this thread's.
#define setlocale(category, name) setlocale(category, NULL)
#define VKFFT_BACKEND 3
#include <vkFFT.h>

struct opencl_plan {
    struct builder builder;
    VkFFTApplication application;
    bool inverse, real_output;
    size_t own_bytes;

    // VkFFT keeps the addresses of these too.
    cl_mem input, buffer;
    uint64_t bytes;
};

struct lw_phrase opencl_plan_library(void)
{
    int version = VkFFTGetVersion();
    struct lw_phrase name = {""};
    lw_phrase_add(&name, "VkFFT %d.%d.%d", version / 10000, version / 100 % 100, version % 100);
    return name;
}

static bool check(VkFFTResult result, const char *action, struct lw_error *error)
{
    if (result == VKFFT_SUCCESS)
        return true;
    if (result == VKFFT_ERROR_MALLOC_FAILED || result == VKFFT_ERROR_FAILED_TO_ALLOCATE)
        return lw_fail(error, LW_CODE_OUT_OF_MEMORY, "cannot %s: out of memory (VkFFTResult %d)",
                       action, result);
    bool lacks = result >= VKFFT_ERROR_UNSUPPORTED_RADIX && result < VKFFT_ERROR_FAILED_TO_ALLOCATE;
    return lw_fail(error, LW_CODE_FFT, "cannot %s: %s (VkFFTResult %d)", action,
                   lacks ? "VkFFT lacks this transform" : "VkFFT or the driver failed", result);
}

// VkFFT lists the fastest axis first. Its `buffer` is the result, but for a real one, which it
// "returns to the input buffer".
static VkFFTConfiguration configure(struct opencl_plan *plan, const struct lw_fft_stage *stage)
{
    bool is_real = stage->real_input || stage->real_output;
    enum lw_dtype dtype = lw_dtype_complex(stage->view.dtype);
    VkFFTConfiguration configuration = {
        .FFTdim = (uint64_t)stage->size.rank,
        .numberBatches = (uint64_t)stage->batch,
        .device = &plan->builder.device->id,
        .context = &plan->builder.context,
        .bufferSize = &plan->bytes,
        .inputBufferSize = &plan->bytes,
        .doublePrecision = dtype == LW_C128,
        .performR2C = is_real,
        .makeForwardPlanOnly = !stage->inverse,
        .makeInversePlanOnly = stage->inverse,
        .isInputFormatted = !opencl_stage_is_in_place(stage),
        .inverseReturnToInputBuffer = stage->real_output,
        .disableMergeSequencesR2C = 1, // or one row's NaN would reach its neighbour
        .useLUT = 1,                   // a device's native sine may have few good digits
    };
    for (int axis = 0; axis < stage->size.rank; axis++)
        configuration.size[axis] = (uint64_t)stage->size.extent[stage->size.rank - 1 - axis];
    configuration.inputBufferStride[0] = configuration.size[0];
    struct lw_shape spectrum = stage->size;
    if (is_real)
        spectrum.extent[spectrum.rank - 1] = spectrum.extent[spectrum.rank - 1] / 2 + 1;
    plan->bytes = lw_shape_bytes(&spectrum, dtype) * (uint64_t)stage->batch;
    return configuration;
}

struct opencl_plan *opencl_plan_create(struct opencl_device *device,
                                       const struct lw_fft_stage *stage, struct lw_error *error)
{
    struct opencl_plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    plan->builder = (struct builder){device->context, device, error};
    plan->inverse = stage->inverse;
    plan->real_output = stage->real_output;
    allocated_bytes = peak_bytes = 0;
    VkFFTResult result = initializeVkFFT(&plan->application, configure(plan, stage));
    plan->own_bytes = peak_bytes;

    // VkFFT's own "no limit" does not survive its trip through a double.
    for (int axis = 0; axis < 3; axis++)
        plan->application.configuration.maxComputeWorkGroupCount[axis] = UINT64_C(1) << 62;
    if (result == VKFFT_SUCCESS)
        return plan;
    struct lw_phrase action = {""};
    lw_phrase_add(&action, "plan an FFT of size %s", lw_shape_phrase(&stage->fft->fft.size).text);
    if (result != VKFFT_ERROR_FAILED_TO_CREATE_PROGRAM)
        check(result, action.text, error);
    free(plan);
    return NULL;
}

size_t opencl_plan_bytes(const struct opencl_plan *plan)
{
    return plan->own_bytes;
}

void opencl_plan_destroy(struct opencl_plan *plan)
{
    if (plan)
        deleteVkFFT(&plan->application);
    free(plan);
}

bool opencl_plan_run(struct opencl_plan *plan, cl_command_queue queue, cl_mem from, cl_mem to,
                     struct lw_error *error)
{
    plan->input = plan->real_output ? to : from;
    plan->buffer = plan->real_output ? from : to;
    VkFFTLaunchParams launch = {
        .commandQueue = &queue, .inputBuffer = &plan->input, .buffer = &plan->buffer};
    return check(VkFFTAppend(&plan->application, plan->inverse ? 1 : -1, &launch), "run an FFT",
                 error);
}
