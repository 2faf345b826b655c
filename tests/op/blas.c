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

static void add_factors(struct trial *trial, const struct product *product)
{
    const struct lw_blas *blas = &product->blas;
    bool right = blas->side == LW_BLAS_RIGHT;
    add_operand(trial, product, blas->op_a, right ? product->k : product->m, product->k);
    if (lw_blas_is_rank_update(blas))
        add_operand(trial, product, blas->op_a, product->n, product->k);
    else
        add_operand(trial, product, blas->op_b, right ? product->m : product->k, product->n);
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

static bool is_stored(const struct lw_blas *blas, int64_t row, int64_t column)
{
    return blas->triangle == LW_BLAS_LOWER ? column <= row : row <= column;
}

// An element of the whole of op(a), for a routine that reads one triangle of it.
static number square(const struct trial *trial, int64_t matrix, int64_t row, int64_t column)
{
    const struct lw_blas *blas = &trial->op.blas;
    bool stored =
        blas->op_a == LW_BLAS_AS_IS ? is_stored(blas, row, column) : is_stored(blas, column, row);
    if (!stored)
        return lw_blas_is_triangular(blas)
                   ? 0
                   : operand(trial, 0, lw_blas_reflection(blas), matrix, row, column);
    number value = operand(trial, 0, blas->op_a, matrix, row, column);
    if (row == column && blas->diagonal == LW_BLAS_UNIT_DIAGONAL)
        return 1;
    return row == column && lw_blas_is_hermitian(blas) ? creall(value) : value;
}

// Term `i` of an element's sum, alpha included.
static number term(const struct trial *trial, int64_t matrix, int64_t row, int64_t column,
                   int64_t i)
{
    const struct lw_blas *blas = &trial->op.blas;
    number alpha = number_from(blas->alpha.real, blas->alpha.imag);
    if (blas->routine == LW_BLAS_GEMM)
        return alpha * operand(trial, 0, blas->op_a, matrix, row, i) *
               operand(trial, 1, blas->op_b, matrix, i, column);
    if (!lw_blas_is_rank_update(blas))
        return blas->side == LW_BLAS_LEFT
                   ? alpha * square(trial, matrix, row, i) *
                         operand(trial, 1, LW_BLAS_AS_IS, matrix, i, column)
                   : alpha * operand(trial, 1, LW_BLAS_AS_IS, matrix, row, i) *
                         square(trial, matrix, i, column);
    enum lw_blas_operand after =
        blas->op_a == LW_BLAS_AS_IS ? lw_blas_reflection(blas) : LW_BLAS_AS_IS;
    number a = operand(trial, 0, blas->op_a, matrix, row, i);
    if (blas->routine == LW_BLAS_SYRK || blas->routine == LW_BLAS_HERK)
        return alpha * a * operand(trial, 0, after, matrix, i, column);
    return alpha * a * operand(trial, 1, after, matrix, i, column) +
           (lw_blas_is_hermitian(blas) ? conjl(alpha) : alpha) *
               operand(trial, 1, blas->op_a, matrix, row, i) *
               operand(trial, 0, after, matrix, i, column);
}

static number reference(const struct trial *trial, const struct product *product, int64_t flat)
{
    const struct lw_blas *blas = &product->blas;
    int64_t matrix = flat / product->n / product->m;
    int64_t row = flat / product->n % product->m;
    int64_t column = flat % product->n;
    number c = trial->op.input_count == 3 ? trial_input(trial, 2, flat) : 0;
    if (lw_blas_is_rank_update(blas) && !is_stored(blas, row, column))
        return c;
    number sum = number_from(blas->beta.real, blas->beta.imag) * c;
    for (int64_t i = 0; i < product->k; i++)
        sum += term(trial, matrix, row, column, i);
    return lw_blas_is_rank_update(blas) && lw_blas_is_hermitian(blas) && row == column ? creall(sum)
                                                                                       : sum;
}

static void check_product(enum lw_dtype dtype, struct product product)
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
    add_factors(trial, &product);
    if (lw_blas_has_c(blas))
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
    check_product(dtypes[_i], sized(1, 1, 1, 1, 1));
    check_product(dtypes[_i], sized(1, 1, 1, 9, 33));
    check_product(dtypes[_i], sized(1, 1, 9, 1, 33));
    check_product(dtypes[_i], sized(1, 1, 7, 5, 1));
    check_product(dtypes[_i], sized(1, 1, 67, 65, 129));
    check_product(dtypes[_i], sized(2, 151, 11, 9, 10));
}

