// What is fused, hoisted, dropped, grouped and stored together.
#include <string.h>

#include "plan/fixture.h"
#include "plan/listing.h"

#define SAMPLES "x: {type: Read, path: x.bin, stored: i16, interleaved: 2, block: 32}\n"
#define PIPE(block) "x: {type: Read, path: '-', stored: i16, block: " #block "}\n"
#define WRITE(from) "w: {type: Write, in: " from ", path: y.npy}"
#define LOOP(nodes) \
    "l: {type: Loop, count: 9, nodes: {n: {type: Formula, expr: iteration}, " nodes "}}"
#define MEAN_SPECTRUM \
    "s: {type: Spectrum, in: x, scaling: spectrum}\na: {type: Accumulate, in: s}\n" WRITE("a")

static const struct {
    const char *nodes, *listing;
} listings[] = {
    // A spectrometer reads its samples once, and sums the segments in the same kernel.
    {SAMPLES "f: {type: Frame, in: x, size: 16, overlap: 8, tail: drop}\n"
             "s: {type: Spectrum, in: f, scaling: spectrum}\n"
             "m: {type: Reduce, in: s, op: sum, axis: -2}\n" WRITE("m"),
     "read:128 down:128 fused-fold:72 up:72 write"},
    {SAMPLES MEAN_SPECTRUM, "read:128 down:128 fused:136 fold:272+ map:272+ map:272+ map:136"},

    // So does tomography, with its calibration worked out before the loop.
    {SAMPLES "k: {type: Formula, shape: 32, expr: sqrt(31 * index(0))}\n"
             "c: {type: Formula, in: k, expr: exp(1j * x)}\n"
             "r: {type: Resample, in: x, positions: k}\n"
             "p: {type: Formula, inputs: {r: r, c: c}, expr: r * c}\n"
             "t: {type: Window, in: p}\nf: {type: FFT, in: t}\nh: {type: Slice, in: f, stop: 16}\n"
             "d: {type: Magnitude, in: h, form: db}\n" WRITE("d"),
     "read:128 down:128 fused:128 up:128 write"},

    // Views and maps become one map, even where they fork and join.
    {READ_BLOCKS "t: {type: Transpose, in: x}\ns: {type: Slice, in: t, axis: 0, step: -2}\n"
                 "a: {type: Formula, in: s, expr: exp(x)}\nb: {type: Formula, in: a, expr: x + 1}\n"
                 "c: {type: Formula, inputs: {a: a, b: b}, expr: a * b}\n" WRITE("c"),
     "read:128 down:128 map:64 up:64 write"},

    // What is dear is not worked out again for each of its uses.
    {READ_BLOCKS "a: {type: Formula, in: x, expr: exp(x)}\n"
                 "f: {type: Frame, in: a, size: 4, overlap: 3, tail: drop}\n" WRITE("f"),
     "read:128 down:128 map:128* map:320 up:320 write"},

    // Work that is the same in each iteration is hoisted, even under a guard.
    {LOOP("t: {type: Formula, shape: 8, expr: sin(index(0)), when: n}, "
          "y: {type: Formula, inputs: {t: t, n: n}, expr: t * n, dtype: f32}, " WRITE("y")),
     "map:8 up:8 host-map:1 test map:32! map:32 up:32 write"},

    // Nothing reads these.
    {READ_BLOCKS "f: {type: FFT, in: x}\nm: {type: Magnitude, in: f}\n" WRITE("x"),
     "read:128 write"},
};

START_TEST(a_loop_has_only_the_work_that_it_needs)
{
    ck_assert_str_eq(listing(plan_nodes(listings[_i].nodes, "test", false)), listings[_i].listing);
}

static const char *chain_of(const char *link, int links)
{
    const char *nodes = READ_BLOCKS "n0: {type: Label, in: x, rate: 1}\n";
    for (int i = 0; i < links; i++)
        nodes = lw_arena_format(test_arena, "%sn%d: {%s: n%d}\n", nodes, i + 1, link, i);
    return lw_arena_format(test_arena, "%s" WRITE("n%d"), nodes, links);
}

static size_t memory_of_products(int count, bool plain)
{
    const char *nodes =
        lw_arena_format(test_arena, "%s\nm: {type: Formula, shape: [8, 8], expr: 1j}",
                        chain_of("type: GEMM, b: m, a", count));
    const struct lw_plan *plan = plan_nodes(nodes, "test", plain);
    return lw_plan_least_memory(plan, plan->program.resources.items[0]->device);
}

