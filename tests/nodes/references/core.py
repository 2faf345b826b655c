import numpy as np

from cases import Case, cases
from driver import DTYPES, noise, wide


@cases("Convert")
def between_all_dtypes():
    for source in DTYPES:
        for name in "i8", "u32", "f32", "c128", "bool":
            x = noise((3, 5), source)
            part = x if name in ("c128", "bool") else x.real
            if name[0] in "iu":
                limits = np.iinfo(DTYPES[name])
                part = np.clip(np.rint(part.astype(float)), limits.min, limits.max)
            yield Case({"in": "x", "dtype": name}, {"x": x}, part.astype(DTYPES[name]))
    yield Case({"in": "x", "dtype": "f64"}, {"x": noise((2, 0))}, np.zeros((2, 0)))


def samples():
    yield from (noise((3, 5), dtype) for dtype in DTYPES)
    yield from (noise(shape) for shape in [(), (2, 0)])


@cases("Download")
def flat():
    return (Case({"in": "x"}, {"x": x}, x.ravel()) for x in samples())


@cases("Copy")
def unchanged():
    return (Case({"in": "x"}, {"x": x}, x) for x in samples())


@cases("Select")
def the_first():
    return (Case({"in": ["x", "y"]}, {"x": x, "y": np.zeros_like(x)}, x) for x in samples())


@cases("Accumulate")
def of_one_input():
    for x in samples():
        yield Case({"in": "x", "op": "sum"}, {"x": x}, np.sum([x], axis=0))


@cases("FFT")
def a_bad_channel_stays_alone():
    for dtype in "f32", "f64", "c64", "c128":
        for length in 1, 16, 131:
            x = noise((4, length), dtype)
            x[2] *= 1e12
            want = (np.fft.rfft if dtype[0] == "f" else np.fft.fft)(wide(x))
            yield Case({"in": "x"}, {"x": x}, want.astype(np.result_type(x, "c8")), by_row=True)
    yield Case({"in": "x"}, {"x": noise((0, 8))}, np.zeros((0, 5), "c8"))