START_TEST(gemm_transposes_either_operand)
{
    for (int how = 0; how < 9; how++) {
        struct product product = sized(2, 3, 5, 7, 11);
        product.blas.op_a = how / 3;
        product.blas.op_b = how % 3;
        check_product(dtypes[_i], product);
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
        check_product(dtypes[_i], product);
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
        check_product(dtypes[_i], product);
    }
}

START_TEST(gemm_rounds_coarsely_only_when_allowed)
{
    struct product product = sized(1, 1, 64, 64, 64);
    product.blas.tf32 = true;
    check_product(dtypes[_i], product);
    product.blas.tf32 = false;
    check_product(dtypes[_i], product);
}

// Each bit of `variant` changes one thing that every routine takes.
static struct product varied(enum lw_blas_routine routine, int variant, int64_t n, int64_t k)
{
    struct product product = sized(3, 2, 5, n, k);
    product.blas.routine = routine;
    product.blas.triangle = variant & 1 ? LW_BLAS_UPPER : LW_BLAS_LOWER;
    product.shared[0] = (struct sharing){variant & 2, variant & 4};
    product.offset = variant % 3 == 1;
    if (!lw_blas_is_triangular(&product.blas) && variant % 3) {
        product.blas.beta.real = -0.5;
        product.in_place = variant % 3 == 2;
    }
    return product;
}

static struct product sided(enum lw_blas_routine routine, int variant)
{
    struct product product = varied(routine, variant, 3, variant & 8 ? 3 : 5);
    product.blas.side = variant & 8 ? LW_BLAS_RIGHT : LW_BLAS_LEFT;
    return product;
}

START_TEST(symmetric_and_triangular_products_read_one_triangle)
{
    for (int variant = 0; variant < 16; variant++) {
        check_product(dtypes[_i], sided(LW_BLAS_SYMM, variant));
        if (lw_dtype_kind(dtypes[_i]) == LW_COMPLEX)
            check_product(dtypes[_i], sided(LW_BLAS_HEMM, variant));
        struct product product = sided(LW_BLAS_TRMM, variant);
        product.blas.op_a = variant % 3;
        product.blas.diagonal = variant / 2 % 2;
        check_product(dtypes[_i], product);
    }
}

START_TEST(rank_updates_compute_one_triangle)
{
    for (enum lw_blas_routine routine = LW_BLAS_SYRK; routine <= LW_BLAS_HER2K; routine++)
        for (int variant = 0; variant < 16; variant++) {
            struct product product = varied(routine, variant, 5, 7);
            product.blas.op_a = variant & 8 ? lw_blas_reflection(&product.blas) : LW_BLAS_AS_IS;
            if (routine == LW_BLAS_HERK)
                product.blas.alpha.imag = 0;
            if (!lw_blas_is_hermitian(&product.blas) || lw_dtype_kind(dtypes[_i]) == LW_COMPLEX)
                check_product(dtypes[_i], product);
        }
}

void add_blas_tests(TCase *tests)
{
    tcase_add_loop_test(tests, symmetric_and_triangular_products_read_one_triangle, 0,
                        LW_COUNT(dtypes));
    tcase_add_loop_test(tests, rank_updates_compute_one_triangle, 0, LW_COUNT(dtypes));
    tcase_add_loop_test(tests, gemm_takes_any_size, 0, LW_COUNT(dtypes));
    tcase_add_loop_test(tests, gemm_transposes_either_operand, 0, LW_COUNT(dtypes));
    tcase_add_loop_test(tests, gemm_shares_operands_in_a_batch_and_among_iterations, 0,
                        LW_COUNT(dtypes));
    tcase_add_loop_test(tests, gemm_adds_c_apart_or_in_place, 0, LW_COUNT(dtypes));
    tcase_add_loop_test(tests, gemm_rounds_coarsely_only_when_allowed, 0, LW_COUNT(dtypes));
}
