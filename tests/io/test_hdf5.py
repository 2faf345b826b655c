"""HDF5 and MATLAB 7.3 files, against h5py."""

import json
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from recordings import copy_some

import transfer
from driver import DTYPES, blocks, call, is_sanitized, load, noise, save, save_graph
from transfer import assert_same, copy, frames, info, read, refusal, write

h5py = pytest.importorskip("h5py")
library = transfer.require("x.h5")
LAYOUTS = [{}, {"chunks": (2, 7), "compression": "gzip", "shuffle": True}]


def save_set(x, path="x.h5", name="set", attrs=None, **layout):
    with h5py.File(path, "a") as file:
        file.create_dataset(name, data=x, **layout).attrs.update(attrs or {})


def written(path="y.h5"):
    with h5py.File(path) as file:
        assert list(file) == ["data"]
        return np.asarray(file["data"][()])


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_passes_both_ways(dtype):
    x = noise((3, 20), dtype)
    save_set(x.astype(x.dtype.newbyteorder(">")), name="big")
    save_set(x, name="packed", **LAYOUTS[1])
    for name in "big", "packed":
        copy(f"x.h5, dataset: {name}", "y.h5")
        assert_same(written(), x)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("stored", "dtype"), [("<f2", "f4"), (">f2", "f4"), ("g", "f8")])
def test_other_floats_become_the_nearest_dtype(stored, dtype, layout):
    x = noise((3, 20)).astype(stored)
    x[0, :4] = np.inf, np.nan, 2.0**-24, 0
    save_set(x, **layout)
    assert_same(read("x.h5"), x.astype(dtype))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("real", "imag", "part", "dtype"),
    [("real", "imag", ">f8", "c16"), ("Re", "Im", "<i2", "c8"), ("I", "Q", "f2", "c8")],
)
def test_complex_compounds(real, imag, part, dtype, layout):
    for order in [real, imag], [imag, real]:
        x = np.zeros((3, 20), [(name, part) for name in order])
        x[real], x[imag] = noise((2, 3, 20), "i8")
        save_set(x, name=order[0], **layout)
        assert_same(read(f"x.h5, dataset: {order[0]}"), (x[real] + 1j * x[imag]).astype(dtype))


def test_an_enumeration_gives_its_integers():
    save_set([0, 300, 1], dtype=h5py.enum_dtype({"off": 0, "on": 1, "fault": 300}, ">i2"))
    assert_same(read("x.h5"), np.int16([0, 300, 1]))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (0, 2, 2), (1,) * 8])
def test_odd_shapes(shape):
    save_set(x := noise(shape))
    copy("x.h5", "y.h5")
    assert_same(written(), x)
    assert_same(read("y.h5"), x)


def test_sets_with_no_storage():
    with h5py.File("x.h5", "w") as file:
        file["null"] = h5py.Empty("f4")
        file.create_dataset("unwritten", (2, 3), "i2", fillvalue=7)
        file.create_dataset("sparse", (4,), "i2", chunks=(2,), fillvalue=-1)[2:] = 5
        file.create_dataset("vast", (10**9, 4), "f8", chunks=(1, 4))
    assert "never written" in call("info", "x.h5").stderr
    assert read("x.h5, dataset: /null").shape == (0,)
    assert_same(read("x.h5, dataset: unwritten"), np.full((2, 3), 7, "i2"))
    assert "was never written" in transfer.warnings()
    assert_same(read("x.h5, dataset: sparse"), np.int16([-1, -1, 5, 5]))