START_TEST(a_longer_chain_takes_no_more_memory)
{
    ck_assert_uint_eq(memory_of_products(20, false), 512 + 2 * 128);
    ck_assert_uint_eq(memory_of_products(40, true), 512 + 2 * 128);
}

START_TEST(a_chain_of_copies_is_named_once_and_in_full)
{
    const struct lw_plan *plan = plan_nodes(chain_of("type: Copy, in", 300), "test", false);
    size_t named = 0;
    LW_EACH (instruction, plan->program.instructions)
        named += (*instruction)->absorbed.count;
    ck_assert_str_eq(listing(plan), "read:128 down:128 up:128 write");
    ck_assert_uint_eq(named, 301);
}

static const struct {
    const char *nodes;
    int64_t grouped;
} groups[] = {
    {PIPE(4096) MEAN_SPECTRUM, 1024}, // the spectrum's one bin over 8 KiB must not halve it
    {READ_BLOCKS WRITE("x"), 4},      // all that the file has
    {LOOP(WRITE("n")), 9},
    {LOOP("a: {type: Accumulate, in: n, every: 3}, " WRITE("a")), 3},
    {LOOP("f: {type: Fail, when: n}, c: {type: ClearError, error: f}"), 9},
};

START_TEST(small_iterations_are_grouped)
{
    const struct lw_step *loop = first_loop(plan_nodes(groups[_i].nodes, "test", false));
    ck_assert_ptr_null(loop->ungrouped.text);
    ck_assert_int_eq(loop->most_grouped, groups[_i].grouped);
}

static const struct {
    const char *nodes, *step, *reason;
} obstacles[] = {
    {LOOP("i: {type: Loop, count: 2, nodes: {p: {type: Print, in: n}}}"), "i", "is a loop"},
    {LOOP("s: {type: Select, in: [n, n]}, " WRITE("s")), "s", "chooses anew"},
    {LOOP("a: {type: Accumulate, in: n, every: 2, when: n}"), "a", "may be skipped"},
    {LOOP("k: {type: Kernel, entry: k, cuda: 'void k() {}', dtype: f32, shape: 1}"), "k", "kernel"},
    {LOOP("r: {type: Read, path: x.bin, stored: u8}"), "r", "reads anew"},
    {LOOP("f: {type: Feedback, in: f, initial: n}"), "f", "the iteration before"},
    {DEVICE BUFFER("b", "[2]") LOOP("y: {type: Formula, in: b, expr: x + 1, buffer: b}"), "y",
     "the iteration before"},
    {PIPE(4) "y: {type: Read, path: x.bin, stored: u8, block: 4}", "x", "is live"},
    {LOOP("a: {type: Accumulate, in: n, every: 1}"), "", "no iterations to put together"},
    {PIPE(4000000) "f: {type: FFT, in: x}\n" WRITE("f"), "", "large enough by itself"},
};

START_TEST(a_loop_says_why_it_is_not_grouped)
{
    const struct lw_step *loop = first_loop(plan_nodes(obstacles[_i].nodes, "test", false));
    ck_assert_int_eq(loop->most_grouped, 1);
    ck_assert_str_eq(loop->ungrouped.step ? loop->ungrouped.step->id : "", obstacles[_i].step);
    ck_assert_ptr_nonnull(strstr(loop->ungrouped.text, obstacles[_i].reason));
}

START_TEST(a_paced_loop_is_not_grouped)
{
    struct result result = check_nodes(LOOP(WRITE("n")));
    struct lw_plan_options options = {&(struct lw_device_spec){.backend = "test"}, INT64_MAX,
                                      .period = 1};
    const struct lw_step *loop = first_loop(lw_plan(&result.checked, &options));
    ck_assert_int_eq(loop->most_grouped, 1);
    ck_assert_str_eq(loop->ungrouped.text, "its iterations are paced");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_loop_has_only_the_work_that_it_needs, 0, LW_COUNT(listings));
    tcase_add_test(tests, a_longer_chain_takes_no_more_memory);
    tcase_add_test(tests, a_chain_of_copies_is_named_once_and_in_full);
    tcase_add_loop_test(tests, small_iterations_are_grouped, 0, LW_COUNT(groups));
    tcase_add_loop_test(tests, a_loop_says_why_it_is_not_grouped, 0, LW_COUNT(obstacles));
    tcase_add_test(tests, a_paced_loop_is_not_grouped);
}
