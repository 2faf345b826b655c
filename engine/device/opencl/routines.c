// CLBlast's routines, which are row-major as ops are.
#include "device/opencl/blas.h"

#include <clblast_c.h>

static CLBlastTranspose transpose(enum lw_blas_operand op)
{
    return op == LW_BLAS_AS_IS       ? CLBlastTransposeNo
           : op == LW_BLAS_TRANSPOSE ? CLBlastTransposeYes
                                     : CLBlastTransposeConjugate;
}

// The scalars of each of BLAS's four precisions.
#define SCALAR_S(number) ((float)(number).real)
#define SCALAR_D(number) ((number).real)
#define SCALAR_C(number) ((cl_float2){{(float)(number).real, (float)(number).imag}})
#define SCALAR_Z(number) ((cl_double2){{(number).real, (number).imag}})
#define REAL_C SCALAR_S
#define REAL_Z SCALAR_D

#define IN_COMPLEX(CALL, name) (x->dtype == LW_C64 ? CALL(C, name) : CALL(Z, name))
#define IN_ANY_PRECISION(CALL, name)      \
    (x->dtype == LW_F32   ? CALL(S, name) \
     : x->dtype == LW_F64 ? CALL(D, name) \
                          : IN_COMPLEX(CALL, name))

#define ALPHA(P) SCALAR_##P(x->blas->alpha)
#define BETA(P) SCALAR_##P(x->blas->beta)
#define SIDE (x->blas->side == LW_BLAS_LEFT ? CLBlastSideLeft : CLBlastSideRight)
#define TRIANGLE (x->blas->triangle == LW_BLAS_LOWER ? CLBlastTriangleLower : CLBlastTriangleUpper)
#define DIAGONAL \
    (x->blas->diagonal == LW_BLAS_UNIT_DIAGONAL ? CLBlastDiagonalUnit : CLBlastDiagonalNonUnit)
#define MATRIX(name) x->name.buffer, x->name.offset, x->name.pitch
#define BATCH(name) MATRIX(name), x->name.stride
#define PRODUCT \
    CLBlastLayoutRowMajor, transpose(x->blas->op_a), transpose(x->blas->op_b), x->m, x->n, x->k
#define UPDATE CLBlastLayoutRowMajor, TRIANGLE, transpose(x->blas->op_a), x->n, x->k
#define QUEUE &x->queue, NULL

#define GENERAL(P, name) \
    CLBlast##P##name(PRODUCT, ALPHA(P), MATRIX(a), MATRIX(b), BETA(P), MATRIX(c), QUEUE, x->work)
#define BATCHED(P, name) \
    CLBlast##P##name(PRODUCT, ALPHA(P), BATCH(a), BATCH(b), BETA(P), BATCH(c), x->batch, QUEUE)
#define WORK_SIZE(P, name)                                                                   \
    CLBlast##P##name(PRODUCT, x->a.offset, x->a.pitch, x->b.offset, x->b.pitch, x->c.offset, \
                     x->c.pitch, &x->queue, bytes)
#define SYMMETRIC(P, name)                                                                   \
    CLBlast##P##name(CLBlastLayoutRowMajor, SIDE, TRIANGLE, x->m, x->n, ALPHA(P), MATRIX(a), \
                     MATRIX(b), BETA(P), MATRIX(c), QUEUE)
#define TRIANGULAR(P, name)                                                                     \
    CLBlast##P##name(CLBlastLayoutRowMajor, SIDE, TRIANGLE, transpose(x->blas->op_a), DIAGONAL, \
                     x->m, x->n, ALPHA(P), MATRIX(a), MATRIX(c), QUEUE)
#define RANK_K(P, name) CLBlast##P##name(UPDATE, ALPHA(P), MATRIX(a), BETA(P), MATRIX(c), QUEUE)
#define RANK_2K(P, name) \
    CLBlast##P##name(UPDATE, ALPHA(P), MATRIX(a), MATRIX(b), BETA(P), MATRIX(c), QUEUE)
