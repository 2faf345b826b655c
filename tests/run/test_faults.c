// Fails each device call, allocation, read and write of a graph in turn.
#include <stdlib.h>
#include <unistd.h>

#include "api/run_object.h"
#include "fault_trial.h"
#include "io/formats/registry.h"
#include "nodes/nodes.h"
#include "support/scratch.h"
#include "support/suite.h"

#define TEXT(...) lw_arena_format(test_arena, __VA_ARGS__)
#define WRITE(input) "write: {type: Write, in: " input ", path: y.bin}"

enum {
    LEAST_DEVICE_CALLS = 30,
    QUICK_STRIDE = 13, // a loop makes the same few calls in every iteration
    MOST_CALLS = 5000,
};

static const struct subject subjects[] = {
    {.library = "kind: fft, transform: c2c, size: 4, batch: 4",
     .loop = "download: {type: Download, in: read, buffer: memory},"
             "fft: {type: FFT, in: download, library: plan, buffer: memory},"
             "upload: {type: Upload, in: fft}," WRITE("upload"),
     .outputs = {{"y.bin", FRAMES}},
     .planned = "Grouped: up to 8"},

    // Each iteration needs what the one before it left.
    {.loop = "sum: {type: GEMM, a: read, b: read, c: memory, beta: 1, buffer: memory, "
             "library: plan}," WRITE("sum"),
     .outputs = {{"y.bin", FRAMES}}},

    {.read = "stored: f32, block: 64, rate: 1",
     .loop = "window: {type: Window, in: read}, fft: {type: FFT, in: window},"
             "power: {type: Magnitude, in: fft, form: power}," WRITE("power"),
     .outputs = {{"y.bin", FRAMES / 2}},
     .planned = "fused"},

    {.loop = "mean: {type: Accumulate, in: read}",
     .after = WRITE("mean"),
     .outputs = {{"y.bin", 1}},
     .is_total = true},

    // The last three are left to the closing pass.
    {.loop = "mean: {type: Accumulate, in: read, every: 5}," WRITE("mean"),
     .outputs = {{"y.bin", FRAMES / 5 + 1}}},

    {.loop = "last: {type: Feedback, in: next, initial: zero},"
             "fft: {type: FFT, in: last}, turned: {type: GEMM, a: fft, b: read},"
             "next: {type: Formula, inputs: {a: turned, b: read}, expr: a / 8 + b}," WRITE("next"),
     .after = "zero: {type: Formula, expr: 0, shape: [1, 4, 4], dtype: c64}",
     .outputs = {{"y.bin", FRAMES}},
     .call = "replay calls"},

    {.loop = "fft: {type: FFT, in: read}, peak: {type: Reduce, in: read, op: sum},"
             "other: {type: Write, in: peak, path: z.npy}," WRITE("fft"),
     .outputs = {{"y.bin", FRAMES}, {"z.npy", FRAMES}}},

    {.read = "stored: c64, shape: [4, 4], frames: 4",
     .loop = "inner: {type: Loop, count: 3, nodes: {"
             "last: {type: Feedback, in: next, initial: read},"
             "next: {type: Formula, in: last, expr: x / 2 + iteration}}}," WRITE("next"),
     .outputs = {{"y.bin", FRAMES / 4}}},
};

static void assert_blamed(struct verdict verdict, int code, const char *words)
{
    ck_assert_msg(verdict.status == LABWIRE_FAILED && verdict.code == code,
                  "status %d, code %d: %s", verdict.status, verdict.code, verdict.source);
    assert_contains(verdict.source, words);
}

static void assert_right_cluster(struct verdict verdict, enum mishap mishap)
{
    if (mishap == MISHAP_DISK_FULL)
        assert_blamed(verdict, LW_CODE_DISK_FULL, "No space left");
    else if (mishap == MISHAP_FILE_ERROR || mishap == MISHAP_READ_ERROR)
        assert_blamed(verdict, LW_CODE_FILE_IO, "Input/output error");
    else if (verdict.code >= 0)
        assert_blamed(verdict, LW_CODE_OUT_OF_MEMORY, "");
    else
        assert_contains(verdict.source, "error");
}

// A run may make do, as without an extra slot, or succeed at a second try. Gives the failures.
static int sweep(const struct trial *trial, enum mishap mishap)
{
    int failures = 0;
    for (int call = 1; call < MOST_CALLS; call += 1 + mishap_calls_spared()) {
        struct verdict verdict = trial_run(trial, mishap, call);
        if (verdict.status != LABWIRE_OK) {
            assert_right_cluster(verdict, mishap);
            failures++;
        }
        if (!verdict.was_reached)
            return failures;
    }
    ck_abort_msg("the calls have no end");
}

