"""What cannot be split, and what ends a split run early."""

import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from driver import call, load, read_report, save, save_graph
from launcher import OPEN_MPI, alone, command, compare, finish, launch, require_mpi, split, start

READ = "x: {type: Read, path: x.npy, block: 4}\n"
ODD = "peak: {type: Reduce, in: x, op: max}\nodd: {type: Formula, in: peak, expr: x % 2}\n"

UNSPLITTABLE = {
    "Feedback 'old' needs the iteration before": """
        zero: {type: Constant, value: [0, 0, 0, 0], dtype: f64}
        all:
          type: Loop
          count: 5
          nodes:
            old: {type: Feedback, in: new, initial: zero}  # here
            new: {type: Formula, in: old, expr: x + 1}""",
    "Loop 'all' has 'until'": """
        one: {type: Constant, value: 1}
        all: {type: Loop, count: 5, until: done, nodes: {done: {type: Copy, in: one}}}  # here""",
    "Loop 'all' has no end": """
        all: {type: Loop, nodes: {x: {type: Simulate, block: 4, rate: 1}}}  # here""",
    "Formula 'add' leaves its result in a buffer": """
        gpu: {type: InitDevice}
        total: {type: Allocate, device: gpu, dtype: f64, shape: 4}
        x: {type: Read, path: x.npy, block: 4}
        add: {type: Formula, inputs: {a: total, b: x}, expr: a + b, buffer: total}  # here
        free: {type: Free, in: total}
        close: {type: ReleaseDevice, in: gpu}""",
    "Accumulate 'pairs' may be skipped in any iteration": f"""{READ}{ODD}\
some: {{type: Copy, in: x, when: odd}}
pairs: {{type: Accumulate, in: some, every: 2}}  # here""",
    "ClearError 'forgive' would let the loop go on": f"""{READ}\
write: {{type: Write, in: x, path: y.npy}}
forgive: {{type: ClearError, error: write}}  # here""",
    "Input 'feed' belongs to one process": """
        feed: {type: Input, dtype: f32, shape: 4}  # here""",
    "cannot share standard input": """
        x: {type: Read, path: "-", format: npy}  # here""",
    "cannot share 'pipe'": """
        x: {type: Read, path: pipe, format: raw, stored: u8, block: 4}  # here""",
}


@pytest.fixture(autouse=True)
def signal_and_old_output(mock):
    require_mpi()
    save(x=np.arange(48.0), y=np.arange(3))


def assert_untouched():
    assert load().tolist() == [0, 1, 2]


def refusal(verb, nodes, *arguments):
    """Of one rank, which needs no launcher."""
    return call(verb, save_graph(nodes), "--mpi", *arguments, status=2, env=OPEN_MPI).stderr


@pytest.mark.parametrize("cause", UNSPLITTABLE)
def test_what_cannot_be_split_is_refused_at_its_node(cause):
    os.mkfifo("pipe")
    first = refusal("check", UNSPLITTABLE[cause], "--device", "test").split("error: ", 1)
    line = Path("g.yaml").read_text().split("# here")[0].count("\n") + 1
    assert first[0].splitlines()[-1].startswith(f"g.yaml:{line}:") and cause in first[1]


def test_a_pipe_is_refused_before_it_is_opened():
    os.mkfifo("pipe.npy")
    assert "cannot share 'pipe.npy'" in refusal("run", "x: {type: Read, path: pipe.npy}")


def test_a_clock_is_refused():
    messages = refusal("run", READ, "--duration", "1s", "--period", "1ms")
    assert "--duration would cut short" in messages and "cannot have a --period" in messages


def test_runs_of_each_cannot_share_an_output():
    nodes = "x: {type: Read, path: $input}\nw: {type: Write, in: x, path: all.npy, exists: append}"
    Path(save_graph(nodes)).write_text(Path("g.yaml").read_text() + "controls: {input: x.npy}\n")
    got = split("test", 2, "--each", "input=?.npy", status=2)
    assert got.messages.count("cannot print or append to one file") == 1
    assert not Path("all.npy").exists()


def test_a_refusal_is_told_once():
    save_graph(UNSPLITTABLE["Feedback 'old' needs the iteration before"])
    got = split("test", 3, status=2)
    assert got.messages.count("error: ") == 1 and "Feedback 'old'" in got.report["error"]["source"]


