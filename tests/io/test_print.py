import sys

import numpy as np
import pytest

from driver import call, save, save_graph


def printed(lw, x, read="", keys=""):
    save(x=x)
    lw.run(f"x: {{type: Read, path: x.npy, {read}}}\nprobe: {{type: Print, in: x, {keys}}}")
    return lw.done.stdout.decode()


@pytest.mark.parametrize(
    "x, want",
    [
        (np.float32(0.1), "probe: 0.1\n"),
        (np.array([1 - 2j, 0.5j]), "probe: [1-2j, 0+0.5j]\n"),
        (np.array([True, False]), "probe: [true, false]\n"),
        (np.zeros((2, 0), "u1"), "probe, u8 [2, 0]: []\n"),
        (np.arange(1001), "probe, i64 [1001]: [0, 1, 2, ..., 998, 999, 1000]\n"),
    ],
)
def test_one_line(mock, x, want):
    assert printed(mock, x) == want


@pytest.mark.parametrize("shape", [(3, 5), (2, 3, 4), (40, 50), (7, 6, 30)])
def test_tables_look_as_in_numpy(mock, shape):
    x = np.arange(np.prod(shape)).reshape(shape) - 7
    want = np.array2string(x, separator=", ", max_line_width=sys.maxsize)
    assert printed(mock, x).split(":\n")[1] == want + "\n"


def test_each_iteration_under_its_label(mock):
    got = printed(mock, np.arange(4), "block: 2", "label: '%s %n'")
    assert got == "%s %n (iteration 0): [0, 1]\n%s %n (iteration 1): [2, 3]\n"


def test_a_device_value_in_a_nested_loop(lw):
    save(x=np.arange(2))
    lw.run("""
        x: {type: Read, path: x.npy}
        outer:
          type: Loop
          count: 2
          nodes:
            inner:
              type: Loop
              count: 2
              nodes:
                real: {type: Convert, in: x, dtype: f32}
                probe: {type: Print, in: real}""")
    want = "probe (iteration 0): [0, 1]\nprobe (iteration 1): [0, 1]\n"
    assert lw.done.stdout.decode() == 2 * want


def test_only_prints_share_standard_output():
    save(x=np.arange(2))
    prints = "x: {type: Read, path: x.npy}\na: {type: Print, in: x}\nb: {type: Print, in: x}\n"
    call("check", save_graph(prints))
    both = save_graph(prints + "write: {type: Write, in: x, path: '-'}")
    assert "the same file that Print 'a' writes" in call("check", both, status=2).stderr
