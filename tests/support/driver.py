"""Runs graphs with the command that LABWIRE names, in the working directory."""

import json
import os
import re
import subprocess
import textwrap
from functools import cache
from pathlib import Path

import numpy as np
import pytest

LABWIRE = Path(os.environ["LABWIRE"]).resolve()
SLOW = "LABWIRE_TEST_SLOW" in os.environ  # also what compiles OpenCL kernels for many minutes
DTYPES = {
    "i8": "i1", "u8": "u1", "i16": "i2", "u16": "u2", "i32": "i4", "u32": "u4", "i64": "i8",
    "u64": "u8", "f32": "f4", "f64": "f8", "c64": "c8", "c128": "c16", "bool": "?",
}  # fmt: skip


@cache
def is_sanitized():
    return any(name in LABWIRE.read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def preloading(name):
    """The variables that put a library of tests/support before all others."""
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": str(LABWIRE.parent / f"tests/support/{name}.so"), "ASAN_OPTIONS": options}


def save_graph(nodes, path="g.yaml"):
    body = textwrap.indent(textwrap.dedent(nodes).strip("\n"), "  ")
    Path(path).write_text(f"labwire: 1\nnodes:\n{body}\n")
    return path


def save(**arrays):
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)


def load(name="y"):
    return np.load(f"{name}.npy")


def read_report():
    return json.loads(Path("report.json").read_text())


def call(*arguments, status=0, stdin=b"", env=None):
    """Gives the finished process, with its standard error as text. Skips what the build lacks."""
    command = [LABWIRE, *arguments]
    environment = os.environ | (env or {})
    patience = 3600 if SLOW else 120
    done = subprocess.run(
        command, input=stdin, capture_output=True, env=environment, timeout=patience
    )
    done.stderr = done.stderr.decode(errors="replace")
    if lack := re.search("the module for .* is missing", done.stderr):
        pytest.skip(lack[0])
    assert status in (None, done.returncode), done.stderr
    return done


@cache
def missing_device(device):
    """Why the device cannot be used, or None. Any other failure is left for a test to find."""
    nodes = "gpu: {type: InitDevice}\nclose: {type: ReleaseDevice, in: gpu}"
    graph = save_graph(nodes, "probe.yaml")
    done = call("run", graph, "--device", device, "--quiet", status=None)
    Path(graph).unlink()
    return done.stderr.split("): ", 1)[-1].strip() if "-359631" in done.stderr else None


def opencl_devices():
    devices = json.loads(call("devices", "--json").stdout)
    return [device for device in devices if device["backend"] == "opencl"]


def noise(shape, dtype="f32", seed=0):
    real, imag = np.random.default_rng(seed).standard_normal((2, *shape))
    if dtype == "bool":
        return np.asarray(real > 0)
    if dtype[0] in "iu":
        return np.asarray(abs(real) * 30).astype(DTYPES[dtype])
    return np.asarray(real + 1j * imag if dtype[0] == "c" else real).astype(DTYPES[dtype])


def wide(x):
    return x.astype(np.result_type(x, np.float64))


def blocks(x, size):
    """The whole blocks of the last axis, stacked."""
    count = x.shape[-1] // size
    return np.moveaxis(x[..., : count * size].reshape(*x.shape[:-1], count, size), -2, 0)


def assert_close(got, want, dtype=None):
    """The same shape, and an error that suits the result's precision. NaN never passes."""
    assert got.shape == np.shape(want)
    assert dtype is None or got.dtype == DTYPES[dtype]
    tolerance = 1e-12 if got.dtype in (np.float64, np.complex128) else 1e-5
    error = np.linalg.norm(np.ravel(wide(got) - want))
    assert error <= tolerance * np.linalg.norm(np.ravel(want))


class Driver:
    def __init__(self, device):
        self.device = device
        self.done = None

    def run(self, nodes, *arguments, **options):
        """Gives the report, having checked that nothing leaked."""
        device = ["--device", self.device] if self.device else []
        command = ["run", save_graph(nodes), *device, "--report", "report.json", *arguments]
        self.done = call(*command, **options)
        report = read_report()
        assert not any(report["live"].values())
        assert "misuse" not in self.done.stderr
        return report

    def apply(self, node, *arguments, **arrays):
        """The result of one node whose inputs are the named arrays."""
        save(**arrays)
        reads = "".join(f"{name}: {{type: Read, path: {name}.npy}}\n" for name in arrays)
        self.run(f"{reads}op: {node}\nwrite: {{type: Write, in: op, path: y.npy}}", *arguments)
        return load()