static void sweep_writes(const struct trial *trial)
{
    ck_assert_int_gt(sweep(trial, MISHAP_FILE_ERROR), 0);
    ck_assert_int_gt(sweep(trial, MISHAP_DISK_FULL), 0);
    struct verdict verdict = trial_run(trial, MISHAP_SHORT_WRITES, 1);
    ck_assert(verdict.was_reached && verdict.status == LABWIRE_OK);
}

static void sweep_allocations(const struct trial *trial)
{
    ck_assert_int_gt(sweep(trial, MISHAP_NO_MEMORY), 0);
    ck_assert_int_gt(sweep(trial, MISHAP_MEMORY_GONE), 0);
}

static bool is_thorough(void)
{
    return getenv("LABWIRE_TEST_SLOW") != NULL;
}

static struct trial *prepare(int index)
{
    return trial_prepare(&subjects[index / PACE_COUNT], index % PACE_COUNT);
}

static struct verdict fail_device(const struct trial *trial, int call, bool lost)
{
    setenv("LABWIRE_TEST_FAIL", TEXT("%d%s", call, lost ? "+" : ""), 1);
    struct verdict verdict = trial_run(trial, MISHAP_NONE, call);
    if (verdict.status == LABWIRE_OK)
        return verdict;
    assert_contains(verdict.source, "on request");
    ck_assert_int_eq(verdict.status, lost ? LABWIRE_DEVICE_LOST : LABWIRE_FAILED);
    ck_assert_int_eq(verdict.code, !lost && strstr(verdict.source, "cannot allocate")
                                       ? LW_CODE_OUT_OF_MEMORY
                                       : LW_CODE_DEVICE);
    return verdict;
}

// A loss that no run notices lies past the last call.
START_TEST(each_device_call_may_fail_or_lose_the_device)
{
    const struct trial *trial = prepare(_i);
    const char *unseen = _i % PACE_COUNT == PACE_SINGLE ? subjects[_i / PACE_COUNT].call : NULL;
    int stride = is_thorough() || _i == PACE_GROUPED ? 1 : QUICK_STRIDE;
    int call = 1 + _i % stride;
    for (; fail_device(trial, call, true).status != LABWIRE_OK; call += stride) {
        ck_assert_int_lt(call, MOST_CALLS);
        struct verdict verdict = fail_device(trial, call, false);
        if (unseen && strstr(verdict.source, unseen))
            unseen = NULL;
    }
    ck_assert_int_ge(call, LEAST_DEVICE_CALLS);
    ck_assert_pstr_eq(unseen, NULL);
}

START_TEST(each_allocation_may_fail)
{
    sweep_allocations(prepare(_i));
}

START_TEST(each_read_and_write_may_fail)
{
    const struct trial *trial = prepare(_i);
    ck_assert_int_gt(sweep(trial, MISHAP_READ_ERROR), 0);
    sweep_writes(trial);
}

static const char *const paths[] = {"y.npy",  "y.bin",        "y.csv", "y.wav",
                                    "y.tdms", "y.sigmf-data", "y.h5",  "y.tif"};

static const struct subject *copy_to(const char *path, const char *exists)
{
    struct subject *subject = LW_NEW(test_arena, struct subject);
    *subject = (struct subject){
        .read = "stored: i16, block: 1024, overlap: 896, rate: 8000",
        .block_bytes = 2048,
        .loop = TEXT("copy: {type: Label, in: read, rate: 8000},"
                     "write: {type: Write, in: copy, path: %s, exists: %s, join: %s}",
                     path, exists, strstr(path, ".tif") ? "false" : "true"),
        .outputs = {{path, 17}},
        .planned = "Grouped",
        .appends = strcmp(exists, "append") == 0};
    return subject;
}

START_TEST(each_format_keeps_whole_iterations)
{
    const struct trial *trial =
        trial_prepare(copy_to(paths[_i / 2], _i % 2 ? "append" : "replace"), PACE_GROUPED);
    sweep_writes(trial);
    sweep_allocations(trial);
}

START_TEST(a_picture_is_whole_or_absent)
{
    static const struct subject subject = {
        .read = "stored: u8, block: 256",
        .loop = "peak: {type: Accumulate, in: read, op: max}",
        .after = "write: {type: Write, in: peak, path: y.png}",
        .outputs = {{"y.png", 1}},
        .is_total = true,
    };
    const struct trial *trial = trial_prepare(&subject, PACE_GROUPED);
    sweep_writes(trial);
    sweep_allocations(trial);
}

START_TEST(a_plain_file_system_will_do)
{
    mishap_use_plain_file_system(true);
    sweep_writes(trial_prepare(_i ? copy_to("y.sigmf-data", "append") : copy_to("y.npy", "replace"),
                               PACE_GROUPED));
}

