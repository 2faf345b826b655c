"""Runs that wait on a pipe, lose its other end or lose their device."""

import fcntl
import os
import signal
import struct
import termios
from pathlib import Path

import numpy as np
import pytest

from driver import call, load, read_report, save_graph
from kernels import kernel_node, written
from unattended import PATIENCE, read_until, started, wait_for

STREAM = """
    loop:
      type: Loop
      nodes:
        count: {type: Formula, expr: iteration, shape: [1024]}
        keep:  {type: Write, in: count, path: y.npy}
        send:  {type: Write, in: count, path: "%s", format: raw}"""


def start(driver, nodes, *arguments):
    command = ["run", save_graph(nodes), "--device", driver.device, "--report", "report.json"]
    return started(*command, *arguments)


def assert_orderly(kept):
    """Everything was released, and the file holds each iteration that the report counts."""
    report = read_report()
    assert report["released"] and not any(report["live"].values())
    assert np.array_equal(load(kept)[:, 0], np.arange(report["nodes"]["keep"]["runs"]))
    return report


def bytes_in(pipe):
    return struct.unpack("i", fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))[0]


def is_full(pipe):
    return bytes_in(pipe) == fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)


def has_pending_signal(process):
    return f"ShdPnd:\t{0:016}" not in Path(f"/proc/{process.pid}/status").read_text()


def test_a_closed_output_pipe_fails_its_write_in_good_order(lw):
    with start(lw, STREAM % "-") as process:
        process.stdout.read(8)
        process.stdout.close()
        assert process.wait(PATIENCE) == 1
    error = assert_orderly("y.partial")["error"]
    assert (error["code"], Path("y.npy").exists()) == (6, False)
    assert "standard output: Broken pipe" in error["source"]


def test_a_stop_waits_for_a_slow_reader(lw):
    with start(lw, STREAM % "-") as process:
        wait_for(lambda: is_full(process.stdout))
        process.send_signal(signal.SIGINT)
        sent = process.stdout.read()
        assert process.wait(PATIENCE) == -signal.SIGINT
    assert not assert_orderly("y")["error"]["status"]
    assert sent == load().tobytes()


def test_a_stop_gives_up_on_a_reader_that_takes_nothing(mock):
    with start(mock, STREAM % "-") as process:
        wait_for(lambda: is_full(process.stdout))
        process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE) == -signal.SIGTERM
    assert "taking no data" in assert_orderly("y.partial")["error"]["source"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_ends_the_wait_for_a_reader(mock, number):
    os.mkfifo("pipe")
    with start(mock, STREAM % "pipe") as process:
        wait_for(Path("y.partial.npy").exists)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert "before 'pipe' had a reader" in assert_orderly("y.partial")["error"]["source"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_ends_the_wait_for_a_writer(mock, number):
    os.mkfifo("x.bin")
    nodes = "x: {type: Read, path: x.bin, stored: f32, block: 4}\nfft: {type: FFT, in: x}"
    with start(mock, nodes, "--progress", "2ms") as process:
        read_until(process.stderr, "'loop' 0")
        process.send_signal(number)
        process.communicate(timeout=PATIENCE)
        assert process.returncode == -number
    report = read_report()
    assert (report["error"]["status"], any(report["live"].values())) == (False, False)


def test_a_repeated_hang_up_is_one_stop_request(mock):
    with start(mock, STREAM % "-") as process:
        wait_for(lambda: is_full(process.stdout))
        for _ in range(3):
            process.send_signal(signal.SIGHUP)
            wait_for(lambda: not has_pending_signal(process))
        process.stdout.read()
        assert process.wait(PATIENCE) == -signal.SIGHUP
    assert not assert_orderly("y")["error"]["status"]


def test_a_hang_up_does_nothing_under_nohup(mock):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with start(mock, STREAM % "-", "--iterations", "1000") as process:
        signal.signal(signal.SIGHUP, before)
        wait_for(lambda: is_full(process.stdout))
        process.send_signal(signal.SIGHUP)
        process.stdout.read()
        assert process.wait(PATIENCE) == 0
    assert assert_orderly("y")["iterations"] == 1000


@pytest.mark.parametrize(("sent", "dropped"), [(10, "2 samples"), (8, None)])
def test_a_stop_tells_of_what_a_pipe_gave_beyond_the_last_block(mock, sent, dropped):
    nodes = """
        x:    {type: Read, path: "-", format: raw, stored: f32, block: 4}
        keep: {type: Write, in: x, path: y.npy}"""
    with start(mock, nodes) as process:
        process.stdin.write(np.arange(sent, dtype=np.float32).tobytes())
        wait_for(lambda: Path("y.partial.npy").exists() and bytes_in(process.stdin) == 0)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
    assert np.array_equal(load().ravel(), np.arange(8))
    warnings = [warning["source"] for warning in read_report()["warnings"]]
    assert [f"dropped the last {dropped} of" in each for each in warnings] == [True] * bool(dropped)


def test_a_second_signal_kills_at_once(mock):
    nodes = """
        loop:
          type: Loop
          nodes:
            show:  {type: Print, in: one}
            inner: {type: Loop, count: 1e15, error: show, nodes: {copy: {type: Copy, in: one}}}
        one: {type: Constant, value: 1}"""
    with start(mock, nodes) as process:
        read_until(process.stdout, "show")
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGTERM)
        assert -process.wait(PATIENCE) in (signal.SIGINT, signal.SIGTERM)
    assert "unfinished" in read_report()["error"]["source"]


def test_a_lost_device_leaves_the_report_and_the_partial_output(mock):
    settings = {"LABWIRE_TEST_FAIL": "400+", "LABWIRE_TEST_AMPLE": "1"}
    mock.run(STREAM % "/dev/null", status=3, env=settings)
    report = assert_orderly("y.partial")
    assert report["nodes"]["keep"]["runs"] > 0 and report["error"]["status"]
    assert "a new process is needed" in mock.done.stderr


def test_a_kernel_that_crashes_leaves_a_report(opencl):
    source = "kernel void f(global float *y) { *(global volatile float *)8 = 1; }"
    graph = save_graph(written(kernel_node(opencl=source)))
    call("run", graph, "--device", "opencl", "--report", "report.json", status=3)
    assert read_report()["error"]["source"].startswith("Kernel 'op'")
