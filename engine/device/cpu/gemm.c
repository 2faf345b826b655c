// Level 3 BLAS by OpenBLAS. Its threads share a large product, and ours a batch of small ones.
#include <cblas.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "device/cpu/work.h"

enum {
    SMALL_PRODUCT = 32768, // multiplications; OpenBLAS keeps to one thread up to here
    JOB_BYTES = 4 << 20,   // OpenBLAS allocates this to hand out work to its threads
};

// CBLAS takes a real scalar by value and a complex one by address.
struct scalar {
    float f32[2];
    double f64[2];
};

// The arguments of one call.
struct matrices {
    void (*routine)(void);
    enum lw_dtype dtype;
    enum CBLAS_TRANSPOSE op_a, op_b;
    enum CBLAS_SIDE side;
    enum CBLAS_UPLO uplo;
    enum CBLAS_DIAG diag;
    int m, n, k;
    struct scalar alpha, beta;
    const void *a, *b;
    void *c;
    int a_pitch, b_pitch;
};

struct blas {
    struct cpu_work work;
    struct matrices shared; // all but the addresses
    double multiplications; // in one product
    size_t threads;
};

struct run {
    const struct blas *blas;
    const struct cpu_call *call;
    size_t tasks;
};

#define AS(name) ((__typeof__(&(name)))x->routine)

