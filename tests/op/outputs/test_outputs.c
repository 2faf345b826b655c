// An op with two outputs, from its validation to whole graphs. Built once for each BACKEND.
#include <labwire/labwire.h>
#include <stdlib.h>

#include "export/export.h"
#include "op/outputs/sort.h"
#include "op/trial.h"
#include "plan/fixture.h"
#include "support/scratch.h"

const char *const device_under_test = BACKEND;
#define IS_CPU (strcmp(BACKEND, "cpu") == 0)
#define LACKING (IS_CPU ? "test" : "cpu")

enum {
    LENGTH = 5,
    BLOCKS = 101, // so that the last group is short, and recordings are replayed
};

// Each block is a rotation of 0 to 4, plus the block's number.
static float sample(int64_t block, int64_t i)
{
    return (float)((i + block) % LENGTH + block);
}

static double values(int64_t block, int64_t i)
{
    return (double)(i + block);
}

static double order(int64_t block, int64_t i)
{
    return (double)((i + LENGTH - block % LENGTH) % LENGTH);
}

static double both(int64_t block, int64_t i)
{
    return 100 * order(block, i) + values(block, i);
}

static double last_order(int64_t block, int64_t i)
{
    return order(BLOCKS - 1 + block, i);
}

static double last_values(int64_t block, int64_t i)
{
    return values(BLOCKS - 1 + block, i);
}

static double plus_constant(int64_t block, int64_t i)
{
    return sample(block, i) + both(1, i);
}

static double running_sum(int64_t block, int64_t i)
{
    return both(block, i) + (block ? running_sum(block - 1, i) : 0);
}

#define READ "x: {type: Read, path: v.bin, stored: f32, shape: [5], frames: 1}"
#define VECTOR "v: {type: Reshape, in: x, shape: [5]}"
#define BLOCK READ "\n" VECTOR "\n"
#define SORT(give) "y: {type: TestSort, in: v, give: " give "}"
#define WRITE "write: {type: Write, in: y, path: y.bin}"
#define LAST(give) "loop: {type: Loop, nodes: {" READ ", " VECTOR ", " SORT(give) "}}\n" WRITE

static const struct example {
    const char *nodes;
    double (*expected)(int64_t block, int64_t i);
    enum lw_dtype dtype;
    int64_t blocks;
    const char *planned, *planned_for_gpu, *unplanned; // in the optimised plan; each may be NULL
} examples[] = {
    {BLOCK SORT("both") "\n" WRITE, both, LW_F32, BLOCKS, .planned = "Grouped: up to"},
    {BLOCK SORT("values") "\n" WRITE, values, LW_F32, BLOCKS, .unplanned = "outputs"},
    {BLOCK SORT("order") "\n" WRITE, order, LW_I64, BLOCKS, .planned = "(2 outputs)"},
    {LAST("order"), last_order, LW_I64, 1, .planned = "once for the group"},
    {LAST("values"), last_values, LW_F32, 1, .planned = "once for the group"},
    {"loop: {type: Loop, nodes: {" READ ", " VECTOR ",\n"
     "  c: {type: Constant, value: [2, 3, 4, 5, 1]}, s: {type: TestSort, in: c, give: both},\n"
     "  y: {type: Formula, expr: a + b, inputs: {a: v, b: s}}, " WRITE "}}",
     plus_constant, LW_F32, BLOCKS, .planned = "(2 outputs) (hoisted: done once)"},
    {BLOCK "s: {type: TestSort, in: v, give: both}\n"
           "zero: {type: Constant, value: [0, 0, 0, 0, 0]}\n"
           "sum: {type: Feedback, in: y, initial: zero}\n"
           "y: {type: Formula, expr: a + b, inputs: {a: s, b: sum}}\n" WRITE,
     running_sum, LW_F32, BLOCKS, .planned = "Not grouped", .planned_for_gpu = "recorded once"},
    {"gpu: {type: InitDevice}\nend: {type: ReleaseDevice, in: gpu}\n"
     "kept: {type: Allocate, device: gpu, dtype: i64, shape: [5]}\nfree: {type: Free, in: "
     "kept}\n" BLOCK "w: {type: Formula, expr: 'where(b < 5, a, -a)', inputs: {a: v, b: kept}}\n"
     "y: {type: TestSort, in: w, give: order, buffer: kept}\n" WRITE,
     order, LW_I64, BLOCKS, .planned = "needs the result of the iteration before"},
};

