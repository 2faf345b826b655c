"""The samples that fill no block go through as a short one, wherever the nodes can take it."""

import numpy as np
import pytest
import scipy.signal

from driver import assert_close, blocks, call, load, noise, save, save_graph, wide
from measuring import JOINED, TO_NPY, UNGROUPED, chain, lines, read, result

X = noise((2, 1000)) + 3
COPY = "copy: {type: Write, in: x, path: copy.npy, join: true}"


@pytest.fixture(params=["grouped", "ungrouped", "plain"])
def run(lw, request):
    def run(*nodes, **options):
        extra = [UNGROUPED] * (request.param == "ungrouped")
        return lw.run(lines(*nodes, *extra), *["--plain"] * (request.param == "plain"), **options)

    return run


def warnings_in(report):
    return [warning["source"].split("): ", 1)[1] for warning in report["warnings"]]


@pytest.mark.parametrize("block", [64, 999, 4096])
def test_a_copy_is_whole(run, block):
    report = run(read(f"block: {block}", x=X), chain("Formula, expr: 2 * x"), JOINED)
    assert np.array_equal(load(), 2 * X)
    assert report["warnings"] == [] and report["iterations"] == -(-1000 // block)


@pytest.mark.parametrize("dtype", ["f32", "i16", "bool"])
def test_reductions_see_every_sample_and_nothing_else(run, dtype):
    x = {"f32": X, "i16": -noise((2, 1000), "i16") - 1, "bool": np.ones((2, 1000), bool)}[dtype]
    cases = [(op, axis) for op in ("sum", "mean", "min", "max") for axis in (-1, "all")]
    nodes = [read("block: 96", x=x)]
    for i, (op, axis) in enumerate(cases):
        nodes += [
            f"r{i}: {{type: Reduce, in: x, op: {op}, axis: {axis}}}",
            f"a{i}: {{type: Accumulate, in: r{i}, op: {op}}}",
            f"w{i}: {{type: Write, in: a{i}, path: {i}.npy}}",
        ]
    assert run(*nodes)["warnings"] == []
    for i, (op, axis) in enumerate(cases):
        assert_close(load(i), getattr(wide(x), op)(None if axis == "all" else axis))


def test_each_block_has_its_own_result(run):
    run(read("block: 300", x=-X), chain("Reduce, op: argmax"), TO_NPY)
    assert load().tolist() == [part.argmax(1).tolist() for part in np.split(-X, [300, 600, 900], 1)]


def test_groups_of_a_mean_weigh_their_blocks(run):
    run(read("block: 300", x=X), chain("Reduce, op: mean", "Accumulate, every: 2"), TO_NPY)
    assert_close(load(), [wide(X[:, :600]).mean(1), wide(X[:, 600:]).mean(1)])


@pytest.mark.parametrize("block", [64, 96, 320, 2048])
def test_welch_is_scipys_in_any_block(run, block):
    source = read(f"rate: 8, block: {block}, overlap: 32", x=X)
    steps = "Frame, size: 64, overlap: 32", "Spectrum", "Reduce, op: mean, axis: -2", "Accumulate"
    report = run(source, chain(*steps), TO_NPY)
    assert_close(load(), scipy.signal.welch(wide(X), 8, nperseg=64, detrend=False)[1])
    assert "dropped the last 8 samples" in warnings_in(report)[0]


def test_a_slice_keeps_its_step_to_the_end(run):
    for length in 97, 98, 99, 100:
        x = X[:, :length]
        assert (
            run(read("block: 32", x=x), chain("Slice, start: 2, step: 4"), JOINED)["warnings"] == []
        )
        assert np.array_equal(load(), x[:, 2::4])


def test_a_difference_across_the_seams(run):
    steps = "Slice, stop: 64", "Slice, in: x, start: 1", "Formula, inputs: {z: step1}, expr: x - z"
    run(read("block: 65, overlap: 1", x=X), chain(*steps), JOINED)
    assert np.array_equal(load(), np.diff(X))


def test_beams_are_formed_to_the_end(run):
    weights = read(name="w", w=(w := noise((3, 2))))
    run(read("block: 64", x=X), weights, "y: {type: GEMM, a: w, b: x}", JOINED)
    assert_close(load(), w @ wide(X))


def test_frames_are_each_transformed(run):
    x = noise((10, 16))
    run(read("frames: 4", x=x), chain("FFT", "Reduce, op: mean, axis: 0", "Accumulate"), TO_NPY)
    assert_close(load(), np.fft.rfft(wide(x)).mean(0))


@pytest.mark.parametrize("length", [1000, 1024])
def test_two_sources_end_with_the_shorter(run, length):
    nodes = read("block: 64", x=np.resize(X.T, (length, 2)).T), read("block: 64", "z", z=X[:, :990])
    report = run(*nodes, chain("Formula, inputs: {z: z}, expr: x + z"), JOINED)
    assert np.array_equal(load(), 2 * X[:, :990])
    assert warnings_in(report) == [
        f"found nothing in 'z' to pair with {length - 990} samples of 'x.npy'"
    ]


WHOLE = blocks(wide(X), 64)


@pytest.mark.parametrize(
    ("steps", "want"),
    [
        (["FFT", "Accumulate"], np.fft.rfft(WHOLE).mean(0)),
        (
            ["FFT", "Accumulate, every: 4, op: sum", "Accumulate, op: sum"],
            np.fft.rfft(WHOLE).sum(0),
        ),
        (["Accumulate"], WHOLE.mean(0)),
        (["Reduce", "Accumulate"], WHOLE.sum(-1).mean(0)),
        (["Window, window: rect", "Reduce"], WHOLE.sum(-1)),
        (["Formula, expr: x * index(-1)", "Reduce"], WHOLE @ np.arange(64)),
        (["Slice, start: -1", "Reduce"], WHOLE[..., -1]),
        (["Pad, after: 1", "Reduce", "Reduce, in: x", "Select, in: [step2, step3]"], WHOLE.sum(-1)),
        (["Label"], WHOLE),
    ],
)
def test_a_branch_that_needs_whole_blocks_leaves_it_out(run, steps, want):
    nodes = read("block: 64", x=X), chain(*steps), TO_NPY
    report = run(*nodes)
    assert_close(load(), want)
    assert (report["iterations"], warnings_in(report)) == (
        15,
        ["dropped the last 40 samples of 'x.npy'"],
    )
    report = run(*nodes, COPY)
    assert_close(load(), want)
    assert np.array_equal(load("copy"), X)
    assert "dropped the last 40 samples of 'x.npy' at " in warnings_in(report)[0]


def test_an_inner_loop_is_left_out_whole(run):
    inner = "top: {type: Reduce, in: x, op: max, axis: all}, "
    inner += "done: {type: Formula, in: top, expr: x > 0}"
    loop = f"l: {{type: Loop, until: done, nodes: {{{inner}}}}}"
    run(read("block: 64", x=X), loop, "write: {type: Write, in: top, path: y.npy}", COPY)
    assert_close(load(), WHOLE.max((1, 2)))


def test_a_closing_pass_and_a_later_reader_get_whole_blocks(lw):
    steps = "Accumulate, every: 4", "Formula, inputs: {z: x}, expr: x - z"
    y = result(lw, read("block: 64", x=X), chain(*steps), TO_NPY, COPY)
    assert_close(y[-1], WHOLE[12:].mean(0) - WHOLE[-1])
    loop = f"l: {{type: Loop, nodes: {{{read('block: 64')}, {COPY}}}}}"
    assert_close(result(lw, loop, chain("Label"), TO_NPY), WHOLE[-1])


def test_a_limit_test_sees_the_last_sample(run):
    x = X.copy()
    x[1, -1] = 99
    test = "fail: {type: Fail, when: y, in: x, code: 5001}"
    steps = "Reduce, op: max, axis: all", "Formula, expr: x > 50"
    assert run(read("block: 64", x=x), chain(*steps), test, status=1)["error"]["code"] == 5001


@pytest.mark.parametrize("length", [1, 5, 64, 1000])
def test_a_pipe_ends_in_a_short_block(run, length):
    source = "x: {type: Read, path: '-', stored: f32, interleaved: 2, block: 64}"
    x = X[:, :length]
    run(source, chain("Reduce, op: mean", "Accumulate"), TO_NPY, COPY, stdin=x.T.tobytes())
    assert np.array_equal(load("copy"), x)
    assert_close(load(), wide(x).mean(1))


def test_print_and_numbered_files_hold_only_the_samples(mock):
    outputs = "p: {type: Print, in: x}\nw: {type: Write, in: x, path: $(iteration).npy, join: true}"
    mock.run(lines(read("block: 3", x=np.arange(8).reshape(2, 4)), outputs))
    assert mock.done.stdout.decode().endswith("(iteration 1):\n[[3],\n [7]]\n")
    assert load(1).tolist() == [[3], [7]]


@pytest.mark.parametrize(("tail", "length"), [("drop", 960), ("pad", 1024)])
def test_the_key_still_decides(mock, tail, length):
    mock.run(lines(read(f"block: 64, tail: {tail}", x=X), COPY))
    assert load("copy").shape == (2, length)


def test_only_a_graph_that_takes_no_short_block_is_warned_of_no_iteration():
    save(x=X)
    for nodes, warns in (COPY, False), (lines(chain("FFT"), TO_NPY), True):
        said = call("check", save_graph(lines(read("block: 4096"), nodes))).stderr
        assert ("there will be no iteration" in said) == warns


def test_the_loop_stays_grouped_and_fused(mock):
    steps = "Formula, expr: x * exp(-2j * pi * coord)", "Reduce, op: mean", "Accumulate"
    report = mock.run(lines(read("rate: 8, block: 16", x=X), chain(*steps), TO_NPY))
    assert report["loops"]["loop"]["grouped"] > 1
    assert "step1 + step2 (fused)" in call("explain", "g.yaml", "--device", "test").stdout.decode()
