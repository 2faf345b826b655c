import os
import signal
from pathlib import Path

import numpy as np
import pytest

from driver import assert_close, blocks, call, load, noise, read_report, save, wide
from unattended import PATIENCE, read_until, save_with_controls, started, wait_for

SPECTRA = """
    read:  {type: Read, path: $input, block: 48}
    scale: {type: Formula, in: read, expr: "x * $(shape(input, 1))"}
    fft:   {type: FFT, in: scale}
    write: {type: Write, in: fft, path: out/$(stem(input)).npy}"""
COPY = "x: {type: Read, path: $input}\nwrite: {type: Write, in: x, %s}"


@pytest.fixture(autouse=True)
def folder_for_outputs(own_folder):
    Path("out").mkdir()


def each(driver, nodes, *arguments, pattern="*.npy", **options):
    graph = save_with_controls("{input: {help: A file}}", nodes)
    command = ["run", graph, "--device", driver.device, "--report", "report.json"]
    done = call(*command, "--each", f"input={pattern}", *arguments, **options)
    assert "misuse" not in done.stderr
    assert not any(count for report in read_report() for count in report["live"].values())
    return done


def test_each_file_has_its_own_result(lw):
    """Neighbours differ in nothing, in one constant alone, in shape and in dtype."""
    kinds = [(2, 480, "f32"), (2, 480, "f32"), (2, 481, "f32"), (3, 480, "f32"), (2, 480, "f64")]
    arrays = {f"x{i}": noise(kind[:2], kind[2], i) for i, kind in enumerate([*kinds, kinds[0]])}
    save(**arrays)
    each(lw, SPECTRA)
    for name, x in arrays.items():
        assert_close(load(f"out/{name}"), np.fft.rfft(blocks(wide(x) * x.shape[1], 48)))
    reports = read_report()
    assert [(each["file"], each["status"]) for each in reports] == [(f"{n}.npy", 0) for n in arrays]
    assert all(report["released"] == reports[0]["released"] != [] for report in reports)


def test_each_file_has_its_own_result_on_opencl(opencl):
    save(**(arrays := {f"x{i}": noise((2, 96), seed=i) for i in range(3)}))
    each(opencl, SPECTRA)
    for name, x in arrays.items():
        assert_close(load(f"out/{name}"), np.fft.rfft(blocks(wide(x) * 96, 48)))


def test_what_is_kept_never_costs_a_later_file_its_memory(mock):
    save(a=noise((1, 6000)), b=noise((1, 6001)), c=noise((1, 6000)))
    nodes = COPY.replace("in: x", "in: y") % "path: out/$input" + "\ny: {type: Copy, in: x}"
    each(mock, nodes, env={"LABWIRE_TEST_MEMORY": "50000"})
    assert np.array_equal(load("out/b"), load("b"))


def test_a_failure_is_passed_over_and_the_worst_status_counts(mock):
    save(a=noise((1, 48)), c=np.float32(1), d=noise((1, 48)))
    Path("b.npy").write_bytes(b"not an array")
    done = each(mock, SPECTRA, "--quiet", status=2)
    assert [report["status"] for report in read_report()] == [0, 1, 2, 0]
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.npy", "d.npy"]
    assert "the run for 'b.npy' failed" in done.stderr
    assert done.stderr.endswith("2 of 4 files done, 2 failed\n")


def test_a_fault_of_the_graph_is_told_once(mock):
    save(a=[1], b=[2])
    done = each(mock, COPY % "path: out/$input, exsits: fail", status=2)
    assert done.stderr.count("did you mean 'exists'") == 1
    assert done.stderr.endswith("error: all 2 files are refused alike\n")


def test_files_with_warnings_are_counted(mock):
    save(a=noise((1, 48)), b=noise((1, 95)))
    assert each(mock, SPECTRA).stderr.endswith("2 of 2 files done; 1 of those done had warnings\n")


