"""The Kernel node's OpenCL source."""

import json
from pathlib import Path

import numpy as np
import pytest

from driver import DTYPES, blocks, call, load, noise, save, save_graph
from kernels import kernel_node, written

ADD = """kernel void f(global const float *a, constant float *b, global float *c, int n) {
    int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
}"""
ADD_KEYS = {"inputs": ["a", "b"], "shape": [3, 3], "args": [{"i32": 9}], "grid": 9, "group": 4}


def kernel(source="kernel void f(global float *y) {}", **keys):
    return kernel_node(opencl=source, **keys)


def describe_device():
    devices = json.loads(call("devices", "--json").stdout)
    return next(device for device in devices if device["backend"] == "opencl")


def test_inputs_output_and_args_arrive_in_order(opencl):
    a, b = noise((3, 3), seed=1), noise((3, 3), seed=2)
    got = opencl.apply(kernel(ADD, cuda="not compiled", **ADD_KEYS), a=a, b=b)
    np.testing.assert_array_equal(got, a + b)


def test_a_kernel_runs_on_managed_memory(opencl):
    if not describe_device()["managed_memory"]:
        pytest.skip("this device has no managed memory")
    save(x=(x := noise((3, 3), seed=1)), b=(b := noise((3, 3), seed=2)))
    opencl.run(f"""
        gpu: {{type: InitDevice}}
        room: {{type: Allocate, device: gpu, dtype: f32, shape: [3, 3], memory: managed}}
        x: {{type: Read, path: x.npy}}
        b: {{type: Read, path: b.npy}}
        a: {{type: Download, in: x, buffer: room}}
        op: {kernel(ADD, buffer="room", **ADD_KEYS)}
        write: {{type: Write, in: op, path: y.npy}}
        free: {{type: Free, in: room}}
        close: {{type: ReleaseDevice, in: gpu}}""")
    np.testing.assert_array_equal(load(), x + b)


def test_each_block_of_a_stream_starts_from_zeros(opencl):
    save(x=(x := np.random.default_rng(0).integers(0, 4, (1, 1000), np.uint8)))
    source = """kernel void f(global const uchar *x, global int *bins) {
        atomic_inc(&bins[x[get_global_id(0)]]);
    }"""
    node = kernel(source, inputs=["x"], dtype="i32", shape=4, grid=100)
    opencl.run("x: {type: Read, path: x.npy, block: 100}\n" + written(node))
    np.testing.assert_array_equal(load(), [np.bincount(block[0]) for block in blocks(x, 100)])


@pytest.mark.parametrize(
    ("keys", "threads"),
    [
        ({"shape": [2, 5, 7, 257]}, [257, 7, 10]),
        ({"shape": [3], "grid": [9, 5, 2], "group": [4, 2]}, [12, 6, 2]),
    ],
)
def test_the_grid(opencl, keys, threads):
    source = """kernel void f(global int *y) {
        for (int i = 0; i < 3; i++) y[i] = get_global_size(i);
    }"""
    assert opencl.apply(kernel(source, dtype="i32", **keys)).ravel()[:3].tolist() == threads


def test_args_are_exact(opencl):
    args = {
        "char": ("i8", -128), "ushort": ("u16", 65535), "int": ("i32", -(2**31)),
        "long": ("i64", -(2**63) + 1), "ulong": ("u64", 2**64 - 3), "float": ("f32", "-inf"),
        "double": ("f64", 0.1), "uchar": ("bool", True), "float2": ("c64", "1-2j"),
        "double2": ("c128", "0.1+3j"),
    }  # fmt: skip
    parameters = ", ".join(f"{name} a{i}" for i, name in enumerate(args))
    stores = "".join(f"*(global {name} *)(y + 16 * {i}) = a{i};" for i, name in enumerate(args))
    source = f"kernel void f(global uchar *y, {parameters}) {{ {stores} }}"
    node = kernel(
        source, dtype="u8", shape=[len(args), 16], grid=1, args=[dict([a]) for a in args.values()]
    )
    for row, (dtype, value) in zip(opencl.apply(node), args.values(), strict=True):
        want = np.array(value).astype(DTYPES[dtype])
        assert row.view(want.dtype)[0] == want