def test_groups_may_follow_what_is_always_chosen():
    nodes = f"""{READ}{ODD}\
twice: {{type: Formula, in: x, expr: 2 * x, when: odd}}
either: {{type: Select, in: [twice, x]}}
fives: {{type: Accumulate, in: either, op: sum, every: 5}}
show: {{type: Print, in: fives}}"""
    assert compare("test", nodes, [2]).output.count("show") == 3


def failing_at(iteration):
    return f"""
        x:    {{type: Simulate, block: 1, rate: 1}}
        now:  {{type: Formula, in: x, expr: iteration == {iteration}}}
        fail: {{type: Fail, when: now, code: 5001, message: at $(iteration)}}
        sum:  {{type: Accumulate, in: x}}
        keep: {{type: Write, in: sum, path: y.npy}}"""


# No rank would get through its range in a day.
@pytest.mark.parametrize("rank", [0, 2])
def test_an_error_on_one_rank_ends_them_all(rank):
    iteration = rank * 10**12 + 5
    save_graph(failing_at(iteration))
    got = split("test", 3, "--iterations", "3e12", status=1)
    source = f"Fail 'fail' (g.yaml:5), iteration {iteration}: at {iteration}"
    assert got.report["error"] == {"status": True, "code": 5001, "source": source}
    assert got.messages.count(source) == 1 and ("failed on rank 2" in got.messages) == (rank == 2)
    assert not any(got.report["live"].values())
    assert_untouched()


def test_a_failure_leaves_a_start_of_the_result_as_the_partial_file():
    save(x=np.arange(50.0))
    nodes = "x: {type: Read, path: x.npy, block: 4, tail: error}\n"
    nodes += "w: {type: Write, in: x, path: y.npy}"
    one = alone("test", nodes, status=1)
    Path("y.partial.npy").unlink()
    assert split("test", 3, status=1).report["error"] == one.report["error"]
    kept = load("y.partial").ravel() if Path("y.partial.npy").exists() else []
    assert list(kept) == list(range(len(kept)))
    assert_untouched()


def test_an_error_that_is_cleared_is_the_one_that_one_process_meets():
    nodes = """
        all:
          type: Loop
          nodes:
            x:     {type: Read, path: x.npy, block: 4}
            peak:  {type: Reduce, in: x, op: max}
            early: {type: Formula, in: peak, expr: iteration == 6}
            late:  {type: Formula, in: peak, expr: iteration == 8}
            mild:  {type: Fail, when: early, code: 5001}
            grave: {type: Fail, when: late, code: 5002}
            show:  {type: Print, in: peak}
        forgive: {type: ClearError, error: all, code: 5001}
        again:
          type: Loop
          error: forgive
          nodes: {y: {type: Read, path: x.npy, block: 16}, tell: {type: Print, in: y}}"""
    assert compare("test", nodes, [3]).report["iterations"] == 7 + 3


COPY = READ + "copy: {type: Copy, in: x}\nw: {type: Write, in: copy, path: y.npy}"


@pytest.mark.parametrize(
    ("trouble", "status", "code", "cause"),
    [
        (["env", "LABWIRE_TEST_FAIL=1"], 1, -359631, "InitDevice 'device'"),
        (["env", "LABWIRE_TEST_FAIL=12+"], 3, -359631, ""),
        (["env", "--chdir=bare"], 1, 7, "rank 1, on "),
        (["env", "--chdir=longer"], 1, 1, "has other work than rank 0"),
        (["env", "TMPDIR=nowhere"], 1, 7, "iteration 6: cannot keep this rank's output in 'nowh"),
    ],
    ids=["no device", "lost device", "no file", "another file", "no spool"],
)
def test_what_only_another_rank_meets_fails_the_run(trouble, status, code, cause):
    for folder in "bare", "longer":
        Path(folder).mkdir()
        save_graph(COPY, f"{folder}/g.yaml")
    np.save("longer/x.npy", np.arange(52.0))
    save_graph(COPY)
    got = launch(command("test"), [*trouble, *command("test")], status=status)
    assert got.report["error"]["code"] == code and cause in got.report["error"]["source"]
    assert "rank 1, on " in got.messages
    assert_untouched()


