#include "device/cpu/plan.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "device/cpu/work.h"

// Calls fftwf_NAME or fftw_NAME.
#define FFTW(op, name, ...)                                                  \
    (lw_dtype_real((op)->output.dtype) == LW_F32 ? fftwf_##name(__VA_ARGS__) \
                                                 : fftw_##name(__VA_ARGS__))
#define FFTW_PLAN(op, name, ...)                                                     \
    (lw_dtype_real((op)->output.dtype) == LW_F32 ? (void *)fftwf_##name(__VA_ARGS__) \
                                                 : (void *)fftw_##name(__VA_ARGS__))

// FFTW has one planner in a process, and the number of threads is part of its state.
static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t planner_set_up = PTHREAD_ONCE_INIT;

static void set_up_planner(void)
{
    fftwf_init_threads();
    fftw_init_threads();

    // Our lock means nothing to other users of FFTW in the process.
    fftwf_make_planner_thread_safe();
    fftw_make_planner_thread_safe();
}

static bool is_real(const struct lw_view *view)
{
    return lw_dtype_kind(view->dtype) == LW_REAL;
}

bool cpu_plan_spoils_input(const struct lw_op *op)
{
    return is_real(&op->output) && op->fft.size.rank > 1;
}

static void describe_axes(const struct lw_op *op, fftw_iodim64 *axes)
{
    struct lw_view input = lw_view_dense(op->inputs->dtype, &op->inputs->shape);
    struct lw_view output = lw_view_dense(op->output.dtype, &op->output.shape);
    int leading = output.shape.rank - op->fft.size.rank;
    for (int axis = 0; axis < op->fft.size.rank; axis++)
        axes[axis] = (fftw_iodim64){.n = op->fft.size.extent[axis],
                                    .is = input.stride[leading + axis],
                                    .os = output.stride[leading + axis]};
}

// Estimated plans are the same in every run, and so are their results.
static void *estimate(const struct lw_op *op, void *input, void *output)
{
    fftw_iodim64 axes[3];
    describe_axes(op, axes);
    int rank = op->fft.size.rank;
    bool preserve = !op->in_place && !cpu_plan_spoils_input(op);
    unsigned flags = FFTW_ESTIMATE | (preserve ? FFTW_PRESERVE_INPUT : FFTW_DESTROY_INPUT);
    if (is_real(op->inputs))
        return FFTW_PLAN(op, plan_guru64_dft_r2c, rank, axes, 0, NULL, input, output, flags);
    if (is_real(&op->output))
        return FFTW_PLAN(op, plan_guru64_dft_c2r, rank, axes, 0, NULL, input, output, flags);
    int sign = op->fft.inverse ? FFTW_BACKWARD : FFTW_FORWARD;
    return FFTW_PLAN(op, plan_guru64_dft, rank, axes, 0, NULL, input, output, sign, flags);
}

static void *plan_alone(const struct lw_op *op, void *input, void *output, size_t threads)
{
    pthread_once(&planner_set_up, set_up_planner);
    pthread_mutex_lock(&planner_lock);
    FFTW(op, plan_with_nthreads, (int)threads);
    void *plan = estimate(op, input, output);
    FFTW(op, plan_with_nthreads, 1);
    pthread_mutex_unlock(&planner_lock);
    return plan;
}

size_t cpu_plan_bytes(const struct lw_op *op, const struct lw_view *side)
{
    int rank = side->shape.rank;
    struct lw_shape one = lw_shape_slice(&side->shape, rank - op->fft.size.rank, rank);
    return lw_shape_bytes(&one, side->dtype);
}

struct cpu_plan *cpu_plan_create(const struct lw_op *op, size_t input_skew, size_t output_skew,
                                 size_t threads, struct lw_error *error)
{
    // An estimate compares addresses within the arrays, so stand-ins need their full size, but it
    // never touches them. They also stop a transform beyond the machine, on which FFTW would abort.
    size_t apart = op->in_place ? 0 : lw_aligned_size(input_skew + cpu_plan_bytes(op, op->inputs));
    char *stand_ins = lw_host_alloc(apart + output_skew + cpu_plan_bytes(op, &op->output), error);
    if (!stand_ins)
        return NULL;
    void *plan = plan_alone(op, stand_ins + input_skew, stand_ins + apart + output_skew, threads);
    free(stand_ins);
    if (!plan)
        lw_error_set(error, LW_CODE_FFT, "FFTW cannot plan a transform of size %s",
                     lw_shape_phrase(&op->fft.size).text);
    return plan;
}

void cpu_plan_destroy(const struct lw_op *op, struct cpu_plan *plan)
{
    if (!plan)
        return;
    pthread_mutex_lock(&planner_lock);
    FFTW(op, destroy_plan, (void *)plan);
    pthread_mutex_unlock(&planner_lock);
}

void cpu_plan_run(const struct lw_op *op, struct cpu_plan *plan, const void *input, void *output)
{
    if (is_real(op->inputs))
        FFTW(op, execute_dft_r2c, (void *)plan, (void *)input, output);
    else if (is_real(&op->output))
        FFTW(op, execute_dft_c2r, (void *)plan, (void *)input, output);
    else
        FFTW(op, execute_dft, (void *)plan, (void *)input, output);
}

void cpu_fft_describe(struct lw_phrase *phrase)
{
    const char *version = fftw_version + strlen("fftw-"); // "fftw-3.3.10-sse2-avx"
    lw_phrase_add(phrase, "FFTW %.*s", (int)strcspn(version, "-"), version);
}
