// Wrong calls harm nothing, and the library leaves the process alone.
#include <fcntl.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "hosting.h"
#include "support/scratch.h"

#define refused(status, words, call)                         \
    do {                                                     \
        expect(status, call);                                \
        assert_contains(text_of(labwire_why, graph), words); \
    } while (0)

static float block[COUNT];
static char text[64];
static void *address;

static void assert_still_doubles(labwire_graph graph)
{
    ok(push_numbered(graph, 7, PATIENCE));
    pull_line(graph, "y", 0, 14, 2);
    ok(labwire_close(graph));
}

static void assert_no_handle(labwire_graph graph)
{
    const int32_t statuses[] = {
        labwire_set(graph, "gain", "1"),
        labwire_set_number(graph, "gain", 1),
        labwire_option(graph, "device", "cpu"),
        labwire_listen(graph, NULL, NULL),
        labwire_check(graph),
        labwire_query(graph, "schema", NULL),
        labwire_refuse(graph, "no"),
        labwire_answer(graph, text, sizeof text, NULL),
        labwire_start(graph),
        labwire_run(graph),
        labwire_stop(graph),
        labwire_wait(graph, LABWIRE_FOREVER),
        labwire_describe(graph, "x", NULL, NULL, NULL),
        labwire_push(graph, "x", "f32", block, COUNT, LABWIRE_FOREVER),
        labwire_pull(graph, "y", "f32", block, COUNT, LABWIRE_FOREVER, NULL),
        labwire_borrow(graph, "x", "f32", &address, COUNT, LABWIRE_FOREVER, NULL),
        labwire_return(graph, "x", block),
        labwire_end(graph, "x"),
        labwire_error(graph, NULL, NULL, NULL, 0, NULL),
        labwire_report(graph, text, sizeof text, NULL),
        labwire_messages(graph, text, sizeof text, NULL),
        labwire_why(graph, text, sizeof text, NULL),
        labwire_progress(graph, NULL, 0, NULL, 0),
        labwire_running_kernel(graph, text, sizeof text),
        labwire_close(graph),
    };
    for (size_t i = 0; i < LW_COUNT(statuses); i++)
        ck_assert_msg(statuses[i] == LABWIRE_BAD_HANDLE, "call %zu with %d", i, graph);
    assert_contains(text, "closed, or was never opened");
}

// The later graph takes the closed one's place in the table.
START_TEST(a_handle_that_is_not_open_finds_no_graph)
{
    labwire_graph closed = start_nodes(DOUBLED);
    ok(labwire_close(closed));
    for (labwire_graph other = 0; other < closed + 4095;) {
        ok(labwire_open("g.yaml", &other));
        ok(labwire_close(other));
    }
    labwire_graph graph = start_nodes(DOUBLED);
    const labwire_graph wrong[] = {0, -1, INT32_MIN, INT32_MAX, closed, graph + 1, -graph};
    for (size_t i = 0; i < LW_COUNT(wrong); i++)
        assert_no_handle(wrong[i]);
    assert_still_doubles(graph);
}

START_TEST(a_wrong_block_is_refused_and_changes_nothing)
{
    const int32_t bad = LABWIRE_BAD_ARGUMENT;
    labwire_graph graph = start_nodes(DOUBLED);
    refused(bad, "'x' is f32 [2, 4], 8 elements, but the call has 8 of 'i32'",
            labwire_push(graph, "x", "i32", block, COUNT, 0));
    refused(bad, "has 7 of 'f32'", labwire_push(graph, "x", "f32", block, COUNT - 1, 0));
    refused(bad, "has -8 of ''", labwire_pull(graph, "y", NULL, block, -COUNT, 0, NULL));
    refused(bad, "of 'float'", labwire_borrow(graph, "x", "float", &address, COUNT, 0, NULL));
    refused(bad, "it has 'x'", labwire_push(graph, "xx", "f32", block, COUNT, 0));
    refused(bad, "no Input 'yy'; it has 'x'", labwire_push(graph, "yy", "f32", block, COUNT, 0));
    refused(bad, "not the name of a dtype", labwire_push(graph, "x", "float32", block, COUNT, 0));
    refused(bad, "the node is NULL", labwire_end(graph, NULL));
    refused(bad, "'y' is an Output", labwire_push(graph, "y", "f32", block, COUNT, 0));
    refused(bad, "'y' is an Output", labwire_end(graph, "y"));
    refused(bad, "'x' is an Input", labwire_pull(graph, "x", "f32", block, COUNT, 0, NULL));
    refused(bad, "is NULL", labwire_push(graph, "x", "f32", NULL, COUNT, 0));
    refused(bad, "is NULL", labwire_borrow(graph, "x", "f32", NULL, COUNT, 0, NULL));
    refused(bad, "not on loan from 'x'", labwire_return(graph, "x", block));
    ok(labwire_borrow(graph, "x", "f32", &address, COUNT, 0, NULL));
    refused(bad, "not on loan from 'y'", labwire_return(graph, "y", address));
    assert_still_doubles(graph);
}

