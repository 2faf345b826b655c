#include <cblas.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "device/cpu/work.h"

enum {
    SMALL_PRODUCT = 32768, // multiplications; OpenBLAS keeps to one thread up to here
    MOST_CALLERS = 32,     // OpenBLAS has work areas for only so many threads at once
};

struct gemm {
    struct cpu_work work;
    int m, n, k;
    double multiplications; // in one product
    size_t threads;         // that share a batch
};

struct run {
    const struct gemm *gemm;
    const struct cpu_call *call;
    size_t tasks;
};

static void multiply(const struct gemm *gemm, const void *a, const void *b, void *c)
{
    static const enum CBLAS_TRANSPOSE how[] = {[LW_BLAS_AS_IS] = CblasNoTrans,
                                               [LW_BLAS_TRANSPOSE] = CblasTrans,
                                               [LW_BLAS_ADJOINT] = CblasConjTrans};
    const struct lw_op *op = gemm->work.op;
    const double alpha[] = {op->blas.alpha.real, op->blas.alpha.imag};
    const double beta[] = {op->blas.beta.real, op->blas.beta.imag};
    const float single_alpha[] = {(float)alpha[0], (float)alpha[1]};
    const float single_beta[] = {(float)beta[0], (float)beta[1]};
    int a_pitch = (int)op->inputs[0].shape.extent[2];
    int b_pitch = (int)op->inputs[1].shape.extent[2];

#define GEMM(routine, alpha, beta)                                                            \
    routine(CblasRowMajor, how[op->blas.op_a], how[op->blas.op_b], gemm->m, gemm->n, gemm->k, \
            alpha, a, a_pitch, b, b_pitch, beta, c, gemm->n)
    if (op->output.dtype == LW_F32)
        GEMM(cblas_sgemm, single_alpha[0], single_beta[0]);
    else if (op->output.dtype == LW_F64)
        GEMM(cblas_dgemm, alpha[0], beta[0]);
    else if (op->output.dtype == LW_C64)
        GEMM(cblas_cgemm, single_alpha, single_beta);
    else
        GEMM(cblas_zgemm, alpha, beta);
#undef GEMM
}

// Of matrix number `index`, counted through every iteration's batch. In bytes.
static size_t offset_of(const struct lw_view *view, int64_t index)
{
    int64_t batch = view->shape.extent[0];
    int64_t element =
        view->offset + index / batch * view->iteration_stride + index % batch * view->stride[0];
    return (size_t)element * lw_dtype_size(view->dtype);
}

static const void *input_matrix(const struct run *run, size_t input, int64_t index)
{
    return (const char *)run->call->inputs[input] +
           offset_of(&run->gemm->work.op->inputs[input], index);
}

static void run_task(void *context, size_t task)
{
    const struct run *run = context;
    const struct lw_op *op = run->gemm->work.op;
    size_t bytes = (size_t)run->gemm->m * (size_t)run->gemm->n * lw_dtype_size(op->output.dtype);
    int64_t count = run->call->iterations * op->output.shape.extent[0];
    int64_t end = cpu_task_start(count, task + 1, run->tasks);
    for (int64_t i = cpu_task_start(count, task, run->tasks); i < end; i++) {
        char *output = (char *)run->call->output + (size_t)i * bytes;
        if (op->input_count == 3 && !op->in_place)
            memcpy(output, input_matrix(run, 2, i), bytes);
        multiply(run->gemm, input_matrix(run, 0, i), input_matrix(run, 1, i), output);
    }
}

static void run_gemm(const struct cpu_work *work, struct lw_pool *pool, const struct cpu_call *call)
{
    const struct gemm *gemm = (const struct gemm *)work;
    int64_t count = call->iterations * gemm->work.op->output.shape.extent[0];
    struct run run = {gemm, call, cpu_task_count(count, 2 * gemm->multiplications, gemm->threads)};
    lw_pool_for(pool, run.tasks, run_task, &run);
}

static void destroy_gemm(struct cpu_work *work)
{
    free(work);
}

struct cpu_work *cpu_gemm_create(const struct lw_op *op, size_t threads, struct lw_error *error)
{
    int64_t m = op->output.shape.extent[1];
    int64_t n = op->output.shape.extent[2];
    int64_t k = op->inputs[0].shape.extent[op->blas.op_a == LW_BLAS_AS_IS ? 2 : 1];
    if (m > INT_MAX || n > INT_MAX || k > INT_MAX) {
        lw_error_set(error, LW_CODE_BLAS,
                     "OpenBLAS takes at most %d rows or columns, and this product has the sizes "
                     "%s; multiply in blocks",
                     INT_MAX, lw_shape_phrase(&(struct lw_shape){3, {m, k, n}}).text);
        return NULL;
    }
    struct gemm *gemm = malloc(sizeof *gemm);
    if (!gemm) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    *gemm = (struct gemm){.work = {.run = run_gemm, .destroy = destroy_gemm, .op = op},
                          .m = (int)m,
                          .n = (int)n,
                          .k = (int)k,
                          .multiplications = (double)m * (double)n * (double)k,
                          .threads = 1};
    if (gemm->multiplications <= SMALL_PRODUCT)
        gemm->threads = threads < MOST_CALLERS ? threads : MOST_CALLERS;
    return &gemm->work;
}

void cpu_gemm_describe(struct lw_phrase *phrase)
{
    const char *config = openblas_get_config(); // "OpenBLAS 0.3.21 NO_LAPACKE DYNAMIC_ARCH ..."
    const char *version = config + strcspn(config, "0123456789");
    lw_phrase_add(phrase, "OpenBLAS %.*s", (int)strcspn(version, " "), version);
}