@pytest.mark.parametrize("seed", range(12))
def test_any_chunks_give_the_same_blocks_and_frames(seed):
    random = np.random.default_rng(seed)
    shape = (*random.integers(2, 9, seed % 3), random.integers(3000, 40000))
    chunks = tuple(int(random.integers(1, extent // (1 + extent // 4000) + 1)) for extent in shape)
    x = noise(shape, "f64", seed)
    save_set(x, chunks=chunks, fletcher32=seed % 2 == 0)
    size = int(random.integers(500, 3000))
    windows = np.lib.stride_tricks.sliding_window_view(x, size, -1)[..., :: size - 400, :]
    assert_same(read(f"x.h5, block: {size}, overlap: 400"), np.moveaxis(windows, -2, 0))
    count = 2 if x.ndim > 1 else size
    assert_same(read(f"x.h5, frames: {count}"), frames(x, count))
    assert_same(read("x.h5"), x)


@pytest.mark.parametrize("keys", ["block: 500", "frames: 1", "block: 3000, overlap: 2000", ""])
def test_a_compressed_chunk_is_read_about_once(keys):
    """Those of the first group of iterations are read twice, so the file has several groups."""
    save_set(noise((32, 131072), "i16"), chunks=(8, 2048), compression="gzip")
    save_set(np.zeros((1, 4000)), "small.h5")
    extra = transfer.bytes_read(f"x.h5, {keys}") - transfer.bytes_read(f"small.h5, {keys}")
    assert 0.5 < extra / Path("x.h5").stat().st_size < 1.5


def test_reads_and_writes_share_the_library(mock):
    a, b = noise((2, 4, 40000))
    save_set(a, name="a", **LAYOUTS[1] | {"chunks": (2, 700)})
    save_set(b, name="b", chunks=(3, 900))
    mock.run("""
        a: {type: Read, path: x.h5, dataset: a, block: 400}
        b: {type: Read, path: x.h5, dataset: b, block: 400}
        sum: {type: Formula, inputs: {a: a, b: b}, expr: a + b}
        write: {type: Write, in: sum, path: y.h5, join: true}""")
    assert_same(written(), a + b)


def test_the_choice_of_a_dataset():
    save_set("a note", name="note")
    save_set(x := noise((4,)), name="run/volts")
    with h5py.File("x.h5", "a") as file:
        file["alias"], file["run/loop"] = h5py.SoftLink("/run/volts"), file["run"]
    assert_same(read("x.h5"), x)
    assert_same(read("x.h5, dataset: alias"), x)
    save_set(np.zeros(2, "f4,i4,i4"), name="table")
    save_set(x, name="run/amps")
    assert "set 'dataset' to one of '/run/amps', '/run/volts'" in refusal("x.h5")
    assert "did you mean '/run/volts'?" in refusal("x.h5, dataset: volts")
    assert "did you mean '/run/amps'?" in refusal("x.h5, dataset: run/amsp")
    assert "only a group" in refusal("x.h5, dataset: run")
    assert "holds text" in refusal("x.h5, dataset: note")
    assert "holds records" in refusal("x.h5, dataset: table")
    listing = call("info", "x.h5").stdout.decode()
    assert all(name in listing for name in ["/note", "/table", "/run/amps", "/run/volts"])


def test_data_in_other_files():
    Path("far").mkdir()
    save_set(x := noise((2, 5)), "far/data.h5")
    layout = h5py.VirtualLayout((4, 5), "f4")
    layout[:2] = layout[2:] = h5py.VirtualSource("data.h5", "set", x.shape)
    with h5py.File("far/x.h5", "w") as file:
        file["link"] = h5py.ExternalLink("data.h5", "/set")
        file.create_virtual_dataset("virtual", layout)
    assert_same(read("far/x.h5, dataset: link"), x)
    assert_same(read("far/x.h5, dataset: virtual"), np.vstack([x, x]))
    Path("far/data.h5").unlink()
    assert "target is missing" in refusal("far/x.h5, dataset: link", status=1)
    assert "'data.h5'" in refusal("far/x.h5, dataset: virtual", status=1)


def test_a_missing_filter_is_named():
    save_set(noise((100,)), compression="lzf")
    said = copy("x.h5", "y.npy", status=1, env={"HDF5_PLUGIN_PATH": "."}).stderr
    assert "'lzf' (number 32000)" in said and "HDF5_PLUGIN_PATH" in said


def test_matlab_variables_have_matlabs_shape():
    x = noise((3, 20), "c128")
    pairs = np.ascontiguousarray(x.T).view([("real", "f8"), ("imag", "f8")])
    with h5py.File("x.mat", "w", userblock_size=512) as file:
        for name, value, kind, layout in [
            ("plain", pairs, "double", {}),
            ("packed", pairs, "double", LAYOUTS[1] | {"chunks": (7, 2)}),
            ("flags", np.uint8([[1], [0]]), "logical", {}),
            ("name", np.uint16([[72], [105]]), "char", {}),
            ("#refs#/a", np.uint64([0, 0]), "canonical empty", {}),
        ]:
            file.create_dataset(name, data=value, **layout).attrs["MATLAB_class"] = np.bytes_(kind)
    for name in "plain", "packed":
        assert_same(read(f"x.mat, dataset: {name}, block: 5"), blocks(x, 5))
    assert_same(read("x.mat, dataset: flags"), [[True, False]])
    assert "has 3 datasets" in refusal("x.mat")
    assert "h5read" in refusal("x.mat, dataset: flags", "y.mat")


def test_damage_is_an_error():
    save_set(noise((40, 1000)), chunks=(1, 1000), compression="gzip")
    whole = Path("x.h5").read_bytes()
    Path("cut.h5").write_bytes(whole[:-100])
    assert "truncated" in refusal("cut.h5", status=1)
    Path("holed.h5").write_bytes(whole[:-200] + bytes(100) + whole[-100:])
    assert "from index [32, 0]" in refusal("holed.h5", status=1)
    Path("text.h5").write_text("1 2 3")
    assert "no HDF5 file" in refusal("text.h5", status=1)


@pytest.mark.parametrize("user_block", [0, 512])
@pytest.mark.parametrize(
    "after, offset, value",
    [
        (b"GCOL", 0, 0),
        (b"GCOL", 13, 1),  # the heap's size
        (b"GCOL", 16, 9),  # the string's index
        (b"GCOL", 24, 3),  # its size
        (b"GCOL", 25, 15),
        (b"GCOL", 29, 1),
        (b"GCOL", 49, 0),  # the size of the free space
        ("reference", 1, 200),  # to the string's length
        ("reference", 9, 1),  # to its heap
        ("reference", 14, 99),  # to its index
    ],
)
def test_damaged_text_costs_only_its_labels(user_block, after, offset, value):
    x = noise((2, 8))
    with h5py.File("x.h5", "w", userblock_size=user_block) as file:
        file.create_dataset("set", data=x).attrs.update({"rate": 10, "unit": "volts"})
    assert (info("x.h5")["unit"], info("x.h5")["warnings"]) == ("volts", [])
    content = bytearray(Path("x.h5").read_bytes())
    reference = struct.pack("<IQI", 5, content.index(b"GCOL") - user_block, 1)
    content[content.index(reference if after == "reference" else after) + offset] = value
    Path("x.h5").write_bytes(content)
    found = info("x.h5")
    assert (found["unit"], found["rate"]) == (None, 10)
    assert "damaged text in its heap at byte" in found["warnings"][0]
    copy("x.h5", "y.npy")
    assert_same(load(), x)


def test_a_crash_of_the_library_names_the_file():
    if is_sanitized():
        pytest.skip("a sanitizer ends the process before the library crashes")
    with h5py.File("x.h5", "w") as file:
        lying = file.create_dataset("set", (1 << 24,), "f8", chunks=(1 << 24,), compression="gzip")
        lying.id.write_direct_chunk((0,), zlib.compress(bytes(8)))
    graph = save_graph("x: {type: Read, path: x.h5}\nw: {type: Write, in: x, path: y.npy}")
    said = call("run", graph, "--device", "test", "--report", "report.json", status=1).stderr
    assert re.search("error 6.*'x.h5'", said)
    assert json.loads(Path("report.json").read_text())["error"]["code"] == 6


def test_a_shape_beyond_the_file_is_refused():
    save_set(noise((12345,)))
    lying = Path("x.h5").read_bytes().replace(struct.pack("<Q", 12345), struct.pack("<Q", 1 << 40))
    Path("x.h5").write_bytes(lying)
    assert "claims the shape [1099511627776]" in refusal("x.h5", status=1)


def test_labels_pass_both_ways():
    names = np.array([b"left", b"right"])
    save_set(noise((2, 8)), attrs={"sample_rate": 44100, "channel_names": names, "units": "V"})
    copy("x.h5, channels: [right, left], block: 4", "y.h5, join: true")
    with h5py.File("y.h5") as file:
        attrs = file["data"].attrs
        assert (attrs["rate"], list(attrs["channels"])) == (44100, ["right", "left"])
    assert (info("y.h5")["rate"], info("y.h5")["channels"]) == (44100, ["right", "left"])
    assert "in V" in call("info", "x.h5").stdout.decode()


def test_text_in_latin_1_is_marked_and_what_is_written_is_utf_8():
    attrs = {"channels": np.array([b"H\xf6he", b"b"]), "unit": np.bytes_(b"\xb5V"), "rate": 1}
    x = noise((2, 8))
    save_set(x, name=b"L\xe4nge", attrs=attrs)
    save_set(x[0], name="other")
    assert info("x.h5")["read"]["dataset"] == "/L\ufffdnge"
    source = "x.h5, dataset: /L\ufffdnge, channels: [H\ufffdhe]"
    copy(source, "y.csv")
    assert '"H\ufffdhe (\ufffdV)"' in Path("y.csv").read_text(encoding="utf-8")
    copy(source, "y.h5")
    with h5py.File("y.h5") as file:
        assert file["data"].attrs["unit"] == "\ufffdV"
    assert_same(written(), x[:1])

    save_set(x, name=b"L\xfcnge")
    graph = save_graph(f"read: {{type: Read, path: {source}}}")
    assert "give its own bytes" in call("check", graph, status=2).stderr


def test_an_axis_of_frequency_survives():
    write(noise((2, 8)), "y.h5", "rate: 100", "type: FFT")
    copy("x.npy, rate: 100", "direct.csv", "type: FFT")
    copy("y.h5", "y.csv")
    assert Path("y.csv").read_text() == Path("direct.csv").read_text()


def test_thousands_of_names_fit():
    names = [f"µ{number}" for number in range(5000)]
    write(noise((5000, 1)), "y.h5", between=f"type: Label, channels: [{', '.join(names)}]")
    assert info("y.h5")["channels"] == names


def test_pipes_both_ways():
    piped = write(x := noise((3, 20)), "-, format: hdf5", "block: 5").stdout
    assert_same(read("-, format: hdf5", stdin=piped), blocks(x, 5))


@pytest.mark.parametrize("shape", [(3, 20), (5, 200000)])
@pytest.mark.parametrize(("keys", "axis"), [("", 0), (", join: true", -1)])
def test_append_lengthens_an_axis(shape, keys, axis):
    x, size = noise(shape), shape[1] // 2
    write(x, f"y.h5{keys}", f"block: {size}")
    copy(f"x.npy, block: {size}", f"y.h5, exists: append{keys}")
    assert_same(written(), np.concatenate([x if keys else blocks(x, size)] * 2, axis))


def test_append_to_a_file_of_h5pys():
    x = noise((3, 20))
    save_set(x, "y.h5", "data", {"rate": 5}, maxshape=(None, 20), **LAYOUTS[1])
    before = Path("y.h5").read_bytes()
    for array, keys, target, words in [
        (x.astype("f8"), "", "", "dtypes differ"),
        (x[:, 1:], "", "", "only the first axis"),
        (x, "rate: 6", "", "rates differ"),
        (x, "", ", join: true", "maxshape"),
    ]:
        assert words in write(array, f"y.h5, exists: append{target}", keys, status=2).stderr
    assert Path("y.h5").read_bytes() == before
    write(x, "y.h5, exists: append")
    assert_same(written(), np.vstack([x, x]))


def test_numbered_files_and_no_iterations():
    write(x := noise((2, 6)), '"y$(iteration).h5"', "frames: 1")
    assert_same(written("y1.h5"), x[None, 1:])
    copy_some("x.npy, block: 3", "y.h5", [False])
    assert written().shape == (0, 2, 3)


@pytest.mark.parametrize("keys", ["", ", join: true"])
def test_a_full_disk_leaves_whole_iterations(keys):
    save(x=(x := noise((3, 400000))))
    transfer.save_copy("x.npy, block: 1000", f"y.h5{keys}")
    transfer.run_with_room(4_000_000)
    kept = written("y.partial.h5")
    assert kept.size > 150000
    assert_same(kept, x[:, : kept.shape[1]] if keys else blocks(x, 1000)[: len(kept)])


@pytest.mark.parametrize("size", [100_000, 1_500_000, 4_000_000])
def test_a_kill_leaves_whole_iterations(size):
    save_graph("""
        loop:
          type: Loop
          nodes:
            count: {type: Formula, shape: [3, 700], expr: iteration + 1}
            write: {type: Write, in: count, path: y.h5}""")
    transfer.kill_when_larger("y.partial.h5", size)
    copy("y.partial.h5", "y.npy")
    counts = np.arange(1, len(load()) + 1)[:, None, None]
    assert_same(written("y.partial.h5"), np.broadcast_to(counts, (len(counts), 3, 700)))
