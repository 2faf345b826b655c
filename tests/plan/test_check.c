#include <unistd.h>

#include "check/relations.h"
#include "plan/fixture.h"

#define PLAN(keys)                                       \
    "plan: {type: InitLibrary, device: gpu, " keys "}\n" \
    "unplan: {type: ReleaseLibrary, in: plan}\n"
#define SECOND_DEVICE "gpu2: {type: InitDevice}\nclose2: {type: ReleaseDevice, in: gpu2}\n"
#define INTO_B READ_X DEVICE BUFFER("b", "[8, 8]") "down: {type: Download, in: x, buffer: b}\n"

// Each has exactly one mistake.
static const struct {
    const char *nodes, *message;
} mistakes[] = {
    // What would give other numbers than its author expects.
    {READ_BLOCKS
     "a: {type: Accumulate, in: x}\nf: {type: Formula, in: x, inputs: {m: a}, expr: x - m}",
     "would get only the last block of 'x'"},
    {INTO_B "w: {type: Write, in: b, path: y.npy}", "gives its fill, and not what 'down' writes"},
    {READ_X DEVICE BUFFER("b", "64") "l: {type: Loop, count: 2, nodes: {down: {type: Download, in: "
                                     "x, buffer: b}, up: {type: Upload, in: b}}}",
     "gives what the previous iteration left"},
    {"x: {type: Read, path: x.bin, stored: c64, shape: 2}\n" DEVICE BUFFER(
         "b", "[2, 32]") "down: {type: Download, in: x, buffer: b}",
     "would scramble its axes"},

    // Wires and cycles.
    {DEVICE "f: {type: FFT, in: gpu}", "g.yaml:5:22: error: FFT 'f': 'in' takes an array"},
    {READ_X "l: {type: Loop, nodes: {f: {type: FFT, in: x}}}\ng: {type: FFT, in: l}",
     "name the node inside the loop"},
    {INTO_B "f: {type: FFT, in: down, buffer: down}", "write 'buffer: b'"},
    {"f: {type: FFT, in: f}", "FFT 'f' is wired to itself"},
    {"a: {type: Fail, error: c}\nb: {type: Fail, error: a}\nc: {type: Fail, error: b}",
     "this wire puts 'b' after 'a'"},
    {"l: {type: Loop, nodes: {a: {type: Fail, error: l}}}", "one holds the other"},
    {"l: {type: Loop, nodes: {a: {type: Fail}, c: {type: Fail, error: b}}}\n"
     "b: {type: Fail, error: a}",
     "'c' in Loop 'l'"},
    {READ_X "up: {type: Upload, in: x}", "'x' is already on the host"},
    {INTO_B "again: {type: Download, in: down}", "'down' is already on a device"},

    // What may stand in a loop.
    {"l: {type: Loop, nodes: {gpu: {type: InitDevice}}}\nclose: {type: ReleaseDevice, in: gpu}",
     "acquired once, outside any loop"},
    {"gpu: {type: InitDevice}\nl: {type: Loop, nodes: {close: {type: ReleaseDevice, in: gpu}}}",
     "released once, outside any loop"},
    {READ_BLOCKS "gpu: {type: InitDevice, error: x}\nclose: {type: ReleaseDevice, in: gpu}",
     "this block source implies a loop"},
    {READ_BLOCKS "l: {type: Loop, count: 2, nodes: {w: {type: Write, in: x, path: y.npy}}}",
     "may only be in an outermost one"},
    {"o: {type: Loop, nodes: {i: {type: Loop, nodes: {" READ_BLOCKS " }}}}",
     "Read 'x' stands in the inner loop 'i'"},
    {"f: {type: Fail, message: at $(iteration)}", "no value outside a loop"},

    // Conditions and state.
    {READ_X "f: {type: FFT, in: x, when: x}", "'when' takes a single value, but 'x' is c64 [8, 8]"},
    {"l: {type: Loop, until: f, nodes: {f: {type: Fail}}}", "'until' takes an array"},
    {READ_X "l: {type: Loop, count: 2, when: f, nodes: {f: {type: Reduce, in: x, axis: all}}}",
     "one holds the other"},
    {READ_X "l: {type: Loop, count: 2, nodes: {f: {type: GEMM, a: x, b: f}}}",
     "pass it through a Feedback"},
    {READ_X "f: {type: Feedback, in: g, initial: x}\ng: {type: FFT, in: f}",
     "it stands in no loop"},
    {READ_X "l: {type: Loop, count: 2, nodes: {f: {type: Feedback, in: g, initial: x}, g: {type: "
            "Convert, in: f, dtype: c128}}}",
     "Feedback 'f': 'g' is c128 [8, 8], but 'initial' is c64 [8, 8]"},
    {READ_X "y: {type: Convert, in: x, dtype: c128}\ns: {type: Select, in: [x, y]}",
     "give them one dtype"},
    {READ_X
     "l: {type: Loop, count: 2, nodes: {a: {type: Accumulate, in: x}, f: {type: FFT, in: a}}}",
     "no value until the loop ends"},
    {READ_BLOCKS "a: {type: Accumulate, in: x, op: max}", "complex numbers have no order"},

    // Devices.
    {INTO_B SECOND_DEVICE "f: {type: FFT, in: down, device: gpu2}", "'f' has two devices"},
    {READ_X DEVICE SECOND_DEVICE "f: {type: FFT, in: x}\ng: {type: FFT, in: f, device: gpu}",
     "'in: f' is on 'device', but 'device: gpu' is on 'gpu'"},
    {"gpu: {type: InitDevice, device: [cpu, cdua]}\nclose: {type: ReleaseDevice, in: gpu}",
     "did you mean 'cuda'"},

    // Buffers.
    {INTO_B "f: {type: Convert, in: down, dtype: c128, buffer: b}",
     "its result is c128 [8, 8], but the buffer 'b' is c64 [8, 8]"},
    {INTO_B "other: {type: Download, in: x, buffer: b}", "no wire puts them in order"},
    {INTO_B "f: {type: FFT, in: down, buffer: b}\ng: {type: GEMM, a: down, b: f}",
     "GEMM 'g' needs the value of 'down', but 'f' has replaced it"},
    {INTO_B "s: {type: Synchronize, in: down}\nf: {type: FFT, in: s, buffer: b}\n"
            "g: {type: GEMM, a: s, b: f}",
     "needs the value of 'down'"},
    {INTO_B "w: {type: Write, in: b, error: down, path: y.npy}",
     "wire from that node, such as 'down'"},
    {INTO_B "f: {type: FFT, in: b, error: down}", "needs the value of 'b'"},
    {INTO_B "l: {type: Loop, count: 2, nodes: {f: {type: FFT, in: down, buffer: b}}}",
     "wired into that loop from outside"},
    {DEVICE BUFFER("b", "8") "s: {type: Synchronize, in: b}\n"
                             "l: {type: Loop, count: 2, nodes: {f: {type: FFT, in: s, buffer: b}}}",
     "wired into that loop from outside"},
    {DEVICE BUFFER("b", "8") "l: {type: Loop, count: 2, nodes: {f: {type: FFT, in: b, buffer: b}, "
                             "g: {type: FFT, in: f, buffer: b}}}\nh: {type: FFT, in: f}",
     "'h' needs the value of 'f'"},
    {DEVICE "b: {type: Allocate, device: gpu, dtype: u8, shape: 1, fill: 256}\n"
            "free: {type: Free, in: b}",
     "u8 cannot hold this fill"},
    {DEVICE "b: {type: Allocate, device: gpu, dtype: f32, shape: 1, fill: 1j}\n"
            "free: {type: Free, in: b}",
     "f32 cannot hold this fill"},
    {DEVICE BUFFER("b", "[2147483648, 1073741824]"), "overflows 63 bits"},

    // Releases.
    {"gpu: {type: InitDevice}", "no ReleaseDevice is wired to it"},
    {DEVICE "again: {type: ReleaseDevice, in: gpu}", "released twice, by 'close' and by 'again'"},
    {INTO_B "f: {type: FFT, in: down, error: free_b}", "gives back 'b' before FFT 'f' has used it"},
    {READ_X DEVICE "f: {type: FFT, in: x, error: close}", "a device must outlive"},
    {READ_X DEVICE PLAN("size: 8, batch: 8") "f: {type: FFT, in: x, library: plan, error: unplan}",
     "gives back 'plan' before FFT 'f'"},
    {"gpu: {type: InitDevice}\nclose: {type: ReleaseDevic, in: gpu}", "'ReleaseDevice'"},

    // Words that are no misspellings.
    {READ_X "f: {type: FFT, in: x, when: x > 0}", "a Formula computes one"},
    {READ_X "f: {type: Formula, in: x, expr: x - m}", "wire it under 'inputs'"},
    {READ_X "f: {type: Formula, in: x, expr: x - mean(x)}", "wire in a Reduce"},
    {READ_X "f: {type: Formula, in: x, expr: e ** x}", "write exp(...)"},
    {READ_X "f: {type: Formula, in: x, expr: 'x[0]'}", "a Slice node"},
    {READ_X "f: {type: Formula, in: x, expr: x if x else 1}", "where(condition"},
    {READ_X "f: {type: ifft, in: x}", "write 'type: FFT, inverse: true'"},
    {READ_X "f: {type: Convert, in: x, dtype: f8}", "NumPy's 'f8' is 'f64'"},
    {INTO_B "up: {type: Upload, in: down, buffer: b}", "Download is what fills a buffer"},

    // FFT.
    {READ_X DEVICE PLAN("kind: blas") "f: {type: FFT, in: x, library: plan}", "is of kind blas"},
    {DEVICE PLAN("kind: blas, size: 8"), "'size' belongs to kind fft"},
    {DEVICE PLAN("kind: fft"), "needs 'size'"},
    {READ_X DEVICE PLAN("size: 8, batch: 4") "f: {type: FFT, in: x, library: plan}",
     "set 'batch: 8' in 'plan'"},
    {READ_X DEVICE PLAN("size: 8, batch: 8") "f: {type: FFT, in: x, library: plan, dims: 2}",
     "'dims' contradicts the library 'plan'"},
    {"x: {type: Read, path: x.bin, stored: f32, shape: 8}\n" DEVICE PLAN(
         "size: 8, batch: 16") "f: {type: FFT, in: x, library: plan}",
     "the plan 'plan' takes c64"},
    {"x: {type: Read, path: x.bin, stored: i16, shape: 8}\n" DEVICE PLAN(
         "transform: r2c, size: 8, batch: 32") "f: {type: FFT, in: x, library: plan}",
     "put a Convert to f32 before it"},
    {READ_X "f: {type: FFT, in: x, size: 16}", "FFT never pads"},
    {READ_X "f: {type: FFT, in: x, dims: 3}", "the last 3 axes"},
    {READ_X "f: {type: FFT, in: x, real: true}", "takes real input"},
    {READ_X "f: {type: FFT, in: x, real: true, inverse: true}", "needs 'size'"},
    {READ_X "f: {type: FFT, in: x, real: true, inverse: true, size: 16}", "end in [9]"},

    // GEMM.
    {READ_X "y: {type: Read, path: x.bin, stored: c64, shape: 4}\ng: {type: GEMM, a: x, b: y}",
     "the first has 8 columns and the second 16 rows"},
    {READ_X "y: {type: Convert, in: x, dtype: c128}\ng: {type: GEMM, a: x, b: y}",
     "'x' is c64 and 'y' is c128"},
    {READ_X "g: {type: GEMM, a: x, b: x, beta: 1}", "'c', which is not wired"},
    {READ_X "y: {type: Read, path: x.bin, stored: c64, shape: 4}\n"
            "g: {type: GEMM, a: x, b: x, c: y, beta: 1}",
     "'y' is [16, 4], but the product is [8, 8]"},
    {"x: {type: Read, path: x.bin, stored: f64, shape: 8}\ng: {type: GEMM, a: x, b: x, alpha: 1j}",
     "'alpha' is complex"},

    // Files.
    {READ_X "w: {type: Write, in: x, path: ./x.bin}", "the same file that Read 'x' reads"},
    {READ_X "v: {type: Write, in: x, path: y.npy}\nw: {type: Write, in: x, path: .//y.npy}",
     "the same file that Write 'v' writes"},
    {READ_X "v: {type: Write, in: x, path: '-'}\nw: {type: Write, in: x, path: '-'}",
     "the same file that Write 'v' writes"},
};