static void save_samples(void)
{
    float samples[BLOCKS][LENGTH];
    for (int block = 0; block < BLOCKS; block++)
        for (int i = 0; i < LENGTH; i++)
            samples[block][i] = sample(block, i);
    save_bytes("v.bin", samples, sizeof samples);
    setenv("LABWIRE_TEST_AMPLE", "1000", 1);
}

static labwire_graph open_graph(const char *nodes, const char *device)
{
    const char *text = "labwire: 1\nnodes:";
    for (const char *line = nodes; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        text = lw_arena_format(test_arena, "%s\n  %.*s", text, length, line);
        line += length;
    }
    labwire_graph graph = 0;
    ck_assert_int_eq(labwire_open_text(text, "g.yaml", &graph), LABWIRE_OK);
    if (device)
        ck_assert_int_eq(labwire_option(graph, "device", device), LABWIRE_OK);
    return graph;
}

static const char *messages(labwire_graph graph)
{
    static char text[BUFSIZ];
    labwire_messages(graph, text, sizeof text, NULL);
    return text;
}

static void run_and_compare(labwire_graph graph, const struct example *example)
{
    ck_assert_msg(labwire_run(graph) == LABWIRE_OK, "%s", messages(graph));
    labwire_close(graph);
    size_t bytes = 0;
    const void *got = load_bytes("y.bin", &bytes);
    ck_assert_uint_eq(bytes, (size_t)example->blocks * LENGTH * lw_dtype_size(example->dtype));
    for (int64_t i = 0; i < example->blocks * LENGTH; i++)
        ck_assert_double_eq((double)creall(element_load(example->dtype, got, i)),
                            example->expected(i / LENGTH, i % LENGTH));
}

START_TEST(each_output_is_right_plain_and_optimised)
{
    const struct example *example = &examples[_i / 2];
    save_samples();
    labwire_graph graph = open_graph(example->nodes, BACKEND);
    ck_assert_int_eq(labwire_option(graph, "plain", _i % 2 ? "true" : "false"), LABWIRE_OK);
    run_and_compare(graph, example);
}

START_TEST(the_passes_apply_to_an_op_with_two_outputs)
{
    const struct example *example = &examples[_i];
    save_samples();
    assert_contains(lw_explanation(plan_nodes(example->nodes, BACKEND, true)), "(2 outputs)");
    const char *plan = lw_explanation(plan_nodes(example->nodes, BACKEND, false));
    if (example->planned)
        assert_contains(plan, example->planned);
    if (example->planned_for_gpu && !IS_CPU)
        assert_contains(plan, example->planned_for_gpu);
    if (example->unplanned)
        ck_assert_msg(!strstr(plan, example->unplanned), "%s", plan);
}

START_TEST(the_second_output_is_written_straight_into_a_programs_block)
{
    const char *nodes =
        "v: {type: Input, dtype: f32, shape: [5]}\nout: {type: Output, in: y}\n" SORT("order");
    const char *plan = lw_explanation(plan_nodes(nodes, BACKEND, false));
    ck_assert_msg(!strstr(plan, "upload"), "%s", plan);
    labwire_graph graph = open_graph(nodes, BACKEND);
    ck_assert_msg(labwire_start(graph) == LABWIRE_OK, "%s", messages(graph));
    for (int block = 0; block < BLOCKS; block++) {
        float in[LENGTH];
        int64_t out[LENGTH];
        for (int i = 0; i < LENGTH; i++)
            in[i] = sample(block, i);
        ck_assert_int_eq(labwire_push(graph, "v", "f32", in, LENGTH, LABWIRE_FOREVER), LABWIRE_OK);
        ck_assert_int_eq(labwire_pull(graph, "out", "i64", out, LENGTH, LABWIRE_FOREVER, NULL),
                         LABWIRE_OK);
        for (int i = 0; i < LENGTH; i++)
            ck_assert_double_eq((double)out[i], order(block, i));
    }
    labwire_end(graph, "v");
    ck_assert_int_eq(labwire_wait(graph, LABWIRE_FOREVER), LABWIRE_OK);
    labwire_close(graph);
}

START_TEST(a_back_end_that_lacks_the_op_is_refused_before_the_run)
{
    save_samples();
    labwire_graph graph = open_graph(examples[0].nodes, LACKING);
    ck_assert_int_ne(labwire_run(graph), LABWIRE_OK);
    assert_contains(messages(graph),
                    lw_arena_format(test_arena, "cannot use device %s:0", LACKING));
    assert_contains(messages(graph), "for 'y', the back end lacks the op 'sort'");
    ck_assert(!file_exists("y.bin"));
    labwire_close(graph);
}

