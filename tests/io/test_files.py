"""Read and Write in whole graphs, held against NumPy. LABWIRE names the program."""

import ctypes
import io
import os
import struct
import subprocess
import wave
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

from driver import LABWIRE, call, read_report

Array = NDArray[Any]

DTYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "c8", "c16", "?"]


def save_graph(read: str, write: str) -> None:
    Path("graph.yaml").write_text(
        f"labwire: 1\nnodes:\n  read: {{type: Read, {read}}}\n"
        f"  write: {{type: Write, in: read, {write}}}\n"
    )


def run(
    read: str, write: str = "path: y.npy", stdin: bytes = b"", status: int = 0
) -> subprocess.CompletedProcess[bytes]:
    save_graph(read, write)
    return run_graph(stdin, status)


def run_graph(stdin: bytes = b"", status: int = 0) -> subprocess.CompletedProcess[bytes]:
    command = [str(LABWIRE), "run", "graph.yaml", "--report", "report.json"]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=60, check=False)
    if b"the module for WAV files is missing" in done.stderr:
        pytest.skip("this build has no libsndfile")
    assert done.returncode == status, done.stderr.decode()
    return done


def noise(shape: tuple[int, ...], dtype: str) -> Array:
    real, imag = np.random.default_rng(1).integers(0, 100, (2, *shape))
    return np.asarray(real + 1j * imag if "c" in dtype else real).astype(dtype)


def assert_result(expected: Array) -> None:
    result = np.load("y.npy")
    assert (result.dtype, result.shape) == (expected.dtype.newbyteorder("="), expected.shape)
    np.testing.assert_array_equal(result, expected)


def blocks(x: Array, size: int, hop: int) -> Array:
    return np.stack([x[..., i : i + size] for i in range(0, x.shape[-1] - size + 1, hop)])


def save_wav(pcm: Array) -> None:
    with wave.open("x.wav", "wb") as file:
        file.setparams((len(pcm), pcm.itemsize, 44100, 0, "NONE", ""))
        file.writeframes(pcm.T.tobytes())


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("byte_order, fortran", [("<", False), (">", True)])
def test_npy_keeps_its_values(dtype: str, byte_order: str, fortran: bool) -> None:
    x = noise((2, 3, 5), byte_order + dtype)
    np.save("x.npy", np.asfortranarray(x) if fortran else x)
    run("path: x.npy")
    assert_result(x)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1,) * 8])
def test_npy_keeps_an_odd_shape(shape: tuple[int, ...]) -> None:
    np.save("x.npy", x := noise(shape, "f4"))
    run("path: x.npy")
    assert_result(x)


@pytest.mark.parametrize("fortran", [False, True])
def test_blocks_frames_and_channels(fortran: bool) -> None:
    x = noise((5, 3, 50), "i2")
    np.save("x.npy", np.asfortranarray(x) if fortran else x)
    run("path: x.npy, block: 8, overlap: 3, lead: 2, tail: pad, channels: [2, 0], dtype: f64")
    assert_result(blocks(np.pad(x[:, [2, 0]], [(0, 0), (0, 0), (2, 1)]), 8, 5).astype("f8"))
    run("path: x.npy, frames: 2")
    assert_result(x[:4].reshape(2, 2, 3, 50))
    assert "1 frame" in read_report()["warnings"][0]["source"]
    run("path: x.npy, block: 10", "path: y.npy, join: true")
    assert_result(x)


def test_a_tail_can_be_an_error() -> None:
    np.save("x.npy", x := noise((10,), "f4"))
    run("path: x.npy, block: 4, tail: error", status=1)
    assert read_report()["error"]["code"] == 4
    np.testing.assert_array_equal(np.load("y.partial.npy"), blocks(x, 4, 4))
    assert not Path("y.npy").exists()


def test_no_block_is_an_error_that_spares_the_old_result() -> None:
    np.save("x.npy", noise((2, 3), "f4"))
    np.save("y.npy", np.arange(3))
    run("path: x.npy, block: 4", status=1)
    assert_result(np.arange(3))