START_TEST(a_block_is_returned_only_once)
{
    labwire_graph graph = start_nodes(DOUBLED);
    ok(labwire_borrow(graph, "x", "f32", &address, COUNT, 0, NULL));
    memset(address, 0, sizeof block);
    ok(labwire_return(graph, "x", address));
    expect(LABWIRE_BAD_ARGUMENT, labwire_return(graph, "x", address));
    ok(labwire_end(graph, "x"));
    pull_line(graph, "y", 0, 0, 0);
    assert_ended(graph, "y");
    ok(labwire_close(graph));
}

START_TEST(a_call_out_of_order_is_refused)
{
    const int32_t early = LABWIRE_OUT_OF_ORDER;
    labwire_graph graph = open_nodes(DOUBLED);
    refused(early, "not been started", push_numbered(graph, 0, LABWIRE_FOREVER));
    refused(early, "not been started", labwire_describe(graph, "x", NULL, NULL, NULL));
    refused(early, "before the start", labwire_wait(graph, LABWIRE_FOREVER));
    refused(early, "has not ended", labwire_report(graph, text, sizeof text, NULL));
    ok(labwire_check(graph));
    ok(labwire_start(graph));
    refused(early, "labwire_start came after the start", labwire_start(graph));
    refused(early, "labwire_run came", labwire_run(graph));
    refused(early, "labwire_check came", labwire_check(graph));
    refused(early, "labwire_query came", labwire_query(graph, "explain", NULL));
    refused(early, "labwire_refuse came", labwire_refuse(graph, "no"));
    refused(early, "labwire_set came", labwire_set(graph, "gain", "3"));
    refused(early, "labwire_option came", labwire_option(graph, "plain", "true"));
    refused(early, "labwire_listen came", labwire_listen(graph, NULL, NULL));
    refused(early, "has not ended", labwire_error(graph, NULL, NULL, NULL, 0, NULL));
    assert_still_doubles(graph);
}

START_TEST(controls_and_options_are_checked_and_the_last_one_counts)
{
    const int32_t bad = LABWIRE_BAD_ARGUMENT;
    labwire_graph graph = 1;
    expect(bad, labwire_open(NULL, &graph));
    ck_assert_int_eq(graph, 0);
    expect(bad, labwire_open_text("", NULL, NULL));
    graph =
        open_nodes(INPUT "f: {type: Formula, in: x, expr: $gain * x}\ny: {type: Output, in: f}");
    refused(bad, "did you mean 'device'?", labwire_option(graph, "devise", "cpu"));
    refused(bad, "takes a whole number from 0, not '1.5'",
            labwire_option(graph, "iterations", "1.5"));
    refused(bad, "true or false", labwire_option(graph, "plain", "1"));
    refused(bad, "NULL", labwire_set(graph, "gain", NULL));
    refused(bad, "no name of a control", labwire_set(graph, "gain=1", "2"));
    refused(bad, "finite", labwire_set_number(graph, "gain", NAN));
    ok(labwire_set(graph, "gain", "5"));
    ok(labwire_set_number(graph, "gain", 0.25));
    ok(labwire_option(graph, "iterations", "2"));
    ok(labwire_start(graph));
    for (int number = 0; number < 2; number++) {
        ok(push_numbered(graph, 4 * number, PATIENCE));
        pull_line(graph, "y", number, (float)number, 0.25F);
    }
    assert_outcome(graph, LABWIRE_OK);
    expect(LABWIRE_ENDED, push_numbered(graph, 2, PATIENCE));
    ok(labwire_close(graph));
}

