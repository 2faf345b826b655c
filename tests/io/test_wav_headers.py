"""The headers of the WAV files that Write makes, against Python's wave and SciPy."""

import io
import struct
import wave
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

import transfer
from driver import noise
from transfer import assert_same, write

library = transfer.require("x.wav")
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("keys", ["", "block: 7"])
@pytest.mark.parametrize("dtype, channels", [("u8", 1), ("i16", 2), ("i32", 5)])
def test_integers_have_the_plain_header(dtype, channels, keys):
    write(x := noise((channels, 21), dtype), "y.wav", f"rate: 8000, {keys}")
    with wave.open("y.wav") as file:
        assert file.getparams()[:4] == (channels, x.itemsize, 8000, 21)
        assert file.readframes(100) == x.T.tobytes()
    content = Path("y.wav").read_bytes()
    assert content[12:22] == b"fmt \x10\0\0\0\1\0"
    assert keys or content[36:40] == b"data"


@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_floats_state_their_count_of_frames(dtype):
    for _ in range(2):
        write(x := noise((2, 21), dtype), "y.wav, exists: append", "rate: 8000")
    assert_same(wavfile.read("y.wav")[1].T, np.hstack([x, x]))
    assert b"fact" + struct.pack("<II", 4, 42) in Path("y.wav").read_bytes()


@pytest.mark.parametrize("junk", [24, 942, 944, 5000])
def test_append_keeps_an_extensible_header_of_any_length(junk):
    x = noise((2, 21), "i16")
    pcm = bytes.fromhex("0100000000001000800000aa00389b71")
    form = struct.pack("<HHIIHHHHI", 0xFFFE, 2, 8000, 32000, 4, 16, 22, 16, 3) + pcm
    chunks = {b"JUNK": bytes(junk), b"fmt ": form, b"fact": b"\x15\0\0\0", b"data": x.T.tobytes()}
    body = b"WAVE" + b"".join(k + struct.pack("<I", len(v)) + v for k, v in chunks.items())
    Path("y.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    write(x, "y.wav, exists: append", "rate: 8000")
    assert_same(wavfile.read("y.wav")[1].T, np.hstack([x, x]))


def test_a_pipe_and_a_device_take_a_file():
    x = noise((2, 21), "i16")
    write(x, "/dev/null, format: wav", "rate: 8000, block: 7")
    piped = write(x, "-, format: wav", "rate: 8000, block: 7").stdout
    assert_same(wavfile.read(io.BytesIO(piped))[1].T, x)