def test_a_check_finds_the_files_that_would_fail_and_writes_nothing():
    command = ["check", save_with_controls("{input: {help: A file}}", SPECTRA), "--each"]
    save(a=noise((1, 48)), d=noise((1, 48)))
    assert call(*command, "input=*.npy", "--duration", "8h").stderr == ""
    Path("b.npy").write_bytes(b"not an array")
    assert "the run for 'b.npy' would fail" in call(*command, "input=*.npy", status=1).stderr
    save(c=np.float32(1))
    assert call(*command, "input=*.npy", status=2).stderr.count("would fail") == 2
    typo = call(*command, "inptu=*.npy", status=2).stderr
    assert typo.count("no control 'inptu'") == 1 and "all 4 files" in typo
    assert "no file matches" in call(*command, "input=*.wav", status=2).stderr
    assert not any(Path("out").iterdir())


def test_a_pattern_that_the_shell_expanded_is_explained():
    save(a=[1])
    graph = save_with_controls("{input: x}", SPECTRA)
    assert "one quoted word" in call("run", graph, "--each", "input", "a.npy", status=2).stderr


def test_file_names_stay_text(mock):
    names = [
        "1e3",
        "007",
        "a, b",
        "[1]",
        "'q",
        "k: v #c",
        "$input",
        " both ",
        "-",
        "~",
        "caf\udce9",
    ]
    Path("in").mkdir()
    for name in names:
        Path("in", name).write_bytes(os.fsencode(name))
    nodes = COPY.replace("$input", "$input, format: raw, stored: u8")
    graph = save_with_controls("{input: x}", nodes % "path: ../out/$input, format: raw")
    os.chdir("in")
    call("run", f"../{graph}", "--each", "input=*")
    assert [Path("../out", name).read_bytes() for name in names] == list(map(os.fsencode, names))


@pytest.mark.parametrize(
    "path, words",
    [
        ("y.npy", "for 'b.npy' writes 'y.npy', the same file that Write 'write' for 'a.npy'"),
        ("$(stem(input))2.npy", "writes 'b2.npy', the same file that Read 'x' for 'b2.npy' reads"),
        ("$input", "the same file that Read 'x' for 'a.npy' reads"),
    ],
)
def test_a_collision_is_refused_before_anything_runs(mock, path, words):
    save(a=[1], b=[2], b2=[3])
    assert words in each(mock, COPY % f"path: {path}", status=2).stderr
    assert sorted(map(str, Path().glob("*.npy"))) == ["a.npy", "b.npy", "b2.npy"]
    assert [report["error"]["status"] for report in read_report()] == [True]


def test_numbered_outputs_collide_across_runs(mock):
    save(a=[1], a1=[2])
    nodes = COPY.replace("$input", "$input, block: 1") % "path: out/$(stem(input))$(iteration).npy"
    assert "'out/a10.npy', the same file" in each(mock, nodes, status=2).stderr


def test_the_report_cannot_be_one_of_the_files():
    save(a=[1], b=[2])
    graph = save_with_controls("{input: x}", COPY % "path: out/$input")
    call("run", graph, "--each", "input=*.npy", "--report", "b.npy", status=2)
    assert (load("b").tolist(), list(Path("out").iterdir())) == ([2], [])


def test_runs_may_add_to_one_output_in_sorted_order(mock):
    save(b=np.uint8([2]), a=np.uint8([1]), c=np.uint8([3]))
    each(mock, COPY % "path: out/y.npy, exists: append", pattern="{c,a,b,a}.npy")
    assert load("out/y").tolist() == [1, 2, 3]
    assert each(mock, COPY % "path: '-'").stdout == b"\1\2\3"


