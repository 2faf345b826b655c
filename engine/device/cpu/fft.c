// Runs a batch one transform at a time, so that any number of them can be shared among threads.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "device/cpu/plan.h"
#include "device/cpu/work.h"

enum {
    SKEW_STEP = sizeof(float),
    SKEWS = CPU_PLAN_ALIGNMENT / SKEW_STEP,
    HUGE_TRANSFORM = 1 << 17, // elements; FFTW's own threads pay from about here
};

// Distances in bytes.
struct side {
    size_t transform, iteration;
};

struct fft {
    struct cpu_work work;
    struct side input, output;
    int64_t batch; // transforms in an iteration
    double cost;   // of one transform
    size_t tasks;  // the most that one call is split into
    size_t spare;  // each task's scratch, for a copy of an input that FFTW overwrites
    struct cpu_plan *plans[SKEWS][SKEWS]; // by the alignment of the input and the output
    int64_t plan_count;
};

struct run {
    const struct fft *fft;
    const struct cpu_call *call;
    size_t tasks;
};

static struct side measure(const struct lw_op *op, const struct lw_view *view)
{
    return (struct side){.transform = cpu_plan_bytes(op, view),
                         .iteration = (size_t)view->iteration_stride * lw_dtype_size(view->dtype)};
}

static size_t offset_of(struct side side, int64_t iteration, int64_t transform)
{
    return (size_t)iteration * side.iteration + (size_t)transform * side.transform;
}

static size_t skew_of(size_t offset)
{
    return offset % CPU_PLAN_ALIGNMENT / SKEW_STEP;
}

static void run_task(void *context, size_t task)
{
    const struct run *run = context;
    const struct fft *fft = run->fft;
    int64_t count = run->call->iterations * fft->batch;
    int64_t end = cpu_task_start(count, task + 1, run->tasks);
    for (int64_t i = cpu_task_start(count, task, run->tasks); i < end; i++) {
        size_t from = offset_of(fft->input, i / fft->batch, i % fft->batch);
        size_t to = offset_of(fft->output, i / fft->batch, i % fft->batch);
        const void *input = (const char *)run->call->inputs[0] + from;
        if (fft->spare)
            input =
                memcpy((char *)run->call->scratch + task * fft->spare, input, fft->input.transform);
        struct cpu_plan *plan = fft->plans[fft->spare ? 0 : skew_of(from)][skew_of(to)];
        cpu_plan_run(plan, input, (char *)run->call->outputs[0] + to);
    }
}

static void run_fft(const struct cpu_work *work, struct lw_pool *pool, const struct cpu_call *call)
{
    const struct fft *fft = (const struct fft *)work;
    struct run run = {fft, call,
                      cpu_task_count(call->iterations * fft->batch, fft->cost, fft->tasks)};
    lw_pool_for(pool, run.tasks, run_task, &run);
    for (size_t from = 0; from < SKEWS; from++)
        for (size_t to = 0; to < SKEWS; to++)
            if (fft->plans[from][to])
                cpu_plan_note_use(fft->plans[from][to],
                                  call->iterations * fft->batch / fft->plan_count);
}

static void destroy_fft(struct cpu_work *work)
{
    struct fft *fft = (struct fft *)work;
    for (size_t from = 0; from < SKEWS; from++)
        for (size_t to = 0; to < SKEWS; to++)
            cpu_plan_destroy(fft->plans[from][to]);
    free(fft);
}

// Alignments repeat after SKEWS transforms and after SKEWS iterations.
static bool make_plans(struct fft *fft, size_t threads, struct lw_error *error)
{
    for (int64_t iteration = 0; iteration < SKEWS && iteration < fft->work.op->iterations;
         iteration++)
        for (int64_t transform = 0; transform < SKEWS && transform < fft->batch; transform++) {
            size_t from = fft->spare ? 0 : skew_of(offset_of(fft->input, iteration, transform));
            size_t to = skew_of(offset_of(fft->output, iteration, transform));
            struct cpu_plan **plan = &fft->plans[from][to];
            if (*plan)
                continue;
            *plan = cpu_plan_create(fft->work.op, from * SKEW_STEP, to * SKEW_STEP, threads, error);
            fft->plan_count++;
            if (!*plan)
                return false;
        }
    return true;
}

// Returns how many threads FFTW should put on each transform.
static size_t lay_out(struct fft *fft, size_t threads)
{
    const struct lw_op *op = fft->work.op;
    struct lw_shape leading =
        lw_shape_slice(&op->output.shape, 0, op->output.shape.rank - op->fft.size.rank);
    double length = (double)lw_shape_count(&op->fft.size);
    fft->batch = lw_shape_count(&leading);
    fft->input = measure(op, op->inputs);
    fft->output = measure(op, &op->output);
    fft->cost = 5 * length * log2(2 * length);
    fft->tasks = cpu_task_count(op->iterations * fft->batch, fft->cost, threads);
    if (cpu_plan_overwrites_input(op))
        fft->spare = lw_aligned_size(fft->input.transform);
    fft->work.scratch_bytes = fft->tasks * fft->spare;
    size_t each = length >= HUGE_TRANSFORM ? threads / fft->tasks : 1;
    fft->work.transient_bytes = fft->tasks * cpu_plan_transient_bytes(op, each);
    fft->work.library = "FFTW";
    return each;
}

static struct cpu_work *create(const struct lw_op *op, size_t threads, struct lw_error *error)
{
    struct fft *fft = malloc(sizeof *fft);
    if (!fft) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    *fft = (struct fft){.work = {.run = run_fft, .destroy = destroy_fft, .op = op}};
    if (!make_plans(fft, lay_out(fft, threads), error)) {
        destroy_fft(&fft->work);
        return NULL;
    }
    return &fft->work;
}

const struct cpu_op_kind cpu_fft_kind = {.create = create};
