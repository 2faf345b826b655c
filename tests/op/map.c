#include <math.h>

#include "op/map_trial.h"

static const enum lw_dtype floating[] = {LW_F32, LW_F64, LW_C64, LW_C128};

// Where a conversion rounds, saturates or overflows. Each is tried with both signs.
static const long double edges[] = {
    0,
    0.49999997,
    0.5,
    1,
    1.5,
    2.5,
    126.5,
    127.5,
    128.5,
    254.5,
    255.5,
    32767.5,
    32768.5,
    65535.5,
    0x1p24 + 1,
    0x1p31 - 1,
    0x1p31 - 0.5,
    0x1p31,
    0x1p32 - 0.5,
    0x1p32,
    0x1p53L + 1,
    0x1p63L - 1,
    0x1p63,
    0x1p64L - 1,
    0x1p64,
    1e-40,
    1e-300,
    1e300,
    INFINITY,
    NAN,
    0x1p60L + 0x1p36L + 1, // to f32 by way of f64, it would round twice
};

static void plant_edges(enum lw_dtype dtype, void *data)
{
    for (int64_t i = 0; i < (int64_t)LW_COUNT(edges); i++) {
        element_store(dtype, data, 3 * i, edges[i]);
        element_store(dtype, data, 3 * i + 1, -edges[i]);
        element_store(dtype, data, 3 * i + 2, number_from(0, edges[i]));
    }
}

START_TEST(cast_rounds_and_saturates_into_every_dtype)
{
    enum lw_dtype from = _i;
    for (int to = 0; to < LW_DTYPE_COUNT; to++) {
        struct trial *trial = trial_create(LW_OP_MAP, to, SHAPE(331), 1);
        const struct lw_expr *x = add_dense_input(trial, from);
        plant_edges(from, trial->inputs[0]);
        if (from == LW_BOOL && to != LW_BOOL)
            memset(trial->inputs[0], 0x82, 1);
        check_map(trial, lw_expr_cast(test_arena, x, to));
    }
}

START_TEST(constant_fills_every_dtype)
{
    static const struct lw_number constants[] = {{-2.5, 0.1}, {1e300, -INFINITY}, {NAN, 1}};
    for (int dtype = 0; dtype < LW_DTYPE_COUNT; dtype++)
        for (size_t i = 0; i < LW_COUNT(constants); i++)
            check_map(trial_create(LW_OP_MAP, dtype, SHAPE(3, 11), 2),
                      lw_expr_constant(test_arena, constants[i], dtype));
}

START_TEST(swap_reverses_the_bytes_of_each_part)
{
    for (int dtype = 0; dtype < LW_DTYPE_COUNT; dtype++) {
        struct trial *trial = trial_create(LW_OP_MAP, dtype, SHAPE(2053), 2);
        trial->op.map = lw_expr_swap_bytes(test_arena, add_dense_input(trial, dtype));
        trial->bitwise = true;
        size_t size = lw_dtype_size(dtype);
        size_t part = lw_dtype_kind(dtype) == LW_COMPLEX ? size / 2 : size;
        const char *from = trial->inputs[0];
        for (size_t i = 0; i < (size_t)trial_count(trial) * size; i++)
            ((char *)trial->expected)[i] = from[i ^ (part - 1)];
        trial_check(trial);
    }
}

START_TEST(swapped_samples_decode_in_one_pass)
{
    struct trial *trial = trial_create(LW_OP_MAP, LW_F32, SHAPE(1001), 1);
    const struct lw_expr *x = lw_expr_swap_bytes(test_arena, add_dense_input(trial, LW_I16));
    trial->op.map = lw_expr_scale(test_arena, lw_expr_cast(test_arena, x, LW_F32), 0x1p-15);
    const uint16_t *samples = trial->inputs[0];
    for (int64_t i = 0; i < trial_count(trial); i++)
        trial_expect(trial, i, (int16_t)(samples[i] << 8 | samples[i] >> 8) * 0x1p-15);
    trial_check(trial);
}

// The reference rounds twice in double precision, and a device may fuse a product with a sum.
static struct trial *arithmetic(enum lw_dtype dtype)
{
    struct trial *trial = trial_create(LW_OP_MAP, dtype, SHAPE(3, 1367), 3);
    trial->tolerance = lw_dtype_real(dtype) == LW_F32 ? 3e-7 : 6e-16;
    return trial;
}

START_TEST(operators_take_arrays_and_constants)
{
    enum lw_dtype dtype = floating[_i];
    struct trial *trial = arithmetic(dtype);
    const struct lw_expr *x = add_dense_input(trial, dtype);
    const struct lw_expr *y = add_dense_input(trial, dtype);
    const struct lw_expr *factor = add_dense_input(trial, lw_dtype_real(dtype));
    check_map(trial, binary(LW_EXPR_ADD, x, y));
    check_map(trial, binary(LW_EXPR_SCALE, x, factor));
    const struct lw_expr *shifted = lw_expr_offset(test_arena, x, (struct lw_number){0.1, -3});
    check_map(trial, lw_expr_scale(test_arena, shifted, 1.0 / 3));
    check_map(trial, binary(LW_EXPR_ADD, binary(LW_EXPR_SCALE, shifted, factor), shifted));
}

