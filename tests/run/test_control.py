"""when, until, Select, Feedback and Accumulate."""

import numpy as np
import pytest

from driver import DTYPES, assert_close, load, noise, save, save_graph, wide

ROWS = "x: {type: Read, path: x.npy, frames: 1}\nflag: {type: Read, path: flag.npy, frames: 1}\n"
FLAGS = np.array([0, 1, 1, 0, 0, 1, 0, 1, 1, 1, 0, 0, 0, 1, 0], bool)


@pytest.fixture(params=[[], ["--plain"]], ids=["optimised", "plain"])
def mode(request):
    return request.param


@pytest.fixture
def x():
    save(x=(x := noise((len(FLAGS), 3), "f64")), flag=FLAGS)
    return x


def test_a_case_structure(lw, mode, x):
    report = lw.run(ROWS + """
up:    {type: Formula, in: x, expr: x + 100, when: flag}
twice: {type: Formula, in: up, expr: 2 * x}
pick:  {type: Select, in: [twice, x]}
write: {type: Write, in: pick, path: y.npy}
some:  {type: Write, in: twice, path: some.npy}""", *mode)  # fmt: skip
    assert_close(load()[:, 0], np.where(FLAGS[:, None], 2 * (x + 100), x))
    assert_close(load("some")[:, 0], 2 * (x[FLAGS] + 100))
    assert report["nodes"]["twice"] == {"runs": 7, "skipped": 8}


@pytest.mark.parametrize(
    "value, truth", [(-0.0, False), (np.nan, True), (1j, True), (np.int64(1 << 40), True)]
)
def test_any_dtype_is_a_condition(mock, value, truth):
    save(x=np.array([[value]]))
    mock.run("x: {type: Read, path: x.npy}\ntrip: {type: Fail, when: x}", status=int(truth))


def test_a_skipped_node_hands_on_its_cluster_and_an_absent_condition_is_false(mock):
    report = mock.run("""
        no:     {type: Constant, value: 0}
        absent: {type: Constant, value: 1, when: no}
        never:  {type: Fail, code: 5001, when: absent}
        trip:   {type: Fail, code: 5002, error: never}
        idle:   {type: ClearError, error: trip, when: no}
        loop:   {type: Loop, count: 3, when: no, nodes: {inner: {type: Fail}}}
        """, status=1)  # fmt: skip
    assert (report["error"]["code"], report["iterations"]) == (5002, 0)


def test_a_limit_test_ends_the_run_at_its_iteration(lw, mode, x):
    report = lw.run(ROWS + """
late:  {type: Formula, in: flag, expr: x and iteration > 2}
trip:  {type: Fail, when: late, message: block $(iteration)}
copy:  {type: Copy, in: x}
write: {type: Write, in: copy, error: trip, path: y.npy}""", *mode, status=1)  # fmt: skip
    assert report["error"]["source"].endswith("iteration 5: block 5")
    np.testing.assert_array_equal(load("y.partial")[:, 0], x[:5])


def test_nothing_after_until_reaches_an_output(lw, mode, x):
    report = lw.run("""
        loop:
          type: Loop
          until: done
          nodes:
            x:    {type: Read, path: x.npy, frames: 1}
            done: {type: Formula, expr: iteration == 11}
            copy: {type: Copy, in: x}
            sum:  {type: Accumulate, in: x, op: sum}
            each: {type: Write, in: copy, path: each.npy}
        last:  {type: Write, in: copy, path: last.npy}
        write: {type: Write, in: sum, path: y.npy}""", *mode)  # fmt: skip
    assert (report["iterations"], report["warnings"]) == (12, [])
    np.testing.assert_array_equal(load("each")[:, 0], x[:12])
    np.testing.assert_array_equal(load("last")[0], x[11])
    assert_close(load()[0], x[:12].sum(0))


def test_feedback_delays_and_holds(lw, mode, x):
    lw.run(ROWS + """
start: {type: Constant, value: [[7, 8, 9]], dtype: f64}
some:  {type: Copy, in: x, when: flag}
held:  {type: Feedback, in: some, initial: start}
write: {type: Write, in: held, path: y.npy}""", *mode)  # fmt: skip
    want = [[7, 8, 9]]
    for row, flag in zip(x[:-1], FLAGS, strict=False):
        want.append(row if flag else want[-1])
    np.testing.assert_array_equal(load()[:, 0], want)


def test_two_registers_swap_and_an_inner_loop_starts_afresh(lw, mode):
    lw.run("""
        zero: {type: Constant, value: 0, dtype: i64}
        outer:
          type: Loop
          count: 4
          nodes:
            seed:  {type: Formula, expr: iteration + 1}
            write: {type: Write, in: next, path: y.npy}
            inner:
              type: Loop
              until: large
              nodes:
                a:     {type: Feedback, in: b, initial: zero}
                b:     {type: Feedback, in: next, initial: seed}
                next:  {type: Formula, inputs: {a: a, b: b}, expr: a + b}
                large: {type: Formula, in: next, expr: x > 100}""", *mode)  # fmt: skip
    assert load().tolist() == [144, 110, 102, 136]


