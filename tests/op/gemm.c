// The output starts as NaN, so every product without c also shows that beta 0 reads nothing.
#include "op/trial.h"

static const enum lw_dtype dtypes[] = {LW_F32, LW_F64, LW_C64, LW_C128};

struct sharing {
    bool in_batch, in_iterations;
};

struct product {
    int64_t iterations, batch, m, n, k;
    struct lw_blas blas;
    struct sharing shared[3]; // of a, b and c
    int64_t offset;           // of each input
    bool in_place;
};

static void add_operand(struct trial *trial, const struct product *product,
                        enum lw_blas_operand how, int64_t rows, int64_t columns)
{
    struct sharing shared = product->shared[trial->op.input_count];
    bool as_is = how == LW_BLAS_AS_IS;
    struct lw_shape shape = {
        3, {shared.in_batch ? 1 : product->batch, as_is ? rows : columns, as_is ? columns : rows}};
    struct lw_view view = lw_view_dense(trial->op.output.dtype, &shape);
    view.shape.extent[0] = product->batch;
    view.stride[0] *= !shared.in_batch;
    view.iteration_stride *= !shared.in_iterations;
    view.offset = product->offset;
    trial_add_input(trial, view);
}

// An element of op(input), for a matrix counted through every iteration's batch.
static number operand(const struct trial *trial, size_t input, enum lw_blas_operand how,
                      int64_t matrix, int64_t row, int64_t column)
{
    const int64_t *extent = trial->views[input].shape.extent;
    int64_t within = how == LW_BLAS_AS_IS ? row * extent[2] + column : column * extent[2] + row;
    number value = trial_input(trial, input, matrix * extent[1] * extent[2] + within);
    return how == LW_BLAS_ADJOINT ? conjl(value) : value;
}

static number reference(const struct trial *trial, const struct product *product, int64_t flat)
{
    const struct lw_blas *blas = &product->blas;
    int64_t matrix = flat / product->n / product->m;
    number sum = 0;
    for (int64_t i = 0; i < product->k; i++)
        sum += operand(trial, 0, blas->op_a, matrix, flat / product->n % product->m, i) *
               operand(trial, 1, blas->op_b, matrix, i, flat % product->n);
    number c = trial->op.input_count == 3 ? trial_input(trial, 2, flat) : 0;
    return number_from(blas->alpha.real, blas->alpha.imag) * sum +
           number_from(blas->beta.real, blas->beta.imag) * c;
}

static void check_gemm(enum lw_dtype dtype, struct product product)
{
    struct lw_blas *blas = &product.blas;
    if (lw_dtype_kind(dtype) == LW_REAL)
        blas->alpha.imag = blas->beta.imag = 0;
    struct trial *trial = trial_create(
        LW_OP_BLAS, dtype, SHAPE(product.batch, product.m, product.n), product.iterations);
    trial->op.blas = *blas;
    trial->op.in_place = product.in_place;
    trial->replaced = 2;
    bool coarse = blas->tf32 && lw_dtype_real(dtype) == LW_F32;
    trial->tolerance = coarse ? 2e-3 : rounding_tolerance(dtype);
    add_operand(trial, &product, blas->op_a, product.m, product.k);
    add_operand(trial, &product, blas->op_b, product.k, product.n);
    if (blas->beta.real != 0 || blas->beta.imag != 0)
        add_operand(trial, &product, LW_BLAS_AS_IS, product.m, product.n);
    for (int64_t i = 0; i < trial_count(trial); i++)
        trial_expect(trial, i, reference(trial, &product, i));
    trial_check(trial);
}

static struct product sized(int64_t iterations, int64_t batch, int64_t m, int64_t n, int64_t k)
{
    return (struct product){.iterations = iterations,
                            .batch = batch,
                            .m = m,
                            .n = n,
                            .k = k,
                            .blas = {.alpha = {1.5, -0.25}}};
}

START_TEST(gemm_takes_any_size)
{
    check_gemm(dtypes[_i], sized(1, 1, 1, 1, 1));
    check_gemm(dtypes[_i], sized(1, 1, 1, 9, 33));
    check_gemm(dtypes[_i], sized(1, 1, 9, 1, 33));
    check_gemm(dtypes[_i], sized(1, 1, 7, 5, 1));
    check_gemm(dtypes[_i], sized(1, 1, 67, 65, 129));
    check_gemm(dtypes[_i], sized(2, 151, 11, 9, 10));
}

START_TEST(gemm_transposes_either_operand)
{
    for (int how = 0; how < 9; how++) {
        struct product product = sized(2, 3, 5, 7, 11);
        product.blas.op_a = how / 3;
        product.blas.op_b = how % 3;
        check_gemm(dtypes[_i], product);
    }
}

START_TEST(gemm_shares_operands_in_a_batch_and_among_iterations)
{
    for (int bits = 0; bits < 32; bits++) {
        struct product product = sized(3, 2, 5, 3, 7);
        product.blas.beta.real = 1;
        product.offset = bits % 3;
        product.shared[0] = (struct sharing){bits & 1, bits & 2};
        product.shared[1] = (struct sharing){bits & 4, bits & 8};
        product.shared[2].in_iterations = bits & 16;
        check_gemm(dtypes[_i], product);
    }
}

START_TEST(gemm_adds_c_apart_or_in_place)
{
    static const struct lw_number betas[] = {{1, 0}, {-0.5, 2}, {0, 1}};
    size_t count = LW_COUNT(betas) - (lw_dtype_kind(dtypes[_i]) == LW_REAL);
    for (size_t i = 0; i < 2 * count; i++) {
        struct product product = sized(3, 2, 13, 6, 9);
        product.blas.beta = betas[i / 2];
        product.in_place = i % 2;
        check_gemm(dtypes[_i], product);
    }
}

START_TEST(gemm_rounds_coarsely_only_when_allowed)
{
    struct product product = sized(1, 1, 64, 64, 64);
    product.blas.tf32 = true;
    check_gemm(dtypes[_i], product);
    product.blas.tf32 = false;
    check_gemm(dtypes[_i], product);
}

void add_gemm_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gemm_takes_any_size, 0, LW_COUNT(dtypes));
    tcase_add_loop_test(tests, gemm_transposes_either_operand, 0, LW_COUNT(dtypes));
    tcase_add_loop_test(tests, gemm_shares_operands_in_a_batch_and_among_iterations, 0,
                        LW_COUNT(dtypes));
    tcase_add_loop_test(tests, gemm_adds_c_apart_or_in_place, 0, LW_COUNT(dtypes));
    tcase_add_loop_test(tests, gemm_rounds_coarsely_only_when_allowed, 0, LW_COUNT(dtypes));
}
