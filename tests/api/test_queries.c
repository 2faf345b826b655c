// labwire_query, and the other calls with which a program can do what the command does.
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "hosting.h"
#include "support/scratch.h"

#define SIZED                                             \
    "gpu: {type: InitDevice, memory_limit: 1MiB}\n"       \
    "x: {type: Input, dtype: f32, shape: [$gain, 256]}\n" \
    "f: {type: Formula, in: x, expr: 2 * x}\n"            \
    "y: {type: Output, in: f}\n"                          \
    "close: {type: ReleaseDevice, in: gpu, error: y}"

static const char *ask(labwire_graph graph, const char *topic, const char *subject)
{
    ck_assert_msg(labwire_query(graph, topic, subject) == LABWIRE_OK, "%s",
                  text_of(labwire_messages, graph));
    int32_t needed = 0;
    expect(LABWIRE_TRUNCATED, labwire_answer(graph, NULL, 0, &needed));
    char *answer = LW_NEW_ARRAY(test_arena, char, (size_t)needed);
    ok(labwire_answer(graph, answer, needed, NULL));
    return answer;
}

static labwire_graph open_empty(void)
{
    labwire_graph graph = 0;
    ok(labwire_open_text("", NULL, &graph));
    return graph;
}

START_TEST(a_graph_answers_queries_and_can_then_be_run)
{
    labwire_graph graph = open_nodes(SIZED);
    assert_contains(ask(graph, "help", NULL), "g.yaml\n\nIts controls, for --set");
    ok(labwire_set(graph, "gain", "3"));
    assert_contains(ask(graph, "expand", NULL), "[3, 256]");
    assert_contains(ask(graph, "explain", "ignored"), "KiB");
    assert_contains(ask(graph, "fit", "gain"), "\"value\": 1024");
    assert_contains(text_of(labwire_messages, graph), "gain=1024 runs");
    ck_assert_str_eq(ask(graph, "diagram", "g.dot"), "");
    assert_contains(load_bytes("g.dot", NULL), "digraph");

    int32_t shape[LABWIRE_MAX_RANK];
    ok(labwire_start(graph));
    ok(labwire_describe(graph, "y", NULL, NULL, shape));
    ck_assert_int_eq(shape[0], 3);
    ok(labwire_end(graph, "x"));
    assert_outcome(graph, LABWIRE_OK);
    ok(labwire_close(graph));
}

START_TEST(some_topics_need_no_graph_and_may_answer_in_json)
{
    labwire_graph graph = open_empty();
    assert_contains(ask(graph, "nodes", NULL), "\nFFT ");
    assert_contains(ask(graph, "node", "FFT"), "\nParameters\n");
    assert_contains(ask(graph, "schema", NULL), "\"$schema\"");
    assert_contains(ask(graph, "devices", NULL), "cpu:0  ");
    ok(labwire_option(graph, "json", "true"));
    assert_contains(ask(graph, "nodes", NULL), "\"name\": \"FFT\"");
    assert_contains(ask(graph, "node", "FFT"), "\"parameters\": [");
    assert_contains(ask(graph, "devices", NULL), "\"device\": \"cpu:0\"");
    ok(labwire_close(graph));
}

static void save_npy(const char *path)
{
    labwire_graph graph = open_nodes(lw_arena_format(
        test_arena, "c: {type: Constant, value: [1.5, 2, 3]}\nw: {type: Write, in: c, path: %s}",
        path));
    ok(labwire_run(graph));
    ok(labwire_close(graph));
}

START_TEST(an_answer_is_kept_until_the_next_query)
{
    save_npy("x.npy");
    ck_assert_int_eq(rename("x.npy", "x.data"), 0);
    labwire_graph graph = open_empty();
    ok(labwire_option(graph, "format", "npy"));
    ok(labwire_query(graph, "info", "x.data"));
    unlink("x.data");
    assert_contains(text_of(labwire_answer, graph),
                    "read: {type: Read, path: x.data, format: npy}\n");
    expect(LABWIRE_FAILED, labwire_query(graph, "info", "x.data"));
    ck_assert_str_eq(text_of(labwire_answer, graph), "");
    ok(labwire_close(graph));
}

static void note_message(void *context, int32_t kind, const char *text)
{
    const char **heard = context;
    *heard = lw_arena_format(test_arena, "%s<%d>%s", *heard, kind, text);
}

