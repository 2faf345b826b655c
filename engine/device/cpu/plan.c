#include "device/cpu/plan.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "device/cpu/work.h"
#include "os/thread.h"

enum {
    MOST_SECONDS = 1,           // of measuring
    LONGEST_MEASURED = 1 << 16, // elements; the time would run out on a longer transform

    // What FFTW allocates, in rows of each axis. A large prime factor takes a longer convolution.
    PLANNER_BYTES = 4 << 20,
    ROWS_IF_SMOOTH = 3,
    ROWS_IF_AWKWARD = 12,
    LARGEST_SMOOTH_FACTOR = 13,
};

struct cpu_plan {
    const struct lw_op *op;
    size_t input_skew, output_skew, threads;
    void *fftw;
    char key[512];          // its wisdom's key in the disk cache
    int64_t until_measured; // transforms to run before it is measured; negative for never
    int64_t pairs;          // pairs of samples, if FFTW is given pairs; otherwise 0
    float weights[];        // for cpu_paired_finish
};

// Calls fftwf_NAME or fftw_NAME.
#define FFTW(op, name, ...)                                                  \
    (lw_dtype_real((op)->output.dtype) == LW_F32 ? fftwf_##name(__VA_ARGS__) \
                                                 : fftw_##name(__VA_ARGS__))
#define FFTW_POINTER(op, name, ...)                                                  \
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

bool cpu_plan_overwrites_input(const struct lw_op *op)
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

static void *call_planner(const struct lw_op *op, void *input, void *output, unsigned effort)
{
    fftw_iodim64 axes[3] = {0};
    describe_axes(op, axes);
    int rank = op->fft.size.rank;
    bool preserve = !op->in_place && !cpu_plan_overwrites_input(op);
    unsigned flags = effort | (preserve ? FFTW_PRESERVE_INPUT : FFTW_DESTROY_INPUT);
    if (cpu_pairs_samples(op))
        axes->n /= 2;
    else if (is_real(op->inputs))
        return FFTW_POINTER(op, plan_guru64_dft_r2c, rank, axes, 0, NULL, input, output, flags);
    if (is_real(&op->output))
        return FFTW_POINTER(op, plan_guru64_dft_c2r, rank, axes, 0, NULL, input, output, flags);
    int sign = op->fft.inverse ? FFTW_BACKWARD : FFTW_FORWARD;
    return FFTW_POINTER(op, plan_guru64_dft, rank, axes, 0, NULL, input, output, sign, flags);
}

size_t cpu_plan_bytes(const struct lw_op *op, const struct lw_view *side)
{
    int rank = side->shape.rank;
    struct lw_shape one = lw_shape_slice(&side->shape, rank - op->fft.size.rank, rank);
    return lw_shape_bytes(&one, side->dtype);
}

static bool is_smooth(int64_t length)
{
    for (int64_t factor = 2; factor <= LARGEST_SMOOTH_FACTOR; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

static size_t table_bytes(const struct lw_op *op)
{
    size_t elements = 0;
    for (int axis = 0; axis < op->fft.size.rank; axis++) {
        int64_t length = op->fft.size.extent[axis];
        elements += (size_t)length * (is_smooth(length) ? ROWS_IF_SMOOTH : ROWS_IF_AWKWARD);
    }
    return elements * lw_dtype_size(lw_dtype_complex(op->output.dtype));
}

// FFTW's buffers are at most a third of what it takes to plan.
size_t cpu_plan_transient_bytes(const struct lw_op *op, size_t threads)
{
    size_t rows_at_once = op->fft.size.rank > 1 ? threads : 1;
    return rows_at_once * table_bytes(op) / 3 + threads * PLANNER_BYTES +
           (threads - 1) * lw_thread_stack_bytes();
}

// The planner must be locked. NULL on failure.
static void *make_plan(const struct cpu_plan *plan, unsigned effort, struct lw_error *error)
{
    // An estimate never touches the arrays, but compares addresses within them, so stand-ins need
    // their full size. Allocating them also catches a transform too large for the machine, on which
    // FFTW would abort.
    const struct lw_op *op = plan->op;
    size_t apart =
        op->in_place ? 0 : lw_aligned_size(plan->input_skew + cpu_plan_bytes(op, op->inputs));
    char *stand_ins =
        lw_host_alloc(apart + plan->output_skew + cpu_plan_bytes(op, &op->output), error);
    if (!stand_ins ||
        !lw_host_check_room(table_bytes(op) + cpu_plan_transient_bytes(op, plan->threads), "FFTW",
                            error)) {
        free(stand_ins);
        return NULL;
    }
    FFTW(op, plan_with_nthreads, (int)plan->threads);
    void *made = call_planner(op, stand_ins + plan->input_skew,
                              stand_ins + apart + plan->output_skew, effort);
    FFTW(op, plan_with_nthreads, 1);
    free(stand_ins);
    if (!made)
        lw_error_set(error, LW_CODE_FFT, "FFTW cannot plan a transform of size %s",
                     lw_shape_phrase(&op->fft.size).text);
    return made;
}

static void write_key(struct cpu_plan *plan)
{
    const struct lw_op *op = plan->op;
    struct lw_device_info machine = {0};
    cpu_read_model_name(&machine);
    snprintf(plan->key, sizeof plan->key,
             "cpu %s, %s: %s to %s %.80s, inverse %d, in place %d, skews %zu %zu%s", fftw_version,
             machine.name, lw_dtype_name(op->inputs->dtype), lw_dtype_name(op->output.dtype),
             lw_shape_phrase(&op->fft.size).text, op->fft.inverse, op->in_place, plan->input_skew,
             plan->output_skew, plan->pairs ? ", in pairs" : "");
}

// The planner must be locked. Even an estimate follows the wisdom that FFTW has.
static void recall_wisdom(struct cpu_plan *plan)
{
    int64_t length = lw_shape_count(&plan->op->fft.size);
    if (length > LONGEST_MEASURED)
        return;
    write_key(plan);
    size_t bytes = 0;
    char *wisdom = lw_cache_find(plan->key, &bytes);
    if (!wisdom || wisdom[bytes - 1] != '\0' || !FFTW(plan->op, import_wisdom_from_string, wisdom))
        plan->until_measured = CPU_PLAN_HEAVY_USE / length;
    free(wisdom);
}

// The planner must be locked. The wisdom of a search that ran out of time is kept too, so that it
// is not tried again.
static void gather_wisdom(const struct cpu_plan *plan)
{
    struct lw_error ignored;
    FFTW(plan->op, set_timelimit, MOST_SECONDS);
    void *measured = make_plan(plan, FFTW_MEASURE, &ignored);
    FFTW(plan->op, set_timelimit, FFTW_NO_TIMELIMIT);
    if (!measured)
        return;
    FFTW(plan->op, destroy_plan, measured);
    char *wisdom = FFTW(plan->op, export_wisdom_to_string, );
    if (wisdom)
        lw_cache_store(plan->key, wisdom, strlen(wisdom) + 1);
    free(wisdom);
}

struct cpu_plan *cpu_plan_create(const struct lw_op *op, size_t input_skew, size_t output_skew,
                                 size_t threads, struct lw_error *error)
{
    if (!lw_host_check_room(PLANNER_BYTES, "FFTW", error))
        return NULL;
    int64_t pairs = cpu_pairs_samples(op) ? op->fft.size.extent[0] / 2 : 0;
    struct cpu_plan *plan = malloc(sizeof *plan + (size_t)pairs * sizeof *plan->weights);
    if (!plan) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    *plan = (struct cpu_plan){.op = op,
                              .input_skew = input_skew,
                              .output_skew = output_skew,
                              .threads = threads,
                              .until_measured = -1,
                              .pairs = pairs};
    cpu_paired_weights(plan->weights, pairs);
    pthread_once(&planner_set_up, set_up_planner);
    pthread_mutex_lock(&planner_lock);
    recall_wisdom(plan);
    plan->fftw = make_plan(plan, FFTW_ESTIMATE, error);
    pthread_mutex_unlock(&planner_lock);
    if (plan->fftw)
        return plan;
    free(plan);
    return NULL;
}

void cpu_plan_destroy(struct cpu_plan *plan)
{
    if (!plan)
        return;
    pthread_mutex_lock(&planner_lock);
    FFTW(plan->op, destroy_plan, plan->fftw);
    if (plan->until_measured == 0)
        gather_wisdom(plan);
    pthread_mutex_unlock(&planner_lock);
    free(plan);
}

void cpu_plan_note_use(struct cpu_plan *plan, int64_t transforms)
{
    if (plan->until_measured > 0)
        plan->until_measured -= MIN(transforms, plan->until_measured);
}

void cpu_plan_run(const struct cpu_plan *plan, const void *input, void *output)
{
    const struct lw_op *op = plan->op;
    if (is_real(op->inputs) && !plan->pairs)
        FFTW(op, execute_dft_r2c, plan->fftw, (void *)input, output);
    else if (is_real(&op->output))
        FFTW(op, execute_dft_c2r, plan->fftw, (void *)input, output);
    else
        FFTW(op, execute_dft, plan->fftw, (void *)input, output);
    if (plan->pairs)
        cpu_paired_finish(output, plan->weights, plan->pairs, lw_vectors_widest());
}

void cpu_fft_describe(struct lw_phrase *phrase)
{
    const char *version = fftw_version + strlen("fftw-"); // "fftw-3.3.10-sse2-avx"
    lw_phrase_add(phrase, "FFTW %.*s", (int)strcspn(version, "-"), version);
}