@pytest.mark.parametrize("path", ["x.bin", "'-'"])
@pytest.mark.parametrize("stored, dtype, zero", [("ci8", "i1", 0), ("cu8", "u1", 127.5),
                                                 ("ci16", ">i2", 0)])  # fmt: skip
def test_raw_pairs(path: str, stored: str, dtype: str, zero: float) -> None:
    pairs = noise((21, 2, 2), dtype)
    Path("x.bin").write_bytes(data := b"abc" + pairs.tobytes())
    x = (pairs[..., 0] - zero + 1j * (pairs[..., 1] - zero)).T.astype("c8")
    keys = f"path: {path}, stored: {stored}, byte_order: big, offset: 3, interleaved: 2"
    run(keys, stdin=data)
    assert_result(x)
    run(f"{keys}, block: 8, lead: 1, tail: pad, channels: 1", stdin=data)
    assert_result(blocks(np.pad(x[1:], [(0, 0), (1, 2)]), 8, 8))
    done = run(f"{keys}, block: 7", f"path: '-', stored: {stored}, join: true", stdin=data)
    assert done.stdout == pairs.astype(pairs.dtype.newbyteorder("<")).tobytes()


def test_raw_frames_stream_through() -> None:
    data = noise((300, 4, 250), "c8").tobytes()
    assert (
        run("path: '-', stored: CSG, shape: [4, 250], frames: 3", "path: '-'", data).stdout == data
    )


def test_npy_passes_through_pipes() -> None:
    np.save("x.npy", x := noise((2, 12), "f8"))
    data = Path("x.npy").read_bytes()
    done = run("path: '-', format: npy, block: 4", "path: '-', format: npy", data)
    np.testing.assert_array_equal(np.load(io.BytesIO(done.stdout)), blocks(x, 4, 4))


@pytest.mark.parametrize("keys", ["stored: u8", "stored: u8, block: 2", "format: npy"])
def test_a_check_leaves_a_pipe_unread(keys: str) -> None:
    save_graph(f"path: '-', {keys}", "path: y.npy")
    reader, writer = os.pipe()
    os.write(writer, b"data")
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        subprocess.run([LABWIRE, "check", "graph.yaml"], stdin=pipe, timeout=60, check=True)
        assert pipe.read() == b"data"


@pytest.mark.parametrize("dtype, zero, scale", [("u1", 128, 2**7), ("i2", 0, 2**15),
                                                ("i4", 0, 2**31)])  # fmt: skip
def test_wav_is_scaled_both_ways(dtype: str, zero: int, scale: int) -> None:
    pcm = np.random.default_rng(1).integers(zero - scale, zero + scale, (3, 40)).astype(dtype)
    save_wav(pcm)
    x = (pcm.astype("f8") - zero) / scale
    run("path: x.wav, block: 16, overlap: 4")
    assert_result(blocks(x, 16, 12).astype("f4"))
    stored = f"{dtype[0]}{8 * pcm.itemsize}"
    run("path: x.wav, block: 8, dtype: f64", f"path: y.wav, stored: {stored}")
    written = Path("y.wav").read_bytes()
    assert struct.unpack_from("<HI", written, written.index(b"fmt ") + 10) == (3, 44100)
    assert written.endswith(b"data" + struct.pack("<I", pcm.nbytes) + pcm.T.tobytes())


def test_a_conversion_that_loses_the_signal_is_refused() -> None:
    np.save("x.npy", noise((4,), "c8"))
    assert b"lose its imaginary parts" in run("path: x.npy, dtype: f32", status=2).stderr
    save_wav(noise((1, 4), "i2"))
    assert b"between -1 and 1" in run("path: x.wav, dtype: i16", status=2).stderr


def test_a_whole_file_is_the_same_in_every_iteration() -> None:
    save_wav(pcm := noise((2, 5), "i2"))
    Path("graph.yaml").write_text("""
        labwire: 1
        nodes:
          loop:
            type: Loop
            count: 3
            nodes:
              read:  {type: Read, path: x.wav}
              write: {type: Write, in: read, path: y.npy}""")
    run_graph()
    assert_result(np.stack([pcm / 2**15] * 3).astype("f4"))