def test_a_lost_device_ends_the_batch(mock):
    """The test device counts calls from its opening, so a later file's loss shows it was kept."""
    save(**{f"x{i:02}": noise((1, 48), seed=i) for i in range(40)})
    done = each(mock, SPECTRA, status=3, env={"LABWIRE_TEST_FAIL": "150+"})
    statuses = [report["status"] for report in read_report()]
    assert 2 < len(statuses) < 40
    assert statuses == [0] * (len(statuses) - 1) + [3]
    assert "a new process" in done.stderr and f"{40 - len(statuses)} not started" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_ends_the_current_file_and_starts_no_other(lw, number):
    Path("a.bin").write_bytes(b"abcd")
    os.mkfifo("b.bin")
    Path("c.bin").write_bytes(b"ijkl")
    nodes = """
        read: {type: Read, path: $input, stored: u8, block: 4}
        copy: {type: Copy, in: read}
        keep: {type: Write, in: copy, path: out/$input}
        show: {type: Print, in: copy}"""
    command = ["run", save_with_controls("{input: x}", nodes), "--device", lw.device]
    with (
        started(*command, "--each", "input=*.bin", "--report", "report.json") as process,
        Path("b.bin").open("r+b", buffering=0) as pipe,
    ):
        pipe.write(b"efgh")
        read_until(process.stdout, "101")
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert {path.name: path.read_bytes() for path in Path("out").iterdir()} == {
        "a.bin": b"abcd",
        "b.partial.bin": b"efgh",
    }
    stopped = [(report["file"], report["stopped"]) for report in read_report()]
    assert stopped == [("a.bin", False), ("b.bin", True)]


def test_half_a_file_replaces_nothing_and_adds_no_total(mock):
    save(a=np.ones((1, 3000), "f4"))
    nodes = """
        x:     {type: Read, path: $input, block: 1}
        copy:  {type: Write, in: x, path: out/copy.npy}
        trend: {type: Plot, in: x, path: out/trend.svg}
        part:  {type: Accumulate, in: x, op: sum, every: 3000}
        parts: {type: Write, in: part, path: out/part$(iteration).npy}
        sum:   {type: Accumulate, in: x, op: sum}
        total: {type: Write, in: sum, path: out/total.npy}
        plot:  {type: Plot, in: sum, path: out/total.svg}
        table: {type: Write, in: sum, path: out/table.npy, exists: append}
        show:  {type: Print, in: sum}"""
    each(mock, nodes)
    old = {path: path.read_bytes() for path in Path("out").iterdir()}
    command = ["run", "g.yaml", "--each", "input=*.npy", "--report", "report.json"]
    with started(*command, "--device", mock.device, "--period", "10ms") as process:
        wait_for(Path("out/trend.previous.svg").exists)
        process.terminate()
        printed, messages = process.communicate(timeout=PATIENCE)
    assert printed == b"" and messages.endswith(b"0 of 1 file done, 1 stopped part way\n")
    assert {path: path.read_bytes() for path in old} == old
    assert {path.name for path in set(Path("out").iterdir()) - set(old)} == {
        "copy.partial.npy",
        "trend.partial.svg",
        "total.partial.npy",
        "total.partial.svg",
    }
    assert load("out/total.partial").item() == read_report()[0]["iterations"] < 3000


@pytest.mark.parametrize(
    "path, taken",
    [
        ("out/$(stem(input))-$(iteration).npy", "out/b-12.npy"),
        ("out/$(iteration)-$(stem(input)).npy", "out/12-b.npy"),
        ("out/$(iteration)$(stem(input))/$(iteration).npy", "out/12b/12.npy"),
    ],
)
def test_a_numbered_output_is_held_against_what_its_folder_has(mock, path, taken):
    save(a=[1], b=[2])
    Path(taken).parent.mkdir(exist_ok=True)
    os.link("a.npy", taken)
    nodes = COPY.replace("$input", "$input, block: 1") % f"path: {path}"
    assert f"writes '{taken}', the same file that Read" in each(mock, nodes, status=2).stderr


def test_a_batch_lists_a_folder_of_numbered_outputs_once(mock):
    """A listing for each run makes a large batch quadratic. So a later obstacle is not foreseen."""
    save(a=[1], b=[2])
    nodes = COPY.replace("$input", "$input, block: 1") % "path: out/$(stem(input))$(iteration).npy"
    os.mkfifo("a.raw")
    os.mkfifo("b.raw")
    nodes += "\ngate: {type: Write, in: x, path: $(stem(input)).raw}"
    Path("out/a7.npy").mkdir()
    graph = save_with_controls("{input: x}", nodes)
    with started("run", graph, "--device", mock.device, "--each", "input=*.npy") as process:
        read_until(process.stderr, "it will fail if it writes in iteration 7")
        Path("out/b8.npy").mkdir()
        assert Path("a.raw").read_bytes() and Path("b.raw").read_bytes()
        assert b"iteration 8" not in process.communicate(timeout=PATIENCE)[1]
