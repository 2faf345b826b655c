"""The report is this run's, is whole, and says what cut the run short."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from driver import LABWIRE, call, load, noise, read_report, save, save_graph
from unattended import PATIENCE, read_until, save_with_controls, started, wait_for

ENDLESS = "x: {type: Simulate, block: 8, rate: 8, noise: 1}\nw: {type: Write, in: x, path: y.npy}"
RUN = ["run", "g.yaml", "--device", "cpu", "--report", "report.json"]


def first(report):
    return report[0] if isinstance(report, list) else report


@pytest.mark.parametrize("has_old", [False, True])
@pytest.mark.parametrize("each", [[], ["--each", "input=g.txt"]])
def test_a_kill_leaves_a_report_of_an_unfinished_run(each, has_old):
    Path("g.txt").touch()
    save_with_controls("{input: x}", ENDLESS)
    if has_old:
        call(*RUN, *each, "--iterations", "1")
    with started(*RUN, *each, "--period", "10ms"):
        wait_for(Path("y.partial.npy").exists)
    assert isinstance(read_report(), list) == bool(each)
    error = first(read_report())["error"]
    assert error["status"] and "unfinished" in error["source"]


def test_an_old_report_is_marked_before_a_check_that_waits():
    save_graph(ENDLESS)
    call(*RUN, "--iterations", "1")
    save_graph("x: {type: Read, path: '-', format: npy}\nw: {type: Write, in: x, path: y.npy}")
    with started(*RUN) as process:
        wait_for(lambda: read_report()["error"]["status"])
        process.terminate()
        process.wait(PATIENCE)
    assert read_report()["stopped"]


@pytest.mark.parametrize("limit", [0, 600])
def test_a_report_with_no_room_is_an_error_or_gone(limit):
    save_graph(ENDLESS.replace("y.npy", "/dev/null, format: raw"))
    call(*RUN, "--iterations", "1")
    done = subprocess.run(
        [LABWIRE, *RUN, "--iterations", "1"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert done.returncode == 1 and b"cannot write the report" in done.stderr
    assert len(list(Path().glob("report*"))) == bool(limit)
    assert not limit or read_report()["error"]["code"] == 9


def test_a_report_keeps_its_link_and_its_permissions():
    Path("real.json").touch(0o640)
    Path("report.json").symlink_to("real.json")
    save_graph(ENDLESS)
    call(*RUN, "--iterations", "3")
    assert Path("report.json").is_symlink() and Path("real.json").stat().st_mode & 0o777 == 0o640
    assert read_report()["iterations"] == 3


@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_a_stream_gets_one_report(path):
    done = call("run", save_graph(ENDLESS), "--iterations", "3", "--report", path)
    assert json.loads(done.stdout)["iterations"] == 3


def test_the_checks_warnings_are_reported_and_counted(mock):
    save(a=noise((1, 8)))
    nodes = "x: {type: Read, path: $input}\nw: {type: Window, in: x, beta: 3}"
    save_with_controls("{input: a.npy}", nodes)
    told = call(*RUN).stderr.split("warning: ")[1].splitlines()[0]
    assert [each["source"] for each in read_report()["warnings"]] == [f"g.yaml:4: {told}"]
    assert "1 of those done had warnings" in call(*RUN, "--each", "input=*.npy").stderr


def test_stopped_is_true_only_of_a_run_that_was_cut_short():
    save_graph(ENDLESS)
    call(*RUN, "--duration", "10ms", "--period", "1ms")
    assert read_report()["stopped"] is False
    with started(*RUN, "--period", "10ms") as process:
        wait_for(Path("y.partial.npy").exists)
        process.send_signal(signal.SIGINT)
        process.wait(PATIENCE)
    assert read_report()["stopped"] is True and len(load()) == read_report()["iterations"]

    # The stop comes while the last output waits for its reader, after all the work.
    os.mkfifo("late.raw")
    nodes = "\ns: {type: Accumulate, in: x}\nlate: {type: Write, in: s, path: late.raw}"
    save_graph(ENDLESS.replace("block: 8", "block: 65536") + nodes)
    with started(*RUN, "--iterations", "2") as process, Path("late.raw").open("rb") as late:
        process.send_signal(signal.SIGINT)
        assert len(late.read()) == 4 * 65536
        read_until(process.stderr, "done after 2 iterations")
        process.wait(PATIENCE)
    assert read_report()["stopped"] is False


def test_a_loop_that_the_options_end_is_not_called_endless():
    save_graph("loop: {type: Loop, nodes: {i: {type: Formula, expr: iteration}}}")
    assert "no end of its own" in call("check", "g.yaml").stderr
    call(*RUN, "--iterations", "1")
    assert read_report()["warnings"] == []


@pytest.mark.parametrize("slip", [["--duration", "8hrs"], ["--durration", "8h"]])
def test_a_mistyped_command_does_not_leave_the_last_success(slip):
    graph = save_graph("x: {type: Constant, value: 1}\np: {type: Print, in: x}")
    call("run", graph, "--report", "report.json")
    said = call("run", graph, *slip, "--report", "report.json", status=2).stderr
    assert read_report()["error"]["status"] and read_report()["error"]["source"] in said
    call("run", graph, *slip, "--report", graph, status=2)
    assert "Constant" in Path(graph).read_text()