// `auto` never tries the test back end.
START_TEST(a_back_end_that_lacks_the_op_is_passed_over)
{
    save_samples();
    const char *nodes = lw_arena_format(test_arena,
                                        "%s\ngpu: {type: InitDevice, device: [%s, auto, "
                                        "test]}\nend: {type: ReleaseDevice, in: gpu}",
                                        examples[0].nodes, LACKING);
    run_and_compare(open_graph(nodes, NULL), &examples[0]);
}

static struct trial *sort_trial(void)
{
    struct trial *trial = trial_create(TEST_OP_SORT, LW_F32, SHAPE(LENGTH), BLOCKS);
    float *input = trial_add_input(trial, trial->op.output);
    void *indices = trial_add_output(trial, LW_I64, SHAPE(LENGTH));
    for (int i = 0; i < BLOCKS * LENGTH; i++) {
        input[i] = sample(i / LENGTH, i % LENGTH);
        trial_expect(trial, i, values(i / LENGTH, i % LENGTH));
        element_store(LW_I64, indices, i, order(i / LENGTH, i % LENGTH));
    }
    return trial;
}

START_TEST(a_call_writes_each_output_and_nothing_else)
{
    trials_begin();
    trial_check(sort_trial());
    trials_end();
}

START_TEST(each_output_is_validated)
{
    struct trial *trial = sort_trial();
    struct lw_op *op = &trial->op;
    struct lw_memory memory[3];
    for (size_t i = 0; i < LW_COUNT(memory); i++)
        memory[i] =
            (struct lw_memory){&memory[i], .bytes = lw_view_reach(op->extra_outputs, BLOCKS)};
    struct lw_bindings bindings = {{memory, memory + 1}, {memory + 2}, .iterations = 1};
    const struct lw_device_info info = {0};
    must(lw_bindings_validate(op, &bindings, &info, &last_error));
    memory[1].bytes--;
    must_fail(lw_bindings_validate(op, &bindings, &info, &last_error), "overrun");
    bindings.outputs[1] = NULL;
    must_fail(lw_bindings_validate(op, &bindings, &info, &last_error), "no memory");
    bindings.outputs[1] = memory;
    must_fail(lw_bindings_validate(op, &bindings, &info, &last_error), "the same memory");
    bindings.outputs[1] = memory + 2;
    must_fail(lw_bindings_validate(op, &bindings, &info, &last_error), "overwrite an input");
    ck_assert(!lw_op_may_overwrite(op, 0));

    must(lw_op_validate(op, &last_error));
    trial->extra_views[0].offset = 1;
    must_fail(lw_op_validate(op, &last_error), "not dense");
    op->extra_output_count = 2;
    must_fail(lw_op_validate(op, &last_error), "number of outputs");
}

START_TEST(ops_that_differ_in_a_later_output_are_not_equal)
{
    struct trial *trial = sort_trial();
    struct lw_op_clone *clones[3] = {lw_op_clone(&trial->op)};
    trial->extra_views[0].dtype = LW_U64;
    clones[1] = lw_op_clone(&trial->op);
    trial->op.extra_output_count = 0;
    clones[2] = lw_op_clone(&trial->op);
    ck_assert_int_eq(clones[0]->op.extra_outputs->dtype, LW_I64);
    ck_assert(!lw_op_clones_equal(clones[0], clones[1]) &&
              !lw_op_clones_equal(clones[1], clones[2]));
    for (size_t i = 0; i < LW_COUNT(clones); i++)
        lw_arena_destroy(clones[i]->arena);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_output_is_right_plain_and_optimised, 0, 2 * LW_COUNT(examples));
    tcase_add_loop_test(tests, the_passes_apply_to_an_op_with_two_outputs, 0, LW_COUNT(examples));
    tcase_add_test(tests, the_second_output_is_written_straight_into_a_programs_block);
    tcase_add_test(tests, a_back_end_that_lacks_the_op_is_refused_before_the_run);
    tcase_add_test(tests, a_back_end_that_lacks_the_op_is_passed_over);
    tcase_add_test(tests, a_call_writes_each_output_and_nothing_else);
    tcase_add_test(tests, each_output_is_validated);
    tcase_add_test(tests, ops_that_differ_in_a_later_output_are_not_equal);
}
