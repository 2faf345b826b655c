// Several threads on one graph, and several graphs at once.
#include <pthread.h>
#include <unistd.h>

#include "hosting.h"

enum {
    BLOCKS = 300,
    THREADS = 3
};

struct task {
    pthread_t thread;
    labwire_graph graph;
    int number;
    int32_t status;
    double sum;
};

static void begin(struct task *task, void *(*run)(void *task))
{
    ck_assert_int_eq(pthread_create(&task->thread, NULL, run, task), 0);
}

static void *push_all(void *context)
{
    struct task *task = context;
    for (int i = 0; i < BLOCKS && task->status == LABWIRE_OK; i++)
        task->status = push_numbered(task->graph, task->number + i, LABWIRE_FOREVER);
    return NULL;
}

static void *pull_all(void *context)
{
    struct task *task = context;
    float block[COUNT];
    while ((task->status = labwire_pull(task->graph, "y", "f32", block, COUNT, LABWIRE_FOREVER,
                                        NULL)) == LABWIRE_OK)
        task->sum += block[0];
    return NULL;
}

START_TEST(each_block_of_many_pushers_reaches_one_of_many_pullers)
{
    labwire_graph graph = start_nodes(DOUBLED);
    struct task pushers[THREADS];
    struct task pullers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        pushers[i] = pullers[i] = (struct task){.graph = graph, .number = i * BLOCKS};
        begin(&pushers[i], push_all);
        begin(&pullers[i], pull_all);
    }
    double figures[LABWIRE_FIGURE_COUNT] = {0};
    char loop[16] = "";
    while (figures[LABWIRE_ITERATIONS] < THREADS * BLOCKS) {
        ok(labwire_progress(graph, figures, LABWIRE_FIGURE_COUNT, loop, sizeof loop));
        usleep(1000);
    }
    ck_assert_str_ne(loop, "");
    ok(labwire_end(graph, "x"));
    double sum = 0;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(pushers[i].thread, NULL);
        pthread_join(pullers[i].thread, NULL);
        ck_assert(pushers[i].status == LABWIRE_OK && pullers[i].status == LABWIRE_ENDED);
        sum += pullers[i].sum;
    }
    ck_assert_double_eq(sum, THREADS * BLOCKS * (THREADS * BLOCKS - 1));
    ok(labwire_close(graph));
}

// Each plans an FFT of its own length, whose first bin is the sum of its ones.
static void *run_own_graph(void *context)
{
    struct task *task = context;
    task->status = labwire_start(task->graph);
    for (int i = 0; i < BLOCKS && task->status == LABWIRE_OK; i++) {
        float block[COUNT] = {0};
        push_numbered(task->graph, 1, PATIENCE);
        task->status = labwire_pull(task->graph, "y", "f32", block, 1, PATIENCE, NULL);
        task->sum += block[0];
    }
    labwire_close(task->graph);
    return NULL;
}

START_TEST(graphs_run_side_by_side)
{
    struct task tasks[THREADS] = {0};
    for (int i = 0; i < THREADS; i++) {
        tasks[i].graph = open_nodes(
            INPUT "m: {type: Reduce, in: x, op: min, axis: all}\n"
                  "o: {type: Formula, expr: 1.0, shape: $gain}\n"
                  "r: {type: Formula, inputs: {m: m, o: o}, expr: m * o}\n"
                  "f: {type: FFT, in: r}\na: {type: Magnitude, in: f}\n"
                  "p: {type: Reduce, in: a, op: max, axis: all}\ny: {type: Output, in: p}");
        ok(labwire_option(tasks[i].graph, "device", _i ? "cpu" : "test"));
        ok(labwire_set_number(tasks[i].graph, "gain", 16 << i));
    }
    for (int i = 0; i < THREADS; i++)
        begin(&tasks[i], run_own_graph);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(tasks[i].thread, NULL);
        ck_assert_int_eq(tasks[i].status, LABWIRE_OK);
        ck_assert_double_eq(tasks[i].sum, BLOCKS * (16 << i));
    }
}

static void *await_end(void *context)
{
    struct task *task = context;
    task->status = labwire_wait(task->graph, LABWIRE_FOREVER);
    return NULL;
}

static void *close_graph(void *context)
{
    struct task *task = context;
    task->status = labwire_close(task->graph);
    return NULL;
}

// The delay moves the close through the other threads' first calls, and on to where they wait.
START_TEST(a_close_ends_the_calls_of_other_threads)
{
    for (unsigned delay = 0; delay < 4000; delay += 200) {
        labwire_graph graph = start_nodes(DOUBLED);
        struct task tasks[] = {{.graph = graph}, {.graph = graph}, {.graph = graph}};
        begin(&tasks[0], _i ? push_all : pull_all);
        begin(&tasks[1], await_end);
        usleep(delay);
        begin(&tasks[2], close_graph);
        int32_t closed = labwire_close(graph);
        for (size_t i = 0; i < LW_COUNT(tasks); i++)
            pthread_join(tasks[i].thread, NULL);
        ck_assert(tasks[0].status == LABWIRE_ENDED || tasks[0].status == LABWIRE_BAD_HANDLE);
        ck_assert(tasks[1].status == LABWIRE_OK || tasks[1].status == LABWIRE_BAD_HANDLE);
        ck_assert_int_eq(closed + tasks[2].status, LABWIRE_OK + LABWIRE_BAD_HANDLE);
    }
}

static void stop_at_a_warning(void *context, int32_t kind, const char *text)
{
    struct task *task = context;
    if (kind != LABWIRE_WARNING || !strstr(text, "too hot"))
        return;
    task->number++;
    task->status = labwire_close(task->graph) == LABWIRE_OUT_OF_ORDER &&
                           labwire_wait(task->graph, LABWIRE_FOREVER) == LABWIRE_OUT_OF_ORDER
                       ? labwire_stop(task->graph)
                       : LABWIRE_FAILED;
}

START_TEST(a_listener_can_stop_its_graph_but_not_wait_for_it)
{
    struct task task = {
        .graph = open_nodes("s: {type: Simulate, block: 4, rate: 4}\n"
                            "w: {type: Fail, in: s, code: 5001, message: too hot, warning: true}")};
    ok(labwire_listen(task.graph, stop_at_a_warning, &task));
    ok(_i ? labwire_run(task.graph) : labwire_start(task.graph));
    assert_outcome(task.graph, LABWIRE_OK);
    ck_assert(task.number == 1 && task.status == LABWIRE_OK);
    assert_contains(cluster_of(task.graph), "0 5001: Fail 'w'");
    ok(labwire_close(task.graph));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_block_of_many_pushers_reaches_one_of_many_pullers);
    tcase_add_loop_test(tests, graphs_run_side_by_side, 0, 2);
    tcase_add_loop_test(tests, a_close_ends_the_calls_of_other_threads, 0, 2);
    tcase_add_loop_test(tests, a_listener_can_stop_its_graph_but_not_wait_for_it, 0, 2);
}
