// The known signal is a few impulses, whose spectrum has a closed form. It is the last transform of
// the batch, which a wrong stride or a dropped remainder would miss.
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "device/opencl/kernels.h"
#include "device/opencl/plan.h"

enum {
    IMPULSES = 3,
    MOST_COMPARED = 1 << 16
};

// One transform's input or output.
struct side {
    bool is_spectrum;
    enum lw_dtype dtype;
    struct lw_shape shape;
    size_t bytes;
    struct lw_memory memory; // for the whole batch
};

struct trial {
    struct opencl_device *device;
    const struct lw_fft_stage *stage;
    struct side from, to;
    void *values; // room for either side
};

static struct side side_of(const struct lw_fft_stage *stage, bool is_spectrum)
{
    struct side side = {is_spectrum, lw_dtype_complex(stage->view.dtype), stage->size, 0, {0}};
    int64_t *length = &side.shape.extent[side.shape.rank - 1];
    if ((stage->real_input || stage->real_output) && is_spectrum)
        *length = *length / 2 + 1;
    else if (stage->real_input || stage->real_output)
        side.dtype = lw_dtype_real(side.dtype);
    side.bytes = lw_shape_bytes(&side.shape, side.dtype);
    return side;
}

// The impulses are spread unevenly, so that a mirrored result differs.
static int64_t impulse_place(int impulse, int64_t length)
{
    static const double parts[IMPULSES] = {0.15, 0.382, 0.9};
    return (int64_t)(parts[impulse] * (double)length);
}

static double complex known_value(const struct lw_shape *size, const struct side *side, int64_t at)
{
    double complex sum = 0;
    for (int impulse = 0; impulse < IMPULSES; impulse++) {
        double turns = 0;
        bool is_here = true;
        int64_t rest = at;
        for (int axis = size->rank - 1; axis >= 0; rest /= side->shape.extent[axis--]) {
            int64_t length = size->extent[axis];
            int64_t index = rest % side->shape.extent[axis];
            int64_t place = impulse_place(impulse, length);
            is_here &= index == place;
            turns += (double)((__int128)index * place % length) / (double)length;
        }
        sum += (impulse + 1) * (side->is_spectrum ? cexp(-2 * M_PI * I * turns) : is_here);
    }
    return sum;
}

static int64_t part_count(const struct side *side)
{
    return lw_dtype_kind(side->dtype) == LW_COMPLEX ? 2 : 1;
}

static void put(const struct side *side, void *values, int64_t at, double complex value)
{
    for (int64_t parts = part_count(side), part = 0; part < parts; part++) {
        double number = part == 0 ? creal(value) : cimag(value);
        if (lw_dtype_real(side->dtype) == LW_F32)
            ((float *)values)[at * parts + part] = (float)number;
        else
            ((double *)values)[at * parts + part] = number;
    }
}

static double complex get(const struct side *side, const void *values, int64_t at)
{
    double numbers[2] = {0};
    for (int64_t parts = part_count(side), part = 0; part < parts; part++)
        numbers[part] = lw_dtype_real(side->dtype) == LW_F32
                            ? ((const float *)values)[at * parts + part]
                            : ((const double *)values)[at * parts + part];
    return numbers[0] + I * numbers[1];
}

static bool allocate(const struct trial *trial, struct side *side, struct lw_error *error)
{
    side->memory.bytes = side->bytes * (size_t)trial->stage->batch;
    return opencl_alloc(trial->device, &side->memory, error);
}

static bool transform(const struct trial *trial, struct opencl_plan *plan, struct lw_error *error)
{
    const struct side *from = &trial->from;
    const struct side *to = trial->to.memory.handle ? &trial->to : from;
    for (int64_t at = 0, count = lw_shape_count(&from->shape); at < count; at++)
        put(from, trial->values, at, known_value(&trial->stage->size, from, at));
    cl_command_queue queue = trial->device->setup;
    cl_mem input = opencl_buffer(&from->memory);
    cl_mem output = opencl_buffer(&to->memory);
    return opencl_zero(queue, &from->memory, from->memory.bytes, error) &&
           opencl_check_work(clEnqueueWriteBuffer(queue, input, CL_TRUE,
                                                  from->memory.bytes - from->bytes, from->bytes,
                                                  trial->values, 0, NULL, NULL),
                             error) &&
           opencl_plan_run(plan, queue, input, output, error) &&
           opencl_check_work(clEnqueueReadBuffer(queue, output, CL_TRUE,
                                                 to->memory.bytes - to->bytes, to->bytes,
                                                 trial->values, 0, NULL, NULL),
                             error);
}

static bool compare(const struct trial *trial, struct lw_error *error)
{
    const struct side *to = &trial->to;
    const struct lw_shape *size = &trial->stage->size;
    double scale = to->is_spectrum ? 1 : (double)lw_shape_count(size);
    double tolerance = lw_dtype_real(to->dtype) == LW_F32 ? 1e-4 : 1e-11;
    int64_t count = lw_shape_count(&to->shape);
    for (int64_t at = 0; at < count; at += to->is_spectrum ? count / MOST_COMPARED | 1 : 1)
        if (!(cabs(get(to, trial->values, at) / scale - known_value(size, to, at)) <= tolerance))
            return lw_fail(error, LW_CODE_FFT,
                           "%s gives a wrong result for an FFT of size %s on this device; pad to "
                           "another size, or use another device",
                           opencl_plan_library().text,
                           lw_shape_phrase(&trial->stage->fft->fft.size).text);
    return true;
}

static bool try_plan(struct opencl_device *device, struct opencl_plan *plan,
                     const struct lw_fft_stage *stage, struct lw_error *error)
{
    struct trial trial = {device, stage, side_of(stage, stage->inverse),
                          side_of(stage, !stage->inverse), NULL};
    trial.values = malloc(MAX(trial.from.bytes, trial.to.bytes));
    bool right = (trial.values || lw_fail_memory(error)) && allocate(&trial, &trial.from, error) &&
                 (opencl_stage_is_in_place(stage) || allocate(&trial, &trial.to, error)) &&
                 transform(&trial, plan, error) && compare(&trial, error);
    clFinish(device->setup);
    if (trial.from.memory.handle)
        opencl_free(device, &trial.from.memory);
    if (trial.to.memory.handle)
        opencl_free(device, &trial.to.memory);
    free(trial.values);
    return right;
}

bool opencl_plan_verify(struct opencl_device *device, struct opencl_plan *plan,
                        const struct lw_fft_stage *stage, struct lw_error *error)
{
    struct lw_phrase name = opencl_plan_library();
    lw_phrase_add(&name, " is right: %s %s %lld %d%d%d%d", lw_dtype_name(stage->view.dtype),
                  lw_shape_phrase(&stage->size).text, (long long)stage->batch, stage->real_input,
                  stage->real_output, stage->inverse, opencl_stage_is_in_place(stage));
    if (opencl_recalls(device, name.text))
        return true;
    if (!try_plan(device, plan, stage, error))
        return false;
    opencl_remember(device, name.text);
    return true;
}
