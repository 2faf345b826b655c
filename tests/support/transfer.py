"""Passes arrays through a Read and a Write, for the tests of file formats."""

import json
import os
import resource
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from driver import LABWIRE, call, load, read_report, save, save_graph

QUIET_RUN = ["run", "g.yaml", "--device", "test", "--quiet", "--report", "report.json"]


def save_copy(source, target, between=None):
    """`source` and `target` are a path, and perhaps more keys after it."""
    middle = f"middle: {{in: read, {between}}}\n" if between else ""
    save_graph(
        f"read: {{type: Read, path: {source}}}\n{middle}"
        f"write: {{type: Write, in: {'middle' if between else 'read'}, path: {target}}}"
    )


def copy(source, target, between=None, **options):
    """Gives the finished process. One that succeeds without a warning must print nothing."""
    save_copy(source, target, between)
    done = call(*QUIET_RUN, **options)
    assert done.returncode or "warning" in done.stderr or not done.stderr
    assert "HDF5-DIAG" not in done.stderr and "libpng" not in done.stderr
    return done


def read(source, **options):
    if not source.startswith("y.npy"):
        Path("y.npy").unlink(missing_ok=True)  # which an empty array would not replace
    copy(source, "y.npy", **options)
    return load()


def write(x, target, keys="", between=None, **options):
    """`keys` are those of the Read that gives `x`."""
    save(x=x)
    return copy(f"x.npy, {keys}", target, between, **options)


def refusal(source, target="y.npy", status=2):
    return copy(source, target, status=status).stderr


def warnings():
    return " ".join(warning["source"] for warning in read_report()["warnings"])


def info(path):
    return json.loads(call("info", path, "--json").stdout)


def assert_same(got, want):
    want = np.asarray(want)
    assert (got.shape, got.dtype) == (want.shape, want.dtype.newbyteorder("="))
    np.testing.assert_array_equal(got, want)


def frames(x, size):
    return x[: len(x) // size * size].reshape(-1, size, *x.shape[1:])


def run_with_room(size):
    """Runs the saved graph as if the disk were full once a file has that size."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    done = subprocess.run([LABWIRE, *QUIET_RUN], preexec_fn=limit, capture_output=True, text=True)
    assert done.returncode == 1 and "File too large" in done.stderr, done.stderr


def bytes_read(source):
    """What a run that copies the source reads from all files, its own libraries included."""
    save_copy(source, "y.npy")
    with subprocess.Popen([LABWIRE, *QUIET_RUN]) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        counters = Path(f"/proc/{process.pid}/io").read_text().split()
    assert process.returncode == 0
    return int(counters[counters.index("rchar:") + 1])


def kill_when_larger(path, size):
    """Runs the saved graph, which must be endless, until the file has that size."""
    with subprocess.Popen([LABWIRE, *QUIET_RUN]) as process:
        while not (Path(path).exists() and Path(path).stat().st_size > size):
            assert process.poll() is None
            time.sleep(0.001)
        process.kill()


def require(path):
    """A fixture that skips the module's tests if the build lacks the format of such a file."""

    @pytest.fixture(autouse=True, scope="module")
    def library():
        call("info", path, status=None)

    return library