START_TEST(a_listener_hears_an_answer_and_its_warning_in_order)
{
    save_npy("x.npy");
    ck_assert_int_eq(rename("x.npy", "\xe9.npy"), 0);
    const char *heard = "";
    labwire_graph graph = open_empty();
    ok(labwire_listen(graph, note_message, &heard));
    const char *answer = ask(graph, "info", "\xe9.npy");
    const char *messages = text_of(labwire_messages, graph);
    assert_contains(messages, "warning: the path is not UTF-8");
    ck_assert_str_eq(heard, lw_arena_format(test_arena, "<%d>%s<%d>%s", LABWIRE_ANSWER, answer,
                                            LABWIRE_WARNING, messages));
    ok(labwire_close(graph));
}

static const struct {
    const char *nodes, *topic, *subject;
    int32_t status;
    const char *cluster;
} failures[] = {
    {INPUT "f: {type: FFT, in: z}", "explain", NULL, LABWIRE_REFUSED, "1 1: g.yaml:5: "},
    {"x: {type: Read, path: x.npy}", "expand", NULL, LABWIRE_FAILED, "1 7: g.yaml:4: "},
    {SIZED, "diagram", "g.doc", LABWIRE_REFUSED, "g.doc"},
    {SIZED, "fit", "gian", LABWIRE_REFUSED, "1 1: --control: the graph has no control 'gian'"},
    {INPUT, "fit", "gain", LABWIRE_REFUSED, "1 1: the graph uses no device"},
    {INPUT, "node", "Formla", LABWIRE_REFUSED, "1 1: there is no type 'Formla'; did you mean"},
    {INPUT, "info", "x.npy", LABWIRE_FAILED, "1 7: "},
};

START_TEST(a_query_that_fails_has_a_cluster_and_no_answer)
{
    labwire_graph graph = open_nodes(failures[_i].nodes);
    expect(failures[_i].status, labwire_query(graph, failures[_i].topic, failures[_i].subject));
    assert_contains(cluster_of(graph), failures[_i].cluster);
    assert_contains(cluster_of(graph), text_of(labwire_why, graph));
    assert_contains(text_of(labwire_messages, graph), "error: ");
    ck_assert_str_eq(text_of(labwire_answer, graph), "");
    ask(graph, "help", NULL);
    ck_assert_str_eq(cluster_of(graph), "0 0: ");
    ok(labwire_close(graph));
}

START_TEST(a_stop_ends_a_fit)
{
    labwire_graph graph = open_nodes(SIZED);
    ok(labwire_stop(graph));
    expect(LABWIRE_FAILED, labwire_query(graph, "fit", "gain"));
    ck_assert_str_eq(cluster_of(graph), "1 43: stopped, with no record");
    ok(labwire_close(graph));
}

START_TEST(a_wrong_query_changes_nothing)
{
    labwire_graph graph = open_nodes(DOUBLED);
    const char *answer = ask(graph, "help", NULL);
    expect(LABWIRE_BAD_ARGUMENT, labwire_query(graph, NULL, NULL));
    expect(LABWIRE_BAD_ARGUMENT, labwire_query(graph, "info", NULL));
    expect(LABWIRE_BAD_ARGUMENT, labwire_query(graph, "explian", NULL));
    assert_contains(text_of(labwire_why, graph), "did you mean 'explain'?");
    expect(LABWIRE_BAD_ARGUMENT, labwire_query(graph, "run", NULL));
    assert_contains(text_of(labwire_why, graph), "there are help, expand, ");
    ck_assert_str_eq(text_of(labwire_answer, graph), answer);
    ok(labwire_close(graph));
}

START_TEST(a_refusal_replaces_only_an_earlier_report)
{
    labwire_graph graph = open_empty();
    ok(labwire_refuse(graph, "there is no report"));
    ok(labwire_option(graph, "report", "r.json"));
    expect(LABWIRE_BAD_ARGUMENT, labwire_refuse(graph, NULL));
    save_text("r.json", "a night's data");
    ok(labwire_refuse(graph, "no sensor"));
    ck_assert_str_eq(load_bytes("r.json", NULL), "a night's data");
    save_text("r.json", "{\n  \"error\": {\n    \"status\": false}}");
    ok(labwire_refuse(graph, "no sensor"));
    assert_contains(load_bytes("r.json", NULL), "\"code\": 1,\n    \"source\": \"no sensor\"");
    ok(labwire_close(graph));
}