def test_wav_saturates() -> None:
    np.save("x.npy", np.array([1.5, -1.5, 0.5], "f4"))
    run("path: x.npy, rate: 8000", "path: y.wav, stored: i16")
    assert Path("y.wav").read_bytes().endswith(struct.pack("<3h", 32767, -32768, 16384))


@pytest.mark.parametrize("read, write, axis", [("", "", 0), ("", ", join: true", 1),
                                               (", block: 2", ", join: true", 1)])  # fmt: skip
def test_append_lengthens_an_axis(read: str, write: str, axis: int) -> None:
    np.save("x.npy", x := noise((3, 4), "f4"))
    for _ in range(2):
        run("path: x.npy" + read, "path: y.npy, exists: append" + write)
    assert_result(np.concatenate([x, x], axis))


@pytest.mark.parametrize(
    "read, write, words",
    [
        ("path: x.npy, block: 2, frames: 1", "path: y.npy", "exclude each other"),
        ("path: x.npy, block: 2, overlap: 2", "path: y.npy", "less than 'block'"),
        ("path: x.npy, lead: 2", "path: y.npy", "without 'block'"),
        ("path: x.npy, stored: i16", "path: y.npy", "without 'format: raw'"),
        ("path: x.npy, channels: 3", "path: y.npy", "no channel '3'"),
        ("path: x.npy, format: raw", "path: y.npy", "'stored' must"),
        ("path: x.npy, format: raw", "path: y.npy", "set 'format: csv'"),
        ("path: x.csv, delimiter: tab", "path: y.npy", "did you mean 'separator'?"),
        ("path: x.npy, format: raw, stored: u8, offset: 1MiB", "path: y.npy", "has only"),
        ("path: x.npy", "path: y.xyz", "set 'format' to one of npy, raw, csv, tdms"),
        ("path: x.xyz", "path: y.npy", "set 'format' to one of npy, raw,"),
        ("path: x.npy", "path: y.lvm", "cannot be written"),
        ("path: x.npy", "path: y.xlsx", "not supported; write CSV"),
        ("path: x.npy, group: g", "path: y.npy", "without 'format: tdms'"),
        ("path: x.npy, channels: 3", "path: y.npy", "leave it out to keep all"),
        ("path: x.npy, format: raw, stored: u8, channels: 3", "path: y.npy", "'interleaved: 3'"),
        ("path: x.npy, format: raw, stored: u8, prefixed: true", "path: y.npy", "without 'shape'"),
        ("path: x.npy", "path: y.npy, stored: f32", "imaginary"),
        ("path: x.npy", "path: y.npy, stored: ci8", "complex integers"),
        ("path: x.npy", "path: y.npy, exists: append", "dtypes differ"),
        ("path: x.npy, rate: 1", "path: y.wav", "complex samples"),
        ("path: x.npy, dtype: bool", "path: y.wav, stored: f32", "needs a sample rate"),
        ("path: x.npy, dtype: bool, rate: 2.5", "path: y.wav, stored: f32", "whole number"),
    ],
)
def test_a_graph_that_does_not_fit_is_refused(read: str, write: str, words: str) -> None:
    np.save("x.npy", noise((3, 4), "c8"))
    np.save("y.npy", old := noise((3, 4), "u1"))
    assert words in run(read, write, status=2).stderr.decode()
    assert_result(old)


@pytest.mark.parametrize("content, code", [(None, 7), (b"\x93NUMPY", 4), (b"text", 6)])
def test_a_bad_file_fails_the_run(content: bytes | None, code: int) -> None:
    np.save("y.npy", old := noise((3,), "u1"))
    if content:
        Path("x.npy").write_bytes(content)
    assert b"'x.npy'" in run("path: x.npy, block: 2", status=1).stderr
    assert read_report()["error"]["code"] == code
    assert_result(old)
    assert not list(Path().glob("*partial*"))


def warnings() -> str:
    return "\n".join(warning["source"] for warning in read_report()["warnings"])


