"""GPUs that are older or newer than the toolkit, and a toolkit that lacks a library."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

from driver import (
    Driver,
    assert_close,
    call,
    load,
    missing_device,
    noise,
    preloading,
    save,
    save_graph,
    wide,
)
from kernels import kernel_node, written

SUMS = """
    x:     {type: Read, path: x.npy}
    fft:   {type: FFT, in: x}
    power: {type: Magnitude, in: fft, form: power}
    sum:   {type: Reduce, in: power, op: sum}
    write: {type: Write, in: sum, path: y.npy}"""


def gpus(capabilities):
    env = preloading("other_gpu") | {"OTHER_GPUS": capabilities}
    if not Path(env["LD_PRELOAD"]).exists():
        pytest.skip("this build has no CUDA")
    return env


def sums():
    save(x=(x := noise((3, 1024))))
    return (abs(np.fft.rfft(wide(x))) ** 2).sum(-1)


def test_auto_passes_over_a_gpu_that_is_too_old():
    want, driver = sums(), Driver(None)
    assert driver.run(SUMS, env=gpus("35"))["devices"][0]["backend"] != "cuda"
    assert re.search(r"cuda:0: .*compute capability is 3\.5, and CUDA 1. needs", driver.done.stderr)
    assert_close(load(), want)


@pytest.mark.parametrize(("capabilities", "index"), [("35 80", 1), ("990 80", 0)])
def test_auto_takes_the_first_gpu_that_is_not_too_old(capabilities, index):
    sums()
    plan = call("explain", save_graph(SUMS), env=gpus(capabilities)).stdout.decode()
    assert f"Device cuda:{index}: Other GPU" in plan
    assert "will fail" not in plan


def test_a_named_gpu_that_is_too_old_fails_before_anything_is_written():
    sums()
    copy = "\n    copy:  {type: Write, in: x, path: copy.npy}"
    error = Driver("cuda").run(SUMS + copy, status=1, env=gpus("35"))["error"]
    assert error["code"] == -359631
    assert all(part in error["source"] for part in ("cuda:0", "is 3.5", "through OpenCL"))
    assert sorted(path.name for path in Path().iterdir()) == ["g.yaml", "report.json", "x.npy"]


def test_a_gpu_that_the_toolkit_does_not_know_runs_ptx(tmp_path):
    """No GPU has the capability 7.9, and any later one runs the PTX of 7.5."""
    if reason := missing_device("cuda"):
        pytest.skip(reason)
    env, want = gpus("79") | {"XDG_CACHE_HOME": str(tmp_path)}, sums()
    for _ in ("compiled", "cached"):
        Driver("cuda").run(SUMS, env=env)
        assert_close(load(), want)
        Driver("cuda").run(
            written(kernel_node(cuda="__global__ void f(float *y) { *y = 7; }")), env=env
        )
        assert load() == 7
    entries = [path.read_bytes() for path in Path("labwire/kernels").iterdir()]
    assert sum(b".target sm_75" in entry for entry in entries) >= 2
    assert not any(b"\x7fELF" in entry for entry in entries)


def test_auto_passes_over_cuda_only_for_a_library_that_the_graph_needs(tmp_path):
    """A file that is no library stands in the way of cuBLAS."""
    env = gpus("80")
    env["LD_LIBRARY_PATH"] = f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    for version in (12, 13):
        Path(f"libcublas.so.{version}").write_text("absent")
    sums()
    assert b"Device cuda:0" in call("explain", save_graph(SUMS), env=env).stdout
    save(x=(x := noise((4, 4))))
    driver = Driver(None)
    driver.run("x: {type: Read, path: x.npy}\n" + written("{type: GEMM, a: x, b: x}"), env=env)
    assert re.search(r"cuda:0: for 'op', libcublas\S+ is missing", driver.done.stderr)
    assert_close(load(), wide(x) @ wide(x))