START_TEST(an_options_value_is_read_without_a_graph)
{
    double number = -1;
    char wanted[16] = "?";
    ok(labwire_parse_option("duration", "1h30min", &number, wanted, sizeof wanted));
    ck_assert(number == 5400 && !*wanted);
    ok(labwire_parse_option("iterations", "2e3", &number, NULL, 0));
    ck_assert(number == 2000);
    ok(labwire_parse_option("plain", "TRUE", &number, NULL, 0));
    expect(LABWIRE_BAD_ARGUMENT,
           labwire_parse_option("period", "0", &number, wanted, sizeof wanted));
    ck_assert(number == 1);
    ck_assert_str_eq(wanted, "a time above 0,");
    expect(LABWIRE_BAD_ARGUMENT,
           labwire_parse_option("devise", "cpu", NULL, wanted, sizeof wanted));
    ck_assert_str_eq(wanted, "");
    expect(LABWIRE_BAD_ARGUMENT, labwire_parse_option("device", NULL, NULL, NULL, 0));
}

START_TEST(escaped_text_is_cut_at_any_capacity_between_characters)
{
    const char *text = "";
    const char *whole = "";
    for (int i = 0; i < 20; i++) {
        text = lw_arena_format(test_arena, "%s\x1b\x9b\né", text);
        whole = lw_arena_format(test_arena, "%s<U+001B><9B>\né", whole);
    }
    int32_t length = (int32_t)strlen(whole);
    for (int32_t capacity = 1; capacity <= length + 1; capacity++) {
        char *escaped = LW_NEW_ARRAY(test_arena, char, (size_t)capacity);
        int32_t needed = 0;
        expect(capacity > length ? LABWIRE_OK : LABWIRE_TRUNCATED,
               labwire_escape(text, escaped, capacity, &needed));
        int32_t kept = capacity - 1 - (whole[capacity - 1] == "é"[1]);
        ck_assert_str_eq(escaped, lw_arena_format(test_arena, "%.*s", kept, whole));
        ck_assert_int_eq(needed, length + 1);
    }
    expect(LABWIRE_TRUNCATED, labwire_escape("", NULL, 0, NULL));
    expect(LABWIRE_BAD_ARGUMENT, labwire_escape(text, NULL, 4, NULL));
    expect(LABWIRE_BAD_ARGUMENT, labwire_escape(NULL, NULL, 0, NULL));
}

START_TEST(only_a_misspelling_gets_a_suggestion)
{
    char meant[16];
    ok(labwire_suggest("chek", "run check expand", meant, sizeof meant, NULL));
    ck_assert_str_eq(meant, "check");
    ok(labwire_suggest("verify", "run check expand", meant, sizeof meant, NULL));
    ck_assert_str_eq(meant, "");
    expect(LABWIRE_BAD_ARGUMENT, labwire_suggest("chek", NULL, meant, sizeof meant, NULL));
}

START_TEST(a_library_that_is_reading_a_file_is_named)
{
    char library[16];
    char file[16];
    lw_crash_context_set((struct lw_crash_context){"libhdf5", "\a.h5"});
    ok(labwire_running_library(library, sizeof library, file, sizeof file));
    ck_assert_str_eq(library, "libhdf5");
    ck_assert_str_eq(file, "<U+0007>.h5");
    lw_crash_context_set((struct lw_crash_context){0});
    ok(labwire_running_library(library, sizeof library, file, sizeof file));
    ck_assert(!*library && !*file);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_graph_answers_queries_and_can_then_be_run);
    tcase_add_test(tests, some_topics_need_no_graph_and_may_answer_in_json);
    tcase_add_test(tests, an_answer_is_kept_until_the_next_query);
    tcase_add_test(tests, a_listener_hears_an_answer_and_its_warning_in_order);
    tcase_add_loop_test(tests, a_query_that_fails_has_a_cluster_and_no_answer, 0,
                        LW_COUNT(failures));
    tcase_add_test(tests, a_stop_ends_a_fit);
    tcase_add_test(tests, a_wrong_query_changes_nothing);
    tcase_add_test(tests, a_refusal_replaces_only_an_earlier_report);
    tcase_add_test(tests, an_options_value_is_read_without_a_graph);
    tcase_add_test(tests, escaped_text_is_cut_at_any_capacity_between_characters);
    tcase_add_test(tests, only_a_misspelling_gets_a_suggestion);
    tcase_add_test(tests, a_library_that_is_reading_a_file_is_named);
}
