"""Paths that hold $(iteration)."""

from pathlib import Path

import numpy as np
import pytest

from driver import call, load, save, save_graph


def graph(path, keys="", more="", source="x.npy"):
    return f"""
        x: {{type: Read, path: "{source}", block: 2}}
        write: {{type: Write, in: x, path: "{path}", {keys}}}
        {more}"""


def written():
    return sorted(path.name for path in Path().glob("y*"))


@pytest.mark.parametrize("join, shape", [("false", (1, 2)), ("true", (2,))])
def test_a_file_each_iteration(mock, join, shape):
    save(x=np.arange(6), y1=np.zeros(5))
    mock.run(graph("y$(iteration).npy", f"join: {join}"))
    assert written() == ["y0.npy", "y1.npy", "y2.npy"]
    for i in range(3):
        assert load(f"y{i}").tolist() == np.reshape([2 * i, 2 * i + 1], shape).tolist()


def test_an_iteration_with_no_value_leaves_no_file(mock):
    save(x=np.array([0, 0, 3, 4, 0, 0]))
    mock.run(graph("y$(iteration)-$(iteration).csv", "when: any", "any: {type: Reduce, in: x}"))
    assert written() == ["y1-1.csv"]
    assert Path("y1-1.csv").read_text() == '"iteration","value"\n1,3\n1,4\n'


@pytest.mark.parametrize("ending", ["npy", "sigmf-data", "svg"])
def test_what_only_a_longer_run_wrote_is_set_aside(mock, ending):
    nodes = graph(f"y$(iteration).{ending}", "when: any", "any: {type: Reduce, in: x}")
    nodes = nodes.replace("Write", "Plot") if ending == "svg" else nodes
    save(x=np.ones(24, "f4"), y03=np.zeros(1), y4b=np.zeros(1))
    mock.run(nodes)
    old = Path(f"y11.{ending}").read_bytes()
    save(x=np.array([1, 1, 0, 0, 1, 1], "f4"))
    [warning] = mock.run(nodes)["warnings"]
    assert f"10 files that only an earlier run wrote, up to 'y11.{ending}.old'" in warning["source"]
    current = {name.split(".")[0] for name in written() if not name.endswith(".old")}
    assert current == {"y0", "y2", "y03", "y4b"} and Path(f"y11.{ending}.old").read_bytes() == old
    assert not mock.run(nodes)["warnings"]


def test_earlier_files_outlast_a_failure(mock):
    save(x=np.arange(8), y2=np.zeros(5))
    mock.run(graph("y$(iteration).npy", "exists: fail"), status=1)
    assert "'y2.npy' exists already" in mock.done.stderr
    assert written() == ["y0.npy", "y1.npy", "y2.npy"]
    assert (load("y1").tolist(), load("y2").shape) == ([[2, 3]], (5,))


def test_only_in_a_loop():
    save(x=np.arange(2))
    nodes = "x: {type: Read, path: x.npy}\nwrite: {type: Write, in: x, path: y$(iteration).npy}"
    assert "outside a loop" in call("check", save_graph(nodes), status=2).stderr


@pytest.mark.parametrize("source", ["y[1]17.npy", "./y[1]17.npy", "link.npy"])
def test_no_iteration_lands_on_an_input(source):
    np.save("y[1]17.npy", np.arange(2))
    Path("link.npy").symlink_to("y[1]17.npy")
    nodes = graph("y[1]$(iteration).npy", source=source)
    assert "'y[1]17.npy', the same file" in call("run", save_graph(nodes), status=2).stderr


@pytest.mark.parametrize(
    "other, status",
    [
        ("./y12.npy", 2),
        ("y$(iteration).npy", 2),
        ("y1$(iteration).npy", 2),
        ("y012.npy", 0),
        ("y1-$(iteration).npy", 0),
        ("folder/y12.npy", 0),
    ],
)
def test_no_iteration_lands_on_another_output(other, status):
    save(x=np.arange(2))
    Path("folder").mkdir()
    nodes = graph("y$(iteration).npy", more=f"other: {{type: Write, in: x, path: {other}}}")
    done = call("check", save_graph(nodes), status=status)
    assert ("the same file" in done.stderr) == bool(status)
