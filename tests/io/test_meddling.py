"""Other programs, and other runs, change an output while a run writes it."""

import os
import resource
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from driver import LABWIRE, call, load, read_report, save, save_graph
from unattended import PATIENCE, read_until, started, wait_for

RUN = ["run", "g.yaml", "--device", "test", "--quiet", "--report", "report.json"]
EXTENSIONS = ["npy", "bin", "csv", "wav", "tdms", "sigmf-data", "h5"]
X = np.random.default_rng(0).integers(1, 30000, (1, 3000), "i2")


@contextmanager
def recording(path, exists, stored="i16"):
    """A run that has written X, and waits for more."""
    Path(path).parent.mkdir(exist_ok=True)
    save_graph(f"""
        x:     {{type: Read, path: "-", stored: i16, block: 1000, rate: 8000}}
        write: {{type: Write, in: x, path: {path}, exists: {exists}, join: true,
                stored: {stored}}}
        echo:  {{type: Write, in: x, path: "-", error: write}}""")
    with started(*RUN) as process:
        process.stdin.write(X.tobytes())
        for _ in range(X.nbytes):
            assert process.stdout.read(1)
        yield process


def assert_fails(process, how):
    assert process.wait(PATIENCE) == 1
    error = read_report()["error"]
    assert error["code"] == 6 and f"was {how} during the run" in error["source"]


def assert_saved_in(path):
    assert f"in '{path}'" in read_report()["warnings"][0]["source"]
    keys = "stored: i16" if path.endswith("bin") else ""
    save_graph(f"x: {{type: Read, path: {path}, {keys}}}\nw: {{type: Write, in: x, path: z.npy}}")
    call(*RUN)
    assert np.array_equal(load("z") * (32768 if path.endswith("wav") else 1), X)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_deleted_file_is_noticed_while_the_source_is_silent_and_is_saved(extension):
    with recording(f"y.{extension}", "append") as process:
        Path(f"y.{extension}").unlink()
        assert_fails(process, "deleted")
    assert_saved_in(f"y.partial.{extension}")


def test_a_deleted_partial_file_is_saved_and_the_old_result_stays():
    save(y=np.arange(3))
    with recording("y.npy", "replace") as process:
        Path("y.partial.npy").unlink()
        assert_fails(process, "deleted")
    assert_saved_in("y.partial.npy")
    assert load().tolist() == [0, 1, 2]


def test_a_file_of_converted_values_is_watched_too():
    with recording("y.npy", "append", "u16") as process:
        Path("y.npy").unlink()
        assert_fails(process, "deleted")
    assert_saved_in("y.partial.npy")


def test_a_deleted_folder_leaves_the_data_in_the_working_directory():
    with recording("out/y.npy", "append") as process:
        shutil.rmtree("out")
        assert_fails(process, "deleted")
    assert_saved_in("y.partial.npy")


def test_a_file_that_is_replaced_just_before_the_end_is_saved_too():
    with recording("y.npy", "append") as process:
        save(other=np.arange(3))
        Path("other.npy").rename("y.npy")
        process.stdin.close()
        assert_fails(process, "replaced")
    assert_saved_in("y.partial.npy")
    assert load().tolist() == [0, 1, 2]


def test_a_moved_file_keeps_its_data():
    with recording("y.npy", "append") as process:
        Path("y.npy").rename("moved.npy")
        assert_fails(process, "moved")
    assert np.array_equal(load("moved"), X) and not Path("y.partial.npy").exists()


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize(("size", "how"), [(0, "cut short"), (1 << 20, "added to")])
def test_a_file_whose_length_another_program_changed_is_not_written_again(extension, size, how):
    path = Path(f"y.{extension}")
    with recording(path, "append") as process:
        path.write_bytes(b"?" * size)
        process.communicate(X.tobytes())
        assert_fails(process, how)
    assert path.read_bytes() == b"?" * size


def test_a_long_period_does_not_delay_the_news():
    save_graph("""
        x: {type: Simulate, block: 4, rate: 1, noise: 1}
        write: {type: Write, in: x, path: y.npy, exists: append}""")
    with started(*RUN, "--period", "1h") as process:
        wait_for(Path("y.npy").exists)
        Path("y.npy").unlink()
        assert_fails(process, "deleted")


REPLACE = "x: {type: Read, path: '-', stored: u8, block: 1}\nw: {type: Write, in: x, path: y.npy}"


def test_replace_does_not_start_on_a_file_that_a_run_appends_to():
    with recording("y.npy", "append") as process:
        said = call("run", save_graph(REPLACE, "other.yaml"), stdin=b"a", status=1).stderr
        assert "another run is appending to 'y.npy'" in said
        process.communicate()
    assert process.returncode == 0 and np.array_equal(load(), X)


