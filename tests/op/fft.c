// The reference is the DFT's defining sum, taken along one axis after another.
#include <math.h>

#include "op/trial.h"

static const struct transform {
    enum lw_dtype from, to;
    bool inverse;
} transforms[] = {
    {LW_C64, LW_C64, false},   {LW_C64, LW_C64, true},   // in place too
    {LW_C128, LW_C128, false}, {LW_C128, LW_C128, true}, // in place too
    {LW_F32, LW_C64, false},   {LW_C64, LW_F32, true},
    {LW_F64, LW_C128, false},  {LW_C128, LW_F64, true},
};
enum {
    COMPLEX_TRANSFORMS = 4
};

// All iterations as one dense array, and the axis that is next to be transformed.
struct pass {
    const number *values;
    int64_t outer, inner; // the elements before and after the axis
    int64_t length;       // of the transform
    int64_t from, to;     // the axis's extent before and after
};

static const number *roots_of_unity(int64_t length, bool inverse)
{
    number *roots = LW_NEW_ARRAY(test_arena, number, (size_t)length);
    for (int64_t i = 0; i < length; i++)
        roots[i] = cexpl((inverse ? 2 : -2) * M_PIl * I * (long double)i / (long double)length);
    return roots;
}

// Each bin of half a spectrum also stands for its conjugate, which doubles the real part.
static int weight(const struct pass *pass, int64_t bin)
{
    return pass->from < pass->length && bin != 0 && 2 * bin != pass->length ? 2 : 1;
}

// Zeros are passed over, which makes a long transform of a few values cheap.
static const number *transform_axis(const struct pass *pass, bool inverse)
{
    const number *roots = roots_of_unity(pass->length, inverse);
    number *sums = LW_NEW_ARRAY(test_arena, number, (size_t)(pass->outer * pass->to * pass->inner));
    for (int64_t i = 0; i < pass->outer * pass->from * pass->inner; i++) {
        int64_t j = i / pass->inner % pass->from;
        number *line =
            sums + i / pass->inner / pass->from * pass->to * pass->inner + i % pass->inner;
        number value = weight(pass, j) * pass->values[i];
        for (int64_t k = 0; k < pass->to && value != 0; k++)
            line[k * pass->inner] += value * roots[j * k % pass->length];
    }
    return sums;
}

