"""HDF5 files whose values, or whose format, the library cannot get at."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

import transfer
from driver import LABWIRE, load, noise
from transfer import assert_same, copy, info, read, refusal

h5py = pytest.importorskip("h5py")
library = transfer.require("x.h5")
X = noise((2, 5))


def save_source(path="a.h5", name="set", x=X, **layout):
    with h5py.File(path, "w") as file:
        file.create_dataset(name, data=x, **layout)


def save_virtual(path="x.h5", source="a.h5", rows=2, part=...):
    layout = h5py.VirtualLayout((rows, 5), "f4")
    layout.dcpl.set_layout(h5py.h5d.VIRTUAL)
    if source:
        layout[:2] = h5py.VirtualSource(source, "set", X.shape)[part]
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("set", layout, fillvalue=-1)


@pytest.mark.parametrize("part", [..., slice(0, 2)])
@pytest.mark.parametrize(
    "spoil, words",
    [
        (lambda: Path("a.h5").unlink(), "'set' in 'a.h5' is missing"),
        (lambda: Path("a.h5").write_text("no"), "does not open"),
        (lambda: save_source(name="other"), "'set' in 'a.h5' is missing"),
        (lambda: save_source(x=X[:1], maxshape=(None, 5)), "too small"),
        (lambda: save_virtual("a.h5", "b.h5"), "'set' in 'b.h5' is missing"),
        (lambda: save_virtual("a.h5", "x.h5"), "leads back"),
        (lambda: save_virtual(source="."), "leads back"),
        (lambda: save_virtual(source=None), "no source"),
        (lambda: save_source(compression="lzf"), "'lzf' (number 32000)"),
    ],
)
def test_a_virtual_dataset_needs_its_sources(spoil, words, part):
    save_source()
    save_virtual(part=part)
    assert_same(read("x.h5"), X)
    spoil()
    assert words in copy("x.h5", "y.npy", status=1, env={"HDF5_PLUGIN_PATH": "."}).stderr


def test_a_source_is_sought_where_the_library_seeks_it():
    Path("far").mkdir()
    save_source("far/a.h5")
    save_virtual(source="/gone/a.h5", rows=3)
    assert "HDF5_VDS_PREFIX" in copy("x.h5", "y.npy", status=1, env={"HDF5_VDS_PREFIX": "."}).stderr
    for prefix in "none:far", "${ORIGIN}/far":
        assert_same(read("x.h5", env={"HDF5_VDS_PREFIX": prefix}), np.float32([*X, [-1] * 5]))
    assert "5 values have no source" in transfer.warnings()


def test_numbered_sources():
    space = h5py.h5s.create_simple((0, 5), (h5py.h5s.UNLIMITED, 5))
    space.select_hyperslab((0, 0), (h5py.h5s.UNLIMITED, 1), (2, 1), (2, 5))
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_virtual(space, b"a%b%%.h5", b"set", h5py.h5s.create_simple((2, 5)))
    with h5py.File("x.h5", "w") as file:
        h5py.h5d.create(file.id, b"set", h5py.h5t.NATIVE_FLOAT, space, dcpl=creation)
    assert "'a0%.h5' is missing" in refusal("x.h5", status=1)
    for number in range(3):
        save_source(f"a{number}%.h5", x=X + number)
    assert_same(read("x.h5"), np.vstack([X, X + 1, X + 2]))


def test_sources_may_outnumber_descriptors():
    layout = h5py.VirtualLayout((80, 5), "f4")
    for row in range(80):
        save_source(f"a{row // 2}.h5", x=X + row // 2)
        layout[row] = h5py.VirtualSource(f"a{row // 2}.h5", "set", X.shape)[row % 2]
    with h5py.File("x.h5", "w") as file:
        file.create_virtual_dataset("set", layout)
    transfer.save_copy("x.h5", "y.npy")
    limited = ["sh", "-c", 'ulimit -n 32 && exec "$@"', "sh", LABWIRE, *transfer.QUIET_RUN]
    subprocess.run(limited, check=True)
    assert_same(load(), np.vstack([X + number for number in range(40)]))


def test_external_storage_must_be_whole():
    save_source("x.h5", external=[("a.bin", 4, 16), ("b.bin", 0, h5py.h5f.UNLIMITED)])
    assert_same(read("x.h5"), X)
    Path("far").mkdir()
    for name in "a.bin", "b.bin":
        Path(name).rename(f"far/{name}")
    assert "cannot open 'a.bin'" in refusal("x.h5", status=1)
    far = {"HDF5_EXTFILE_PREFIX": "${ORIGIN}/far"}
    assert_same(read("x.h5", env=far), X)
    Path("far/b.bin").write_bytes(bytes(23))
    assert "b.bin', which is too short" in copy("x.h5", "y.npy", status=1, env=far).stderr


def test_a_broken_link_does_not_make_another_dataset_the_only_one():
    save_source("x.h5", "gain")
    with h5py.File("x.h5", "a") as file:
        file["volts"] = h5py.ExternalLink("gone.h5", "/set")
    assert "one of '/gain', '/volts'" in refusal("x.h5")
    assert "target is missing" in info("x.h5")["contents"][1]["problem"]


def test_a_newer_format_is_told_from_damage():
    with h5py.File("x.h5", "w") as file:
        file["new"], file["old"] = np.int16([1, 2]), X
        start = file["new"].id.get_offset()
    whole = Path("x.h5").read_bytes()
    layout = whole.index(b"\3\1" + struct.pack("<Q", start))
    header = whole.rindex(b"\1\0", 0, whole.index(b"\1\0\x18\0", 96) - 14)
    for at, version, is_new in (8, 4, True), (header, 0, False), (layout, 5, True):
        Path("x.h5").write_bytes(whole[:at] + bytes([version]) + whole[at + 1 :])
        said = refusal("x.h5, dataset: new", status=1)
        assert ("newer format" in said, "damaged" in said) == (is_new, not is_new)
    assert_same(read("x.h5, dataset: old"), X)
    assert "libver" in info("x.h5")["contents"][0]["problem"]


@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize("layout", [{}, {"compression": "gzip"}, {"maxshape": (None,)}])
@pytest.mark.parametrize("written, words", [(0, "was never"), (30, "7 of its 10"), (95, "")])
def test_chunks_that_were_never_written_are_counted(written, words, layout, libver):
    with h5py.File("x.h5", "w", libver=libver) as file:
        file.create_dataset("set", (95,), "f4", chunks=(10,), **layout)[:written] = 1
    assert_same(read("x.h5"), np.float32(np.arange(95) < written))
    assert words in transfer.warnings() if words else not transfer.warnings()


@pytest.mark.parametrize(
    "chunks, rows, words",
    [(None, 0, "was never"), ((1, 2), 1, "is incomplete: 9 of its 12"), ((1, 2), 2, "")],
)
def test_a_virtual_dataset_reports_what_its_part_of_a_source_lacks(chunks, rows, words):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("set", (4, 5), "f4", chunks=chunks)[:rows] = 1
    save_virtual(part=slice(0, 2))
    assert read("x.h5").sum() == 5 * rows
    assert f"'a.h5' {words}" in transfer.warnings() if words else not transfer.warnings()
