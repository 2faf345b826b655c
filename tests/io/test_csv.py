import csv
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

from driver import DTYPES, LABWIRE, call, noise, save, save_graph


def graph(read="", write="", label=""):
    return f"""
        x: {{type: Read, path: x.npy, {read}}}
        {f"labelled: {{type: Label, in: x, {label}}}" if label else ""}
        write: {{type: Write, in: {"labelled" if label else "x"}, path: y.csv, {write}}}"""


def lines(mock, x, **keys):
    save(x=x)
    mock.run(graph(**keys))
    return Path("y.csv").read_text().splitlines()


@pytest.mark.parametrize("dtype", [name for name in DTYPES if name != "bool"])
def test_every_number_reads_back_the_same(mock, dtype):
    kind = np.dtype(DTYPES[dtype])
    x = np.frombuffer(np.random.default_rng(0).bytes(3 * 999 * kind.itemsize), kind).reshape(3, -1)
    parts = np.ascontiguousarray(x.T).view(x.real.dtype)
    got = np.loadtxt(lines(mock, x), parts.dtype, delimiter=",", skiprows=1)
    np.testing.assert_array_equal(got, parts)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_numbers_are_short(mock, dtype):
    texts = ["0.1", "-0", "100", "1e-45", "3e+38", "1234567", "inf", "-inf", "nan"]
    x = np.array([*texts, "-nan"], dtype)
    assert lines(mock, x) == ['"value"', *texts, "nan"]


@pytest.mark.parametrize(
    "x, want",
    [
        (np.array(True), ['"value"', "1"]),
        (np.array([[1 + 2j]]), ['"ch0 real","ch0 imag"', "1,2"]),
        (np.arange(8).reshape(2, 2, 2), ['"ch0_0","ch0_1","ch1_0","ch1_1"', "0,2,4,6", "1,3,5,7"]),
        (np.zeros((2, 0)), ['"ch0","ch1"']),
        (np.zeros((0, 2)), [""]),
    ],
)
def test_columns(mock, x, want):
    assert lines(mock, x) == want


def test_a_stack_starts_with_the_iteration(mock):
    got = lines(mock, np.arange(4), read="block: 2, rate: 10")
    assert got == ['"iteration","time (s)","value"', "0,0,0", "0,0.1,1", "1,0.2,2", "1,0.3,3"]


def test_time_runs_on_through_joins_and_appends(mock):
    keys = {"read": "block: 2, rate: 10", "write": "join: true, exists: append"}
    lines(mock, np.arange(4), **keys)
    got = lines(mock, np.arange(4, 8), **keys)
    assert got == ['"time (s)","value"', "0,0", *(f"0.{i},{i}" for i in range(1, 8))]


@pytest.mark.parametrize(
    "node, times",
    [
        ("{type: Slice, in: x, stop: 1}", [0, 1, 2, 3, 4]),
        ("{type: Slice, in: x, start: 3, when: odd}", [2.5, 4.5]),
        ("{type: Accumulate, in: first, every: 2}", [1, 3, 4]),
    ],
)
def test_joined_times_are_those_of_the_source(mock, node, times):
    save(x=np.arange(12.0))
    mock.run(f"""
        x: {{type: Read, path: x.npy, block: 4, overlap: 2, rate: 2}}
        first: {{type: Slice, in: x, stop: 1}}
        odd: {{type: Formula, in: first, expr: iteration % 2 + 0 * x}}
        kept: {node}
        write: {{type: Write, in: kept, path: y.csv, join: true}}""")
    assert np.loadtxt("y.csv", delimiter=",", skiprows=1)[:, 0].tolist() == times


def test_names_stay_text(mock):
    names = 'channels: [\'a,"b"\', "=1+1", " @x", "two\\nlines", µV], rate: 2, unit: \'m,"\''
    lines(mock, np.zeros((5, 1)), label=names)
    with Path("y.csv").open(newline="", encoding="utf-8") as file:
        header = next(csv.reader(file))
    assert header == ['x (m,")', 'a,"b"', "'=1+1", "' @x", "two\nlines", "µV"]


def test_one_value_a_named_channel_is_one_row(mock):
    save(x=np.arange(8).reshape(2, 4))
    mock.run("""
        x: {type: Read, path: x.npy, block: 2}
        named: {type: Label, in: x, channels: [left, right]}
        peak: {type: Reduce, in: named, op: max}
        write: {type: Write, in: peak, path: y.csv}""")
    assert Path("y.csv").read_text() == '"iteration","left","right"\n0,1,5\n1,3,7\n'


def test_append_keeps_an_editors_line_ends(mock):
    Path("y.csv").write_bytes(old := b'\xef\xbb\xbf"value"\r\n1\r\n')
    lines(mock, np.array([2]), write="exists: append")
    assert Path("y.csv").read_bytes() == old + b"2\r\n"


@pytest.mark.parametrize(
    "old, cause",
    [('"ch0"\n1\n', 'is not "value"'), ('"value",x\n', "first line"), ('"value"\n1.', "last line")],
)
def test_append_refuses_another_table(old, cause):
    save(x=np.array([2]))
    Path("y.csv").write_text(old)
    assert cause in call("run", save_graph(graph(write="exists: append")), status=2).stderr
    assert Path("y.csv").read_text() == old


def test_a_failed_write_leaves_whole_iterations():
    save(x=noise((400_000,), "f64"))
    Path("y.csv").write_text("old")
    done = subprocess.run(
        [LABWIRE, "run", save_graph(graph(read="block: 100000")), "--device", "cpu"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, 4_000_000)),
        capture_output=True,
    )
    assert done.returncode == 1
    assert Path("y.csv").read_text() == "old"
    assert np.loadtxt("y.partial.csv", delimiter=",", skiprows=1).shape == (100_000, 2)


def test_to_standard_output(mock):
    save(x=np.array([[1, 2]]))
    mock.run("x: {type: Read, path: x.npy}\nw: {type: Write, in: x, path: '-', format: csv}")
    assert mock.done.stdout == b'"ch0"\n1\n2\n'


@pytest.mark.parametrize(
    "nodes, cause",
    [
        (graph(write="stored: ci8"), "no complex integers"),
        (graph(), "at most 1048576"),
    ],
)
def test_refusals(nodes, cause):
    save(x=np.zeros((1 << 40, 0)))
    assert cause in call("check", save_graph(nodes), status=2).stderr