START_TEST(a_mistake_is_reported_once)
{
    struct result result = check_nodes(mistakes[_i].nodes);
    assert_contains(result.messages, mistakes[_i].message);
    ck_assert(!result.checked.can_run);
    size_t errors = 0;
    LW_EACH (diagnostic, result.diagnostics.list)
        errors += diagnostic->severity == LW_SEVERITY_ERROR && diagnostic->at.line > 0;
    ck_assert_msg(errors == 1, "%s", result.messages);
}

START_TEST(a_loop_with_no_end_is_warned_of)
{
    struct result result =
        check_nodes(READ_X "l: {type: Loop, nodes: {w: {type: Write, in: x, path: y.npy}}}");
    assert_contains(result.messages, "has no end of its own");
    ck_assert(result.checked.can_run);
    ck_assert_uint_eq(result.diagnostics.list.count, 1);
}

START_TEST(unrelated_mistakes_are_all_reported_in_the_order_of_the_file)
{
    struct result result = check_nodes(READ_X "z: {type: FFT, in: x, size: 3}\n"
                                              "gpu: {type: InitDevice}\na: {type: Fail, error: a}");
    ck_assert_uint_eq(result.diagnostics.list.count, 3);
    for (size_t i = 0; i < 3; i++)
        ck_assert_int_eq(result.diagnostics.list.items[i].at.line, 4 + (int)i);
}

