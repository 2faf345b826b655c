// Nodes with several results, held against ordinary nodes that compute the same one by one.
#include <stdio.h>

#include "export/diagram/sheet.h"
#include "export/export.h"
#include "node/builder.h"
#include "nodes/nodes.h"
#include "plan/fixture.h"
#include "run/run.h"
#include "support/scratch.h"

static void infer_first(struct lw_infer *infer)
{
    lw_infer_result(infer, &lw_infer_argument(infer, "in")->array);
}

static void infer_all(struct lw_infer *infer)
{
    const struct lw_array *in = &lw_infer_argument(infer, "in")->array;
    infer_first(infer);
    struct lw_shape rows = lw_shape_slice(&in->shape, 0, in->shape.rank - 1);
    lw_infer_named(infer, "sums", &(struct lw_array){.dtype = LW_I32, .shape = rows});
    lw_infer_named(infer, "any", &(struct lw_array){.dtype = LW_BOOL});
}

static struct lw_operand lower_first(struct lw_builder *builder)
{
    struct lw_operand in = lw_build_input(builder, "in");
    const struct lw_expr *x = lw_expr_input(builder->arena, 0, in.view.dtype);
    return lw_build_apply(builder, lw_expr_binary(builder->arena, LW_EXPR_ADD, x, x), in);
}

// The first result is made first, so that it would spoil the others if it were made in place.
static struct lw_operand lower_all(struct lw_builder *builder)
{
    struct lw_operand doubled = lower_first(builder);
    struct lw_operand in = lw_build_input(builder, "in");
    const struct lw_shape *shape = &in.view.shape;
    const struct lw_expr *x = lw_expr_input(builder->arena, 0, in.view.dtype);
    const struct lw_expr *whole = lw_expr_cast(builder->arena, x, LW_I32);
    const struct lw_expr *truth = lw_expr_cast(builder->arena, x, LW_BOOL);
    lw_build_named(builder, "sums", lw_build_fold(builder, LW_FOLD_SUM, shape, 1, whole, &in, 1));
    lw_build_named(builder, "any",
                   lw_build_fold(builder, LW_FOLD_MAX, shape, shape->rank, truth, &in, 1));
    return doubled;
}

// The first result lacks the first two samples of a block, and so a short one may leave it empty.
static void infer_trimmed(struct lw_infer *infer)
{
    struct lw_array trimmed = lw_infer_argument(infer, "in")->array;
    int last = trimmed.shape.rank - 1;
    struct lw_axis *later = lw_axis_stepped(infer->arena, trimmed.axes[last], 2, 1);
    later->count = trimmed.axes[last]->count;
    later->count.first += 2;
    trimmed.axes[last] = later;
    trimmed.shape.extent[last] -= 2;
    infer_all(infer);
    lw_infer_moved(infer, &trimmed);
}

static struct lw_operand lower_trimmed(struct lw_builder *builder)
{
    struct lw_operand trimmed = lower_all(builder);
    trimmed.view.offset += 2;
    trimmed.view.shape = builder->result->shape;
    return trimmed;
}

static const struct lw_result results[] = {
    {"doubled", "Twice the input."}, {"sums", "Of each row."}, {"any", "Not all are 0."}, {0}};
static const struct lw_port on_device[] = {{.key = "in"}, LW_RESULT_PORTS, {0}};
static const struct lw_port on_host[] = {{.key = "in"}, {0}};

#define TYPE(type_name, type_ports, type_site, type_infer, type_lower) \
    &(const struct lw_node_type){.name = (type_name),                  \
                                 .summary = "",                        \
                                 .ports = (type_ports),                \
                                 .results = results,                   \
                                 .site = (type_site),                  \
                                 .gives_value = true,                  \
                                 .infer = (type_infer),                \
                                 .lower = (type_lower)},
#define ADDRESS(name) &lw_node_##name,

// clang-format off
static const struct lw_node_type *const types[] = {
    TYPE("Summary", on_device, LW_SITE_DEVICE, infer_all, lower_all)
    TYPE("HostSummary", on_host, LW_SITE_HOST, infer_all, lower_all)
    TYPE("Trimmed", on_device, LW_SITE_DEVICE, infer_trimmed, lower_trimmed)
    TYPE("Unstated", on_device, LW_SITE_DEVICE, infer_first, lower_all)
    TYPE("Ungiven", on_device, LW_SITE_DEVICE, infer_all, lower_first)
    LW_NODE_TYPES(ADDRESS) NULL};
// clang-format on
static const struct lw_registry registry = {.types = types};

// 50 blocks of 2 rows of 4. Each third block is all 0.
#define READ "x: {type: Read, path: in.bin, stored: f32, shape: [4], frames: 2}\n"
#define SUMMARY READ "s: {type: Summary, in: x}\n"
#define WRITE(from) "w: {type: Write, path: out.bin, in: " from "}\n"
#define ONE_BY_ONE                                        \
    READ "s: {type: Formula, in: x, expr: x + x}\n"       \
         "s_doubled: {type: Synchronize, in: s}\n"        \
         "sum: {type: Reduce, in: x, op: sum}\n"          \
         "s_sums: {type: Convert, in: sum, dtype: i32}\n" \
         "truth: {type: Convert, in: x, dtype: bool}\n"   \
         "s_any: {type: Reduce, in: truth, op: max, axis: all}\n"

