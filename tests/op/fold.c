#include <math.h>

#include "op/map_trial.h"

// Folds the domain's axes from `kept` on.
static struct trial *fold_trial(enum lw_fold_kind kind, enum lw_dtype dtype,
                                const struct lw_shape *domain, int kept, int64_t iterations)
{
    struct lw_shape shape = lw_shape_slice(domain, 0, kept);
    struct trial *trial =
        trial_create(LW_OP_MAP, kind == LW_FOLD_ARGMAX ? LW_I64 : dtype, &shape, iterations);
    trial->op.fold = (struct lw_fold){kind, lw_shape_slice(domain, kept, domain->rank)};
    return trial;
}

START_TEST(folds_take_every_dtype)
{
    enum lw_dtype dtype = _i;
    int first = dtype == LW_BOOL ? LW_FOLD_MIN : LW_FOLD_SUM;
    int last = lw_dtype_kind(dtype) == LW_COMPLEX ? LW_FOLD_SUM : LW_FOLD_ARGMAX;
    for (int kind = first; kind <= last; kind++) {
        struct trial *trial = fold_trial(kind, dtype, SHAPE(67, dtype == LW_BOOL ? 3 : 301), 1, 2);
        if (kind == LW_FOLD_SUM && lw_dtype_is_floating(dtype))
            trial->tolerance = rounding_tolerance(dtype);
        check_map(trial, add_dense_input(trial, dtype));
    }
}

// The values are whole, so that any order of summing gives the same.
START_TEST(nan_wins_in_its_own_fold_alone)
{
    enum {
        LENGTH = 20011
    };
    enum lw_dtype dtype = _i % 2 ? LW_F64 : LW_F32;
    struct trial *trial = fold_trial(LW_FOLD_SUM + _i / 2, dtype, SHAPE(7, LENGTH), 1, 1);
    const struct lw_expr *x = add_dense_input(trial, dtype);
    for (int64_t i = 0; i < (int64_t)7 * LENGTH; i++)
        element_store(dtype, trial->inputs[0], i,
                      i < LENGTH ? -INFINITY : -1 - (double)random_below(&trial_random, 99));
    static const struct {
        int64_t row, column;
        double value;
    } plants[] = {{1, 0, NAN},    {2, LENGTH - 1, NAN}, {3, 7, INFINITY},    {3, 9001, NAN},
                  {3, 9002, NAN}, {3, 19000, NAN},      {5, 5000, INFINITY}, {5, 15000, INFINITY}};
    for (size_t i = 0; i < LW_COUNT(plants); i++)
        element_store(dtype, trial->inputs[0], plants[i].row * LENGTH + plants[i].column,
                      plants[i].value);
    check_map(trial, x);
}

static const struct {
    int64_t outputs, length;
    bool lies_across; // neighbours in memory belong to different folds
} layouts[] = {
    {1, 1300021, false}, {3, 70001, false}, {1031, 257, false}, {70001, 3, false}, {5, 1, false},
    {2, 300007, true},   {33, 20011, true}, {1031, 517, true},  {70001, 3, true},
};

// The argmax is of 16 bits, so that a long fold has its maximum several times but not early.
START_TEST(large_folds_lie_either_way)
{
    int64_t outputs = layouts[_i / 2].outputs;
    int64_t length = layouts[_i / 2].length;
    enum lw_fold_kind kind = _i % 2 ? LW_FOLD_ARGMAX : LW_FOLD_SUM;
    enum lw_dtype dtype = _i % 2 ? LW_I16 : LW_I32;
    struct trial *trial = fold_trial(kind, dtype, SHAPE(outputs, length), 1, 1);
    struct lw_view stored = lw_view_dense(dtype, SHAPE(length, outputs));
    check_map(trial, layouts[_i / 2].lies_across
                         ? add_input(trial, lw_view_transpose(&stored, (int[]){1, 0}))
                         : add_dense_input(trial, dtype));
}