def test_a_recursive_filter(lw, mode, x):
    lw.run("""
        x:     {type: Read, path: x.npy, frames: 1}
        level: {type: Feedback, in: next, initial: x}
        next:  {type: Formula, in: x, inputs: {y: level}, expr: 0.75 * y + 0.25 * x}
        write: {type: Write, in: next, path: y.npy}""", *mode)  # fmt: skip
    want = [x[0]]
    for row in x[1:]:
        want.append(0.75 * want[-1] + 0.25 * row)
    assert_close(load()[:, 0], np.array(want))


def test_accumulate_of_every_dtype(lw):
    nodes, wanted = [], {}
    for dtype in DTYPES:
        save(**{dtype: (x := noise((9, 5), dtype))})
        nodes.append(f"{dtype}: {{type: Read, path: {dtype}.npy, frames: 1}}")
        for op in ["mean", "sum"] if dtype[0] == "c" else ["mean", "sum", "min", "max"]:
            name = f"{op}_{dtype}"
            wanted[name] = getattr(np, op)(x, axis=0, keepdims=True)
            nodes.append(f"{name}: {{type: Accumulate, in: {dtype}, op: {op}}}")
            nodes.append(f"write_{name}: {{type: Write, in: {name}, path: {name}.npy}}")
    lw.run("\n".join(nodes))
    for name, want in wanted.items():
        assert load(name).dtype == want.dtype, name
        assert_close(load(name), want)


def test_a_total_has_double_precision(lw):
    save(x=np.array([1 << 24] + [1] * 100, "f4"))
    lw.run("""
        x:     {type: Read, path: x.npy, block: 1}
        sum:   {type: Accumulate, in: x, op: sum}
        write: {type: Write, in: sum, path: y.npy}""")
    assert load().tolist() == [(1 << 24) + 100]


def test_a_short_last_group_reaches_its_readers(lw, mode, x):
    report = lw.run("""
        loop:
          type: Loop
          nodes:
            x:      {type: Read, path: x.npy, frames: 1}
            flag:   {type: Read, path: flag.npy, frames: 1}
            gain:   {type: Constant, value: 10, dtype: f64}
            mean:   {type: Accumulate, in: x, every: 3, when: flag}
            scaled: {type: Formula, in: mean, inputs: {g: gain}, expr: g * x}
            peak:   {type: Accumulate, in: scaled, op: max}
            gains:  {type: Accumulate, in: gain, op: sum}
            means:  {type: Write, in: scaled, path: y.npy}
            blocks: {type: Write, in: x, path: blocks.npy}
        top:   {type: Write, in: peak, path: peak.npy}
        total: {type: Write, in: gains, path: gains.npy}""", *mode)  # fmt: skip
    want = np.array([10 * x[FLAGS][i : i + 3].mean(0) for i in (0, 3, 6)])
    assert_close(load()[:, 0], want)
    assert_close(load("peak")[0], want.max(0))
    assert (len(load("blocks")), load("gains"), report["iterations"]) == (15, 150, 15)
    runs = [report["nodes"][name]["runs"] for name in ("gain", "mean", "scaled", "peak")]
    assert runs == [15, 7, 3, 3]


def test_a_short_group_leaves_a_guarded_call_but_enters_none(lw, mode, x):
    save_graph("""
        x:    {type: Input}
        gain: {type: Input}
        sum:  {type: Accumulate, in: x, op: sum, every: 4}
        more: {type: Formula, in: sum, inputs: {g: gain}, expr: g * x}
        y:    {type: Output, in: more}""", "sums.yaml")  # fmt: skip
    lw.run(ROWS + """
gain:  {type: Constant, value: 2}
call:  {type: Subgraph, file: sums.yaml, inputs: {x: x, gain: gain}, when: flag}
write: {type: Write, in: call, path: y.npy}
late:  {type: Accumulate, in: x, every: 100}
shut:  {type: Subgraph, file: sums.yaml, inputs: {x: late, gain: gain}, when: flag}
none:  {type: Write, in: shut, path: none.npy}""", *mode)  # fmt: skip
    assert_close(load()[:, 0], 2 * np.array([x[FLAGS][:4].sum(0), x[FLAGS][4:].sum(0)]))
    assert len(load("none")) == 0