START_TEST(a_node_says_what_its_blocks_are)
{
    labwire_graph graph = start_nodes(INPUT "f: {type: FFT, in: x}\ny: {type: Output, in: f}");
    char dtype[LABWIRE_DTYPE_CAPACITY];
    int32_t rank = 0;
    int32_t shape[LABWIRE_MAX_RANK] = {0};
    ok(labwire_describe(graph, "y", dtype, &rank, shape));
    ck_assert_str_eq(dtype, "c64");
    ck_assert(rank == 2 && shape[0] == 2 && shape[1] == 3);
    ok(labwire_close(graph));
}

static const struct {
    const char *nodes, *words;
} refusals[] = {
    {INPUT "f: {type: FFT, in: z}", "g.yaml:5: "},
    {"x: {type: Input, shape: 4}\ny: {type: Output, in: x}", "no Subgraph calls this file"},
    {"x: {type: Input, dtype: u8, shape: [65536, 32768]}", "over the limit of 2147483647 elements"},
    {"x: {type: Input, dtype: u8, shape: [$(-gain / 2), 4]}", "each length from 1"},
    {"x: {type: Input, dtype: u8, shape: 4, depth: 0}", "'depth'"},
};

START_TEST(a_bad_graph_is_refused_with_its_place)
{
    labwire_graph graph = open_nodes(refusals[_i].nodes);
    refused(LABWIRE_REFUSED, refusals[_i].words, labwire_start(graph));
    assert_contains(cluster_of(graph), "1 1: g.yaml:");
    assert_contains(text_of(labwire_messages, graph), ": error: ");
    expect(LABWIRE_ENDED, push_numbered(graph, 0, LABWIRE_FOREVER));
    assert_outcome(graph, LABWIRE_REFUSED);
    ok(labwire_close(graph));
}

START_TEST(a_check_can_be_repeated_after_a_correction)
{
    labwire_graph graph = open_nodes("x: {type: Input, dtype: f32, shape: $gain}");
    ok(labwire_set(graph, "gain", "é"));
    expect(LABWIRE_REFUSED, labwire_check(graph));
    assert_contains(cluster_of(graph), "1 1: g.yaml:4: ");

    const char *whole = text_of(labwire_messages, graph);
    int32_t before = (int32_t)(strstr(whole, "é") - whole);
    char cut[BUFSIZ];
    int32_t needed = 0;
    expect(LABWIRE_TRUNCATED, labwire_messages(graph, cut, before + 2, &needed));
    ck_assert(needed == (int32_t)strlen(whole) + 1 && strlen(cut) == (size_t)before);
    expect(LABWIRE_TRUNCATED, labwire_messages(graph, NULL, 0, &needed));
    expect(LABWIRE_BAD_ARGUMENT, labwire_messages(graph, NULL, 4, NULL));
    expect(LABWIRE_BAD_ARGUMENT, labwire_messages(graph, cut, -1, NULL));

    ok(labwire_set_number(graph, "gain", 1e6));
    ok(labwire_check(graph));
    ck_assert_str_eq(cluster_of(graph), "0 0: ");
    ck_assert_ptr_null(strstr(text_of(labwire_messages, graph), "error"));
    ok(labwire_close(graph));
}

START_TEST(a_run_in_the_callers_thread_has_nobody_to_push)
{
    labwire_graph graph = open_nodes(DOUBLED);
    refused(LABWIRE_REFUSED, "Input 'x' has no program to push to it", labwire_run(graph));
    ok(labwire_close(graph));
    ok(labwire_open("missing.yaml", &graph));
    refused(LABWIRE_REFUSED, "missing.yaml: cannot read the graph", labwire_run(graph));
    ok(labwire_close(graph));
}

// Each call of the device fails in turn, from its opening to the last release.
START_TEST(a_failing_device_ends_the_run_and_frees_everything)
{
    int32_t outcome = LABWIRE_FAILED;
    int call = 0;
    while (outcome != LABWIRE_OK) {
        setenv("LABWIRE_TEST_FAIL", lw_arena_format(test_arena, "%d%s", ++call, _i ? "+" : ""), 1);
        labwire_graph graph = open_nodes(DOUBLED);
        int32_t status = labwire_start(graph);
        ck_assert(status == LABWIRE_OK || status == labwire_wait(graph, 0));
        for (int number = 0; number < 3; number++)
            push_numbered(graph, number, PATIENCE);
        labwire_end(graph, "x");
        outcome = labwire_wait(graph, PATIENCE);
        ck_assert_int_le(outcome, LABWIRE_DEVICE_LOST);
        assert_outcome(graph, outcome);
        int64_t iteration = 0;
        while (labwire_pull(graph, "y", "f32", block, COUNT, 0, &iteration) == LABWIRE_OK)
            ck_assert_float_eq(block[1], 2 * (float)(iteration + 1));
        ok(labwire_close(graph));
    }
    ck_assert_int_gt(call, 10);
}

