#include "op/trial.h"

static const enum lw_copy directions[] = {LW_COPY_TO_DEVICE, LW_COPY_TO_HOST, LW_COPY_WITHIN};

// The output has the input's bytes under another dtype.
static struct trial *copy_of(enum lw_copy direction, struct lw_view view, int64_t iterations)
{
    size_t bytes = lw_shape_bytes(&view.shape, view.dtype);
    struct trial *trial = trial_create(LW_OP_COPY, LW_U8, SHAPE((int64_t)bytes), iterations);
    trial->op.copy = direction;
    const char *data = trial_add_input(trial, view);
    for (int64_t i = 0; i < iterations; i++) {
        size_t first = (size_t)(view.offset + i * view.iteration_stride);
        memcpy((char *)trial->expected + (size_t)i * bytes,
               data + first * lw_dtype_size(view.dtype), bytes);
    }
    return trial;
}

START_TEST(copy_moves_any_size_between_any_kinds_of_memory)
{
    static const int64_t sizes[] = {1, 255, 1000003};
    for (size_t size = 0; size < LW_COUNT(sizes); size++)
        for (int kinds = 0; kinds < 4; kinds++) {
            struct lw_view view = lw_view_dense(LW_U8, SHAPE(sizes[size]));
            struct trial *trial = copy_of(directions[_i], view, 1);
            trial->pinned = kinds & 1;
            trial->managed = kinds & 2;
            trial_check(trial);
        }
}

START_TEST(copy_gathers_iterations_that_repeat_overlap_or_leave_gaps)
{
    static const int64_t strides[] = {0, 4, 21, 40};
    static const enum lw_dtype dtypes[] = {LW_I16, LW_F32, LW_C128};
    for (size_t stride = 0; stride < LW_COUNT(strides); stride++)
        for (size_t dtype = 0; dtype < LW_COUNT(dtypes); dtype++) {
            struct lw_view view = lw_view_dense(dtypes[dtype], SHAPE(3, 7));
            view.iteration_stride = strides[stride];
            view.offset = (int64_t)dtype;
            trial_check(copy_of(directions[_i], view, 5));
        }
}

void add_copy_tests(TCase *tests)
{
    tcase_add_loop_test(tests, copy_moves_any_size_between_any_kinds_of_memory, 0,
                        LW_COUNT(directions));
    tcase_add_loop_test(tests, copy_gathers_iterations_that_repeat_overlap_or_leave_gaps, 0,
                        LW_COUNT(directions));
}
