import numpy as np
import pytest

from driver import DTYPES

SAMPLES = np.array([-np.inf, -1e30, -2.5, -0.5, 0.5, 1.5, 2.5, 1e30, np.inf, np.nan])


@pytest.mark.parametrize("dtype", ["i8", "u16", "i32", "i64", "u64"])
def test_to_an_integer(lw, dtype):
    limits = np.iinfo(DTYPES[dtype])
    low, high = limits.min, limits.max
    got = lw.apply(f"{{type: Convert, in: x, dtype: {dtype}}}", x=SAMPLES)
    assert got.dtype == DTYPES[dtype]
    assert got.tolist() == [low, low, max(low, -2), 0, 0, 2, 2, high, high, 0]


def test_to_the_same_dtype(lw):
    got = lw.apply("{type: Convert, in: x, dtype: DBL}", x=SAMPLES)
    np.testing.assert_array_equal(got, SAMPLES)


def test_dropping_the_imaginary_part_warns(lw):
    assert lw.apply("{type: Convert, in: x, dtype: f32}", x=np.array([1 + 2j])).tolist() == [1]
    assert lw.done.stderr.count("drops the imaginary part") == 1
