// What makes a run fast, held as structure and not as time.
#include "plan/fixture.h"
#include "plan/listing.h"

#define FFT_AND_WRITE "f: {type: FFT, in: x}\nw: {type: Write, in: f, path: y.npy}"
#define INTERLEAVED "x: {type: Read, path: x.bin, stored: i16, interleaved: 2, block: 16"
#define ACCUMULATE(more)                                                                         \
    READ_X DEVICE BUFFER("sum", "[8, 8]") "l: {type: Loop, nodes: {g: {type: GEMM, a: x, b: x, " \
                                          "c: sum, beta: 1, buffer: sum}" more                   \
                                          "}}\nw: {type: Write, in: g, path: y.npy}"

static const struct {
    const char *nodes;
    bool plain;
    const char *listing;
} listings[] = {
    {READ_BLOCKS FFT_AND_WRITE, false, "read:128 down:128 fft:128* up:128 write"},

    // Integers cross the link as they are stored; what shrinks is converted first.
    {INTERLEAVED ", dtype: f32}\n" FFT_AND_WRITE, false, "read:64 down:64 fused:144 up:144 write"},
    {INTERLEAVED ", dtype: f32}\n" FFT_AND_WRITE, true,
     "read:64 host-map:128 down:128 fft:144 up:144 write"},
    {"x: {type: Read, path: x.bin, stored: f64, block: 16, dtype: f32}\n" FFT_AND_WRITE, false,
     "read:128 host-map:64 down:64 fft:72 up:72 write"},

    {ACCUMULATE(""), false, "blas:512*"},
};

START_TEST(a_loop_does_no_needless_work)
{
    ck_assert_str_eq(listing(plan_nodes(listings[_i].nodes, "test", listings[_i].plain)),
                     listings[_i].listing);
}

START_TEST(a_device_with_the_memory_of_the_host_needs_no_copies)
{
    struct lw_plan *plan = plan_nodes(READ_BLOCKS FFT_AND_WRITE, "test", false);
    plan->bindings[0]->choice.info.shares_host_memory = true;
    lw_share_memory(plan);
    ck_assert_str_eq(listing(plan), "read:128 fft:128* write");
}

START_TEST(a_block_and_its_result_share_pinned_memory)
{
    struct lw_plan *plan = plan_nodes(INTERLEAVED "}\n" FFT_AND_WRITE, "test", false);
    size_t pinned = 0;
    LW_EACH (allocation, plan->allocations)
        pinned += allocation->pinned_by ? allocation->bytes : 0;
    ck_assert_uint_eq(pinned, 144);
}

START_TEST(iterations_overlap_unless_plain)
{
    const char *endless = "x: {type: Simulate, block: 16, rate: 1, noise: 1}\n" FFT_AND_WRITE;
    const struct lw_step *loop = first_loop(plan_nodes(endless, "test", false));
    ck_assert_uint_eq(loop->slots, LW_MAX_SLOTS);
    ck_assert_uint_eq(loop->ahead_until, loop->end_position);
    loop = first_loop(plan_nodes(endless, "test", true));
    ck_assert_uint_eq(loop->slots, 1);
    ck_assert_uint_eq(loop->ahead_until, loop->first_position);
}

START_TEST(state_is_not_written_ahead_where_errors_are_cleared)
{
    const struct lw_step *loop = first_loop(plan_nodes(ACCUMULATE(""), "test", false));
    ck_assert_uint_eq(loop->ahead_until, loop->end_position);
    loop = first_loop(plan_nodes(ACCUMULATE(", c: {type: ClearError, error: g}"), "test", false));
    ck_assert_uint_eq(loop->ahead_until, loop->first_position);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_loop_does_no_needless_work, 0, LW_COUNT(listings));
    tcase_add_test(tests, a_device_with_the_memory_of_the_host_needs_no_copies);
    tcase_add_test(tests, a_block_and_its_result_share_pinned_memory);
    tcase_add_test(tests, iterations_overlap_unless_plain);
    tcase_add_test(tests, state_is_not_written_ahead_where_errors_are_cleared);
}
