"""Stop requests and live pipes."""

import os
import signal
import subprocess

import numpy as np
import pytest

from driver import LABWIRE, load, read_report, save, save_graph

ECHO = """
    read: {type: Read, path: "-", stored: u8, block: 4}
    copy: {type: Copy, in: read}
    echo: {type: Write, in: copy, path: "-"}
    keep: {type: Write, in: copy, path: y.npy}"""


def start(lw, nodes):
    command = [LABWIRE, "run", save_graph(nodes), "--device", lw.device, "--report", "report.json"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_each_block_of_a_live_pipe_comes_through_and_a_stop_keeps_them(lw, number):
    with start(lw, ECHO) as process:
        for block in b"abcd", b"efgh":
            process.stdin.write(block)
            assert process.stdout.read(4) == block
        process.send_signal(number)
        assert process.wait(60) == -number
    assert load().tobytes() == b"abcdefgh"
    report = read_report()
    assert (report["iterations"], report["error"]["status"], report["warnings"]) == (2, False, [])
    assert not any(report["live"].values())


def test_a_stop_ends_endless_loops_and_starts_no_other(mock):
    save(x=np.arange(4, dtype="u1"), y=np.arange(3))
    nodes = """
        x:     {type: Read, path: x.npy}
        begun: {type: Write, in: x, path: "-"}
        first:
          type: Loop
          error: begun
          nodes: {inner: {type: Loop, nodes: {copy: {type: Copy, in: x}}}}
        later: {type: Loop, error: first, nodes: {write: {type: Write, in: x, path: y.npy}}}"""
    with start(mock, nodes) as process:
        assert len(process.stdout.read(4)) == 4
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == -signal.SIGTERM
    assert load().tolist() == [0, 1, 2]
    assert read_report()["nodes"]["later"] == {"runs": 0, "skipped": 1}


def test_a_stop_ends_the_wait_for_a_whole_pipe(mock):
    os.mkfifo("x.npy")
    nodes = "x: {type: Read, path: x.npy}\nwrite: {type: Write, in: x, path: y.npy}"
    with start(mock, nodes) as process:
        writer = os.open("x.npy", os.O_WRONLY)  # returns once the run has the other end
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
        os.close(writer)
    assert read_report()["nodes"]["write"]["runs"] == 0


def test_a_file_that_runs_out_does_not_wait_for_a_pipe(mock):
    save(x=np.zeros(0))
    with start(mock, ECHO + "\n    x: {type: Read, path: x.npy, block: 4}") as process:
        assert process.wait(60) == 1
    assert "Read 'x'" in read_report()["error"]["source"]
