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
    ck_assert_int_eq(lw_grid_groups(&grid, 2) * layout.tile_rows * layout.tile_columns,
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

void add_tests(TCase *tests)
{
    tcase_add_test(tests, dense_axes_and_iterations_merge);
    tcase_add_test(tests, a_shared_input_keeps_the_iteration_axis);
    tcase_add_loop_test(tests, interleaved_channels_fill_their_tiles, 1, 11);
    tcase_add_test(tests, small_matrices_are_not_tiled);
    tcase_add_test(tests, a_far_input_widens_the_indices);
    tcase_add_test(tests, pointers_may_alias_in_place);
}