def wav_bytes(pcm: Array, counted: int, riff_size: int = 36, form: bytes = b"RIFF") -> bytes:
    """A file whose header counts so many bytes of its samples."""
    order = ">" if form == b"RIFX" else "<"
    frame = len(pcm) * pcm.itemsize
    fields = (16, 1, len(pcm), 8000, 8000 * frame, frame, 8 * pcm.itemsize)
    chunks = b"fmt " + struct.pack(order + "IHHIIHH", *fields)
    if form == b"RF64":
        chunks = b"ds64" + struct.pack("<IQQQI", 28, riff_size, counted, 0, 0) + chunks
        riff_size = counted = 2**32 - 1
    start = form + struct.pack(order + "I", riff_size) + b"WAVE"
    samples = pcm.T.astype(pcm.dtype.newbyteorder(order)).tobytes()
    return start + chunks + b"data" + struct.pack(order + "I", counted) + samples


@pytest.mark.parametrize("path", ["x.wav", "'-', format: wav"])
@pytest.mark.parametrize("riff_size", [0, 8, 36])
@pytest.mark.parametrize("form", [b"RIFF", b"RIFX", b"RF64"])
def test_an_unfinished_wav_gives_its_samples(path: str, riff_size: int, form: bytes) -> None:
    pcm = noise((2, 50), "i2")
    Path("x.wav").write_bytes(data := wav_bytes(pcm, 0, riff_size, form) + b"cut")
    run(f"path: {path}", stdin=data)
    assert_result((pcm / 2**15).astype("f4"))
    assert "counts no samples, but 50 follow" in warnings()


@pytest.mark.parametrize("samples", [bytes(9), b"samples that look like text", b"x"])
def test_no_samples_are_taken_for_a_chunk(samples: bytes) -> None:
    pcm = np.frombuffer(samples, "u1")[None]
    Path("x.wav").write_bytes(wav_bytes(pcm, 0))
    run("path: x.wav")
    assert_result((pcm / 128 - 1).astype("f4"))


@pytest.mark.parametrize("length", [0, 3])
@pytest.mark.parametrize("after", [b"", b"LIST\4\0\0\0INFO", b"TAG" + bytes(125)])
def test_what_follows_a_finished_wav_is_not_samples(length: int, after: bytes) -> None:
    pcm = noise((1, length), "u1")
    after = bytes(length % 2) + after
    Path("x.wav").write_bytes(wav_bytes(pcm, length, 36 + length + len(after)) + after)
    run("path: x.wav", status=int(length == 0))
    if length:
        assert_result((pcm / 128 - 1).astype("f4"))
    assert not warnings()


def test_a_wav_that_claims_more_than_it_holds_gives_what_it_holds() -> None:
    pcm = noise((2, 50), "i2")
    Path("x.wav").write_bytes(wav_bytes(pcm, 2**31)[:-1])
    run("path: x.wav")
    assert_result((pcm[:, :49] / 2**15).astype("f4"))
    assert "has 49 of the 536870912 samples" in warnings()


@pytest.mark.parametrize(
    "at, damage, words",
    [
        (0, b"TEXT", "byte 0, it does not start"),
        (12, b"junk", "byte 36, its samples have no format"),
        (16, b"\xf0\xff\xff\x7f", "byte 12, a chunk claims more"),
        (22, bytes(2), "byte 12, its format"),
        (36, bytes(4), "byte 36, its chunks end"),
    ],
)
def test_a_damaged_wav_header_is_named_with_its_offset(at: int, damage: bytes, words: str) -> None:
    content = wav_bytes(noise((1, 50), "i2"), 100, 136)
    Path("x.wav").write_bytes(content[:at] + damage + content[at + len(damage) :])
    assert words in run("path: x.wav", status=1).stderr.decode()


