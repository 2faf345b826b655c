from pathlib import Path

import numpy as np
import pytest

from driver import assert_close, call, load, noise, save, save_graph, wide


@pytest.mark.parametrize("dtype", ["f32", "f64", "c64", "c128"])
@pytest.mark.parametrize("op_a, op_b", ["nt", "cn", "tc"])
def test_operations_on_a_batch(lw, dtype, op_a, op_b):
    def stored(matrices, op):
        turned = matrices if op == "n" else matrices.swapaxes(-1, -2)
        return np.ascontiguousarray(turned.conj() if op == "c" else turned)

    a, b, c = noise((2, 5, 7), dtype, 1), noise((2, 7, 3), dtype, 2), noise((2, 5, 3), dtype, 3)
    alpha, beta = (1 + 2j, -0.5j) if dtype[0] == "c" else (2, -0.5)
    keys = f"alpha: {alpha}, beta: {beta}, op_a: {op_a}, op_b: {op_b}"
    node = "{type: GEMM, a: a, b: b, c: c, " + keys.replace("(", "").replace(")", "") + "}"
    got = lw.apply(node, a=stored(a, op_a), b=stored(b, op_b), c=c)
    assert_close(got, alpha * wide(a) @ b + beta * wide(c), dtype)


@pytest.mark.parametrize(
    "a_shape, b_shape, c_shape",
    [
        ((4, 2, 3), (3, 5), (4, 2, 5)),
        ((2, 3), (4, 3, 5), (5,)),
        ((6, 1, 2, 3), (4, 3, 5), (4, 1, 5)),
        ((3,), (4, 3, 5), ()),
        ((4, 2, 3), (3,), (2,)),
        ((3,), (3,), ()),
        ((2, 0), (4, 0, 5), (2, 5)),
        ((0, 3), (3, 5), (5,)),
    ],
)
def test_shapes_as_in_matmul(lw, a_shape, b_shape, c_shape):
    a, b, c = noise(a_shape, seed=1), noise(b_shape, seed=2), noise(c_shape, seed=3)
    got = lw.apply("{type: GEMM, a: a, b: b, c: c, beta: 3}", a=a, b=b, c=c)
    assert_close(got, wide(a) @ b + 3 * wide(c))


def test_a_conjugated_vector(lw):
    a = noise((9,), "c128")
    assert_close(lw.apply("{type: GEMM, a: a, b: a, op_a: c}", a=a), np.vdot(a, a))


def test_integers_are_converted(lw):
    a = noise((4, 4), "i16")
    assert_close(lw.apply("{type: GEMM, a: a, b: a}", a=a), wide(a) @ a, "f32")


def test_tf32_keeps_about_three_digits(lw):
    a = noise((128, 128))
    want = wide(a) @ a
    got = lw.apply("{type: GEMM, a: a, b: a, math: tf32}", a=a)
    assert np.linalg.norm(got - want) < 2e-3 * np.linalg.norm(want)


def test_a_solve_in_a_loop_undoes_a_product_in_the_same_buffer(lw):
    a, b = noise((2, 5, 5), "f64", 1) + 4 * np.eye(5), noise((3, 5, 4), "f64", 2)
    save(a=a, b=b)
    lw.run("""
        gpu: {type: InitDevice}
        room: {type: Allocate, device: gpu, dtype: f64, shape: [2, 5, 4]}
        a: {type: Read, path: a.npy}
        b: {type: Read, path: b.npy, frames: 1}
        product: {type: TRMM, a: a, b: b, buffer: room}
        solved: {type: TRSM, a: a, b: product, buffer: room}
        write: {type: Write, in: solved, path: y.npy}
        free: {type: Free, in: room}
        close: {type: ReleaseDevice, in: gpu}""")
    assert_close(load(), np.stack([b, b], axis=1))


def test_a_rank_update_adds_up_in_its_own_buffer(lw):
    save(a=(a := noise((4, 12), "c64")))
    lw.run("""
        gpu: {type: InitDevice}
        total: {type: Allocate, device: gpu, dtype: c64, shape: [4, 4]}
        a: {type: Read, path: a.npy, block: 3}
        sum: {type: HERK, a: a, c: total, beta: 1, buffer: total}
        write: {type: Write, in: sum, path: y.npy}
        free: {type: Free, in: total}
        close: {type: ReleaseDevice, in: gpu}""")
    assert_close(load()[-1], wide(a) @ a.conj().T)


@pytest.mark.parametrize(
    "node, header",
    [
        ("SYRK, a: named", '"channel","u","v"'),
        ("SYRK, a: named, op: t", '"time (s)","ch0","ch1"'),
        ("TRMM, a: named, b: x", '"u","v"'),
        ("TRSM, a: named, b: x", '"ch0","ch1"'),
        ("TRSM, a: named, b: x, op: t", '"u","v"'),
        ("SYMM, a: named, b: x, side: right", '"time (s)","ch0","ch1"'),
    ],
)
def test_labels_follow_their_axes(mock, node, header):
    save(x=np.eye(2))
    mock.run(f"""
        x: {{type: Read, path: x.npy}}
        named: {{type: Label, in: x, channels: [u, v], rate: 10}}
        op: {{type: {node}}}
        write: {{type: Write, in: op, path: y.csv}}""")
    assert Path("y.csv").read_text().splitlines()[0] == header


@pytest.mark.parametrize(
    "node, cause",
    [
        ("HEMM, a: real, b: real", "use SYMM"),
        ("HER2K, a: real, b: real", "use SYR2K"),
        ("SYMM, a: square, b: real", "share a dtype"),
        ("SYMM, a: flat, b: square", "must be square"),
        ("TRSM, a: square, b: flat, side: right", "3 columns and the second 2 rows"),
        ("TRMM, a: square, b: flat, beta: 1", "beta"),
        ("SYRK, a: flat, op: c", "n or t"),
        ("HERK, a: flat, op: t", "n or c"),
        ("HERK, a: flat, alpha: 1j", "'alpha' must be real"),
        ("HER2K, a: flat, b: flat, c: square, beta: 1j", "'beta' must be real"),
        ("SYRK, a: flat, beta: 1", "not wired"),
        ("SYRK, a: flat, c: flat", "the product is [2, 2]"),
        ("SYRK, a: vector", "no matrix"),
        ("SYR2K, a: flat, b: square", "of one size"),
    ],
)
def test_refusals(node, cause):
    shapes = {"square": (2, 2), "flat": (2, 3), "vector": (2,)}
    arrays = {name: noise(shape, "c64") for name, shape in shapes.items()} | {"real": np.eye(2)}
    save(**arrays)
    reads = "".join(f"{name}: {{type: Read, path: {name}.npy}}\n" for name in arrays)
    assert cause in call("check", save_graph(f"{reads}op: {{type: {node}}}"), status=2).stderr
