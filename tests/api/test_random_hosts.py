"""A hosted graph gives its program what a plain run from files writes.

Each graph has a folder named by its seed.
"""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from graph_seeds import need, seeds_on
from stream_maker import BLOCK, StreamMaker
from test_shared_library import python

from driver import Driver, noise, save_graph

GRAPHS = 10  # for each start of Python


class TwinMaker(StreamMaker):
    """`text` has only the Reads and Writes that an Input or an Output can stand for."""

    def source(self, _):
        name = self.add("Read", f"path: {len(self.ids)}.npy, block: {BLOCK}")
        blocks = noise((self.rng.randint(2, 40), 2, BLOCK), "i64", self.rng.getrandbits(32))
        np.save(f"{len(self.ids) - 1}.npy", np.hstack(blocks))
        np.save(f"{name}.npy", blocks)
        self.give(name, True)

    def output(self):
        keys = f"in: {self.pick(self.arrays)}, path: out_{len(self.ids)}.npy"
        self.add("Write", keys, self.guard())

    def hosted(self):
        def with_depth(start):
            return lambda match: f"{match.expand(start)}, depth: {self.rng.choice([1, 2, 4])}"

        source = with_depth(f"Input, dtype: i64, shape: [2, {BLOCK}]")
        text = re.sub(r"Read, path: \S+, block: \d+", source, self.text)
        return re.sub(r"Write, (in: \w+), path: \w+\.npy", with_depth(r"Output, \1"), text)


def written(text):
    """The blocks of each Write, which a failure leaves in a partial file."""
    for node, stem in re.findall(r"(\w+): {type: Write, in: \w+, path: (\w+)", text):
        yield node, [x for path in Path().glob(f"{stem}.*") for x in np.load(path).ravel().tolist()]


def outcome(report):
    counts = {node: count for node, count in report["nodes"].items() if count["runs"]}
    return report["error"]["status"], report["iterations"], counts, report["live"]


@pytest.mark.parametrize(("device", "seed"), seeds_on(test=3, cpu=1, cuda=1, opencl=0))
def test_hosting_changes_nothing(device, seed):
    need(device)
    wanted = {}
    for number in range(GRAPHS * seed, GRAPHS * (seed + 1)):
        folder = Path(str(number)).resolve()
        folder.mkdir()
        os.chdir(folder)
        made = TwinMaker(number)
        report = Driver("cpu").run(made.text, "--plain", status=None)
        wanted[folder] = outcome(report), dict(written(made.text))
        save_graph(made.hosted())
        Path("report.json").unlink()
        os.chdir("..")
    python(Path(__file__).with_name("host_streams.py"), device, *wanted)
    for folder, want in wanted.items():
        pulled = {
            y: blocks.ravel().tolist() for y, blocks in np.load(folder / "pulled.npz").items()
        }
        assert (outcome(json.loads((folder / "report.json").read_text())), pulled) == want, folder
    assert any(any(blocks.values()) for _, blocks in wanted.values())