def test_wav_samples_in_wider_slots_are_not_taken_as_packed() -> None:
    pcm = noise((2, 50), "i4")
    content = wav_bytes(pcm, pcm.nbytes, 36 + pcm.nbytes)
    Path("x.wav").write_bytes(content[:34] + struct.pack("<H", 24) + content[36:])
    said = run("path: x.wav", status=1).stderr.decode()
    run("path: x.wav, " + said.split("read the slots with '")[1].split("'")[0])
    assert_result(pcm)
    Path("x.wav").write_bytes(content[:34] + struct.pack("<H", 16) + content[36:])
    said = run("path: x.wav", status=1).stderr.decode()
    assert "gives a frame 8 bytes, but its samples need 4" in said


def test_a_wav_header_that_lags_is_reported() -> None:
    pcm = noise((1, 50), "i2")
    Path("x.wav").write_bytes(wav_bytes(pcm, 20, 56))
    run("path: x.wav")
    assert_result((pcm[:, :10] / 2**15).astype("f4"))
    assert "the 80 bytes after the 10 samples" in warnings()


def test_append_loses_no_samples_of_an_unfinished_wav() -> None:
    pcm = noise((1, 50), "i2")
    np.save("x.npy", pcm[:, :4])
    keys = ("path: x.npy, rate: 8000", "path: y.wav, exists: append")
    Path("y.wav").write_bytes(wav_bytes(pcm, 0))
    run(*keys)
    assert Path("y.wav").read_bytes() == wav_bytes(np.hstack([pcm, pcm[:, :4]]), 108, 144)
    Path("y.wav").write_bytes(old := wav_bytes(pcm, 20, 56))
    assert b"losing 80 bytes" in run(*keys, status=2).stderr
    assert Path("y.wav").read_bytes() == old


@pytest.mark.parametrize(
    "shape, keys, hint",
    [
        ((1203, 4), "block: 256", "[samples, channels]"),
        ((4, 1203), "frames: 256", "use 'block'"),
        ((4, 100), "block: 256, lead: 155", "'tail: pad'"),
        ((4, 0), "block: 256, tail: pad", "has only 0"),
        ((4, 100), "block: 256, lead: 156", None),
        ((4, 100), "block: 256, tail: pad", None),
    ],
)
def test_check_warns_of_no_iteration(shape: tuple[int, int], keys: str, hint: str | None) -> None:
    np.save("x.npy", noise(shape, "f4"))
    run(f"path: x.npy, {keys}", status=int(hint is not None))
    said = call("check", "graph.yaml").stderr
    assert ("no iteration" in said) == (not Path("y.npy").exists()) == (hint is not None)
    assert hint is None or (hint in said and str(list(shape)) in said)


def test_a_formula_scales_between_counts_and_full_scale() -> None:
    save_wav(pcm := np.array([[-32768, -1, 0, 12345, 32767]], "i2"))
    Path("graph.yaml").write_text("""
        labwire: 1
        nodes:
          read:   {type: Read, path: x.wav}
          counts: {type: Formula, in: read, expr: x * 32768}
          npy:    {type: Write, in: counts, path: y.npy, stored: i16}
          unit:   {type: Formula, in: counts, expr: x / 32768}
          wav:    {type: Write, in: unit, path: y.wav, stored: i16}""")
    run_graph()
    assert_result(pcm)
    assert Path("y.wav").read_bytes().endswith(pcm.tobytes())


@pytest.mark.parametrize(
    "extension, advice", [("npz", "unzip"), ("XLSX", "as CSV"), ("tdms_index", ".tdms file")]
)
def test_an_unsupported_format_is_named_as_such(extension: str, advice: str) -> None:
    Path(path := f"x.{extension}").write_text("1,2\n")
    said = run(f"path: {path}", status=2).stderr.decode()
    assert "not supported" in said and advice in said


@pytest.mark.parametrize(
    "write, words",
    [
        ("path: y.npy", "kept 2 iterations in 'y.partial-2.npy', and did not write 'y.npy'"),
        ("path: y.csv", "kept 2 iterations in 'y.partial.csv'"),
        ("path: y.npy, exists: append", "added 2 iterations to 'y.npy'"),
        (
            "path: y$(iteration).npy",
            "completed 2 files before the run was cut short, up to iteration 1",
        ),
        ("path: y$(iteration).npy, exists: append", "added to 2 files"),
    ],
)
def test_a_failed_run_says_what_it_kept(write: str, words: str) -> None:
    np.save("x.npy", noise((10,), "f4"))
    Path("y.partial.npy").touch()
    assert words in run("path: x.npy, block: 4, tail: error", write, status=1).stderr.decode()
    assert words in warnings()
    run("path: x.npy, block: 4, tail: pad", write)
    assert not warnings()