static const char *const readers[] = {
    WRITE("s"),
    WRITE("s.doubled"),
    WRITE("s.sums"),
    WRITE("s.any"),
    WRITE("s.sums, when: s.any"),
    "f: {type: Formula, inputs: {a: s, b: s.any}, expr: a + b + 1}\n" WRITE("f"),
    "f: {type: Formula, in: s.sums, expr: x * 0.5}\n" WRITE("f"),
    "f: {type: FFT, in: s.sums}\n" WRITE("f"),
    "t: {type: Accumulate, in: s.sums, op: max}\n" WRITE("t"),
    "t: {type: Accumulate, in: s, every: 7}\n"
    "f: {type: Formula, inputs: {a: t, b: s.any}, expr: a + b}\n" WRITE("f"),
    "z: {type: Constant, value: [0, 0], dtype: i32}\n"
    "d: {type: Feedback, in: s.sums, initial: z}\n" WRITE("d"),
    "c: {type: Subgraph, file: inner.yaml, inputs: {i: s.sums}}\n" WRITE("c"),
    "c: {type: Subgraph, file: inner.yaml, inputs: {i: s.sums}, when: s.any}\n" WRITE("c"),
    "f: {type: Formula, in: s.sums, expr: x + 1, when: s.any}\n"
    "e: {type: Select, in: [g, s.sums]}\n"
    "g: {type: Convert, in: f, dtype: i32}\n" WRITE("e"),
    WRITE("s, error: s.sums, gate: s.any"),
};

static void save_inputs(void)
{
    float samples[50 * 8];
    for (size_t i = 0; i < LW_COUNT(samples); i++)
        samples[i] = i / 8 % 3 ? (float)(i * 7 % 23) : 0;
    save_bytes("in.bin", samples, sizeof samples);
    save_text("inner.yaml", "labwire: 1\nnodes: {i: {type: Input}, o: {type: Output, in: i}}\n");
}

static const char *joined(const char *a, const char *b)
{
    return lw_arena_format(test_arena, "%s%s", a, b);
}

static struct lw_run *run_nodes(const char *nodes, const char *device, bool plain)
{
    static struct lw_cancel never;
    struct lw_plan *plan = plan_nodes(nodes, device, plain);
    struct lw_run *run = lw_run_create(plan, NULL, &never);
    while (lw_run_step(run))
        ;
    return run;
}

// The bytes that the graph writes, as text.
static const char *output_of(const char *nodes, const char *device, bool plain)
{
    struct lw_ledger *ledger = &run_nodes(nodes, device, plain)->executor.ledger;
    ck_assert_msg(ledger->error_count == 0, "%s", lw_cluster_source(ledger->errors[0]));
    size_t count;
    const unsigned char *bytes = (unsigned char *)load_bytes("out.bin", &count);
    ck_assert(count > 0 && remove("out.bin") == 0);
    char *text = LW_NEW_ARRAY(test_arena, char, 2 * count + 1);
    for (size_t i = 0; i < count; i++)
        sprintf(text + 2 * i, "%02x", bytes[i]);
    return text;
}

static const char *expected_of(const char *reader)
{
    char *renamed = (char *)joined(reader, "");
    for (char *dot = renamed; (dot = strstr(dot, " s."));)
        dot[2] = '_';
    return output_of(joined(ONE_BY_ONE, renamed), "cpu", true);
}

START_TEST(each_result_reaches_its_readers)
{
    save_inputs();
    const char *expected = expected_of(readers[_i]);
    const char *const makers[] = {SUMMARY, READ "s: {type: HostSummary, in: x}\n"};
    for (int way = 0; way < 8; way++) {
        const char *nodes = joined(makers[way & 1], readers[_i]);
        ck_assert_msg(strcmp(output_of(nodes, way & 2 ? "cpu" : "test", way & 4), expected) == 0,
                      "way %d:\n%s", way, nodes);
    }
}

START_TEST(the_written_out_graph_names_the_results)
{
    save_inputs();
    struct result result = check_nodes(joined(SUMMARY, readers[_i]));
    bool fits;
    const char *text = lw_expanded_text(&result.checked, NULL, &fits);
    const char *nodes = strstr(text, "\nnodes:\n") + strlen("\nnodes:\n");
    ck_assert(strcmp(output_of(nodes, "test", false), expected_of(readers[_i])) == 0);
}

START_TEST(a_later_result_sees_what_a_carried_buffer_held)
{
    const char *nodes =
        DEVICE "b: {type: Allocate, device: gpu, dtype: f32, shape: [2], fill: 1}\n"
               "free: {type: Free, in: b}\n"
               "l: {type: Loop, count: 3, nodes: {s: {type: Summary, in: b, buffer: b},\n"
               "    w: {type: Write, path: out.bin, in: s.sums}}}\n";
    ck_assert_str_eq(output_of(nodes, "test", _i), "020000000400000008000000");
}

