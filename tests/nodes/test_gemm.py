import numpy as np
import pytest

from driver import assert_close, noise, wide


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
