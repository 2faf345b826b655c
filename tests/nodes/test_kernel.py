"""The Kernel node. What needs no GPU is checked without one."""

from pathlib import Path

import numpy as np
import pytest

from driver import DTYPES, Driver, blocks, call, load, missing_device, noise, save, save_graph
from kernels import kernel_node, written

ADD = """__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}"""
ADD_KEYS = {"entry": "add", "inputs": ["a", "b"], "shape": [3, 3], "args": [{"i32": 9}], "grid": 9}


@pytest.fixture
def gpu():
    if reason := missing_device("cuda"):
        pytest.skip(reason)
    return Driver("cuda")


def kernel(cuda="__global__ void f(float *y) {}", **keys):
    return kernel_node(cuda=cuda, **keys)


def refusal(nodes):
    return call("check", save_graph(nodes), status=2).stderr


@pytest.mark.parametrize("linkage", ["", 'extern "C" '])
def test_inputs_output_and_args_arrive_in_order(gpu, linkage):
    a, b = noise((3, 3), seed=1), noise((3, 3), seed=2)
    node = kernel(linkage + ADD, opencl="not compiled", group=4, **ADD_KEYS)
    np.testing.assert_array_equal(gpu.apply(node, a=a, b=b), a + b)


@pytest.mark.parametrize("memory", ["device", "managed"])
def test_the_result_may_replace_an_input(gpu, memory):
    x, b = noise((3, 3), seed=1), noise((3, 3), seed=2)
    save(x=x, b=b)
    gpu.run(f"""
        gpu: {{type: InitDevice}}
        room: {{type: Allocate, device: gpu, dtype: f32, shape: [3, 3], memory: {memory}}}
        x: {{type: Read, path: x.npy}}
        b: {{type: Read, path: b.npy}}
        a: {{type: Download, in: x, buffer: room}}
        op: {kernel(ADD, buffer="room", **ADD_KEYS)}
        write: {{type: Write, in: op, path: y.npy}}
        free: {{type: Free, in: room}}
        close: {{type: ReleaseDevice, in: gpu}}""")
    np.testing.assert_array_equal(load(), x + b)


def test_each_block_of_a_stream_starts_from_zeros(gpu):
    x = np.random.default_rng(0).integers(0, 4, (1, 1000), np.uint8)
    save(x=x)
    source = """__global__ void f(const unsigned char *x, int *bins) {
        atomicAdd(&bins[x[blockIdx.x * blockDim.x + threadIdx.x]], 1);
    }"""
    node = kernel(source, inputs=["x"], dtype="i32", shape=4, grid=100)
    gpu.run("x: {type: Read, path: x.npy, block: 100}\n" + written(node))
    np.testing.assert_array_equal(load(), [np.bincount(block[0]) for block in blocks(x, 100)])


@pytest.mark.parametrize(
    ("keys", "threads"),
    [
        ({"shape": [3]}, [3, 1, 1]),
        ({"shape": [2, 5, 70, 257]}, [257, 70, 10]),
        ({"shape": [3], "grid": [1031, 200_000]}, [1031, 200_000, 1]),
        ({"shape": [3], "grid": [9, 5, 2], "group": [4, 2]}, [12, 6, 2]),
    ],
)
def test_the_grid(gpu, keys, threads):
    source = """__global__ void f(int *y) {
        y[0] = gridDim.x * blockDim.x, y[1] = gridDim.y * blockDim.y, y[2] = gridDim.z * blockDim.z;
    }"""
    assert gpu.apply(kernel(source, dtype="i32", **keys)).ravel()[:3].tolist() == threads


def test_args_are_exact(gpu):
    args = {
        "signed char": ("i8", -128), "unsigned short": ("u16", 65535), "int": ("i32", -(2**31)),
        "long long": ("i64", -(2**63) + 1), "unsigned long long": ("u64", 2**64 - 3),
        "float": ("f32", "-inf"), "double": ("f64", 0.1), "bool": ("bool", True),
        "float2": ("c64", "1-2j"), "double2": ("c128", "0.1+3j"),
    }  # fmt: skip
    parameters = ", ".join(f"{name} a{i}" for i, name in enumerate(args))
    stores = "".join(f"*({name} *)(y + 16 * {i}) = a{i};" for i, name in enumerate(args))
    source = f"__global__ void f(unsigned char *y, {parameters}) {{ {stores} }}"
    node = kernel(
        source, dtype="u8", shape=[len(args), 16], grid=1, args=[dict([a]) for a in args.values()]
    )
    for row, (dtype, value) in zip(gpu.apply(node), args.values(), strict=True):
        want = np.array(value).astype(DTYPES[dtype])
        assert row.view(want.dtype)[0] == want


