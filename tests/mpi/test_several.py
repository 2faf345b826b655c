"""A node's several results and totals are each right when grouped, salvaged or split."""

from pathlib import Path

import numpy as np
import pytest

import driver
import launcher
from driver import call, save, save_graph
from launcher import compare

# Whole numbers, so that every sum is exact in any order.
X = (np.arange(23 * 4) * 37 % 101).astype("f8").reshape(23, 4)
READ = "x: {type: Read, path: x.npy, block: 4}"
FOLDS = {
    "mean": lambda x: x.mean(0),
    "least": lambda x: x.min(0),
    "squares": lambda x: (x * x).sum(0),
    "last": lambda x: 2 * x[-1],
}


@pytest.fixture(autouse=True)
def command_with_more_nodes(own_folder, monkeypatch):
    build = driver.LABWIRE.parent
    folders = {str(module.parent) for module in build.glob("engine/**/labwire-*.so")}
    monkeypatch.setenv("LABWIRE_MODULE_PATH", ":".join(folders))
    for module in driver, launcher:
        monkeypatch.setattr(module, "LABWIRE", build / "tests/mpi/labwire_several")
    save(x=X.ravel())
    Path("out").mkdir()


def writes(node, results):
    return "".join(f"\nw_{r}: {{type: Write, in: {node}.{r}, path: out/{r}.bin}}" for r in results)


def assert_holds(data, want):
    assert np.frombuffer(data).tolist() == np.ravel(want).tolist()


@pytest.mark.parametrize("plain", [[], ["--plain"]], ids=["optimised", "plain"])
def test_each_total_is_merged(mock, plain):
    nodes = READ + "\nt: {type: Totals, in: x}" + writes("t", FOLDS)
    one = compare(mock.device, nodes, [3], *plain)
    for name, fold in FOLDS.items():
        assert_holds(one.files[f"{name}.bin"], fold(X))


def test_each_total_of_a_window_takes_each_item_once(mock):
    one = compare(
        mock.device, READ + "\nt: {type: Totals, in: x, every: 5}" + writes("t", FOLDS), [2]
    )
    assert one.report["loops"].popitem()[1]["grouped"] == 5
    for name, fold in FOLDS.items():
        assert_holds(one.files[f"{name}.bin"], [fold(X[i : i + 5]) for i in range(0, 23, 5)])


def test_each_total_is_salvaged(mock):
    nodes = f"""{READ}
now: {{type: Reduce, in: x, op: min}}
late: {{type: Formula, in: now, expr: iteration == 9}}
fail: {{type: Fail, when: late, code: 5001}}
t: {{type: Totals, in: x}}{writes("t", FOLDS)}"""
    call("run", save_graph(nodes), "--device", mock.device, status=1)
    for name, fold in FOLDS.items():
        (partial,) = Path("out").glob(f"{name}*")
        assert_holds(partial.read_bytes(), fold(X[:10]))


def test_each_result_leaves_its_loop_and_reaches_the_next(mock):
    nodes = f"""
first: {{type: Loop, nodes: {{{READ}, p: {{type: Parts, in: x}}}}}}
second:
  type: Loop
  count: 3
  nodes:
    both: {{type: Formula, inputs: {{a: p.doubled, b: p.squared}}, expr: 1000 * a + b}}
    w: {{type: Write, in: both, path: out/both.bin}}{writes("p", ["doubled", "squared"])}"""
    one = compare(mock.device, nodes, [3])
    assert_holds(one.files["doubled.bin"], 2 * X[-1])
    assert_holds(one.files["squared.bin"], X[-1] ** 2)
    assert_holds(one.files["both.bin"], [2000 * X[-1] + X[-1] ** 2] * 3)


def test_windows_that_cannot_be_split_are_refused_once(mock):
    nodes = f"""{READ}
some: {{type: Reduce, in: x, op: min}}
t: {{type: Totals, in: x, every: 5, when: some}}{writes("t", ["mean"])}"""
    done = call("check", save_graph(nodes), "--mpi", status=2)
    assert done.stderr.count("--mpi cannot split the graph") == 1