START_TEST(data_is_synced_before_the_rename_and_the_folder_after)
{
    const char *path = paths[_i / 2];
    bool is_pair = strstr(path, "sigmf") != NULL;
    trial_prepare(copy_to(path, _i % 2 ? "append" : "replace"), PACE_GROUPED);
    mishap_arrange(MISHAP_NONE, 0);
    ck_assert_int_eq(run_and_close(open_on_test_device("g.yaml")), LABWIRE_OK);
    static const char *const endings[2][2] = {{"WSRF", "WSSRRFF"}, {"WSF", "WSSFF"}};
    ck_assert_str_eq(strrchr(mishap_file_calls(), 'W'), endings[_i % 2][is_pair]);
}

// Steps the run by hand until its first write, so that the test can act between two iterations.
static struct lw_run_object *step_to_first_write(labwire_graph graph)
{
    struct lw_run_object *open = lw_handle_enter(graph);
    lw_handle_leave(graph);
    ck_assert_int_eq(lw_instance_open(open, LW_GOAL_RUN, NULL), LABWIRE_OK);
    while (!file_exists("y.partial.bin"))
        ck_assert(lw_instance_step(open));
    return open;
}

static enum labwire_status step_to_end(struct lw_run_object *open)
{
    for (bool more = true; more;)
        more = lw_instance_step(open);
    return lw_instance_status(&open->instance);
}

// The sync falls between two iterations. A later one would not report its failure again.
START_TEST(a_running_loop_is_synced_and_a_failure_of_that_ends_it)
{
    trial_prepare(&subjects[0], PACE_SINGLE);
    labwire_graph graph = open_on_test_device("g.yaml");
    ck_assert_int_eq(labwire_option(graph, "period", "0.9s"), LABWIRE_OK);
    ck_assert_int_eq(labwire_option(graph, "iterations", "3"), LABWIRE_OK);
    struct lw_run_object *open = step_to_first_write(graph);
    mishap_arrange(MISHAP_FILE_ERROR, 1);
    ck_assert_int_eq(step_to_end(open), LABWIRE_FAILED);
    labwire_close(graph);
    const char *calls = mishap_file_calls();
    ck_assert_msg(strchr(calls, 'S') != strrchr(calls, 'S') && !strchr(calls, 'R'), "%s", calls);
}

START_TEST(a_run_stopped_midway_keeps_what_it_had_started)
{
    trial_prepare(&subjects[0], PACE_SINGLE);
    const char *right = load_bytes("y.bin", NULL);
    unlink("y.bin");
    labwire_graph graph = open_on_test_device("g.yaml");
    struct lw_run_object *open = step_to_first_write(graph);
    labwire_stop(graph);
    ck_assert_int_eq(step_to_end(open), LABWIRE_OK);
    labwire_close(graph);
    size_t bytes = 0;
    const char *kept = load_bytes("y.bin", &bytes);
    ck_assert(bytes > 0 && bytes < (size_t)FRAMES * FRAME_BYTES && bytes % FRAME_BYTES == 0);
    ck_assert_mem_eq(kept, right, bytes);
}

static bool has_format(const char *path)
{
    struct lw_error lacking;
    const struct lw_format *format =
        lw_format_find(LW_FORMAT_BY_EXTENSION, path, LW_TO_WRITE, &lacking);
    bool has = lw_format_codec(format, LW_TO_WRITE, &lacking) != NULL;
    if (!has)
        printf("skipped: %s\n", lacking.message);
    return has;
}

void add_tests(TCase *tests)
{
#ifdef __SANITIZE_ADDRESS__
    // Each of an arena's objects is then an allocation, and all graphs are checked by the same
    // code.
    if (!is_thorough())
        mishap_spare_repeats();
#endif
    const int trials = PACE_COUNT * LW_COUNT(subjects);
    tcase_add_loop_test(tests, each_device_call_may_fail_or_lose_the_device, 0, trials);
    for (int i = 0; i < trials; i++) {
        if (!is_thorough() && i % PACE_COUNT != PACE_GROUPED && i != PACE_PLAIN)
            continue;
        tcase_add_loop_test(tests, each_allocation_may_fail, i, i + 1);
        tcase_add_loop_test(tests, each_read_and_write_may_fail, i, i + 1);
    }
    for (int i = 0; i < (int)LW_COUNT(paths); i++) {
        if (!has_format(paths[i]))
            continue;
        tcase_add_loop_test(tests, each_format_keeps_whole_iterations, 2 * i, 2 * i + 2);
        tcase_add_loop_test(tests, data_is_synced_before_the_rename_and_the_folder_after, 2 * i,
                            2 * i + 2);
    }
    if (has_format("y.png"))
        tcase_add_test(tests, a_picture_is_whole_or_absent);
    tcase_add_loop_test(tests, a_plain_file_system_will_do, 0, 2);
    tcase_add_test(tests, a_running_loop_is_synced_and_a_failure_of_that_ends_it);
    tcase_add_test(tests, a_run_stopped_midway_keeps_what_it_had_started);
}