START_TEST(a_later_result_leaves_its_loop)
{
    save_inputs();
    const char *nodes = "l: {type: Loop, count: 2, nodes: {\n"
                        "  x: {type: Read, path: in.bin, stored: f32, shape: [4], frames: 2},\n"
                        "  s: {type: Summary, in: x}}}\n" WRITE("s.sums");
    // The second block is 10 17 1 8, 15 22 6 13.
    ck_assert_str_eq(output_of(nodes, "test", _i), "2400000038000000");
}

// The check cannot tell any result then, but goes on through all its passes.
START_TEST(a_missing_file_fails_only_the_run)
{
    const char *nodes =
        (size_t)_i < LW_COUNT(readers)
            ? joined(SUMMARY, readers[_i])
            : "l: {type: Loop, count: 2, nodes: {x: {type: Read, path: in.bin, stored: f32},\n"
              "  s: {type: Summary, in: x}}}\n" WRITE("s.sums");
    save_inputs();
    ck_assert_int_eq(remove("in.bin"), 0);
    struct lw_ledger *ledger = &run_nodes(nodes, "cpu", false)->executor.ledger;
    ck_assert_uint_eq(ledger->error_count, 1);
    assert_contains(lw_cluster_source(ledger->errors[0]), "in.bin");
}

START_TEST(an_empty_result_does_not_drop_the_others_in_silence)
{
    save_inputs();
    const char *nodes = "x: {type: Read, path: in.bin, stored: f32, block: 7}\n"
                        "s: {type: Trimmed, in: x}\n" WRITE("s.sums");
    struct lw_ledger *ledger = &run_nodes(nodes, "test", _i)->executor.ledger;
    ck_assert_uint_eq(ledger->error_count, 0);
    ck_assert_uint_eq(ledger->warning_count, 1);
    assert_contains(lw_cluster_source(&ledger->warnings[0].first),
                    "dropped the last 1 sample of 'in.bin'");
}

static const char *const mistakes[][2] = {
    {SUMMARY WRITE("s.sum"), "Summary 's' has the results 'doubled', 'sums', 'any'"},
    {SUMMARY WRITE("s.sum"), "did you mean 'sums'?"},
    {SUMMARY WRITE("x.sums"), "Read 'x' has no named outputs"},
    {SUMMARY WRITE("s, when: s.sums"), "takes a single value, but 's.sums' is i32"},
    {SUMMARY "f: {type: Select, in: [s, s.sums]}", "'s.sums' is i32"},
    {READ "s: {type: Unstated, in: x}", "its type does not state the result 'sums'"},
};

START_TEST(messages_name_the_result)
{
    save_inputs();
    struct result result = check_nodes(mistakes[_i][0]);
    ck_assert(!result.checked.can_run);
    assert_contains(result.messages, mistakes[_i][1]);
}

START_TEST(a_result_that_is_not_given_fails_the_run)
{
    save_inputs();
    struct lw_run *run = run_nodes(READ "s: {type: Ungiven, in: x}\n" WRITE("s.any"), "cpu", false);
    struct lw_ledger *ledger = &run->executor.ledger;
    ck_assert_uint_eq(ledger->error_count, 1);
    assert_contains(lw_cluster_source(ledger->errors[0]), "does not give the result");
}

START_TEST(the_diagram_and_the_reference_show_each_result)
{
    save_inputs();
    struct lw_sheet sheet;
    lw_sheet_open(&sheet, check_nodes(SUMMARY WRITE("s.sums")).checked.graph, false);
    lw_sheet_link(&sheet);
    ck_assert_str_eq(sheet.links.items[sheet.links.count - 1].from->name, "sums");
    lw_sheet_arrange(&sheet);
    lw_sheet_dig_tunnels(&sheet);
    assert_contains(lw_sheet_dot(&sheet), "any: bool");

    json_t *type = lw_describe_type(types[0]);
    const json_t *second = json_array_get(json_object_get(type, "results"), 1);
    ck_assert_str_eq(json_string_value(json_object_get(second, "key")), "sums");
    json_decref(type);
}

void add_tests(TCase *tests)
{
    test_registry = &registry;
    tcase_add_loop_test(tests, each_result_reaches_its_readers, 0, LW_COUNT(readers));
    tcase_add_loop_test(tests, the_written_out_graph_names_the_results, 0, LW_COUNT(readers));
    tcase_add_loop_test(tests, a_later_result_sees_what_a_carried_buffer_held, 0, 2);
    tcase_add_loop_test(tests, a_later_result_leaves_its_loop, 0, 2);
    tcase_add_loop_test(tests, a_missing_file_fails_only_the_run, 0, LW_COUNT(readers) + 1);
    tcase_add_loop_test(tests, an_empty_result_does_not_drop_the_others_in_silence, 0, 2);
    tcase_add_loop_test(tests, messages_name_the_result, 0, LW_COUNT(mistakes));
    tcase_add_test(tests, a_result_that_is_not_given_fails_the_run);
    tcase_add_test(tests, the_diagram_and_the_reference_show_each_result);
}