// The last axis comes last, as in numpy.fft.irfftn.
static void check_fft(struct trial *trial)
{
    const struct lw_op *op = &trial->op;
    const struct lw_shape *shape = &op->inputs->shape;
    int64_t count = op->iterations * lw_shape_count(shape);
    number *values = LW_NEW_ARRAY(test_arena, number, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        values[i] = trial_input(trial, 0, i);

    struct pass pass = {.values = values};
    int leading = shape->rank - op->fft.size.rank;
    for (int axis = leading; axis < shape->rank; axis++) {
        struct lw_shape inner = lw_shape_slice(shape, axis + 1, shape->rank);
        pass.inner = lw_shape_count(&inner);
        pass.length = op->fft.size.extent[axis - leading];
        pass.from = shape->extent[axis];
        pass.to = op->output.shape.extent[axis];
        pass.outer = count / pass.from / pass.inner;
        pass.values = transform_axis(&pass, op->fft.inverse);
    }
    for (int64_t i = 0; i < trial_count(trial); i++)
        trial_expect(trial, i, pass.values[i]);
    trial_check(trial);
}

static struct lw_shape side_shape(struct lw_shape shape, enum lw_dtype other_side)
{
    if (lw_dtype_kind(other_side) == LW_REAL)
        shape.extent[shape.rank - 1] = shape.extent[shape.rank - 1] / 2 + 1;
    return shape;
}

static struct lw_view input_view(const struct transform *transform, const struct lw_shape *shape)
{
    struct lw_shape side = side_shape(*shape, transform->to);
    return lw_view_dense(transform->from, &side);
}

// Transforms the last `rank` axes of `shape`. The input is still to be added.
static struct trial *create(const struct transform *transform, const struct lw_shape *shape,
                            int rank, int64_t iterations)
{
    struct lw_shape side = side_shape(*shape, transform->from);
    struct trial *trial = trial_create(LW_OP_FFT, transform->to, &side, iterations);
    trial->op.fft = (struct lw_fft){.size = lw_shape_slice(shape, shape->rank - rank, shape->rank),
                                    .inverse = transform->inverse};
    trial->tolerance = rounding_tolerance(transform->to);
    return trial;
}

// A random spectrum is not Hermitian, so complex to real is held to NumPy's meaning for any input.
static struct trial *dense(const struct transform *transform, const struct lw_shape *shape,
                           int rank, int64_t iterations)
{
    struct trial *trial = create(transform, shape, rank, iterations);
    trial_add_input(trial, input_view(transform, shape));
    return trial;
}

START_TEST(fft_takes_any_length)
{
    static const int64_t lengths[] = {1, 2, 3, 4, 7, 30, 64, 131, 262, 1024};
    for (size_t i = 0; i < LW_COUNT(lengths); i++)
        check_fft(dense(&transforms[_i], SHAPE(lengths[i]), 1, 1));
}

START_TEST(fft_takes_batches_and_iterations)
{
    check_fft(dense(&transforms[_i], SHAPE(5, 9), 1, 5));
    check_fft(dense(&transforms[_i], SHAPE(2, 3, 16), 1, 3));
    check_fft(dense(&transforms[_i], SHAPE(15), 1, 7));
    check_fft(dense(&transforms[_i], SHAPE(701, 6), 1, 3));
}

START_TEST(fft_takes_two_and_three_dimensions)
{
    static const struct {
        struct lw_shape shape;
        int rank;
    } cases[] = {
        {{2, {5, 7}}, 2},    {{3, {3, 6, 8}}, 2},    {{2, {1, 4}}, 2},    {{2, {5, 1}}, 2},
        {{2, {4, 2}}, 2},    {{3, {41, 16, 18}}, 2}, {{3, {3, 4, 5}}, 3}, {{4, {2, 4, 3, 6}}, 3},
        {{3, {4, 1, 3}}, 3}, {{3, {1, 1, 1}}, 3},
    };
    for (size_t i = 0; i < LW_COUNT(cases); i++)
        check_fft(dense(&transforms[_i], &cases[i].shape, cases[i].rank, 1 + (int64_t)i % 3));
}

START_TEST(fft_reads_iterations_that_repeat_overlap_or_leave_gaps)
{
    static const int64_t strides[] = {0, 3, 51};
    for (size_t i = 0; i < LW_COUNT(strides); i++)
        for (int rank = 1; rank <= 2; rank++) {
            struct trial *trial = create(&transforms[_i], SHAPE(3, 16), rank, 5);
            struct lw_view view = input_view(&transforms[_i], SHAPE(3, 16));
            view.iteration_stride = strides[i];
            trial_add_input(trial, view);
            check_fft(trial);
        }
}

static void keep_few_values(struct trial *trial)
{
    for (int64_t i = 0; i < lw_shape_count(&trial->views->shape); i++)
        if (i % 16381 != 1)
            element_store(trial->views->dtype, trial->inputs[0], i, 0);
}

START_TEST(long_fft_is_accurate)
{
    static const int64_t lengths[] = {65537, 1 << 17};
    for (size_t i = 0; i < LW_COUNT(lengths); i++) {
        struct trial *trial = dense(&transforms[_i], SHAPE(lengths[i]), 1, 1);
        keep_few_values(trial);
        check_fft(trial);
    }
}

START_TEST(large_fft_of_two_dimensions_is_accurate)
{
    struct trial *trial = dense(&transforms[_i], SHAPE(64, 2048), 2, 1);
    keep_few_values(trial);
    check_fft(trial);
}

START_TEST(complex_fft_works_in_place)
{
    for (int rank = 1; rank <= 3; rank++) {
        struct trial *trial = dense(&transforms[_i], SHAPE(3, 5, 8, 21), rank, 3);
        trial->op.in_place = true;
        check_fft(trial);
    }
}

void add_fft_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fft_takes_any_length, 0, LW_COUNT(transforms));
    tcase_add_loop_test(tests, fft_takes_batches_and_iterations, 0, LW_COUNT(transforms));
    tcase_add_loop_test(tests, fft_takes_two_and_three_dimensions, 0, LW_COUNT(transforms));
    tcase_add_loop_test(tests, fft_reads_iterations_that_repeat_overlap_or_leave_gaps, 0,
                        LW_COUNT(transforms));
    tcase_add_loop_test(tests, long_fft_is_accurate, 0, LW_COUNT(transforms));
    tcase_add_loop_test(tests, large_fft_of_two_dimensions_is_accurate, 0, LW_COUNT(transforms));
    tcase_add_loop_test(tests, complex_fft_works_in_place, 0, COMPLEX_TRANSFORMS);
}
