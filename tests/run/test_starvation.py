"""A source that gives nothing is an error, and never empties an earlier run's result."""

import signal
import time
from pathlib import Path

import numpy as np
import pytest

from driver import call, load, read_report, save, save_graph
from unattended import PATIENCE, read_until, started

PIPE = "x: {type: Read, path: '-', stored: f32, block: 16}\n"
COPY = "write: {type: Write, in: x, path: y.npy}"
SPECTRA = "fft: {type: FFT, in: x}\nwrite: {type: Write, in: fft, path: y.npy}"
OLD = np.arange(30)


@pytest.fixture(autouse=True)
def old_result(own_folder):
    save(y=OLD)
    yield
    assert np.array_equal(load(), OLD)


@pytest.mark.parametrize(
    ("nodes", "stdin", "words"),
    [
        (PIPE + COPY, b"", "it gave no data"),
        (PIPE + SPECTRA, bytes(40), "no whole block; dropped the last 10 samples"),
        (PIPE + SPECTRA + "\ncopy: {type: Write, in: x, path: z.npy, join: true}", bytes(40),
         "'x' gave no block that is long enough"),
        ("x: {type: Read, path: '-', stored: f32}\n" + COPY, b"", "holds no data"),
        ("x: {type: Read, path: tall.npy, block: 256}\n" + SPECTRA, b"", "no whole block"),
        ("x: {type: Read, path: none.npy, block: 4}\n" + COPY, b"", "it gave no data"),
        ("x: {type: Read, path: none.npy}\n" + COPY, b"", "its input is empty"),
        ("x: {type: Read, path: none.bin, stored: f32}\nmean: {type: Reduce, in: x, op: mean}\n"
         "write: {type: Write, in: mean, path: y.npy}", b"", "holds no data"),
        (PIPE + "sum: {type: Accumulate, in: x}\nwrite: {type: Write, in: sum, path: y.npy}", b"",
         "it gave no data"),
    ],
)  # fmt: skip
def test_it_is_error_4(lw, nodes, stdin, words):
    save(tall=np.ones((5000, 2), "f4"), none=np.ones((2, 0), "f4"))
    Path("none.bin").touch()
    error = lw.run(nodes, stdin=stdin, status=1)["error"]
    assert error["code"] == 4 and words in error["source"]
    assert not Path("y.partial.npy").exists()


def test_an_empty_array_is_pointed_out_and_replaces_no_picture(mock):
    save(x=np.ones((2, 0)))
    Path("y.svg").write_text("old")
    report = mock.run("x: {type: Read, path: x.npy}\np: {type: Plot, in: x, path: y.svg}", status=1)
    assert (report["error"]["code"], Path("y.svg").read_text()) == (4, "old")
    assert "'x.npy' holds an empty array" in str(report["warnings"])


def test_an_output_that_is_refused_at_the_end_keeps_the_others_partial(mock):
    nodes = """
        x: {type: Simulate, block: 100, rate: 1000, noise: 0.1}
        a: {type: Write, in: x, path: y.npy}
        z: {type: Write, in: x, path: z.npy, stored: i16}"""
    mock.run(nodes, "--iterations", "3", status=1)
    assert len(load("y.partial")) == 3


def test_a_producer_that_is_silent_until_the_time_is_up():
    graph = save_graph(PIPE + COPY)
    with started("run", graph, "--duration", "50ms", "--report", "report.json") as process:
        assert process.wait(PATIENCE) == 1
    assert "no data before the time was up" in read_report()["error"]["source"]


def test_a_stop_before_the_first_block_is_no_error():
    graph = save_graph(PIPE + SPECTRA)
    with started("run", graph, "--device", "test", "--report", "report.json") as process:
        read_until(process.stderr, "running on")
        time.sleep(0.1)  # for the loop to start, though the outcome is the same before that
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
    report = read_report()
    assert not report["error"]["status"] and report["warnings"][0]["code"] == 43


def test_a_condition_that_never_holds_gives_an_empty_result():
    never = "no: {type: Formula, expr: 0}\nwrite: {type: Write, in: x, when: no, path: z.npy}"
    save(z=OLD)
    call("run", save_graph(PIPE + never), stdin=bytes(128))
    assert load("z").shape == (0, 1, 16)
