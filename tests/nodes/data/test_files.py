"""Read and Write in whole graphs, held against NumPy. LABWIRE names the program."""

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

from driver import LABWIRE, read_report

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
    if b"libsndfile1-dev" in done.stderr:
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


def test_no_block_gives_an_empty_result() -> None:
    np.save("x.npy", noise((2, 3), "f4"))
    run("path: x.npy, block: 4")
    assert_result(np.zeros((0, 2, 4), "f4"))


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


def test_a_conversion_that_loses_the_signal_warns() -> None:
    np.save("x.npy", noise((4,), "c8"))
    assert b"drops the imaginary part" in run("path: x.npy, dtype: f32").stderr
    save_wav(noise((1, 4), "i2"))
    assert b"between -1 and 1" in run("path: x.wav, dtype: i16").stderr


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
        ("path: x.npy, format: raw, stored: u8, offset: 1MiB", "path: y.npy", "has only"),
        ("path: x.npy", "path: y.txt", "set 'format'"),
        ("path: x.npy", "path: y.npy, stored: f32", "imaginary"),
        ("path: x.npy", "path: y.npy, stored: ci8", "complex integers"),
        ("path: x.npy", "path: y.npy, exists: append", "dtypes differ"),
        ("path: x.npy, rate: 1", "path: y.wav", "complex samples"),
        ("path: x.npy, dtype: f32", "path: y.wav", "needs a sample rate"),
        ("path: x.npy, dtype: f32, rate: 2.5", "path: y.wav", "whole number"),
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