@pytest.mark.parametrize("block, write", [(4, "path: '-'"), (16, "path: y.npy")])
def test_a_failed_run_that_kept_nothing_says_nothing(block: int, write: str) -> None:
    np.save("x.npy", noise((10,), "f4"))
    run(f"path: x.npy, block: {block}, tail: error", write, status=1)
    assert "Write" not in warnings()


@pytest.mark.parametrize("read, write", [("~/x.npy", "y.npy"), ("x.npy", "~/y.npy")])
def test_a_tilde_is_explained(read: str, write: str) -> None:
    np.save("x.npy", noise((3,), "f4"))
    assert b"'~' is not expanded" in run(f"path: {read}", f"path: {write}", status=1).stderr


def obey_permissions() -> None:
    """Makes the next program give up root's right to write anywhere."""
    pr_capbset_drop, cap_dac_override = 24, 1
    ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0)


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize("write", ["path: out/y.npy", "path: out/new.npy, exists: append"])
def test_an_unwritable_folder_is_named(command: str, write: str) -> None:
    np.save("x.npy", noise((3,), "f4"))
    Path("out").mkdir()
    Path("out/y.npy").touch()
    Path("out").chmod(0o555)
    if subprocess.run(["test", "-w", "out"], preexec_fn=obey_permissions).returncode == 0:
        pytest.skip("this user can write in any folder")
    save_graph("path: x.npy", write)
    done = subprocess.run(
        [LABWIRE, command, "graph.yaml"], preexec_fn=obey_permissions, capture_output=True
    )
    assert done.returncode == 1
    assert b"needs a new file in the folder 'out/': Permission denied" in done.stderr


def prefixed(frames: Array, order: str) -> bytes:
    sizes = np.array(frames.shape[1:], order + "i4").tobytes()
    return b"".join(sizes + x.astype(x.dtype.newbyteorder(order)).tobytes() for x in frames)


@pytest.mark.parametrize("path", ["x.bin", "'-'"])
@pytest.mark.parametrize("shape, order", [((9001, 3, 5), ">"), ((7, 3, 20001), "<")])
def test_prefixed_frames(path: str, shape: tuple[int, ...], order: str) -> None:
    x = noise(shape, "f8")
    Path("x.bin").write_bytes(data := b"abc" + prefixed(x, order) + b"z")
    keys = f"path: {path}, stored: f64, offset: 3, shape: {list(shape[1:])}, prefixed: true"
    keys += ", byte_order: big" * (order == ">")
    run(keys, stdin=data)
    assert_result(x)
    assert "1 stray byte" in warnings()
    run(f"{keys}, frames: 2, tail: pad, channels: [2, 0]", stdin=data)
    assert_result(np.pad(x[:, [2, 0]], [(0, 1), (0, 0), (0, 0)]).reshape(-1, 2, 2, shape[2]))


@pytest.mark.parametrize("path", ["x.bin", "'-'"])
def test_prefixed_sizes_must_match(path: str) -> None:
    x = noise((4, 2, 3), "i2")
    keys = f"path: {path}, stored: i16, shape: [2, 3], prefixed: true, frames: 1"
    Path("x.bin").write_bytes(data := prefixed(x, "<") + prefixed(x.reshape(4, 3, 2), "<"))
    said = run(keys, stdin=data, status=1).stderr
    assert b"frame 4 of" in said and b"sizes [3, 2], but 'shape' is [2, 3]" in said
    np.testing.assert_array_equal(np.load("y.partial.npy"), x[:, None])
    done = run(f"{keys}, byte_order: big", stdin=data, status=2 if path == "x.bin" else 1)
    assert b"match in the other 'byte_order'" in done.stderr