START_TEST(nothing_is_printed_and_no_signal_is_taken)
{
    int log = open("said", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct sigaction before[SIGSYS + 1] = {0};
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    ck_assert(dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0);
    labwire_graph graph = start_nodes(DOUBLED "bad: {type: Fail, in: x, code: 5001, message: no}");
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction now = {0};
        sigaction(number, NULL, &now);
        ck_assert(now.sa_handler == before[number].sa_handler);
    }

    // Any thread of the library that did not block it would die of this.
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    ok(push_numbered(graph, 0, PATIENCE));
    assert_outcome(graph, LABWIRE_FAILED);
    ok(labwire_close(graph));
    fflush(NULL);
    ck_assert_str_eq(load_bytes("said", NULL), "");
}

START_TEST(a_closed_pipe_is_an_error_and_no_signal)
{
    int ends[2];
    ck_assert(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
    labwire_graph graph = start_nodes(INPUT "w: {type: Write, in: x, path: '-'}");
    ok(push_numbered(graph, 0, PATIENCE));
    assert_outcome(graph, LABWIRE_FAILED);
    assert_contains(cluster_of(graph), "1 6: Write 'w'");
    ok(labwire_close(graph));
}

// Pushes until one times out with these words.
static void push_until_told(labwire_graph graph, const char *words)
{
    for (int tries = 0; !strstr(text_of(labwire_why, graph), words); tries++) {
        ck_assert_msg(tries < 500, "%s", text_of(labwire_why, graph));
        push_numbered(graph, 0, 10);
    }
}

START_TEST(a_timeout_names_the_output_that_is_full)
{
    labwire_graph graph = start_nodes(INPUT "y: {type: Output, in: x, depth: 1}");
    refused(LABWIRE_TIMEOUT, "0 ms: the Input 'x' has not been ended", labwire_wait(graph, 0));
    ok(push_numbered(graph, 0, PATIENCE));
    ok(labwire_borrow(graph, "y", "f32", &address, COUNT, PATIENCE, NULL));
    push_until_told(graph, "no room within 10 ms: the Output 'y' is full");
    refused(LABWIRE_TIMEOUT, "0 ms: the Output 'y' is full; 1 block of 'y' is borrowed",
            labwire_pull(graph, "y", "f32", block, COUNT, 0, NULL));
    refused(LABWIRE_TIMEOUT, "the Output 'y' is full", labwire_wait(graph, 0));
    ok(labwire_close(graph));
}

START_TEST(a_timeout_names_what_the_program_has_left_undone)
{
    labwire_graph graph =
        start_nodes(INPUT "k: {type: Input, dtype: f32, shape: 8}\n"
                          "m: {type: Accumulate, in: x}\ny: {type: Output, in: m}");
    refused(LABWIRE_TIMEOUT, "the run has not reached it",
            labwire_pull(graph, "y", "f32", block, COUNT, 0, NULL));
    ok(labwire_borrow(graph, "x", "f32", &address, COUNT, 0, NULL));
    push_until_told(graph, "the Input 'k' is behind it; 1 block of 'x' is borrowed");
    ok(labwire_close(graph));
}

START_TEST(a_program_that_does_not_pull_is_the_bottleneck)
{
    labwire_graph graph = start_nodes(DOUBLED);
    push_until_told(graph, "is full");
    double figures[LABWIRE_FIGURE_COUNT];
    ok(labwire_progress(graph, figures, LABWIRE_FIGURE_COUNT, NULL, 0));
    labwire_wait(graph, 200 + (int32_t)(4000 * figures[LABWIRE_LOOP_SECONDS]));
    ok(labwire_end(graph, "x"));
    assert_outcome(graph, LABWIRE_OK);
    assert_contains(text_of(labwire_report, graph), "\"bottleneck\": \"program\"");
    ok(labwire_close(graph));
}

// The full Output keeps the last two blocks waiting until the stop.
START_TEST(a_stop_tells_of_the_blocks_that_an_inner_loop_missed)
{
    labwire_graph graph = start_nodes(
        INPUT "l:\n  type: Loop\n  until: u\n  nodes:\n    f: {type: Formula, in: x, expr: 2 * x}\n"
              "    u: {type: Formula, expr: iteration == 3}\ny: {type: Output, in: f, depth: 1}");
    for (int number = 0; number < 4; number++)
        ok(push_numbered(graph, number, PATIENCE));
    while (!strstr(text_of(labwire_why, graph), "is full"))
        expect(LABWIRE_TIMEOUT, labwire_wait(graph, 1));
    ok(labwire_stop(graph));
    assert_outcome(graph, LABWIRE_OK);
    assert_contains(cluster_of(graph), "0 43: Loop 'l'");
    assert_contains(cluster_of(graph), "kept it from running for the last 2 pushed blocks");
    ok(labwire_close(graph));
}

START_TEST(the_end_of_an_input_does_not_wait_for_another_period)
{
    labwire_graph graph = open_nodes(DOUBLED);
    ok(labwire_option(graph, "period", "1h"));
    ok(labwire_start(graph));
    ok(push_numbered(graph, 0, PATIENCE));
    pull_line(graph, "y", 0, 0, 2);
    ok(labwire_end(graph, "x"));
    assert_outcome(graph, LABWIRE_OK);
    ok(labwire_close(graph));
}

// Each element divides by zero or rounds up. The second case runs in the caller's thread.
START_TEST(the_programs_traps_and_rounding_change_nothing)
{
    labwire_graph graph = open_nodes("c: {type: Constant, value: [0, 3]}\n"
                                     "f: {type: Formula, in: c, expr: 1 / x}\n"
                                     "w: {type: Write, in: f, path: y.bin}");
    fesetround(FE_DOWNWARD);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    int traps = fegetexcept();
    expect(LABWIRE_BAD_ARGUMENT, labwire_option(graph, "duration", "-1e999"));
    ok(labwire_check(graph));
    ok(_i ? labwire_run(graph) : labwire_start(graph));
    assert_outcome(graph, LABWIRE_OK);
    ck_assert(fegetround() == FE_DOWNWARD && fegetexcept() == traps);
    fesetenv(FE_DFL_ENV);
    memcpy(block, load_bytes("y.bin", NULL), 2 * sizeof(float));
    ck_assert(block[0] == INFINITY && block[1] == 0x1.555556p-2F);
    ok(labwire_close(graph));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_handle_that_is_not_open_finds_no_graph);
    tcase_add_test(tests, a_wrong_block_is_refused_and_changes_nothing);
    tcase_add_test(tests, a_block_is_returned_only_once);
    tcase_add_test(tests, a_call_out_of_order_is_refused);
    tcase_add_test(tests, controls_and_options_are_checked_and_the_last_one_counts);
    tcase_add_test(tests, a_node_says_what_its_blocks_are);
    tcase_add_loop_test(tests, a_bad_graph_is_refused_with_its_place, 0, LW_COUNT(refusals));
    tcase_add_test(tests, a_check_can_be_repeated_after_a_correction);
    tcase_add_test(tests, a_run_in_the_callers_thread_has_nobody_to_push);
    tcase_add_loop_test(tests, a_failing_device_ends_the_run_and_frees_everything, 0, 2);
    tcase_add_test(tests, a_timeout_names_the_output_that_is_full);
    tcase_add_test(tests, a_timeout_names_what_the_program_has_left_undone);
    tcase_add_test(tests, a_program_that_does_not_pull_is_the_bottleneck);
    tcase_add_test(tests, a_stop_tells_of_the_blocks_that_an_inner_loop_missed);
    tcase_add_test(tests, the_end_of_an_input_does_not_wait_for_another_period);
    tcase_add_loop_test(tests, the_programs_traps_and_rounding_change_nothing, 0, 2);
    tcase_add_test(tests, nothing_is_printed_and_no_signal_is_taken);
    tcase_add_test(tests, a_closed_pipe_is_an_error_and_no_signal);
}
