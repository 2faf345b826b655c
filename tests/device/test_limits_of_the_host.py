"""The CPU under a control group, and under `ulimit`."""

import json
import os
import resource
from pathlib import Path

import numpy as np
import pytest

from driver import (
    Driver,
    assert_close,
    call,
    is_sanitized,
    load,
    noise,
    preloading,
    save,
    save_graph,
    wide,
)
from kernels import written
from unattended import PATIENCE, save_with_controls, started

READ = "x: {type: Read, path: x.npy}\n"
GEMM = READ + written("{type: GEMM, a: x, b: x}")
FFT = READ + written("{type: FFT, in: x}")
MIB = 1 << 20


def container(**files):
    Path("cgroup").write_text("0::/\n")
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(f"{text}\n")
    return preloading("container")


@pytest.mark.parametrize(
    ("nodes", "shape", "library"),
    [(GEMM, (300, 300), "openblas"), (FFT, (1 << 18,), "fftw")],
    ids=["GEMM", "FFT"],
)
def test_a_quota_of_one_core_starts_no_worker(nodes, shape, library):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("there is only one core")
    save(x=noise(shape, "c64"))
    cpu = Driver("cpu")
    asking = {"OPENBLAS_NUM_THREADS": "2"}
    cpu.run(nodes, env=container(cpu_max="max 100000") | asking)
    assert all(name in cpu.done.stderr for name in (library, "labwire-cpu.so"))
    cpu.run(nodes, env=container(cpu_max="100000 100000") | asking)
    assert not any(name in cpu.done.stderr for name in (library, "labwire-cpu.so"))


def test_openblas_follows_its_own_variable():
    save(x=noise((300, 300)))
    cpu = Driver("cpu")
    cpu.run(GEMM, env=container() | {"OPENBLAS_NUM_THREADS": "1"})
    assert "openblas" not in cpu.done.stderr


def test_memory_is_that_of_the_group():
    env = container(
        memory_max=64 * MIB, memory_current=40 * MIB, memory_stat=f"inactive_file {16 * MIB}"
    )
    devices = json.loads(call("devices", "--json", env=env).stdout)
    assert [device["memory"] for device in devices if device["backend"] == "cpu"] == [64 * MIB]
    graph = save_with_controls(
        "{n: 1}",
        """
        gpu:   {type: InitDevice, device: cpu}
        room:  {type: Allocate, device: gpu, dtype: u8, shape: [$n]}
        free:  {type: Free, in: room}
        close: {type: ReleaseDevice, in: gpu}""",
    )
    assert "error 2" in call("run", graph, "--set", f"n={65 * MIB}", status=1, env=env).stderr
    assert json.loads(call("fit", graph, "--control", "n", env=env).stdout)["value"] == 30 * MIB


@pytest.mark.parametrize(
    ("nodes", "shape", "device", "limit"),
    [
        (GEMM, (300, 300), "cpu", resource.RLIMIT_AS),
        (GEMM, (300, 300), "cpu", resource.RLIMIT_DATA),
        (GEMM, (300, 300), "auto", resource.RLIMIT_AS),
        (GEMM, (500, 16, 16), "cpu", resource.RLIMIT_AS),
        (FFT, (1000003,), "cpu", resource.RLIMIT_AS),
    ],
    ids=["GEMM", "data", "auto", "batch", "FFT"],
)
def test_any_ulimit_gives_the_result_or_error_2(nodes, shape, device, limit):
    if is_sanitized():
        pytest.skip("the sanitizer's shadow memory is beyond any limit")
    save(x=(x := noise(shape, "c64")))
    want = wide(x) @ wide(x) if nodes == GEMM else np.fft.fft(wide(x))
    cores = sorted(os.sched_getaffinity(0))[:2]
    statuses = set()
    for mebibytes in [*range(90, 330, 20), 500, 700]:

        def confine(size=mebibytes * MIB):
            os.sched_setaffinity(0, cores)
            resource.setrlimit(limit, (size, size))

        with started("run", save_graph(nodes), "--device", device, preexec_fn=confine) as process:
            said = process.communicate(timeout=PATIENCE)[1].decode()
        statuses.add(process.returncode)
        if process.returncode == 0:
            assert_close(load(), want)
        else:
            assert "error 2" in said, (mebibytes, said)
    assert statuses == {0, 1}