START_TEST(complex_joins_interleaved_parts)
{
    enum lw_dtype real = floating[_i];
    struct trial *trial = trial_create(LW_OP_MAP, lw_dtype_complex(real), SHAPE(2, 777), 3);
    struct lw_view view = lw_view_dense(LW_I16, SHAPE(2, 777, 2));
    view.shape.rank = 2;
    const struct lw_expr *parts[2];
    for (view.offset = 0; view.offset < 2; view.offset++)
        parts[view.offset] = lw_expr_cast(test_arena, add_input(trial, view), real);
    check_map(trial, lw_expr_complex(test_arena, parts[0], parts[1]));
}

START_TEST(map_takes_the_most_inputs)
{
    struct trial *trial = arithmetic(LW_F64);
    const struct lw_expr *sum = add_dense_input(trial, LW_F64);
    while (trial->op.input_count < LW_MAX_INPUTS)
        sum = binary(LW_EXPR_ADD, add_dense_input(trial, LW_F64), sum);
    check_map(trial, sum);
}

START_TEST(map_works_in_place)
{
    enum lw_dtype dtype = floating[_i];
    struct trial *trial = arithmetic(dtype);
    const struct lw_expr *other = add_dense_input(trial, dtype);
    const struct lw_expr *x = add_dense_input(trial, dtype);
    trial->op.in_place = true;
    trial->replaced = 1;
    check_map(trial, x);
    check_map(trial,
              binary(LW_EXPR_ADD, lw_expr_scale(test_arena, x, 2), binary(LW_EXPR_ADD, other, x)));
}

START_TEST(cast_works_in_place_between_dtypes_of_one_size)
{
    static const enum lw_dtype pairs[][2] = {
        {LW_I8, LW_U8}, {LW_I32, LW_F32}, {LW_I64, LW_C64}, {LW_C64, LW_F64}, {LW_F64, LW_C64}};
    for (size_t i = 0; i < LW_COUNT(pairs); i++) {
        struct trial *trial = trial_create(LW_OP_MAP, pairs[i][1], SHAPE(9001), 2);
        trial->op.in_place = true;
        check_map(trial,
                  lw_expr_cast(test_arena, add_dense_input(trial, pairs[i][0]), pairs[i][1]));
    }
}

static const int64_t channel_layouts[][2] = {
    {2, 150001}, {3, 70001}, {16, 16384}, {513, 517}, {70001, 3}};

START_TEST(large_map_transposes_channels)
{
    int64_t rows = channel_layouts[_i][0];
    int64_t columns = channel_layouts[_i][1];
    struct trial *trial = trial_create(LW_OP_MAP, LW_F32, SHAPE(rows, columns), 2);
    struct lw_view stored = lw_view_dense(LW_I16, SHAPE(columns, rows));
    const struct lw_expr *x = add_input(trial, lw_view_transpose(&stored, (int[]){1, 0}));
    check_map(trial, lw_expr_cast(test_arena, x, LW_F32));
}

START_TEST(map_reads_any_view)
{
    for (int dtype = 0; dtype < 3 * LW_DTYPE_COUNT; dtype++) {
        struct lw_shape shape = random_shape();
        struct trial *trial = trial_create(LW_OP_MAP, dtype % LW_DTYPE_COUNT, &shape,
                                           1 + random_below(&trial_random, 3));
        check_map(trial, add_input(trial, random_view(trial->op.output.dtype, &shape)));
    }
}

START_TEST(map_combines_views_that_differ)
{
    for (int round = 0; round < 30; round++) {
        struct lw_shape shape = random_shape();
        struct trial *trial =
            trial_create(LW_OP_MAP, LW_C64, &shape, 1 + random_below(&trial_random, 3));
        const struct lw_expr *real = add_input(trial, random_view(LW_F32, &shape));
        const struct lw_expr *imag = add_input(trial, random_view(LW_I8, &shape));
        check_map(trial, lw_expr_complex(test_arena, real, lw_expr_cast(test_arena, imag, LW_F32)));
    }
}

void add_map_tests(TCase *tests)
{
    tcase_add_loop_test(tests, cast_rounds_and_saturates_into_every_dtype, 0, LW_DTYPE_COUNT);
    tcase_add_test(tests, constant_fills_every_dtype);
    tcase_add_test(tests, swap_reverses_the_bytes_of_each_part);
    tcase_add_test(tests, swapped_samples_decode_in_one_pass);
    tcase_add_loop_test(tests, operators_take_arrays_and_constants, 0, LW_COUNT(floating));
    tcase_add_loop_test(tests, complex_joins_interleaved_parts, 0, 2);
    tcase_add_test(tests, map_takes_the_most_inputs);
    tcase_add_loop_test(tests, map_works_in_place, 0, LW_COUNT(floating));
    tcase_add_test(tests, cast_works_in_place_between_dtypes_of_one_size);
    tcase_add_loop_test(tests, large_map_transposes_channels, 0, LW_COUNT(channel_layouts));
    tcase_add_test(tests, map_reads_any_view);
    tcase_add_test(tests, map_combines_views_that_differ);
}
