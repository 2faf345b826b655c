"""Choosing an OpenCL device, what a small one lacks, and the cache."""

import re
from pathlib import Path

import numpy as np
import pytest

from driver import Driver, assert_close, call, load, noise, opencl_devices, save, save_graph, wide
from kernels import kernel_node, written

SEVEN = "kernel void f(global float *y) { *y = 7; }"
POWER = "{type: Magnitude, in: x, form: power}"
ONE = "one: {type: Constant, value: [1, 2]}\n" + written("{type: Download, in: one}")
NO_CUDA = {"CUDA_VISIBLE_DEVICES": ""}  # hides NVIDIA's GPUs from OpenCL too


def chosen(nodes, env=NO_CUDA):
    """The back end that the graph's own choice gives, and what was said of it."""
    driver = Driver(None)
    (device,) = driver.run(nodes, env=env)["devices"]
    return device["backend"], driver.done.stderr


def test_devices_lists_the_platform_and_the_limits(opencl):
    device = opencl_devices()[0]
    assert 0 < device["largest_buffer"] <= device["memory"]
    text = call("devices").stdout.decode()
    assert f"opencl:0  {device['name']}\n  platform            {device['platform']}\n" in text
    assert all(word in text for word in ("largest group", "local memory", "VkFFT", "CLBlast"))


def test_a_device_is_named_by_index_or_part_of_its_name(opencl):
    name = opencl_devices()[0]["name"]
    for which in ("0", name[2:-1].upper()):
        assert Driver(f"opencl:{which}").run(ONE)["devices"][0]["name"] == name
    missing = Driver("opencl:99").run(ONE, status=1)
    assert f"this machine has opencl:0 ({name})" in missing["error"]["source"]


def test_no_driver_is_a_message(opencl, tmp_path):
    env = {"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": ""}
    message = opencl.run(ONE, status=1, env=env)["error"]["source"]
    assert "no OpenCL driver" in message
    assert "CL_PLATFORM_NOT_FOUND_KHR" in message
    assert "pocl-opencl-icd" in call("devices", env=env).stderr


def test_auto_takes_an_opencl_cpu_only_for_a_kernel(only_cpus):
    backend, said = chosen(ONE)
    assert backend == "cpu"
    assert "opencl: it has no GPU" in said
    backend, said = chosen(written(kernel_node(opencl=SEVEN)))
    assert (backend, load()) == ("opencl", 7)
    assert "cuda: Kernel 'op' has no 'cuda' source" in said


def test_auto_takes_an_opencl_gpu(only_cpus, small_gpu):
    assert chosen(ONE)[0] == "opencl"


def test_a_list_passes_over_what_cannot_run_the_kernel(opencl):
    nodes = f"""
        gpu: {{type: InitDevice, device: [cpu, opencl]}}
        op: {kernel_node(opencl=SEVEN, device="gpu")}
        show: {{type: Print, in: op}}
        close: {{type: ReleaseDevice, in: gpu}}"""
    backend, said = chosen(nodes, env=None)
    assert backend == "opencl"
    assert "cpu: it cannot run Kernel 'op'" in said


def test_auto_gives_every_reason_when_nothing_can_run_the_kernel():
    graph = save_graph(written(kernel_node(cuda="__global__ void f(float *y) {}")))
    said = call("run", graph, status=1, env=NO_CUDA).stderr
    assert "opencl: Kernel 'op' has no 'opencl' source; cpu: it cannot run Kernel 'op'" in said


def allocating(*rooms):
    nodes = "gpu: {type: InitDevice}\nclose: {type: ReleaseDevice, in: gpu}"
    for i, keys in enumerate(rooms):
        nodes += f"\nroom{i}: {{type: Allocate, device: gpu, dtype: u8, {keys}}}"
        nodes += f"\nfree{i}: {{type: Free, in: room{i}}}"
    return nodes


@pytest.mark.parametrize(
    ("nodes", "parts"),
    [
        (allocating("shape: 8, memory: managed"), ["'room0'", "managed memory", "has none"]),
        (allocating("shape: 1048577"), ["'room0'", "1 MiB in one", "CL_INVALID_BUFFER_SIZE"]),
        (allocating(*["shape: 1048576"] * 5), ["'room4'", "CL_MEM_OBJECT_ALLOCATION_FAILURE"]),
        (
            "x: {type: Constant, value: [1, 2], dtype: f64}\n" + written("{type: FFT, in: x}"),
            ["no double precision"],
        ),
    ],
    ids=["managed", "buffer", "memory", "double"],
)
def test_what_a_small_device_lacks_is_named(small_gpu, nodes, parts):
    message = small_gpu.run(nodes, status=1)["error"]["source"]
    assert all(part in message for part in parts), message


def test_a_wrong_plan_is_replaced_or_refused(small_gpu):
    save(x=(x := noise((3, 32))))
    nodes = "x: {type: Read, path: x.npy}\n" + written("{type: FFT, in: x}")
    message = small_gpu.run(nodes, status=1, env={"SMALL_GPU_DROPS": "2"})["error"]["source"]
    assert "gives a wrong result for an FFT of size [32]" in message
    small_gpu.run(nodes, env={"SMALL_GPU_DROPS": "1"})
    assert_close(load(), np.fft.rfft(wide(x)))


def test_a_row_of_nan_stays_in_its_row(opencl):
    x = noise((2, 64))
    x[0, 3] = np.nan
    assert_close(opencl.apply("{type: FFT, in: x}", x=x)[1], np.fft.rfft(wide(x[1])))


def test_compiling_is_announced_once_and_a_bad_cache_costs_only_time(opencl, tmp_path, monkeypatch):
    x = noise((8,), "c64")

    def notices(cache):
        monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
        assert_close(opencl.apply(POWER, x=x), abs(wide(x)) ** 2)
        return opencl.done.stderr.count("compiling")

    assert [notices(tmp_path / "cache"), notices(tmp_path / "cache")] == [1, 0]
    (entry,) = Path("cache/labwire/kernels").iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert [notices(tmp_path / "cache"), notices(tmp_path / "cache")] == [1, 0]
    assert notices(tmp_path / "x.npy") == 1


@pytest.mark.parametrize(
    ("shape", "node"),
    [
        ((2, 4099), "{type: FFT, in: x}"),
        ((130, 130), "{type: SYRK, a: x}"),
    ],
    ids=["VkFFT", "CLBlast"],
)
def test_memory_limit_counts_what_the_libraries_allocate(small_gpu, shape, node):
    def run(limit, **options):
        nodes = (
            f"gpu: {{type: InitDevice, memory_limit: {limit}}}\nx: {{type: Read, path: x.npy}}\n"
        )
        nodes += "close: {type: ReleaseDevice, in: gpu}\n" + written(node)
        return small_gpu.run(nodes, env={"SMALL_GPU_ROOMY": "1"}, **options)

    save(x=(x := noise(shape, "c64" if "FFT" in node else "f32")))
    for _ in ("verifies the plan", "does not"):
        run(1 << 30)
    most = int(re.findall(r"holds (\d+)", small_gpu.done.stderr)[-1])
    assert most > 2 * x.nbytes
    assert run(most - 1, status=1)["error"]["code"] == 2
    run(3 * most)