def test_a_file_lies_beside_the_graph_that_names_it(gpu):
    Path("lib").mkdir()
    source = "\ufeff__global__ void f(float *y)\r\n{\r\n    *y = 7;\r\n}\r\n"
    Path("lib/seven.cu").write_bytes(source.encode())
    save_graph(f"k: {kernel('seven.cu')}\ny: {{type: Output, in: k}}", "lib/seven.yaml")
    assert gpu.apply("{type: Subgraph, file: lib/seven.yaml}") == 7
    Path("lib/seven.cu").write_bytes(source.replace("7", "8").encode())
    assert gpu.apply("{type: Subgraph, file: lib/seven.yaml}") == 8


def test_the_log_has_the_users_lines(gpu):
    node = """
  type: Kernel
  entry: f
  dtype: f32
  shape: 1
  cuda: |
    __global__ void f(float *y) {
        *y = missing;
    }"""
    gpu.run(written(node), status=1)
    assert 'g.yaml(10): error: identifier "missing" is undefined' in gpu.done.stderr
    Path("k.cu").write_text("\n__global__ void f(float *y) { *y = missing; }")
    gpu.run(written(kernel("k.cu")), status=1)
    assert "k.cu(2): error" in gpu.done.stderr


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"entry": "g"}, "has no __global__ function 'g'"),
        ({"dtype": "f64"}, "parameter 1 of 'f' must be 'double *'"),
        ({"group": [1024, 2]}, "'group' has 2048 threads"),
        ({"cuda": None, "opencl": "kernel void f() {}"}, "has no 'cuda' source"),
    ],
)
def test_a_kernel_that_cannot_be_called_is_an_error(gpu, keys, message):
    gpu.run(written(kernel(**keys)), status=1)
    assert message in gpu.done.stderr
    assert not Path("y.npy").exists()


@pytest.mark.parametrize("fault", ["*(float *)((char *)y + 1) = 1;", "__trap();"])
def test_a_fault_names_the_node(gpu, fault):
    node = kernel(f"__global__ void f(float *y) {{ {fault} }}")
    nodes = f"faulty: {node}\n" + written("{type: Convert, in: faulty, dtype: f64}")
    assert gpu.run(nodes, status=3)["error"]["source"].startswith("Kernel 'faulty'")
    assert not Path("y.npy").exists()


def test_the_cpu_says_that_it_cannot(mock):
    mock.run(written(kernel()), status=1)
    assert "it cannot run Kernel 'op'" in mock.done.stderr


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"cuda": None}, "it has no source"),
        ({"cuda": "gone.cu"}, "cannot read 'gone.cu'"),
        ({"opencl": "gone.cl"}, "cannot read 'gone.cl'"),
        ({"cuda": "wide.cu"}, "save it as UTF-8"),
        ({"cuda": "huge.cu"}, "not a file of at most 4 MiB"),
        ({"entry": "f(); int g"}, "not the name of a function"),
        ({"args": [{"i32": 1, "f32": 2}]}, "arg 1 must have one type"),
        ({"args": [{"i32": 1}, {}]}, "arg 2 must have one type"),
        ({"args": [{"i32": 1}] * 65}, "the most is 64"),
        ({"args": [{"i8": 128}]}, "from -128 to 127"),
        ({"args": [{"u32": -1}]}, "from 0 to 4294967295"),
        ({"args": [{"i32": 1.5}]}, "a whole number"),
        ({"args": [{"i64": 2**63}]}, "a whole number"),
        ({"args": [{"i64": -(2**63) - 1}]}, "a whole number"),
        ({"args": [{"u64": 2**64}]}, "a whole number"),
        ({"args": [{"f32": 1e39}]}, "a real number in its range"),
        ({"args": [{"f64": "2j"}]}, "a real number"),
        ({"args": [{"bool": 2}]}, "true or false"),
        ({"inputs": ["empty"]}, "nothing for the kernel to read"),
        ({"inputs": ["empty"] * 17}, "the most is 16"),
        ({"grid": [1, 1, 1, 1]}, "rank 1 to 3"),
        ({"group": 0}, "at least 1"),
    ],
)
def test_refusals(keys, message):
    Path("wide.cu").write_text(ADD, "utf-16")
    with Path("huge.cu").open("wb") as huge:
        huge.truncate(5 << 20)
    save(empty=np.zeros(0, np.float32))
    assert message in refusal("empty: {type: Read, path: empty.npy}\n" + written(kernel(**keys)))


def test_the_limits_of_each_type_pass():
    args = [{"i8": -128}, {"u8": "0xff"}, {"i64": -(2**63)}, {"u64": 2**64 - 1}, {"i32": 1e6}]
    call("check", save_graph(written(kernel(args=args))))


def test_no_output_lands_on_the_source():
    Path("k.cu").write_text(ADD)
    nodes = f"op: {kernel('k.cu')}\nw: {{type: Write, in: op, path: k.cu, format: raw}}"
    assert "the same file" in refusal(nodes)