def test_a_write_for_another_rank_fails_with_its_own_iteration():
    Path("9.npy").mkdir()
    nodes = READ + 'w: {type: Write, in: x, path: "$(iteration).npy"}'
    one = alone("test", nodes, status=1)
    got = split("test", 3, status=1)
    assert "iteration 9" in one.report["error"]["source"]
    assert (got.report["error"], got.report["warnings"]) == (
        one.report["error"],
        one.report["warnings"],
    )
    assert not Path("10.npy").exists()


ENDLESS = """
    x:     {type: Simulate, block: 1, rate: 1}
    which: {type: Formula, in: x, expr: iteration}
    first: {type: Formula, in: which, expr: x == 0}
    begun: {type: Print, in: which, when: first}
    top:   {type: Accumulate, in: which, op: max}
    all:   {type: Write, in: which, path: y.npy}
    last:  {type: Write, in: top, path: top.npy}"""


def noting_its_pid(rank, *arguments):
    return ["sh", "-c", f'echo $$ >{rank}.pid; exec "$@"', "sh", *command("test", *arguments)]


def pid_of(rank):
    return int(Path(f"{rank}.pid").read_text())


@pytest.mark.parametrize(("rank", "number"), [(0, signal.SIGINT), (2, signal.SIGTERM)])
def test_a_stop_on_any_rank_keeps_the_iterations_from_the_first_on(rank, number):
    save_graph(ENDLESS)
    with start(*[noting_its_pid(i, "--iterations", "3e12") for i in range(3)]) as process:
        assert process.stdout.readline().startswith("begun")
        os.kill(pid_of(rank), number)
        _, messages = finish(process, 128 + number)
    count = read_report()["iterations"]
    assert np.array_equal(load().ravel(), np.arange(count)) and load("top") == count - 1
    assert messages.count(f"stopped after {count} iter") == 1
    assert read_report()["stopped"]
    assert f"hold the first {count} of 3000000000000 iterations; the stop dropped" in messages


def test_a_stop_starts_no_further_file_on_any_rank():
    save(z=np.arange(2))
    nodes = """
        x:    {type: Read, path: $input}
        seen: {type: Write, in: x, path: "$(stem(input)).raw"}
        spin: {type: Loop, count: 1e15, error: seen, nodes: {copy: {type: Copy, in: x}}}"""
    Path(save_graph(nodes)).write_text(Path("g.yaml").read_text() + "controls: {input: x.npy}\n")
    with start(*[noting_its_pid(i, "--each", "input=?.npy") for i in range(2)]) as process:
        while process.poll() is None and not (Path("x.raw").exists() and Path("y.raw").exists()):
            time.sleep(0.01)
        os.kill(pid_of(1), signal.SIGTERM)
        _, messages = finish(process, 128 + signal.SIGTERM)
    assert [run["file"] for run in read_report()] == ["x.npy", "y.npy"]
    assert "0 of 3 files done, 2 stopped part way, 1 not started, from 'z.npy' on" in messages


def test_a_rank_that_is_killed_takes_the_others_with_it():
    save_graph(ENDLESS)
    with start(*[noting_its_pid(i, "--iterations", "2e12") for i in range(2)]) as process:
        assert process.stdout.readline().startswith("begun")
        os.kill(pid_of(1), signal.SIGKILL)
        finish(process, 128 + signal.SIGKILL)
    assert_untouched()


def test_a_rank_that_waits_sleeps():
    os.mkfifo("pipe")
    save_graph(f"""{READ}\
sum: {{type: Accumulate, in: x}}
ended: {{type: Print, in: sum}}
w: {{type: Write, in: sum, error: ended, path: pipe, format: raw}}""")

    def ticks():
        fields = Path(f"/proc/{pid_of(1)}/stat").read_text().rsplit(")")[-1].split()
        return int(fields[11]) + int(fields[12])

    with start(noting_its_pid(0), noting_its_pid(1)) as process:
        assert process.stdout.readline().startswith("ended")
        before = ticks()
        time.sleep(0.5)
        spent = (ticks() - before) / os.sysconf("SC_CLK_TCK")
        assert len(Path("pipe").read_bytes()) == 32
        finish(process)
    assert spent < 0.15
