"""Whatever a routine must not read is NaN."""

import itertools

import numpy as np

from cases import Case, cases
from driver import DTYPES, noise, wide

FLOATING = "f32", "f64", "c64", "c128"
SIDES = "left", "right"
TRIANGLES = "lower", "upper"
BATCHES = ((), ()), ((3,), ()), ((), (2,)), ((2, 1), (3,)), ((2,), (2,))


def applied(op, x):
    return x if op == "n" else (x.conj() if op == "c" else x).swapaxes(-1, -2)


def stored(op, x):
    return np.ascontiguousarray(applied(op, x))


def inside(uplo, n, diagonal=True):
    lower = np.tri(n, k=0 if diagonal else -1, dtype=bool)
    return lower if uplo == "lower" else lower.T


def poisoned(x, read):
    return np.where(read, x, np.nan).astype(x.dtype)


def completed(x, uplo, reflection):
    """The symmetric (t) or Hermitian (c) matrix of which x holds one triangle."""
    half = np.where(inside(uplo, x.shape[-1]), wide(x), 0) / (1 + np.eye(x.shape[-1]))
    return half + applied(reflection, half)


def scalars(dtype):
    return (1.5 - 2j, 0.5j - 1) if dtype[0] == "c" else (1.5, -0.5)


def case(dtype, want, arrays, **keys):
    written = {key: str(value).strip("()") for key, value in keys.items()}
    wires = {port: f"matrix_{port}" for port in arrays}  # a plain c would be taken for the op
    named = {wires[port]: array for port, array in arrays.items()}
    return Case(wires | written, named, want.astype(DTYPES[dtype]))


def combinations(*choices):
    """Every combination, each with the next pair of leading axes."""
    return zip(itertools.product(*choices), itertools.cycle(BATCHES))


@cases("GEMM")
def general():
    for (dtype, op_a, op_b), (batch_a, batch_b) in combinations(FLOATING, "ntc", "ntc"):
        a, b = noise((*batch_a, 5, 7), dtype, 1), noise((*batch_b, 7, 3), dtype, 2)
        c = noise((5, 3), dtype, 3)
        alpha, beta = scalars(dtype)
        arrays = {"a": stored(op_a, a), "b": stored(op_b, b), "c": c}
        want = alpha * wide(a) @ b + beta * c
        yield case(dtype, want, arrays, alpha=alpha, beta=beta, op_a=op_a, op_b=op_b)


@cases("GEMM")
def general_edges():
    for m, k, n in (0, 3, 2), (2, 0, 3), (1, 1, 1), (67, 129, 33):
        a, b = noise((m, k), seed=1), noise((k, n), seed=2)
        yield case("f32", wide(a) @ b, {"a": a, "b": b, "c": np.full((m, n), np.nan, "f4")})
    a, b = noise((2, 3, 4), seed=1), noise((4, 5), seed=2)
    a[1, 2, 0] = np.nan
    yield case("f32", wide(a) @ b, {"a": a, "b": b})


def product(side, square, b):
    return square @ b if side == "left" else b @ square


def beside(side, n, other):
    return (n, other) if side == "left" else (other, n)


def symmetric(dtypes, reflection):
    for (dtype, side, uplo), (batch_a, batch_b) in combinations(dtypes, SIDES, TRIANGLES):
        a, b = noise((*batch_a, 7, 7), dtype, 1), noise((*batch_b, *beside(side, 7, 3)), dtype, 2)
        c = noise(beside(side, 7, 3), dtype, 3)
        alpha, beta = scalars(dtype)
        want = alpha * product(side, completed(a, uplo, reflection), b) + beta * c
        arrays = {"a": poisoned(a, inside(uplo, 7)), "b": b, "c": c}
        yield case(dtype, want, arrays, alpha=alpha, beta=beta, side=side, uplo=uplo)
    for side, shape in itertools.product(SIDES, [(0, 3), (3, 0), (1, 1), (5,), (67, 131)]):
        n = shape[0 if side == "left" else -1]
        a, b = noise((n, n), "c64", 1), noise(shape, "c64", 2)
        arrays = {"a": poisoned(a, inside("lower", n)), "b": b, "c": poisoned(b, False)}
        yield case("c64", product(side, completed(a, "lower", reflection), b), arrays, side=side)