START_TEST(a_link_to_an_input_is_the_same_file)
{
    ck_assert_int_eq(symlink("x.bin", "link.bin"), 0);
    assert_contains(check_nodes(READ_X "w: {type: Write, in: x, path: link.bin}").messages,
                    "the same file");
    ck_assert(check_nodes(READ_X "v: {type: Write, in: x, path: /dev/null, format: raw}\n"
                                 "w: {type: Write, in: x, path: /dev/null, format: raw}")
                  .checked.can_run);
}

START_TEST(a_plan_is_held_against_its_buffer_without_the_data)
{
    struct result result =
        check_nodes("x: {type: Read, path: absent.npy}\n" DEVICE BUFFER("b", "[4, 8]")
                        PLAN("size: 8, batch: 5") "down: {type: Download, in: x, buffer: b}\n"
                                                  "f: {type: FFT, in: down, library: plan}");
    ck_assert_uint_eq(result.diagnostics.data_errors, 1);
    assert_contains(result.messages, "a batch of 4");
}

START_TEST(only_an_output_for_the_result_of_a_loop_stops_the_start)
{
    struct result result = check_nodes(READ_X "w: {type: Write, in: x, path: absent/y.npy}");
    ck_assert_uint_eq(result.diagnostics.data_errors, 1);
    ck_assert(result.checked.can_run);
    ck_assert(!check_nodes(READ_X "l: {type: Loop, nodes: {f: {type: FFT, in: x}}}\n"
                                  "w: {type: Write, in: f, path: absent/y.npy}")
                   .checked.can_run);
}

