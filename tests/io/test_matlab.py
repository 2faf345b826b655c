"""MAT files of every version, against SciPy."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from driver import DTYPES, blocks, call, noise
from transfer import assert_same, info, read, refusal

VERSIONS = ["4", "6", "7", "7.3"]
CLASSES = {"float64": "double", "float32": "single", "bool": "logical"}


def stored_in_hdf5(x):
    if x.dtype.kind != "c":
        return x.astype("u1") if x.dtype == bool else x
    return np.ascontiguousarray(x).view([("real", x.real.dtype), ("imag", x.real.dtype)])


def add_to_hdf5(group, name, x):
    """As MATLAB lays out version 7.3."""
    if isinstance(x, dict):
        made, kind = group.create_group(name), "struct"
        for field, value in x.items():
            add_to_hdf5(made, field, value)
    elif isinstance(x, str):
        made, kind = group.create_dataset(name, data=np.uint16([[*x.encode()]]).T), "char"
    else:
        kind = np.zeros(0, x.dtype).real.dtype.name
        if scipy.sparse.issparse(x):
            made, x = group.create_group(name), x.tocsc()
            made.attrs["MATLAB_sparse"], made["jc"] = np.uint64(x.shape[0]), np.uint64(x.indptr)
            if x.nnz:
                made["ir"], made["data"] = np.uint64(x.indices), stored_in_hdf5(x.data)
        elif x.size:
            made = group.create_dataset(name, data=stored_in_hdf5(x.T))
        else:
            made = group.create_dataset(name, data=np.uint64(x.shape))
            made.attrs["MATLAB_empty"] = np.uint8(1)
    made.attrs["MATLAB_class"] = np.bytes_(CLASSES.get(kind, kind))


def save_mat(version, **variables):
    if version != "7.3":
        form = "4" if version == "4" else "5"
        scipy.io.savemat("x.mat", variables, format=form, do_compression=version == "7")
        return
    with pytest.importorskip("h5py").File("x.mat", "w", userblock_size=512) as file:
        for name, x in variables.items():
            add_to_hdf5(file, name, x)


def element(code, data, order="<"):
    return struct.pack(f"{order}II", code, len(data)) + data + bytes(-len(data) % 8)


def array(flags, shape, name, *parts, order="<"):
    """For what SciPy does not write. An object has no shape."""
    head = element(6, struct.pack(f"{order}II", flags, 0), order)
    if shape:
        head += element(5, struct.pack(f"{order}{len(shape)}i", *shape), order)
    return element(14, head + element(1, name, order) + b"".join(parts), order)


def save_arrays(*arrays, compress=False, order="<"):
    if compress:
        arrays = [struct.pack(f"{order}II", 15, len(z)) + z for z in map(zlib.compress, arrays)]
    header = b"MATLAB 5.0".ljust(124) + struct.pack(f"{order}HH", 0x100, 0x4D49)
    Path("x.mat").write_bytes(header + b"".join(arrays))


@pytest.mark.parametrize("version", VERSIONS)
def test_every_version_gives_the_same_arrays(version):
    old = ["u8", "i16", "u16", "i32", "f32", "f64", "c64", "c128"]
    variables = {dtype: noise((3, 20), dtype) for dtype in (old if version == "4" else DTYPES)}
    variables["none"] = np.zeros((0, 3), "i2")
    if version != "4":
        variables["cube"] = noise((2, 3, 4), "c64")
    save_mat(version, **variables)
    for name, x in variables.items():
        assert_same(read(f"x.mat, dataset: {name}"), x)
    assert_same(read("x.mat, dataset: c128, block: 5"), blocks(variables["c128"], 5))
    assert_same(read("x.mat, dataset: f32, time_axis: 0"), variables["f32"].T)
    listed = {part["name"]: tuple(part["shape"]) for part in info("x.mat")["contents"]}
    assert listed == {f"/{name}": x.shape for name, x in variables.items()}


@pytest.mark.parametrize("version", VERSIONS[1:])
def test_the_fields_of_structs(version):
    small, large = noise((1, 3), "i16"), noise((4, 5000), "c128")
    save_mat(version, run={"note": "hi", "gain": small, "scope": {"volts": large}})
    assert_same(read("x.mat, dataset: run/gain"), small)
    assert_same(read("x.mat, dataset: /run/scope/volts"), large)
    assert "set 'dataset' to one of '/run/gain', '/run/scope/volts'" in refusal("x.mat")
    assert "did you mean '/run/scope/volts'?" in refusal("x.mat, dataset: volts")
    assert "holds text" in refusal("x.mat, dataset: run/note")
    assert info("x.mat")["read"]["dataset"] == "/run/scope/volts"


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("dtype", ["f64", "c128", "bool"])
def test_a_sparse_matrix_is_read_as_a_full_one(version, dtype):
    x = noise((7, 30), dtype) * (noise((7, 30), seed=1) > 0.5)
    x[-1] = x[:, -1] = 0
    want = x.astype("f8") if (version, dtype) == ("4", "bool") else x
    save_mat(version, x=scipy.sparse.coo_matrix(want), note="text")
    assert_same(read("x.mat"), want)
    assert_same(read("x.mat, frames: 1")[:, 0], want)
    save_mat(version, x=scipy.sparse.csc_matrix((3, 4)))
    assert_same(read("x.mat"), np.zeros((3, 4)))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_vast_sparse_matrix_costs_only_its_entries(version):
    x = scipy.sparse.csc_matrix(([1.0], ([5], [7])), (2**31 - 1, 1000))
    save_mat(version, x=x)
    assert info("x.mat")["shape"] == list(x.shape)
    x.indices[0] = -1
    if version != "4":
        save_mat(version, x=x)
        assert "damaged" in refusal("x.mat", status=1)


@pytest.mark.parametrize("order, compress", [("<", False), ("<", True), (">", False)])
def test_what_only_matlab_writes(order, compress):
    """Doubles that are stored as bytes, complex integers, and objects with their nameless store."""
    counts = element(2, bytes(range(6)), order)
    pairs = [element(3, np.array(x, f"{order}i2").tobytes(), order) for x in ([1, -2], [3, 4])]
    store = array(9, (1, 6), b"", counts, order=order)
    kind = element(1, b"MCOS", order), element(1, b"datetime", order), store
    fields = struct.pack(f"{order}II", 0x40005, 2), element(1, b"t\0e\0x\0", order)
    members = array(17, (), b"", *kind, order=order), element(14, b"", order), store
    save_arrays(
        array(17, (), b"when", *kind, order=order),
        array(6, (2, 3), b"x", counts, order=order),
        array(0x80A, (1, 2), b"z", *pairs, order=order),
        array(2, (1, 1), b"s", *fields, *members, order=order),
        store,
        compress=compress,
        order=order,
    )
    assert_same(read("x.mat, dataset: x"), np.arange(6.0).reshape(3, 2).T)
    assert_same(read("x.mat, dataset: z"), np.complex64([[1 + 3j, -2 + 4j]]))
    assert_same(read("x.mat, dataset: s/x"), np.uint8([range(6)]))
    assert read("x.mat, dataset: s/e").size == 0
    assert "MATLAB object" in refusal("x.mat, dataset: s/t")
    assert "has 4 datasets" in refusal("x.mat")


def test_what_is_no_array_names_the_remedy():
    save_mat("7", cells=np.array([np.ones(2), "a"], object))
    assert "save the array that you need as a variable" in refusal("x.mat")
    assert "set 'format: mat'" in refusal("x.mat, format: hdf5", status=1)
    Path("x.mat").write_text("# Created by Octave\n# name: x\n")
    assert "save it with -v7" in refusal("x.mat", status=1)


def test_a_pipe_can_be_read():
    save_mat("7", x=(x := noise((3, 20))))
    assert_same(read("-, format: mat", stdin=Path("x.mat").read_bytes()), x)


@pytest.mark.parametrize("version", VERSIONS[:3])
def test_a_cut_file_gives_only_its_whole_variables(version):
    save_mat(version, first=(x := noise((3, 20))), last=noise((3, 200)))
    Path("x.mat").write_bytes(Path("x.mat").read_bytes()[:-20])
    assert_same(read("x.mat, dataset: first"), x)
    for keys in "", "dataset: last":
        assert "it is cut short" in refusal(f"x.mat, {keys}", status=1)


def test_a_wrong_checksum_is_found():
    save_mat("7", x=noise((3, 20000)))
    content = bytearray(Path("x.mat").read_bytes())
    content[-1] ^= 1
    Path("x.mat").write_bytes(content)
    assert "at byte 128: its compressed data is corrupt" in refusal("x.mat", status=1)


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize(
    "variable",
    [
        array(6, (2**30, 8), b"x", element(9, bytes(48))),
        array(6, (2**14, 2**14), b"x", struct.pack("<II", 9, 2**31)),
        array(0x806, (2, 3), b"x", element(9, bytes(48))),
        array(1, (2**30, 2**30), b"x"),
        array(2, (1, 1), b"x", struct.pack("<IIII", 0x40005, 2, 1, 2**31)),
    ],
    ids=["shape", "numbers", "imaginary part", "cells", "fields"],
)
def test_a_claim_beyond_the_file_is_refused(variable, compress):
    save_arrays(variable, compress=compress)
    assert "is damaged in its variable at byte 128" in refusal("x.mat", status=1)


def test_deep_nesting_is_refused():
    variable = array(6, (0, 0), b"", element(9, b""))
    for _ in range(1000):
        variable = array(1, (1, 1), b"x", variable)
    save_arrays(variable)
    assert "nested over 64 deep" in call("info", "x.mat", status=1).stderr


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("shape_type, name_type", [(6, 1), (5, 16)])
def test_unsigned_sizes_and_utf8_names(shape_type, name_type, order, compress):
    def pair(x):
        return element(9, struct.pack(f"{order}dd", x, x + 1), order)

    head = element(6, struct.pack(f"{order}II", 6, 0), order)
    head += element(shape_type, struct.pack(f"{order}II", 1, 2), order)
    rare = element(14, head + element(name_type, "\u00b5V".encode(), order) + pair(1), order)
    first, last = (array(6, (1, 2), b"x%d" % x, pair(x), order=order) for x in (0, 2))
    save_arrays(first, rare, last, compress=compress, order=order)
    for x, name in enumerate(["x0", "\u00b5V", "x2"]):
        assert_same(read(f"x.mat, dataset: {name}"), [[x, x + 1.0]])
