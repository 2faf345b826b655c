"""Large graphs and files cost no more than their size calls for."""

import os
import resource
import subprocess

import numpy as np
import pytest

from driver import LABWIRE, is_sanitized, load, save, save_graph

pytestmark = pytest.mark.skipif(is_sanitized(), reason="a sanitizer has its own costs")


def peak_bytes(nodes, *arguments):
    """The run is killed if it takes many times the processor time that it should."""
    process = subprocess.Popen(
        [LABWIRE, "run", save_graph(nodes), "--device", "cpu", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (20, 20)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss * 1024


def test_a_thousand_totals_take_little_memory():
    nodes = "x: {type: Simulate, block: 4, rate: 1000, noise: 1}\n"
    nodes += "".join(f"a{i}: {{type: Accumulate, in: x, op: sum}}\n" for i in range(1000))
    nodes += "".join(f"p{i}: {{type: Print, in: a{i}}}\n" for i in range(1000))
    assert peak_bytes(nodes, "--iterations", "50000") < 200e6


@pytest.mark.parametrize("extension", ["csv", "tdms", "h5"])
def test_a_hundred_thousand_channels_are_written_and_picked(extension):
    count = 100_000
    save(x=(x := np.arange(2.0 * count).reshape(count, 2)))
    names = [f"c{i}" for i in range(count)]
    peak_bytes(f"""
        x: {{type: Read, path: x.npy, rate: 10}}
        n: {{type: Label, in: x, channels: [{",".join(names)}]}}
        w: {{type: Write, in: n, path: x.{extension}}}""")
    peak_bytes(f"""
        x: {{type: Read, path: x.{extension}, channels: [{",".join(names[::-1])}]}}
        w: {{type: Write, in: x, path: y.npy}}""")
    assert np.array_equal(load(), x[::-1])