// The nodes' types in the order that they run, each after a dot for every loop round it.
static const char *outline(const char *nodes)
{
    struct result result = check_nodes(nodes);
    ck_assert_msg(result.checked.can_run, "%s", result.messages);
    const char *text = "";
    LW_EACH (node, result.checked.order) {
        int depth = 0;
        for (const struct lw_node *loop = (*node)->loop; loop; loop = loop->loop)
            depth++;
        text = lw_arena_format(test_arena, "%s%s%.*s%s", text, *text ? " " : "", depth, "....",
                               (*node)->type->name);
    }
    return text;
}

static const struct {
    const char *nodes, *outline;
} expansions[] = {
    {READ_BLOCKS "f: {type: FFT, in: x}\nw: {type: Write, in: f, path: y.npy}",
     "InitDevice InitLibrary Allocate Loop .Read .Download .FFT .Upload .Write Free "
     "ReleaseLibrary ReleaseDevice"},
    {"x: {type: Read, path: x.bin, stored: i16}\nf: {type: FFT, in: x}",
     "InitDevice Allocate InitLibrary Allocate Allocate Read Download Convert FFT Free Free "
     "Free ReleaseLibrary ReleaseDevice"},
    {READ_X "l: {type: Loop, nodes: {g: {type: GEMM, a: x, b: x}}}\n"
            "w: {type: Write, in: g, path: y.npy}",
     "InitDevice Allocate InitLibrary Allocate Read Download Loop .GEMM Upload Write Free Free "
     "ReleaseLibrary ReleaseDevice"},
    {DEVICE BUFFER("b", "8") "l: {type: Loop, nodes: {a: {type: Copy, in: b, buffer: b, error: w}, "
                             "w: {type: Write, in: b, path: y.npy}}}",
     "InitDevice Allocate Loop .Upload .Write .Copy Free ReleaseDevice"},
    {READ_BLOCKS "w: {type: Write, in: x, path: y.npy}", "Loop .Read .Write"},
    {READ_BLOCKS "a: {type: Accumulate, in: x}\nb: {type: Accumulate, in: a}",
     "InitDevice Allocate Allocate Loop .Read .Download .Accumulate Accumulate Free Free "
     "ReleaseDevice"},
    {READ_BLOCKS "gpu: {type: InitDevice}\nclose: {type: ReleaseDevice, in: gpu, error: x}\n"
                 "after: {type: ClearError, error: close}\n"
                 "l: {type: Loop, count: 2, nodes: {f: {type: Fail, in: x}}}",
     "InitDevice Loop .Read .Loop ..Fail ReleaseDevice ClearError"},
};

