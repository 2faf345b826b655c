"""SigMF recordings, against NumPy and the sigmf package."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from recordings import NOON, after, captures, copy_some, save_recording, stretches, times

import transfer
from driver import DTYPES, blocks, noise, save
from transfer import assert_same, copy, info, read, refusal, write

NUMBERS = ["f32", "f64", "i8", "i16", "i32", "u8", "u16", "u32"]


def save_pair(data, datatype, captures=(), data_path="x.sigmf-data", **keys):
    fields = {"datatype": datatype, "version": "1.0.0"} | keys
    meta = {
        "global": {f"core:{key}": value for key, value in fields.items()},
        "captures": [{"core:sample_start": at, "core:header_bytes": n} for at, n in captures],
    }
    Path("x.sigmf-meta").write_text(json.dumps(meta), encoding="utf-8-sig")
    Path(data_path).write_bytes(data)


@pytest.mark.parametrize("order", ["le", "be"])
@pytest.mark.parametrize("number", NUMBERS)
def test_every_datatype(number, order):
    x = noise((10, 3, 2), number)
    data = x.astype(x.dtype.newbyteorder("<" if order == "le" else ">")).tobytes()
    suffix = f"_{order}" if x.itemsize > 1 or order == "be" else ""
    save_pair(data, f"r{number}{suffix}", num_channels=6)
    assert_same(read("x.sigmf-meta"), x.reshape(10, 6).T)
    save_pair(data, f"c{number}{suffix}", num_channels=3)
    zero = np.iinfo(x.dtype).max / 2 if number[0] == "u" else 0
    want = ((x.astype("f8") - zero) @ [1, 1j]).T.astype(np.result_type(x.dtype, "c8"))
    assert_same(read("x.sigmf-data"), want)
    padded = read("x.sigmf-data, block: 4, lead: 1, tail: pad")
    assert_same(padded, blocks(np.pad(want, [(0, 0), (1, 1)]), 4))


@pytest.mark.parametrize("first", [0, 1000])
def test_headers_and_a_trailer_are_left_out(first):
    x = np.arange(20, dtype="<i2")
    data = b"abc" + x[:6].tobytes() + b"defgh" + x[6:].tobytes() + b"end"
    headers = [(first, 3), (first + 2, 0), (first + 6, 5)]
    keys = {"dataset": "x.dat", "trailing_bytes": 3, "offset": 1000, "sample_rate": 2e6}
    save_pair(data, "ri16_le", headers, "x.dat", **keys)
    assert_same(read("x.sigmf-meta, block: 4"), blocks(x[None], 4))
    assert not transfer.warnings()
    assert info("x.sigmf-meta")["rate"] == 2e6
    assert "x.dat" in refusal("x.sigmf-meta", "x.dat")
    save_pair(data[:10], "ri16_le", headers, "x.dat", **keys)
    assert_same(read("x.sigmf-meta"), x[None, :2])
    assert "cut short" in transfer.warnings()


def test_a_cut_sample_is_dropped_with_a_warning():
    save_pair(bytes(19), "cf32_le")
    assert read("x.sigmf-meta").shape == (1, 2)
    assert "3 stray bytes" in transfer.warnings()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"datatype": "cf32"}, "then _le or _be"),
        ({"datatype": None}, "no core:datatype"),
        ({"num_channels": 0}, "core:num_channels must be"),
        ({"num_channels": 1e300}, "core:num_channels must be"),
        ({"sample_rate": "fast"}, "core:sample_rate must be"),
        ({"metadata_only": True}, "without samples"),
        ({"captures": [(5, 1), (2, 1)]}, "in the order"),
        ({"dataset": "gone.bin"}, "gone.bin"),
    ],
)
def test_bad_metadata_is_explained(keys, words):
    save_pair(bytes(16), **{"datatype": "ri8"} | keys)
    assert words in refusal("x.sigmf-meta", status=1)


def test_other_files_are_explained():
    Path("x.sigmf-data").write_bytes(bytes(8))
    assert "x.sigmf-meta" in refusal("x.sigmf-data", status=1)
    Path("x.sigmf-meta").write_text('{\n"global": {,}}')
    assert "line 2" in refusal("x.sigmf-data", status=1)
    Path("x.sigmf").write_bytes(bytes(1024))
    assert "tar xf" in refusal("x.sigmf")


@pytest.mark.parametrize("dtype", [*NUMBERS, "c64", "c128"])
def test_what_is_written_reads_back(dtype):
    x = noise((2, 12), dtype)
    write(x, "y.sigmf-meta", "block: 4", "type: Label, rate: 48000, channels: [a, ü]")
    assert_same(np.fromfile("y.sigmf-data", DTYPES[dtype]).reshape(12, 2).T, x)
    assert_same(read("y.sigmf-data"), x)
    assert (info("y.sigmf-meta")["rate"], info("y.sigmf-meta")["channels"]) == (48000, ["a", "ü"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("stored", ["c64", "ci16"])
def test_the_sigmf_package_opens_what_is_written(stored):
    sigmf = pytest.importorskip("sigmf")
    x = (noise((2, 12), "i8") + 1j * noise((2, 12), "i8", 1)).astype("c8")
    write(x, f"y.sigmf-data, stored: {stored}", between="type: Label, rate: 1e6, channels: [a, b]")
    recording = sigmf.sigmffile.fromfile("y.sigmf-meta")
    recording.validate()
    assert recording.get_global_field("core:sample_rate") == 1e6
    assert_same(recording.read_samples().T * (1 if stored == "c64" else 32768), x)


def test_append():
    x = noise((2, 6), "c64")
    write(x, "y.sigmf-meta, exists: append", "rate: 10")
    with Path("y.sigmf-data").open("ab") as data:
        data.write(b"cut")
    write(x, "y.sigmf-data, exists: append", "rate: 10")
    assert_same(read("y.sigmf-meta"), np.hstack([x, x]))
    said = write(x, "y.sigmf-meta, exists: append", "rate: 20", status=2).stderr
    assert "which has 2 channels of cf32_le at 10 Hz" in said
    assert "exists already" in write(x, "y.sigmf-meta, exists: fail", status=1).stderr
    save_pair(b"", "cf32_le", num_channels=2, sha512="0")
    assert "sha512" in copy("x.npy", "x.sigmf-meta, exists: append", status=None).stderr


def test_what_sigmf_cannot_hold_is_refused():
    assert "set 'stored'" in write(noise((4,), "i64"), "y.sigmf-meta", status=2).stderr
    assert "y.sigmf-meta" in write(noise((4,)), "y.sigmf", status=2).stderr


def test_a_full_disk_leaves_a_pair_that_opens():
    save(x=(x := noise((2, 9000))))
    transfer.save_copy("x.npy, block: 1000", "y.sigmf-meta")
    transfer.run_with_room(30000)
    assert_same(read("y.partial.sigmf-meta"), x[:, :3000])


def at(sample, **keys):
    return {"sample_start": sample, **keys}


@pytest.mark.parametrize(
    "stated, want",
    [
        ([(0, 0), (10, 0), (20, 0.0203)], [0, 0.01, 0.02]),
        ([(0,), (10, 4), (20, 9)], [0, 0.01, 5.01]),
        ([at(0, datetime=7), at(10, datetime=99), at(20, datetime="soon")], [0, 0.01, 0.02]),
        ([at(0, global_index=50), at(10, global_index=61), at(20)], [0, 0.011, 0.021]),
        (
            [
                at(0, datetime="2026-03-01T12:00:00Z"),
                at(10, global_index=500, datetime="2026-03-01T13:00:00.5004+01:00"),
                at(20, global_index=510, datetime="2026-03-01T12:00:07Z"),
            ],
            [0, 0.5, 7],
        ),
    ],
    ids=["jitter", "dated late", "no dates", "dropped", "dropped and paused"],
)
def test_captures_place_their_samples(stated, want):
    save_recording(noise((1, 30)), stated)
    assert_allclose(times("x.sigmf-meta")[::10], want, rtol=1e-14)


def test_a_rate_from_the_graph_brings_the_captures_to_bear():
    save_recording(noise((1, 30)), [(0, 0, 1e6), (10, 4, 2e6)], rate=None)
    assert stretches("x.sigmf-meta, rate: 10") == [(0, NOON, 1e6), (10, after(4), 2e6)]


@pytest.mark.filterwarnings("error")
def test_other_programs_are_told_of_gaps():
    save_recording(noise((1, 40), "c64"), [(0, 0, 1e8)])
    copy_some("x.sigmf-meta, block: 10", "y.sigmf-meta", [False, True, False, True])
    first, second = captures("y.sigmf-meta")
    assert first["core:datetime"] == "2026-03-01T12:00:00.133456789Z"
    assert second["core:datetime"] == "2026-03-01T12:00:00.153456789Z"
    assert [second[f"core:{key}"] for key in ("sample_start", "global_index", "frequency")] == [
        10,
        20,
        1e8,
    ]
    assert "     " * 4 not in Path("y.sigmf-meta").read_text()
    pytest.importorskip("sigmf").sigmffile.fromfile("y.sigmf-meta").validate()


def test_append_keeps_what_another_program_wrote():
    save_recording(noise((1, 10)), [(1000, 0, 5e6), (1010, 77)], name="y")
    meta = json.loads(Path("y.sigmf-meta").read_text())
    meta["global"] |= {"core:offset": 1000, "lab:serial": 2**60 + 1}
    meta["annotations"] = [{"core:sample_start": 1002, "core:comment": "]}"}]
    Path("y.sigmf-meta").write_text(json.dumps(meta))
    Path("y.sigmf-meta").chmod(0o640)
    save_recording(noise((1, 10)), [(0, 0.01, 5e6), (4, 8, 5e6)])
    copy("x.sigmf-meta", "y.sigmf-meta, exists: append")
    assert stretches("y.sigmf-meta") == [(0, NOON, 5e6), (14, after(8), 5e6)]
    now = json.loads(Path("y.sigmf-meta").read_text())
    assert meta["global"].items() <= now["global"].items()
    assert now["annotations"] == meta["annotations"]
    assert Path("y.sigmf-meta").stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in Path().glob("y.*")) == ["y.sigmf-data", "y.sigmf-meta"]