def test_feedback_needs_its_initial_value_only_once(lw, mode, x):
    lw.run("""
        x:     {type: Read, path: x.npy, frames: 1}
        group: {type: Accumulate, in: x, op: sum, every: 4}
        zero:  {type: Formula, in: x, expr: 0 * x}
        total: {type: Feedback, in: next, initial: zero}
        next:  {type: Formula, in: group, inputs: {t: total}, expr: x + t}
        write: {type: Write, in: next, path: y.npy}""", *mode)  # fmt: skip
    assert_close(load()[:, 0], x.cumsum(0)[[3, 7, 11, 14]])


def test_a_closing_pass_uses_values_that_leave_the_loop_and_does_not_change_them(lw, mode):
    lw.run("""
        loop:
          type: Loop
          count: 3
          nodes:
            gain:   {type: Constant, value: 10}
            count:  {type: Feedback, in: next, initial: gain}
            next:   {type: Formula, in: count, expr: x + 1}
            sum:    {type: Accumulate, in: gain, op: sum, every: 2}
            scaled: {type: Formula, in: sum, inputs: {g: gain, n: count}, expr: g * x + n}
            write:  {type: Write, in: scaled, path: y.npy}
        gains:  {type: Write, in: gain, path: gain.npy}
        counts: {type: Write, in: count, path: count.npy}""", *mode)  # fmt: skip
    assert (load().tolist(), load("gain"), load("count")) == ([211, 112], 10, 12)


def test_a_loop_that_waits_on_an_absent_value_is_skipped(lw, mode):
    save(x=np.arange(1.0, 8))
    report = lw.run("""
        x:     {type: Read, path: x.npy, block: 1}
        mean:  {type: Accumulate, in: x, every: 3}
        write: {type: Write, in: next, path: y.npy}
        fit:
          type: Loop
          until: large
          nodes:
            guess: {type: Feedback, in: next, initial: mean}
            next:  {type: Formula, in: guess, expr: 2 * x}
            large: {type: Formula, in: next, expr: x > 100}""", *mode)  # fmt: skip
    assert load().ravel().tolist() == [128, 160, 112]
    assert report["nodes"]["fit"] == {"runs": 3, "skipped": 5}


def test_a_short_group_meets_the_rest_of_the_last_iteration(lw, mode, x):
    lw.run("""
        x:      {type: Read, path: x.npy, frames: 1}
        mean:   {type: Accumulate, in: x, every: 4}
        fives:  {type: Accumulate, in: x, op: sum, every: 5}
        inner:  {type: Loop, count: 2, nodes: {twice: {type: Formula, in: x, expr: 2 * x}}}
        all:    {type: Formula, in: x, inputs: {m: mean, t: twice}, expr: x + t - m}
        both:   {type: Formula, in: fives, inputs: {m: mean}, expr: x + m}
        some:   {type: Reduce, in: mean, axis: all}
        write:  {type: Write, in: all, path: y.npy}
        rarely: {type: Write, in: both, path: both.npy}
        blocks: {type: Write, in: x, when: some, path: blocks.npy}""", *mode)  # fmt: skip
    means = np.array([x[i : i + 4].mean(0) for i in (0, 4, 8, 12)])
    assert_close(load()[:, 0], 3 * x[[3, 7, 11, 14]] - means)
    assert_close(load("both")[:, 0], x[10:].sum(0)[None] + means[-1])
    np.testing.assert_array_equal(load("blocks")[:, 0], x[[3, 7, 11, 14]])


def test_an_error_of_the_closing_pass_can_be_cleared(mock, x):
    report = mock.run("""
        x:     {type: Read, path: x.npy, frames: 1}
        sum:   {type: Accumulate, in: x, every: 4}
        trip:  {type: Fail, in: sum}
        after: {type: Copy, in: x, error: trip}
        clear: {type: ClearError, error: after}""")
    assert report["nodes"]["trip"]["runs"] == 4


def test_a_failed_loop_has_no_closing_pass(lw, x):
    lw.run("""
        x:     {type: Read, path: x.npy, frames: 4, tail: error}
        mean:  {type: Accumulate, in: x, every: 2}
        write: {type: Write, in: mean, path: y.npy}""", status=1)  # fmt: skip
    assert_close(load("y.partial"), (wide(x[:4]) + x[4:8])[None] / 2)


def test_a_total_of_nothing_is_absent_and_the_old_file_is_pointed_out(mock):
    save(x=np.zeros((2, 1)), y=np.arange(3))
    mock.run("""
        x:     {type: Read, path: x.npy, frames: 1}
        sum:   {type: Accumulate, in: x, when: x}
        write: {type: Write, in: sum, path: y.npy}""")
    assert load().tolist() == [0, 1, 2]
    assert "warning 4: Write 'write'" in mock.done.stderr
    assert "'y.npy' is still an earlier run's" in mock.done.stderr


def test_accumulate_outside_a_loop_has_one_input(lw):
    x = noise((2, 3), "i16")
    assert_close(lw.apply("{type: Accumulate, in: x}", x=x), x, "f64")
