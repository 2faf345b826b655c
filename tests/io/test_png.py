"""PNG images, against Pillow and an encoder written from the specification."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

import transfer
from driver import noise
from transfer import assert_same, read, refusal, write

Image = pytest.importorskip("PIL.Image")
library = transfer.require("x.png")
ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2),
         (1, 0, 2, 1)]  # fmt: skip


def chunk(name, body=b""):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def encode(planes, bits, interlaced=False, extra=b"", colour=None, claimed=None):
    def packed(row):
        return np.packbits(row.reshape(-1, 1) >> np.arange(bits)[::-1] & 1).tobytes()

    pixels = np.moveaxis(planes, 0, -1)
    passes = [pixels[y::dy, x::dx] for y, x, dy, dx in ADAM7] if interlaced else [pixels]
    rows = b"".join(b"\0" + packed(row) for part in passes if part.size for row in part)
    colour = [0, 4, 2, 6][len(planes) - 1] if colour is None else colour
    size = claimed or planes.shape[:0:-1]
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, bits, colour, 0, 0, interlaced))
    data = chunk(b"IDAT", zlib.compress(rows))
    return b"\x89PNG\r\n\x1a\n" + header + extra + data + chunk(b"IEND")


def image(planes, bits, shape=(11, 13)):
    dtype = "u2" if bits == 16 else "u1"
    return np.random.default_rng(0).integers(0, 1 << bits, (planes, *shape), dtype)


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("planes", "bits"), [(1, 1), (1, 2), (1, 4), *((n, b) for n in (1, 2, 3, 4) for b in (8, 16))]
)
def test_numbers_are_read_as_stored(planes, bits, interlaced):
    x = image(planes, bits)
    harmless = chunk(b"gAMA", struct.pack(">I", 45455)) + chunk(b"iCCP", b"broken")
    Path("x.png").write_bytes(encode(x, bits, interlaced, harmless))
    assert_same(read("x.png"), x.squeeze().astype(bool) if bits == 1 else x.squeeze())


@pytest.mark.parametrize("planes", [3, 4])
def test_a_palette_gives_colours(planes):
    x, palette = image(1, 4), image(1, 8, (16, 4))[0]
    extra = chunk(b"PLTE", palette[:, :3].tobytes())
    extra += chunk(b"tRNS", palette[:, 3].tobytes()) if planes == 4 else b""
    Path("x.png").write_bytes(encode(x, 4, extra=extra, colour=3))
    assert_same(read("x.png"), np.moveaxis(palette[x[0], :planes], -1, 0))


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("planes", [1, 2, 3, 4])
def test_what_is_written_reads_back(planes, bits):
    write(x := image(planes, bits).squeeze(), "y.png")
    assert_same(read("y.png"), x)
    if bits == 8 or planes == 1:
        pixels = np.asarray(Image.open("y.png"))
        assert np.array_equal(pixels, x if planes == 1 else np.moveaxis(x, 0, -1))


def test_a_mask_passes_through_pipes():
    piped = write(x := noise((5, 11), "bool"), "-, format: png").stdout
    assert_same(np.asarray(Image.open(io.BytesIO(piped))), x)
    assert_same(read("-, format: png", stdin=piped), x)


def test_stored_rounds_and_saturates():
    write(np.float32([[-3, 0.6, 254.5, 300]]), "y.png, stored: u8")
    assert_same(read("y.png"), np.uint8([[0, 1, 254, 255]]))


def test_a_loop_writes_numbered_images():
    write(x := image(5, 8), '"y$(iteration).png"', "frames: 1")
    assert_same(read("y4.png, frames: 1")[:, 0], x[4])


@pytest.mark.parametrize(
    ("x", "keys", "target", "words"),
    [
        (noise((4, 5)), "", "", "'stored: u8'"),
        (noise((4, 5), "c64"), "", "", "Magnitude"),
        (noise((5,), "u8"), "", "", "Reshape"),
        (noise((0, 5), "u8"), "", "", "not empty"),
        (noise((6, 5, 3), "u8"), "", "", "Transpose"),
        (noise((4, 5, 6), "u8"), "frames: 1", "", "$(iteration)"),
        (noise((4, 5), "u8"), "", ", exists: append", "cannot be appended"),
    ],
)
def test_what_png_cannot_hold_names_the_cure(x, keys, target, words):
    assert words in write(x, f"y.png{target}", keys, status=2).stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"GIF89a and so on", "no PNG file"),
        (encode(image(1, 8), 8)[:-40], "cut short"),
        (encode(image(1, 8), 8).replace(b"IDATx", b"IDATy"), "damaged before byte"),
        (encode(image(1, 8), 8, claimed=(2**31 - 1, 2**31 - 1)), "cannot hold"),
    ],
    ids=["foreign", "cut", "damaged", "lying"],
)
def test_a_bad_file_is_explained(content, words):
    Path("x.png").write_bytes(content)
    assert words in refusal("x.png", status=1)


def test_a_full_disk_leaves_no_part_of_an_image():
    np.save("x.npy", image(1, 8, (300, 300)))
    transfer.save_copy("x.npy", "y.png")
    transfer.run_with_room(30000)
    assert not list(Path().glob("*.png"))
