// What only the host's evaluator promises: its limit, and results that the threads do not change.
#include "device/fixture.h"
#include "eval/evaluate.h"
#include "eval/rewrite.h"
#include "eval/steps.h"
#include "support/random.h"

static void *evaluate(const struct lw_op *op, const void *input, size_t threads)
{
    struct lw_error error;
    struct lw_evaluator *evaluator = lw_evaluator_create(op, &error);
    ck_assert_msg(evaluator, "%s", error.message);
    struct lw_pool *pool = lw_pool_create(threads, &error);
    ck_assert_ptr_nonnull(pool);
    void *output = lw_arena_alloc(test_arena, lw_view_reach(&op->output, 1), 1);
    lw_evaluator_run(evaluator, pool, output, &input, 0, 1, 1);
    lw_pool_destroy(pool);
    lw_evaluator_destroy(evaluator);
    return output;
}

// Long enough for the parts of a fold to be split again.
START_TEST(sum_has_the_same_bits_with_any_threads)
{
    int64_t outputs = _i ? 3 : 1;
    int64_t length = 6000011 / outputs;
    float *data = LW_NEW_ARRAY(test_arena, float, (size_t)(outputs * length));
    uint64_t random = 0;
    double exact[3] = {0};
    for (int64_t i = 0; i < outputs * length; i++)
        exact[i % outputs] += data[i] = (float)random_signed(&random);
    struct lw_view stored = lw_view_dense(LW_F32, SHAPE(length, outputs));
    struct lw_view input = lw_view_transpose(&stored, (int[]){1, 0});
    struct lw_op op = {.kind = LW_OP_MAP,
                       .output = lw_view_dense(LW_F32, SHAPE(outputs)),
                       .inputs = &input,
                       .input_count = 1,
                       .iterations = 1,
                       .map = lw_expr_input(test_arena, 0, LW_F32),
                       .fold = {LW_FOLD_SUM, *SHAPE(length)}};
    const float *alone = evaluate(&op, data, 0);
    for (int64_t i = 0; i < outputs; i++)
        ck_assert_double_eq_tol(alone[i], exact[i], 0.005);
    for (size_t threads = 1; threads < 16; threads *= 3)
        ck_assert_mem_eq(evaluate(&op, data, threads), alone, (size_t)outputs * sizeof *alone);
}

static const struct lw_expr *add(const struct lw_expr *a, const struct lw_expr *b)
{
    return lw_expr_binary(test_arena, LW_EXPR_ADD, a, b);
}

// The sum of index + 0, index + 1 and so on. Summed twice, the terms wait for the second time.
static struct lw_op sum_of_terms(int64_t count, bool twice)
{
    const struct lw_expr *index = lw_expr_index(test_arena, 0);
    const struct lw_expr *first = lw_expr_integer(test_arena, 0, LW_I64);
    const struct lw_expr *second = first;
    for (int64_t i = 0; i < count; i++) {
        const struct lw_expr *term = add(index, lw_expr_integer(test_arena, (uint64_t)i, LW_I64));
        first = add(term, first);
        second = add(second, term);
    }
    return (struct lw_op){.kind = LW_OP_MAP,
                          .output = lw_view_dense(LW_I64, SHAPE(101)),
                          .iterations = 1,
                          .map = twice ? add(first, second) : first};
}

START_TEST(registers_serve_long_and_wide_expressions)
{
    bool twice = _i;
    int64_t count = twice ? LW_MAX_REGISTERS - 24 : 3 * LW_MAX_REGISTERS;
    struct lw_op op = sum_of_terms(count, twice);
    const int64_t *sums = evaluate(&op, NULL, 0);
    for (int64_t i = 0; i < op.output.shape.extent[0]; i++)
        ck_assert_int_eq(sums[i], (1 + twice) * (count * i + count * (count - 1) / 2));
}

START_TEST(too_many_values_at_once_are_refused)
{
    struct lw_op op = sum_of_terms(LW_MAX_REGISTERS, true);
    struct lw_error error;
    ck_assert_ptr_null(lw_evaluator_create(&op, &error));
    assert_contains(error.message, "values at once and the limit is 1024; split it");
}

// The index is 2 * index(0) + 1, as fusion through a slice leaves it, so the greatest is 9.
START_TEST(a_mask_holds_in_each_call_that_needs_it)
{
    const struct lw_expr *index =
        lw_expr_with(test_arena, LW_EXPR_MULTIPLY, lw_expr_index(test_arena, 0), 2);
    const struct lw_expr *has_data =
        lw_expr_binary(test_arena, LW_EXPR_LESS, lw_expr_with(test_arena, LW_EXPR_ADD, index, 1),
                       lw_expr_input(test_arena, 0, LW_I64));
    struct lw_view count = {
        .dtype = LW_I64, .shape = *SHAPE(5), .offset = 1, .iteration_stride = 1};
    struct lw_op op = {.kind = LW_OP_MAP,
                       .output = lw_view_dense(LW_I64, &(struct lw_shape){0}),
                       .inputs = &count,
                       .input_count = 1,
                       .iterations = 2,
                       .map = lw_expr_where(test_arena, has_data,
                                            lw_expr_integer(test_arena, 1, LW_I64),
                                            lw_expr_integer(test_arena, 0, LW_I64)),
                       .fold = {LW_FOLD_SUM, *SHAPE(5)}};
    op.output.iteration_stride = 1;
    ck_assert_ptr_nonnull(lw_unmask(test_arena, &op));
    struct lw_error error;
    struct lw_evaluator *evaluator = lw_evaluator_create(&op, &error);
    static const int64_t counts[][3] = {{0, 10, 10}, {99, 10, 9}, {0, 11, 10}, {99, 4, 10}};
    for (size_t i = 0; i < LW_COUNT(counts); i++) {
        int64_t sums[2];
        lw_evaluator_run(evaluator, NULL, sums, (const void *[]){counts[i]}, 0, 2, 2);
        ck_assert_int_eq(sums[0], counts[i][1] / 2);
        ck_assert_int_eq(sums[1], counts[i][2] / 2);
    }
    lw_evaluator_destroy(evaluator);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, sum_has_the_same_bits_with_any_threads, 0, 2);
    tcase_add_loop_test(tests, registers_serve_long_and_wide_expressions, 0, 2);
    tcase_add_test(tests, too_many_values_at_once_are_refused);
    tcase_add_test(tests, a_mask_holds_in_each_call_that_needs_it);
}
