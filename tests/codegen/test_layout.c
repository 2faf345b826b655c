#include "codegen/kernel.h"
#include "codegen/layout.h"
#include "support/suite.h"

static struct lw_op copy_of(const struct lw_view *input, int64_t iterations)
{
    return (struct lw_op){
        .kind = LW_OP_MAP,
        .output = lw_view_dense(input->dtype, &input->shape),
        .inputs = input,
        .input_count = 1,
        .iterations = iterations,
        .map = lw_expr_input(test_arena, 0, input->dtype),
    };
}

static struct lw_view interleaved(int64_t channels, int64_t samples)
{
    struct lw_view stored = lw_view_dense(LW_I16, &(struct lw_shape){2, {samples, channels}});
    return lw_view_transpose(&stored, (int[]){1, 0});
}

START_TEST(dense_axes_and_iterations_merge)
{
    struct lw_view input = lw_view_dense(LW_F32, &(struct lw_shape){3, {5, 1, 7}});
    struct lw_op map = copy_of(&input, 4);
    struct lw_layout layout = lw_layout_of(test_arena, &map);
    ck_assert_int_eq(layout.rank, 1);
    ck_assert_int_eq(layout.extent[0], 35);
    ck_assert_int_eq(layout.inputs[0].stride[0], 1);
    ck_assert(!layout.tiled);
}

START_TEST(a_shared_input_keeps_the_iteration_axis)
{
    struct lw_view input = lw_view_dense(LW_F32, &(struct lw_shape){2, {5, 7}});
    input.iteration_stride = 0;
    struct lw_op map = copy_of(&input, 4);
    struct lw_layout layout = lw_layout_of(test_arena, &map);
    ck_assert_int_eq(layout.rank, 2);
    ck_assert_int_eq(layout.extent[0], 1);
    ck_assert_int_eq(layout.extent[1], 35);
    ck_assert_int_eq(layout.inputs[0].stride[0], 0);
}

START_TEST(interleaved_channels_fill_their_tiles)
{
    int64_t channels = (int64_t)1 << _i;
    struct lw_view input = interleaved(channels, 8192);
    struct lw_op map = copy_of(&input, 3);
    struct lw_layout layout = lw_layout_of(test_arena, &map);
    ck_assert(layout.tiled && layout.inputs[0].staged);
    struct lw_grid grid = lw_kernel_map(test_arena, &map).grid;
    ck_assert_int_eq(lw_grid_work_groups(&grid, 2) * layout.tile_rows * layout.tile_columns,
                     2 * channels * 8192);
}

START_TEST(small_matrices_are_not_tiled)
{
    struct lw_view input = interleaved(3, 3);
    struct lw_op map = copy_of(&input, 1000);
    struct lw_layout layout = lw_layout_of(test_arena, &map);
    ck_assert(!layout.tiled && !layout.inputs[0].staged);
}

START_TEST(a_far_input_widens_the_indices)
{
    struct lw_view input = lw_view_dense(LW_U8, &(struct lw_shape){1, {10}});
    struct lw_op map = copy_of(&input, 2);
    assert_contains(lw_kernel_map(test_arena, &map).source, "typedef u32 index_t");
    input.iteration_stride = INT32_MAX;
    assert_contains(lw_kernel_map(test_arena, &map).source, "typedef u64 index_t");
}

START_TEST(pointers_may_alias_in_place)
{
    struct lw_view input = lw_view_dense(LW_F32, &(struct lw_shape){1, {10}});
    struct lw_op map = copy_of(&input, 1);
    assert_contains(lw_kernel_map(test_arena, &map).source, "*RESTRICT");
    map.in_place = true;
    ck_assert_ptr_null(strstr(lw_kernel_map(test_arena, &map).source, "*RESTRICT"));
}

// Sums the last axis of two, which in memory is the first if `across`.
static struct lw_fold_split split_of(int64_t rows, int64_t length, bool across, int64_t iterations)
{
    struct lw_view input = across ? interleaved(rows, length)
                                  : lw_view_dense(LW_I16, &(struct lw_shape){2, {rows, length}});
    struct lw_op fold = copy_of(&input, iterations);
    fold.output = lw_view_dense(LW_I16, &(struct lw_shape){1, {rows}});
    fold.fold = (struct lw_fold){LW_FOLD_SUM, {1, {length}}};
    struct lw_layout layout = lw_layout_of(test_arena, &fold);
    return lw_fold_split_of(&layout, &fold);
}

static void assert_covers(struct lw_fold_split split)
{
    int64_t part = split.rounds * split.steps * split.lanes;
    ck_assert_int_ge(split.parts * part, split.length);
    ck_assert_int_lt((split.parts - 1) * part, split.length);
    ck_assert_int_eq(LW_WORK_GROUP_SIZE % split.lanes, 0);
}

START_TEST(a_split_covers_its_rows_and_fills_the_gpu)
{
    static const int64_t counts[] = {1, 2, 3, 33, 256, 1000, 4097, 70001, 1 << 28};
    for (size_t i = 0; i < LW_COUNT(counts) * LW_COUNT(counts); i++) {
        int64_t rows = counts[i / LW_COUNT(counts)];
        int64_t length = counts[i % LW_COUNT(counts)];
        struct lw_fold_split split = split_of(rows, length, _i, 1);
        assert_covers(split);
        assert_covers(lw_fold_split_of_parts(&split));
        struct lw_grid grid = lw_fold_split_grid(&split);
        ck_assert(rows * length < 1 << 26 || lw_grid_work_groups(&grid, 1) >= 1024);
        ck_assert(rows == 1 || length == 1 || split.across == _i);
    }
}

START_TEST(a_sum_rounds_alike_however_iterations_are_grouped)
{
    struct lw_fold_split alone = split_of(5, 100003, _i, 1);
    struct lw_fold_split grouped = split_of(5, 100003, _i, 64);
    ck_assert_int_gt(alone.parts, 1);
    ck_assert(alone.parts == grouped.parts && alone.lanes == grouped.lanes &&
              alone.steps == grouped.steps && alone.rounds == grouped.rounds);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, dense_axes_and_iterations_merge);
    tcase_add_test(tests, a_shared_input_keeps_the_iteration_axis);
    tcase_add_loop_test(tests, interleaved_channels_fill_their_tiles, 1, 11);
    tcase_add_test(tests, small_matrices_are_not_tiled);
    tcase_add_test(tests, a_far_input_widens_the_indices);
    tcase_add_test(tests, pointers_may_alias_in_place);
    tcase_add_loop_test(tests, a_split_covers_its_rows_and_fills_the_gpu, 0, 2);
    tcase_add_loop_test(tests, a_sum_rounds_alike_however_iterations_are_grouped, 0, 2);
}
