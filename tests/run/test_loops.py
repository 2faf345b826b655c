"""Loops give the results of one iteration after another, however they overlap."""

import numpy as np
import pytest

from driver import assert_close, blocks, load, noise, save, wide

SUM = """
gpu:   {type: InitDevice}
sum:   {type: Allocate, device: gpu, dtype: f64, shape: [3, 3], fill: 1}
free:  {type: Free, in: sum}
close: {type: ReleaseDevice, in: gpu}
"""


@pytest.fixture(params=[[], ["--plain"]], ids=["optimised", "plain"])
def mode(request):
    return request.param


def test_a_buffer_gives_what_the_previous_iteration_left(lw, mode):
    save(x=(x := noise((3, 2 * 25), "f64")))
    lw.run(SUM + """
loop:
  type: Loop
  nodes:
    x:      {type: Read, path: x.npy, block: 2}
    add:    {type: GEMM, a: x, b: x, op_b: t, c: sum, beta: 1, buffer: sum, error: before}
    before: {type: Write, in: sum, path: before.npy}
last: {type: Write, in: add, path: y.npy}""", *mode)  # fmt: skip
    sums = 1 + np.cumsum([0 * x @ x.T] + [block @ block.T for block in blocks(x, 2)], axis=0)
    assert_close(load("before"), sums[:-1])
    assert_close(load(), sums[-1])


def test_a_product_in_place_in_nested_loops(lw, mode):
    save(x=(x := noise((3, 3), "f64")))
    report = lw.run(SUM + """
x: {type: Read, path: x.npy}
outer:
  type: Loop
  count: 4
  nodes:
    inner: {type: Loop, count: 3, nodes: {times: {type: GEMM, a: sum, b: x, buffer: sum}}}
    write: {type: Write, in: times, path: y.npy}""", *mode)  # fmt: skip
    want = [np.ones((3, 3)) @ np.linalg.matrix_power(x, 3 * n) for n in range(1, 5)]
    assert_close(load(), np.array(want))
    assert (report["iterations"], report["nodes"]["times"]["runs"]) == (4, 12)


def test_a_skipped_step_leaves_its_buffer_alone(lw, mode):
    save(x=np.eye(3))
    lw.run(SUM + """
x: {type: Read, path: x.npy}
loop:
  type: Loop
  count: 5
  nodes:
    trip:  {type: Fail}
    add:   {type: GEMM, a: x, b: x, c: sum, beta: 1, buffer: sum, error: [trip, write]}
    clear: {type: ClearError, error: add}
    write: {type: Write, in: sum, path: y.npy}""", *mode)  # fmt: skip
    np.testing.assert_array_equal(load(), np.ones((5, 3, 3)))


def test_a_wire_out_of_a_loop_gives_the_last_value(lw, mode):
    save(x=(x := noise((2, 8 * 20), "c64")))
    report = lw.run("""
        loop:
          type: Loop
          nodes:
            x:   {type: Read, path: x.npy, block: 8}
            fft: {type: FFT, in: x}
        block: {type: Write, in: x, path: block.npy}
        write: {type: Write, in: fft, path: y.npy}""", "--iterations", "11", *mode)  # fmt: skip
    np.testing.assert_array_equal(load("block"), x[:, 80:88])
    assert_close(load(), np.fft.fft(wide(x[:, 80:88])))
    assert report["warnings"] == []


def test_a_loop_of_no_iterations_gives_no_value(lw, mode):
    save(x=np.eye(3), y=np.arange(3))
    report = lw.run(SUM + """
x:     {type: Read, path: x.npy}
never: {type: Loop, count: 0, nodes: {copy: {type: Copy, in: x}}}
write: {type: Write, in: copy, path: y.npy}
loop:
  type: Loop
  count: 2
  nodes:
    add:   {type: GEMM, a: copy, b: copy, c: sum, beta: 1, buffer: sum, error: still}
    empty: {type: Write, in: add, path: empty.npy}
    still: {type: Write, in: sum, path: still.npy}""", *mode)  # fmt: skip
    assert load().tolist() == [0, 1, 2]
    assert load("empty").shape == (0, 3, 3)
    np.testing.assert_array_equal(load("still"), np.ones((2, 3, 3)))
    emptied, left = (warning["source"] for warning in report["warnings"])
    assert "'empty'" in emptied and "'y.npy' is still an earlier run's" in left


def test_the_shorter_source_ends_the_loop_and_the_other_warns(mock, mode):
    save(a=noise((4 * 30,)), b=noise((4 * 13,)))
    report = mock.run("""
        a: {type: Read, path: a.npy, block: 4}
        b: {type: Read, path: b.npy, block: 4}""", *mode)  # fmt: skip
    assert report["iterations"] == 13
    (warning,) = report["warnings"]
    assert "'a'" in warning["source"]
    assert "68" in warning["source"]


def test_blocks_large_enough_for_threads(lw):
    save(x=(x := noise((40, 8192 * 13), "c64")))
    lw.run("""
        read:  {type: Read, path: x.npy, block: 8192}
        fft:   {type: FFT, in: read}
        write: {type: Write, in: fft, path: y.npy}""")
    assert_close(load(), np.fft.fft(wide(blocks(x, 8192))))
