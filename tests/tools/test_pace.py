"""--duration and --period. A busy machine makes a run longer, so times are only lower bounds."""

import os
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from driver import call, load, read_report, save, save_graph
from unattended import PATIENCE, read_until, started

COUNT = """
    loop:
      type: Loop
      nodes:
        count: {type: Formula, expr: iteration, shape: [1]}
        write: {type: Write, in: count, path: y.npy}"""
PIPE = """
    read: {type: Read, path: "-", stored: u8, block: 1}
    keep: {type: Write, in: read, path: y.npy}
    show: {type: Print, in: read}"""


def start(*arguments):
    return started("run", save_graph(PIPE), "--report", "report.json", *arguments)


def test_a_duration_ends_the_loop_well(lw):
    report = lw.run(COUNT, "--duration", "20ms")
    assert report["loops"]["loop"]["seconds"] >= 0.02
    assert np.array_equal(load().ravel(), np.arange(report["iterations"]))


def test_a_duration_ends_an_endless_inner_loop_and_each_loop_has_its_own(mock):
    nodes = """
        a: {type: Loop, nodes: {b: {type: Loop, nodes: {c: {type: Formula, expr: '1'}}}}}
        d: {type: Loop, nodes: {e: {type: Loop, nodes: {f: {type: Formula, expr: '1'}}}}}"""
    report = mock.run(nodes, "--duration", "0.05")
    assert [loop["seconds"] >= 0.05 for loop in report["loops"].values()] == [True, True]
    assert report["iterations"] <= 2


def test_a_duration_ends_the_wait_for_a_silent_pipe():
    with start("--duration", "50ms") as process:
        assert process.wait(PATIENCE) == 1
    assert (read_report()["error"]["code"], read_report()["iterations"]) == (4, 0)


@pytest.mark.parametrize("period", ["20ms", "0.02", "20000us", "2e-2 s", "0h0min0.01s10ms"])
def test_a_period_spaces_the_iterations(mock, period):
    loop = mock.run(COUNT, "--period", period, "--iterations", "4")["loops"]["loop"]
    assert (loop["iterations"], loop["slots"], loop["grouped"]) == (4, 1, 1)
    assert loop["seconds"] >= 0.06


def test_no_period_is_waited_out_after_the_last_iteration(lw):
    save(x=[1.0])
    assert lw.run("x: {type: Read, path: x.npy, block: 1}", "--period", "8h")["iterations"] == 1
    assert lw.run(COUNT, "--period", "1d", "--duration", "50ms")["iterations"] <= 1


def test_late_iterations_are_counted_and_none_is_dropped(mock):
    report = mock.run(COUNT, "--period", "0.001us", "--iterations", "50")
    assert (report["loops"]["loop"]["late"], len(load())) == (49, 50)
    assert [warning["code"] for warning in report["warnings"]] == [56]
    assert "49 of 50 iterations started late" in mock.done.stderr


def test_a_stall_does_not_shift_later_iterations():
    """Were each period counted from the iteration before, only the one after the stall is late."""
    with start("--period", "10ms", "--progress", "50ms") as process:
        for _ in range(2):
            read_until(process.stderr, "'loop' 0")
        process.communicate(b"abcde", PATIENCE)
    assert read_report()["loops"]["loop"]["late"] == 4


def test_a_stop_ends_the_wait_for_a_period():
    with start("--period", "8h") as process:
        process.stdin.write(b"ab")
        read_until(process.stdout, "iteration 0")
        process.terminate()
        assert process.wait(PATIENCE) == -15
    assert load().tobytes() == b"a"


def test_a_paced_loop_is_explained():
    text = call("explain", save_graph(COUNT), "--period", "1s").stdout.decode()
    assert "Not overlapped: each iteration waits for its period" in text


@pytest.mark.parametrize("source", ["x", "total"])
@pytest.mark.parametrize("has_reader, words", [(True, "taking no data"), (False, "had a reader")])
def test_the_duration_ends_the_wait_for_an_output_pipe(mock, has_reader, words, source):
    os.mkfifo("y.raw")
    nodes = f"""
        x:     {{type: Simulate, block: 100000, rate: 1000, noise: 1}}
        total: {{type: Accumulate, in: x}}
        write: {{type: Write, in: {source}, path: y.raw}}"""
    with Path("y.raw").open("r+b", buffering=0) if has_reader else nullcontext():
        report = mock.run(nodes, "--duration", "200ms", status=1)
    assert words in report["error"]["source"] and not report["stopped"]