#define HERMITIAN_K(P, name)                                                               \
    CLBlast##P##name(UPDATE, REAL_##P(x->blas->alpha), MATRIX(a), REAL_##P(x->blas->beta), \
                     MATRIX(c), QUEUE)
#define HERMITIAN_2K(P, name)                                                                    \
    CLBlast##P##name(UPDATE, ALPHA(P), MATRIX(a), MATRIX(b), REAL_##P(x->blas->beta), MATRIX(c), \
                     QUEUE)

static CLBlastStatusCode gemm_single(struct opencl_blas_call *x)
{
    return IN_ANY_PRECISION(GENERAL, gemmWithTempBuffer);
}

static CLBlastStatusCode gemm_batched(struct opencl_blas_call *x)
{
    return IN_ANY_PRECISION(BATCHED, gemmStridedBatched);
}

static CLBlastStatusCode gemm(struct opencl_blas_call *x)
{
    return x->is_batched ? gemm_batched(x) : gemm_single(x);
}

static CLBlastStatusCode symm(struct opencl_blas_call *x)
{
    return IN_ANY_PRECISION(SYMMETRIC, symm);
}

static CLBlastStatusCode hemm(struct opencl_blas_call *x)
{
    return IN_COMPLEX(SYMMETRIC, hemm);
}

static CLBlastStatusCode trmm(struct opencl_blas_call *x)
{
    return IN_ANY_PRECISION(TRIANGULAR, trmm);
}

static CLBlastStatusCode trsm(struct opencl_blas_call *x)
{
    return IN_ANY_PRECISION(TRIANGULAR, trsm);
}

static CLBlastStatusCode syrk(struct opencl_blas_call *x)
{
    return IN_ANY_PRECISION(RANK_K, syrk);
}

static CLBlastStatusCode herk(struct opencl_blas_call *x)
{
    return IN_COMPLEX(HERMITIAN_K, herk);
}

static CLBlastStatusCode syr2k(struct opencl_blas_call *x)
{
    return IN_ANY_PRECISION(RANK_2K, syr2k);
}

static CLBlastStatusCode her2k(struct opencl_blas_call *x)
{
    return IN_COMPLEX(HERMITIAN_2K, her2k);
}

// CLBlast passes on OpenCL's statuses, and has its own below them.
static bool check(CLBlastStatusCode status, struct lw_error *error)
{
    if (status > CLBlastInsufficientMemoryY)
        return opencl_check(status, "run a BLAS routine", error);
    const char *cause = status == CLBlastInvalidLocalMemUsage
                            ? "the device has too little local memory"
                            : "CLBlast refused it";
    return lw_fail(error, LW_CODE_BLAS, "cannot run a BLAS routine: %s (CLBlastStatusCode %d)",
                   cause, status);
}

bool opencl_blas_run(struct opencl_blas_call *x, struct lw_error *error)
{
    static CLBlastStatusCode (*const routines[])(struct opencl_blas_call *) = {
        [LW_BLAS_GEMM] = gemm, [LW_BLAS_SYMM] = symm,   [LW_BLAS_HEMM] = hemm,
        [LW_BLAS_TRMM] = trmm, [LW_BLAS_TRSM] = trsm,   [LW_BLAS_SYRK] = syrk,
        [LW_BLAS_HERK] = herk, [LW_BLAS_SYR2K] = syr2k, [LW_BLAS_HER2K] = her2k,
    };
    return check(routines[x->blas->routine](x), error);
}

bool opencl_blas_work_bytes(struct opencl_blas_call *x, size_t *bytes, struct lw_error *error)
{
    return check(IN_ANY_PRECISION(WORK_SIZE, GemmTempBufferSize), error);
}

struct lw_phrase opencl_blas_library(void)
{
    struct lw_phrase name = {""};
    lw_phrase_add(&name, "CLBlast %d.%d.%d", CLBLAST_VERSION_MAJOR, CLBLAST_VERSION_MINOR,
                  CLBLAST_VERSION_PATCH);
    return name;
}

void opencl_blas_release(const struct opencl_device *device)
{
    for (int dtype = 0; dtype < LW_DTYPE_COUNT; dtype++)
        if (device->blas_built[dtype])
            CLBlastClearCache();
}