#define IN_ANY_PRECISION(CALL, name)                          \
    if (x->dtype == LW_F32)                                   \
        CALL(cblas_s##name, x->alpha.f32[0], x->beta.f32[0]); \
    else if (x->dtype == LW_F64)                              \
        CALL(cblas_d##name, x->alpha.f64[0], x->beta.f64[0]); \
    else if (x->dtype == LW_C64)                              \
        CALL(cblas_c##name, x->alpha.f32, x->beta.f32);       \
    else                                                      \
        CALL(cblas_z##name, x->alpha.f64, x->beta.f64)

#define GENERAL(routine, alpha, beta)                                                              \
    AS(routine)                                                                                    \
    (CblasRowMajor, x->op_a, x->op_b, x->m, x->n, x->k, alpha, x->a, x->a_pitch, x->b, x->b_pitch, \
     beta, x->c, x->n)
#define SYMMETRIC(routine, alpha, beta)                                                            \
    AS(routine)                                                                                    \
    (CblasRowMajor, x->side, x->uplo, x->m, x->n, alpha, x->a, x->a_pitch, x->b, x->b_pitch, beta, \
     x->c, x->n)
#define TRIANGULAR(routine, alpha, beta)                                                           \
    AS(routine)                                                                                    \
    (CblasRowMajor, x->side, x->uplo, x->op_a, x->diag, x->m, x->n, alpha, x->a, x->a_pitch, x->c, \
     x->n)
#define RANK_K(routine, alpha, beta) \
    AS(routine)                      \
    (CblasRowMajor, x->uplo, x->op_a, x->n, x->k, alpha, x->a, x->a_pitch, beta, x->c, x->n)
#define RANK_2K(routine, alpha, beta)                                                              \
    AS(routine)                                                                                    \
    (CblasRowMajor, x->uplo, x->op_a, x->n, x->k, alpha, x->a, x->a_pitch, x->b, x->b_pitch, beta, \
     x->c, x->n)

static void gemm(const struct matrices *x)
{
    IN_ANY_PRECISION(GENERAL, gemm);
}

static void symm(const struct matrices *x)
{
    IN_ANY_PRECISION(SYMMETRIC, symm);
}

static void trmm(const struct matrices *x)
{
    IN_ANY_PRECISION(TRIANGULAR, trmm);
}

static void trsm(const struct matrices *x)
{
    IN_ANY_PRECISION(TRIANGULAR, trsm);
}

static void syrk(const struct matrices *x)
{
    IN_ANY_PRECISION(RANK_K, syrk);
}

static void syr2k(const struct matrices *x)
{
    IN_ANY_PRECISION(RANK_2K, syr2k);
}

static void hemm(const struct matrices *x)
{
    if (x->dtype == LW_C64)
        SYMMETRIC(cblas_chemm, x->alpha.f32, x->beta.f32);
    else
        SYMMETRIC(cblas_zhemm, x->alpha.f64, x->beta.f64);
}

static void herk(const struct matrices *x)
{
    if (x->dtype == LW_C64)
        RANK_K(cblas_cherk, x->alpha.f32[0], x->beta.f32[0]);
    else
        RANK_K(cblas_zherk, x->alpha.f64[0], x->beta.f64[0]);
}

static void her2k(const struct matrices *x)
{
    if (x->dtype == LW_C64)
        RANK_2K(cblas_cher2k, x->alpha.f32, x->beta.f32[0]);
    else
        RANK_2K(cblas_zher2k, x->alpha.f64, x->beta.f64[0]);
}

static const struct {
    const char *name;
    void (*call)(const struct matrices *x);
} routines[] = {
    [LW_BLAS_GEMM] = {"gemm", gemm},    [LW_BLAS_SYMM] = {"symm", symm},
    [LW_BLAS_HEMM] = {"hemm", hemm},    [LW_BLAS_TRMM] = {"trmm", trmm},
    [LW_BLAS_TRSM] = {"trsm", trsm},    [LW_BLAS_SYRK] = {"syrk", syrk},
    [LW_BLAS_HERK] = {"herk", herk},    [LW_BLAS_SYR2K] = {"syr2k", syr2k},
    [LW_BLAS_HER2K] = {"her2k", her2k},
};

// The offset in bytes of matrix number `index`, counted through every iteration's batch.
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
           offset_of(&run->blas->work.op->inputs[input], index);
}

// Fills the output with what the routine expects to find there, and zeros where it writes nothing.
static void start_output(const struct run *run, int64_t index, void *output, size_t bytes)
{
    const struct lw_op *op = run->blas->work.op;
    if (op->in_place)
        return;
    if (lw_blas_has_c(&op->blas))
        memcpy(output, input_matrix(run, 2, index), bytes);
    else if (lw_blas_is_triangular(&op->blas))
        memcpy(output, input_matrix(run, 1, index), bytes);
    else if (lw_blas_is_rank_update(&op->blas))
        memset(output, 0, bytes);
}

static void run_task(void *context, size_t task)
{
    const struct run *run = context;
    const struct lw_op *op = run->blas->work.op;
    struct matrices matrices = run->blas->shared;
    size_t bytes = (size_t)matrices.m * (size_t)matrices.n * lw_dtype_size(matrices.dtype);
    int64_t count = run->call->iterations * op->output.shape.extent[0];
    int64_t end = cpu_task_start(count, task + 1, run->tasks);
    for (int64_t i = cpu_task_start(count, task, run->tasks); i < end; i++) {
        matrices.a = input_matrix(run, 0, i);
        matrices.b = input_matrix(run, 1, i);
        matrices.c = (char *)run->call->outputs[0] + (size_t)i * bytes;
        start_output(run, i, matrices.c, bytes);
        routines[op->blas.routine].call(&matrices);
    }
}

static void run_blas(const struct cpu_work *work, struct lw_pool *pool, const struct cpu_call *call)
{
    const struct blas *blas = (const struct blas *)work;
    int64_t count = call->iterations * work->op->output.shape.extent[0];
    struct run run = {blas, call, 1};
    if (blas->multiplications <= SMALL_PRODUCT)
        run.tasks =
            cpu_openblas_callers(cpu_task_count(count, 2 * blas->multiplications, blas->threads));
    else
        cpu_openblas_start_threads(blas->threads);
    lw_pool_for(pool, run.tasks, run_task, &run);
}

static void destroy_blas(struct cpu_work *work)
{
    free(work);
}

static struct scalar scalar_of(struct lw_number number)
{
    return (struct scalar){{(float)number.real, (float)number.imag}, {number.real, number.imag}};
}

static struct matrices matrices_of(const struct lw_op *op, int m, int n, int k)
{
    static const enum CBLAS_TRANSPOSE how[] = {[LW_BLAS_AS_IS] = CblasNoTrans,
                                               [LW_BLAS_TRANSPOSE] = CblasTrans,
                                               [LW_BLAS_ADJOINT] = CblasConjTrans};
    const struct lw_blas *blas = &op->blas;
    return (struct matrices){
        .dtype = op->output.dtype,
        .op_a = how[blas->op_a],
        .op_b = how[blas->op_b],
        .side = blas->side == LW_BLAS_LEFT ? CblasLeft : CblasRight,
        .uplo = blas->triangle == LW_BLAS_LOWER ? CblasLower : CblasUpper,
        .diag = blas->diagonal == LW_BLAS_UNIT_DIAGONAL ? CblasUnit : CblasNonUnit,
        .m = m,
        .n = n,
        .k = k,
        .alpha = scalar_of(blas->alpha),
        .beta = scalar_of(blas->beta),
        .a_pitch = (int)op->inputs[0].shape.extent[2],
        .b_pitch = (int)op->inputs[1].shape.extent[2],
    };
}

static bool find_routine(const struct lw_op *op, struct matrices *matrices, struct lw_error *error)
{
    static const char letters[LW_DTYPE_COUNT] = {
        [LW_F32] = 's', [LW_F64] = 'd', [LW_C64] = 'c', [LW_C128] = 'z'};
    struct lw_phrase name = {""};
    lw_phrase_add(&name, "cblas_%c%s", letters[op->output.dtype], routines[op->blas.routine].name);
    void *routine = cpu_openblas_load(name.text, error);
    memcpy(&matrices->routine, &routine, sizeof routine);
    return routine != NULL;
}

static struct cpu_work *create(const struct lw_op *op, size_t threads, struct lw_error *error)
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
    struct matrices shared = matrices_of(op, (int)m, (int)n, (int)k);
    if (!find_routine(op, &shared, error))
        return NULL;
    struct blas *blas = malloc(sizeof *blas);
    if (!blas) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    *blas = (struct blas){.work = {.run = run_blas, .destroy = destroy_blas, .op = op},
                          .shared = shared,
                          .multiplications = (double)m * (double)n * (double)k,
                          .threads = threads};
    blas->work.transient_bytes = JOB_BYTES;
    blas->work.library = "OpenBLAS";
    return &blas->work;
}

void cpu_gemm_describe(struct lw_phrase *phrase)
{
    const char *config = OPENBLAS_VERSION; // " OpenBLAS 0.3.21 "
    const char *version = config + strcspn(config, "0123456789");
    lw_phrase_add(phrase, "built for OpenBLAS %.*s", (int)strcspn(version, " "), version);
}

const struct cpu_op_kind cpu_blas_kind = {create, cpu_openblas_exists};