START_TEST(folds_read_any_view)
{
    for (int round = 0; round < 8; round++) {
        struct lw_shape domain = random_shape();
        int kept = (int)random_below(&trial_random, domain.rank + 1);
        struct trial *trial =
            fold_trial(_i, LW_I8, &domain, kept, 1 + random_below(&trial_random, 3));
        check_map(trial, add_input(trial, random_view(LW_I8, &domain)));
    }
}

START_TEST(argmax_counts_row_by_row_however_the_fold_lies)
{
    struct trial *trial = fold_trial(LW_FOLD_ARGMAX, LW_U8, SHAPE(5, 301, 3, 2), 1, 2);
    struct lw_view stored = lw_view_dense(LW_U8, SHAPE(2, 5, 3, 301));
    check_map(trial, add_input(trial, lw_view_transpose(&stored, (int[]){1, 3, 2, 0})));
}

START_TEST(fold_sums_a_filter_of_gathers_and_indices)
{
    const struct lw_shape *domain = SHAPE(3, 1201, 21);
    struct trial *trial = fold_trial(LW_FOLD_SUM, LW_I64, domain, 2, 3);
    trial->first_iteration = 4;
    struct lw_view samples = lw_view_dense(LW_I64, SHAPE(3, 2400, 1));
    samples = lw_view_gather(&samples, 1, 1201);
    trial_add_input(trial, lw_view_broadcast(&samples, domain));
    struct lw_view taps = lw_view_dense(LW_I64, SHAPE(21));
    const struct lw_expr *tap = add_input(trial, lw_view_broadcast(&taps, domain));
    const struct lw_expr *steps =
        binary(LW_EXPR_MULTIPLY, lw_expr_index(test_arena, 1), integer(2));
    steps = binary(LW_EXPR_SUBTRACT, steps, lw_expr_index(test_arena, 2));
    steps = binary(LW_EXPR_ADD, steps, lw_expr_iteration(test_arena));
    check_map(trial, binary(LW_EXPR_MULTIPLY, tap, lw_expr_gather(test_arena, 0, LW_I64, steps)));
}

// One after another, a million tenths would be wrong by a hundredth.
START_TEST(sum_is_as_exact_as_a_pairwise_one)
{
    enum {
        LENGTH = 1000003
    };
    int64_t outputs = _i ? 3 : 1;
    struct trial *trial = fold_trial(LW_FOLD_SUM, LW_F32, SHAPE(outputs, LENGTH), 1, 1);
    struct lw_view stored = lw_view_dense(LW_F32, SHAPE(LENGTH, outputs));
    trial->op.map = add_input(trial, lw_view_transpose(&stored, (int[]){1, 0}));
    for (int64_t i = 0; i < outputs * LENGTH; i++)
        ((float *)trial->inputs[0])[i] = 0.1F;
    for (int64_t i = 0; i < outputs; i++)
        trial_expect(trial, i, (double)0.1F * LENGTH);
    trial->element_tolerance = log2(LENGTH) * 0x1p-24;
    trial_check(trial);
}

void add_fold_tests(TCase *tests)
{
    tcase_add_loop_test(tests, folds_take_every_dtype, 0, LW_DTYPE_COUNT);
    tcase_add_loop_test(tests, nan_wins_in_its_own_fold_alone, 0, 2 * LW_FOLD_ARGMAX);
    tcase_add_loop_test(tests, large_folds_lie_either_way, 0, 2 * LW_COUNT(layouts));
    tcase_add_loop_test(tests, folds_read_any_view, LW_FOLD_SUM, LW_FOLD_ARGMAX + 1);
    tcase_add_test(tests, argmax_counts_row_by_row_however_the_fold_lies);
    tcase_add_test(tests, fold_sums_a_filter_of_gathers_and_indices);
    tcase_add_loop_test(tests, sum_is_as_exact_as_a_pairwise_one, 0, 2);
}