def triangular_case(solves, dtype, shapes, side="left", uplo="lower", op="n", diag="nonunit"):
    n = shapes[0][-1]
    a = (noise(shapes[0], dtype, 1) / max(n, 1) + 2 * np.eye(n)).astype(DTYPES[dtype])
    b = noise(shapes[1], dtype, 2)
    read = inside(uplo, n, diagonal=diag == "nonunit")
    square = applied(op, np.where(read, wide(a), np.eye(n)))
    alpha = scalars(dtype)[0]
    want = alpha * product(side, np.linalg.inv(square) if solves else square, b)
    arrays = {"a": poisoned(a, read), "b": b}
    return case(dtype, want, arrays, alpha=alpha, side=side, uplo=uplo, op=op, diag=diag)


def triangular(solves):
    options = list(itertools.product(SIDES, TRIANGLES, "ntc", ("nonunit", "unit")))
    chosen = [("c128", keys) for keys in options]
    chosen += zip(itertools.cycle(FLOATING[:3]), options[::2])
    for (dtype, keys), (batch_a, batch_b) in zip(chosen, itertools.cycle(BATCHES)):
        shapes = (*batch_a, 7, 7), (*batch_b, *beside(keys[0], 7, 3))
        yield triangular_case(solves, dtype, shapes, *keys)
    for side, shape in itertools.product(SIDES, [(0, 3), (1, 1), (5,), (67, 131)]):
        n = shape[0 if side == "left" else -1]
        yield triangular_case(solves, "f32", ((2, n, n), shape), side)


def update_case(name, dtype, shapes, uplo="lower", op="n", **given):
    reflection = "c" if name[0] == "H" else "t"
    a, b = noise(shapes[0], dtype, 1), noise(shapes[1], dtype, 2)
    n = a.shape[-2]
    c = noise((n, n), dtype, 3)
    alpha, beta = scalars(dtype)
    alpha = given.get("alpha", alpha.real if name == "HERK" else alpha)
    beta = given.get("beta", beta.real if name[0] == "H" else beta)
    arrays = {"a": stored(op, a), "c": poisoned(c, inside(uplo, n) & (beta != 0))}
    if "2" in name:
        arrays["b"] = stored(op, b)
        term = alpha * wide(a) @ applied(reflection, b)
        want = term + applied(reflection, term)
    else:
        want = alpha * wide(a) @ applied(reflection, a)
    want = want + beta * completed(c, uplo, reflection)
    return case(dtype, want, arrays, alpha=alpha, beta=beta, uplo=uplo, op=op)


def updates(name, dtypes, ops):
    for (dtype, uplo, op), (batch_a, batch_b) in combinations(dtypes, TRIANGLES, ops):
        yield update_case(name, dtype, ((*batch_a, 5, 7), (*batch_b, 5, 7)), uplo, op)
    for shape in (0, 3), (3, 0), (0, 2, 2), (1, 1), (67, 131):
        yield update_case(name, "c64", (shape, shape))
    yield update_case(name, "c64", ((2, 9, 4), (9, 4)), beta=0)
    yield update_case(name, "c64", ((9, 4), (9, 4)), alpha=0, beta=1)
    if "f32" in dtypes:
        yield update_case(name, "f32", ((3, 5), (3, 5)), op="c")


cases("SYMM")(lambda: symmetric(FLOATING, "t"))
cases("HEMM")(lambda: symmetric(FLOATING[2:], "c"))
cases("TRMM")(lambda: triangular(solves=False))
cases("TRSM")(lambda: triangular(solves=True))
cases("SYRK")(lambda: updates("SYRK", FLOATING, "nt"))
cases("SYR2K")(lambda: updates("SYR2K", FLOATING, "nt"))
cases("HERK")(lambda: updates("HERK", FLOATING[2:], "nc"))
cases("HER2K")(lambda: updates("HER2K", FLOATING[2:], "nc"))
