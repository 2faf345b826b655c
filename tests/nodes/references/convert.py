import numpy as np

from cases import Case, cases
from driver import DTYPES, noise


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
