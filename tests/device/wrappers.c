// Live counts and memory limits.
#include "device/cases.h"
#include "device/fixture.h"

static const char *const devices[] = {"cpu", "test"};

// Of two dimensions, which takes scratch memory.
static const struct lw_op *complex_to_real(int64_t rows, int64_t columns)
{
    struct lw_view input = lw_view_dense(LW_C64, SHAPE(rows, columns / 2 + 1));
    struct lw_op op = {.kind = LW_OP_FFT,
                       .output = lw_view_dense(LW_F32, SHAPE(rows, columns)),
                       .inputs = lw_arena_copy(test_arena, &input, sizeof input),
                       .input_count = 1,
                       .iterations = 1,
                       .fft = {.size = *SHAPE(rows, columns), .inverse = true}};
    return lw_arena_copy(test_arena, &op, sizeof op);
}

START_TEST(counts_follow_what_is_alive)
{
    struct fixture fixture;
    fixture_open(&fixture, devices[_i], 0);
    struct lw_memory empty = fixture_alloc(&fixture, LW_MEMORY_DEVICE, 0);
    struct lw_memory pinned = fixture_alloc(&fixture, LW_MEMORY_PINNED, 3);
    ck_assert_uint_eq(empty.bytes, 0);
    ck_assert_uint_eq((uintptr_t)pinned.host % LW_ALIGNMENT, 0);
    struct lw_prepared *prepared = NULL;
    must(lw_op_prepare(fixture.device, copy_op(LW_COPY_WITHIN, 1), fixture.queue, &prepared,
                       &last_error));
    ck_assert_uint_eq(fixture.live.devices, 1);
    ck_assert_uint_eq(fixture.live.libraries, 1);
    ck_assert_uint_eq(fixture.live.buffers, 2);
    lw_op_unprepare(fixture.device, prepared);
    lw_memory_free(fixture.device, &empty);
    lw_memory_free(fixture.device, &pinned);
    lw_memory_free(fixture.device, &pinned);
    fixture_close(&fixture);
}

START_TEST(limit_bounds_device_and_managed_memory)
{
    struct fixture fixture;
    fixture_open(&fixture, devices[_i], 1000);
    struct lw_memory first = fixture_alloc(&fixture, LW_MEMORY_MANAGED, 600);
    struct lw_memory pinned = fixture_alloc(&fixture, LW_MEMORY_PINNED, 5000);
    struct lw_memory second;
    must_fail(lw_memory_alloc(fixture.device, LW_MEMORY_DEVICE, 401, &second, &last_error),
              "401 B was asked for, 600 B is in use and memory_limit allows 1000 B");
    ck_assert_int_eq(last_error.code, LW_CODE_OUT_OF_MEMORY);
    ck_assert(!second.handle && !second.host);
    lw_memory_free(fixture.device, &first);
    second = fixture_alloc(&fixture, LW_MEMORY_DEVICE, 1000);
    lw_memory_free(fixture.device, &second);
    lw_memory_free(fixture.device, &pinned);
    fixture_close(&fixture);
}

START_TEST(limit_bounds_scratch_memory)
{
    struct fixture fixture;
    fixture_open(&fixture, devices[_i], 1000);
    struct lw_prepared *prepared = NULL;
    must_fail(lw_op_prepare(fixture.device, complex_to_real(64, 64), fixture.queue, &prepared,
                            &last_error),
              "memory_limit");
    ck_assert_ptr_null(prepared);
    fixture_close(&fixture);
}

START_TEST(sizes_beyond_the_machine_are_refused)
{
    struct fixture fixture;
    fixture_open(&fixture, devices[_i], 0);
    struct lw_memory memory;
    must_fail(lw_memory_alloc(fixture.device, LW_MEMORY_DEVICE, SIZE_MAX, &memory, &last_error),
              "was asked for");
    must_fail(lw_memory_alloc(NULL, LW_MEMORY_PINNED, SIZE_MAX, &memory, &last_error),
              "the host is out of memory");
    struct lw_prepared *prepared = NULL;
    const struct lw_op *op = complex_to_real(2, INT64_C(1) << 50);
    must_fail(lw_op_prepare(fixture.device, op, fixture.queue, &prepared, &last_error),
              "out of memory");
    fixture_close(&fixture);
}

START_TEST(product_beyond_the_sizes_of_openblas_is_refused)
{
    struct fixture fixture;
    fixture_open(&fixture, "cpu", 0);
    int64_t inner = INT64_C(1) << 31;
    struct lw_view inputs[] = {lw_view_dense(LW_F32, SHAPE(1, 1, inner)),
                               lw_view_dense(LW_F32, SHAPE(1, inner, 1))};
    struct lw_op op = {.kind = LW_OP_BLAS,
                       .output = lw_view_dense(LW_F32, SHAPE(1, 1, 1)),
                       .inputs = inputs,
                       .input_count = 2,
                       .iterations = 1};
    struct lw_prepared *prepared = NULL;
    must_fail(lw_op_prepare(fixture.device, &op, fixture.queue, &prepared, &last_error),
              "at most 2147483647 rows or columns");
    fixture_close(&fixture);
}

void add_wrapper_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_follow_what_is_alive, 0, LW_COUNT(devices));
    tcase_add_loop_test(tests, limit_bounds_device_and_managed_memory, 0, LW_COUNT(devices));
    tcase_add_loop_test(tests, limit_bounds_scratch_memory, 0, LW_COUNT(devices));
    tcase_add_loop_test(tests, sizes_beyond_the_machine_are_refused, 0, LW_COUNT(devices));
    tcase_add_test(tests, product_beyond_the_sizes_of_openblas_is_refused);
}
