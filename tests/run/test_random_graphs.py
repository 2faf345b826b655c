"""Random valid graphs give what a model of the language gives, however they are run.

A test's id holds its seed, and its folder keeps the graph (g.yaml) and the data.
"""

from pathlib import Path

import numpy as np
import pytest
from graph_maker import Maker
from graph_model import RELEASES, Model
from graph_nodes import to_yaml, walk

from driver import Driver, missing_device

GRAPHS = {"test": 60, "cpu": 25, "cuda": 12}  # a CUDA process takes a second to start
OUT_OF_MEMORY = 2

# A loop that squares its state doubles the rounding error each time, and may overflow.
TOLERANCE = 1e-3
LARGEST_COMPARED = 1e3


def written_files():
    return Path().glob("*_write*.npy")


class Case:
    def __init__(self, seed, **options):
        made = Maker(seed, **options)
        self.nodes = [node for node in walk(made.nodes) if not node.implied]
        self.text = to_yaml(made.nodes, made.rng)
        self.names_test_devices = bool(made.devices)
        with np.errstate(all="ignore"):
            self.model = Model(made.nodes, made.files)
        for path, array in made.files.items():
            np.save(path, array)

    def run(self, device, *arguments, **test_settings):
        """Gives the report, having checked the exit status and that nothing leaked."""
        for path in written_files():
            path.unlink()
        driver = Driver(None if device == "test" and self.names_test_devices else device)
        env = {f"LABWIRE_TEST_{name.upper()}": str(value) for name, value in test_settings.items()}
        report = driver.run(self.text, *arguments, status=None, env=env)
        assert driver.done.returncode == report["error"]["status"], driver.done.stderr
        return report

    def check(self, report):
        self.check_clusters(report)
        self.check_counts(report)
        self.check_releases(report)
        self.check_outputs()

    def check_clusters(self, report):
        error = report["error"]
        assert error["status"] == bool(self.model.uncleared), error
        if error["status"]:
            named = [e.code for e in self.model.uncleared if e.node.id in error["source"]]
            assert error["code"] in named, error
        sources = " ".join(warning["source"] for warning in report["warnings"])
        warned = {node.id for node in self.nodes if node.type == "Fail" and node.id in sources}
        assert warned == {node.id for node in self.model.warned}

    def check_counts(self, report):
        assert report["iterations"] == self.model.iterations
        for node in self.nodes:
            # It is open whether a closing pass counts the nodes that only hand on a cluster.
            counts, closed = report["nodes"][node.id], node in self.model.closed
            if not closed:
                assert counts["skipped"] == self.model.skipped[node], node.id
            if not closed or node.type != "ClearError":
                assert counts["runs"] == self.model.runs[node], node.id

    def check_releases(self, report):
        releases = {node.id: node for node in self.nodes if node.type in RELEASES}
        order = [releases[name] for name in report["released"] if name in releases]
        assert sorted(n.id for n in order) == sorted(n.id for n in self.model.released)
        place = {node.ports["in"]: index for index, node in enumerate(order)}
        for first, then in self.resources_released_in_order():
            if first in place and then in place:
                assert place[first] < place[then], (first.id, then.id)

    def resources_released_in_order(self):
        for node in self.nodes:
            if node.type in ("Allocate", "InitLibrary"):
                yield node, node.ports["device"]
            if "library" in node.ports:
                for wire in node.ports.values():
                    buffer = wire.ports.get("buffer", wire)
                    if buffer.type == "Allocate":
                        yield buffer, node.ports["library"]

    def check_outputs(self):
        # Whether a loop that fails before its first write leaves an empty partial file is open.
        outputs = {path.name: np.load(path) for path in written_files()}
        outputs = {name: x for name, x in outputs.items() if x.size or "partial" not in name}
        assert sorted(outputs) == sorted(self.model.outputs)
        for name, want in self.model.outputs.items():
            got = outputs[name]
            if want.size == 0:
                assert got.size == 0, name
                continue
            assert (got.dtype, got.shape) == (want.dtype, want.shape), name
            if want.dtype.kind in "ib":
                assert np.array_equal(got, want), name
            elif self.model.peak < LARGEST_COMPARED:
                assert abs(got - want).max() <= TOLERANCE * max(1, abs(want).max()), name


def need(device):
    if reason := missing_device(device):
        pytest.skip(reason)


@pytest.mark.parametrize(
    ("device", "seed"),
    [(device, seed) for device, graphs in GRAPHS.items() for seed in range(graphs)],
)
def test_plain_and_optimised_runs_follow_the_model(device, seed):
    need(device)
    case = Case(seed)
    case.check(case.run(device, "--plain"))
    case.check(case.run(device))


@pytest.mark.parametrize("seed", range(1000, 1030))
def test_the_order_of_queued_work_changes_nothing(seed):
    need("test")
    case = Case(seed)
    for order in range(seed, seed + 3):
        case.check(case.run("test", seed=order))


@pytest.mark.parametrize("seed", range(2000, 2008))
def test_memory_that_just_holds_a_plain_run_is_enough(seed):
    need("test")
    case = Case(seed, with_errors=False)
    memory = 512
    while case.run("test", "--plain", memory=memory)["error"]["code"] == OUT_OF_MEMORY:
        memory += memory // 2
    case.check(case.run("test", memory=memory))