START_TEST(the_short_form_is_written_out)
{
    ck_assert_str_eq(outline(expansions[_i].nodes), expansions[_i].outline);
}

START_TEST(an_inserted_node_never_takes_an_id_in_use)
{
    struct result result = check_nodes(READ_X "device: {type: FFT, in: x}\n"
                                              "x_download: {type: FFT, in: device}");
    ck_assert(result.checked.can_run);
    const struct lw_names *ids = &result.checked.graph->ids;
    ck_assert_int_eq(lw_node_role(lw_names_find(ids, "device_2")), LW_ROLE_INIT_DEVICE);
    ck_assert_int_eq(lw_node_role(lw_names_find(ids, "x_download_2")), LW_ROLE_DOWNLOAD);
}

START_TEST(fft_turns_seconds_into_hertz_and_back)
{
    struct result result =
        check_nodes("x: {type: Read, path: x.bin, stored: f32, rate: 256}\n"
                    "there: {type: FFT, in: x}\n"
                    "back: {type: FFT, in: there, inverse: true, real: true, size: 128}");
    const struct lw_node *there = lw_names_find(&result.checked.graph->ids, "there");
    const struct lw_node *back = lw_names_find(&result.checked.graph->ids, "back");
    ck_assert_str_eq(lw_axis_unit(there->inferred.array.axes[1]), "Hz");
    ck_assert_double_eq(lw_axis_step(there->inferred.array.axes[1]), 2);
    ck_assert_double_eq(lw_array_rate(&back->inferred.array), 256);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_mistake_is_reported_once, 0, LW_COUNT(mistakes));
    tcase_add_test(tests, a_loop_with_no_end_is_warned_of);
    tcase_add_test(tests, unrelated_mistakes_are_all_reported_in_the_order_of_the_file);
    tcase_add_test(tests, a_link_to_an_input_is_the_same_file);
    tcase_add_test(tests, a_plan_is_held_against_its_buffer_without_the_data);
    tcase_add_test(tests, only_an_output_for_the_result_of_a_loop_stops_the_start);
    tcase_add_loop_test(tests, the_short_form_is_written_out, 0, LW_COUNT(expansions));
    tcase_add_test(tests, an_inserted_node_never_takes_an_id_in_use);
    tcase_add_test(tests, fft_turns_seconds_into_hertz_and_back);
}