def test_replace_stays_partial_if_a_run_has_begun_to_append_meanwhile():
    with started("run", save_graph(REPLACE, "other.yaml")) as other:
        other.stdin.write(b"a")
        wait_for(Path("y.partial.npy").exists)
        with recording("y.npy", "append") as process:
            assert b"another run is appending" in other.communicate()[1]
            process.communicate()
    assert (process.returncode, other.returncode) == (0, 1)
    assert np.array_equal(load(), X) and load("y.partial").item() == ord("a")


PARTNERS = """
    x:    {type: Read, path: x.npy, block: 1}
    all:  {type: Write, in: x, path: a.npy, exists: append}
    bad:  {type: Formula, in: x, expr: x == 5}
    fail: {type: Fail, when: bad, code: 5001, message: limit}
    wide: {type: Formula, inputs: {a: x, b: ones}, expr: a * b, error: fail}
    ones: {type: Formula, expr: 1, shape: [100]}
    more: {type: Write, in: wide, path: b.npy, exists: append%s}"""


@pytest.mark.parametrize("pace", [[], ["--plain"]], ids=["optimised", "plain"])
def test_an_iteration_that_fails_for_one_appended_file_adds_to_neither(lw, pace):
    for x, status in (np.arange(9.0), 1), (np.arange(10.0, 13), 0):
        save(x=x)
        lw.run(PARTNERS % "", *pace, status=status)
    assert load("a")[:, 0].tolist() == load("b")[:, 0].tolist() == [0, 1, 2, 3, 4, 10, 11, 12]


def run_until_full(size):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    assert subprocess.run([LABWIRE, *RUN], preexec_fn=limit, capture_output=True).returncode == 1


def skip_without_attributes():
    try:
        os.setxattr(".", "user.test", b"")
    except OSError as error:
        pytest.skip(f"this file system has no extended attributes: {error}")


def test_files_that_a_full_disk_left_out_of_step_are_refused_until_they_are_mended():
    skip_without_attributes()
    save(x=np.arange(10.0, 30))
    save_graph(PARTNERS % "")
    run_until_full(8000)
    said = call("check", "g.yaml", status=2).stderr
    assert "left 'a.npy' 1 iteration ahead of 'b.npy'" in said
    call(*RUN, status=2)
    save(a=load("a")[:-1])
    call(*RUN)
    assert np.array_equal(load("a")[:, 0], load("b")[:, 0]) and len(load("a")) == 29


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_file_does_not_go_on_beside_one_that_has_lost_its_rows(harm):
    skip_without_attributes()
    save(x=np.arange(9.0))
    save_graph(PARTNERS % "")
    call(*RUN, status=1)
    harm(Path("b.npy"))
    assert "'a.npy' 5 iterations ahead of 'b.npy'" in call(*RUN, status=2).stderr


def test_values_that_were_held_back_reach_their_file_while_the_source_is_silent():
    save_graph("""
        x: {type: Read, path: "-", stored: f32, block: 100}
        w: {type: Write, in: x, path: y.npy, exists: append, stored: i16}""")
    with started(*RUN) as process:
        process.stdin.write(np.full(500, 0.7, "f4").tobytes())
        read_until(process.stderr, "will fail at its end")
        wait_for(lambda: Path("y.npy").exists() and len(load()) == 5)


@pytest.mark.parametrize("pace", [[], ["--plain"]], ids=["optimised", "plain"])
def test_a_short_block_gives_a_row_to_all_appended_files_or_to_none(lw, pace):
    save(x=np.arange(1050.0))
    for _ in range(2):
        lw.run(
            """
            x:    {type: Read, path: x.npy, block: 100}
            fft:  {type: FFT, in: x}
            sum:  {type: Reduce, in: x, op: sum}
            a:    {type: Write, in: fft, path: a.npy, exists: append}
            b:    {type: Write, in: sum, path: b.npy, exists: append}
            all:  {type: Write, in: x, path: c.npy, exists: append, join: true}""",
            *pace,
        )
    assert len(load("b")) == 20 and np.allclose(load("a")[:, 0], load("b"))
    assert len(load("c")) == 2100


def test_files_that_grow_in_different_iterations_are_not_compared():
    skip_without_attributes()
    save(x=np.arange(10.0, 40))
    save_graph(PARTNERS % ", when: odd" + "\n    odd: {type: Formula, in: x, expr: x % 2}")
    run_until_full(8000)
    call(*RUN)
    assert (len(load("a")), len(load("b"))) == (20 + 30, 9 + 15)


def test_a_summary_of_many_files_stays_in_step_when_one_of_them_fails():
    save(in1=np.array([1.0]), in2=np.array([5.0]), in3=np.array([3.0]))
    nodes = PARTNERS.replace("x.npy, block: 1", "$input") % ", join: true"
    Path("g.yaml").write_text("labwire: 1\ncontrols: {input: {}}\nnodes:" + nodes)
    call(*RUN, "--each", "input=in*.npy", status=1)
    assert load("a").tolist() == load("b")[::100].tolist() == [1, 3]