def test_a_header_lies_beside_its_source_and_may_change(opencl):
    Path("lib").mkdir()
    source = '\ufeff#include "n.h"\r\nkernel void f(global float *y)\r\n{\r\n    *y = N;\r\n}\r\n'
    Path("lib/n.cl").write_bytes(source.encode())
    for number in (7, 8):
        Path("lib/n.h").write_text(f"#define N {number}\n")
        assert opencl.apply(kernel("lib/n.cl")) == number


def test_the_log_has_the_users_lines(opencl):
    node = """
  type: Kernel
  entry: f
  dtype: f32
  shape: 1
  opencl: |
    kernel void f(global float *y) {
        *y = missing;
    }"""
    message = opencl.run(written(node), status=1)["error"]["source"]
    assert message.startswith("Kernel 'op'")
    assert "CL_BUILD_PROGRAM_FAILURE" in message
    assert "g.yaml:10:" in message, message
    Path('a "b".cl').write_text("\nkernel void f(global float *y) { *y = missing; }")
    opencl.run(written(kernel('a "b".cl')), status=1)
    assert 'a "b".cl:2:' in opencl.done.stderr


FIXED_GROUP = "__attribute__((reqd_work_group_size(8, 2, 1))) kernel void f(global float *y) {}"


def test_a_kernel_with_no_opencl_source_is_refused_before_the_run(opencl):
    report = opencl.run(written(kernel(source=None, cuda="__global__ void f() {}")), status=1)
    assert "Kernel 'op' has no 'opencl' source" in report["error"]["source"]
    assert report["devices"] == []


@pytest.mark.parametrize(
    ("keys", "cause", "name"),
    [
        ({"entry": "g"}, "no kernel function 'g'; it has f", "CL_INVALID_KERNEL_NAME"),
        ({"args": [{"i32": 1}]}, "too few parameters", "CL_INVALID_ARG_INDEX"),
        ({"source": ADD}, "too many parameters", "CL_INVALID_KERNEL_ARGS"),
        ({"dtype": "i32"}, "parameter 1 of 'f' must be 'global int *'", "CL_INVALID_ARG_VALUE"),
        ({"source": "kernel void f(local float *y) {}"}, "'global float *'", "CL_INVALID_ARG"),
        (
            {"source": "kernel void f(global float *y, float a) {}", "args": [{"i32": 1}]},
            "must be 'int', since arg 1 is i32",
            "CL_INVALID_ARG_VALUE",
        ),
        ({"group": [256, 256]}, "'group' has 65536 threads", "CL_INVALID_WORK_GROUP_SIZE"),
        ({"group": [1, 1 << 20]}, "1048576 threads along y", "CL_INVALID_WORK_ITEM_SIZE"),
        ({"source": FIXED_GROUP}, "needs 'group: [8, 2, 1]'", "CL_INVALID_WORK_GROUP_SIZE"),
    ],
)
def test_a_kernel_that_cannot_be_called_is_an_error(opencl, keys, cause, name):
    message = opencl.run(written(kernel(**keys)), status=1)["error"]["source"]
    assert message.startswith("Kernel 'op'")
    assert cause in message
    assert name in message
    assert not Path("y.npy").exists()


def test_a_fault_names_the_node(opencl):
    store = "kernel void f(global float *x, global float *y, long at) { y[at] = *x; }"
    nodes = f"""
        first: {kernel()}
        faulty: {kernel(store, inputs=["first"], args=[{"i64": 1 << 44}], grid=4096)}
        last: {kernel(store, inputs=["faulty"], args=[{"i64": 0}])}
        write: {{type: Write, in: last, path: y.npy}}"""
    done = call("run", save_graph(nodes), "--device", "opencl", status=3)
    assert done.stderr.count("Kernel 'faulty'") == 1
    assert not Path("y.npy").exists()


def test_the_variables_of_a_large_group_fit_the_stack(opencl):
    source = """kernel void f(global int *y) {
        volatile int kept[4096];
        for (int i = 0; i < 4096; i++) kept[i] = i + get_local_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        y[get_local_id(0)] = kept[4095];
    }"""
    group = min(describe_device()["largest_group"], 1024)
    got = opencl.apply(kernel(source, dtype="i32", shape=group, group=group))
    np.testing.assert_array_equal(got, 4095 + np.arange(group))
