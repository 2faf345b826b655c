"""TIFF images and stacks, against tifffile and Pillow."""

from pathlib import Path

import numpy as np
import pytest

import transfer
from driver import DTYPES, blocks, noise, save, save_graph
from transfer import assert_same, copy, frames, read, refusal, write

tifffile = pytest.importorskip("tifffile")
Image = pytest.importorskip("PIL.Image")
library = transfer.require("x.tif")
LAYOUTS = [
    {"rowsperstrip": 5},
    {"rowsperstrip": 5, "compression": "zlib"},
    {"tile": (16, 32), "bigtiff": True},
]


def save_tiff(x, photometric="minisblack", **options):
    tifffile.imwrite("x.tif", x, photometric=photometric, **options)


def set_field(page, name, value):
    with tifffile.TiffFile("x.tif", mode="r+b") as file:
        file.pages[page].tags[name].overwrite(value)


@pytest.mark.parametrize("dtype", [name for name in DTYPES if name != "bool"])
def test_every_dtype_passes_both_ways(dtype):
    x = noise((2, 21, 37), dtype)
    for layout in LAYOUTS[:2]:
        save_tiff(x, byteorder=">", **layout)
        copy("x.tif", "y.tif")
        assert_same(tifffile.imread("y.tif"), x)
    assert_same(read("y.tif"), x)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_packed_numbers(layout):
    save_tiff(x := noise((21, 37), "bool"), **layout | {"compression": None})
    assert_same(read("x.tif"), x)
    x = np.arange(1 << 16, dtype="u2").view("f2").reshape(256, 256)
    save_tiff(x, byteorder=">", **layout)
    assert_same(read("x.tif"), x.astype("f4"))


def test_twelve_bits():
    x = np.random.default_rng(0).integers(0, 4096, (4, 5), "u2")
    save_tiff(np.packbits((x[..., None] >> np.arange(12)[::-1] & 1).reshape(4, -1), -1))
    set_field(0, "ImageWidth", 5)
    set_field(0, "BitsPerSample", 12)
    assert_same(read("x.tif"), x)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(3, 21, 37), (2, 4, 21, 37)])
def test_colour_comes_as_planes(shape, layout):
    x = noise(shape, "u16")
    for pixels, order in (x, "separate"), (np.moveaxis(x, -3, -1), "contig"):
        save_tiff(pixels, "rgb", planarconfig=order, **layout)
        assert_same(read("x.tif"), x)
    assert_same(read("x.tif, block: 10"), blocks(x, 10))


@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits", "jpeg"])
def test_other_codecs(compression):
    Image.fromarray(noise((40, 50, 3), "u8")).save("x.tif", compression=compression)
    assert_same(read("x.tif"), np.moveaxis(np.asarray(Image.open("x.tif")), -1, 0))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_frames_of_a_stack_and_of_an_image(layout):
    save_tiff(x := noise((6, 21, 37), "u16"), metadata=None, **layout)
    assert_same(read("x.tif, frames: 2"), frames(x, 2))
    save_tiff(x[0], **layout)
    assert_same(read("x.tif, frames: 7"), frames(x[0], 7))


@pytest.mark.parametrize("truncate", [False, True])
@pytest.mark.parametrize("shape", [(5, 6, 7), (2, 5, 2, 6, 7)])
def test_imagej_stacks(shape, truncate):
    save_tiff(x := noise(shape, "u16"), imagej=True, byteorder=">", truncate=truncate)
    assert_same(read("x.tif"), x)


def test_thumbnails_are_no_pages():
    x = noise((2, 8, 8), "u8")
    with tifffile.TiffWriter("x.tif") as file:
        for page in x:
            file.write(page[::2, ::2], subfiletype=1, metadata=None)
            file.write(page, metadata=None)
    assert_same(read("x.tif"), x)
    save_tiff(x[0, 1:], metadata=None, append=True)
    assert "2 images, which are no one stack" in refusal("x.tif")


@pytest.mark.parametrize("lost", [10, 2400, 2500])
@pytest.mark.parametrize("options", [{"imagej": True, "truncate": True}, None])
def test_a_cut_stack_gives_its_whole_pages(options, lost):
    x = noise((5, 30, 40), "u16")
    save_tiff(x, **options) if options else write(x, "x.tif")
    Path("x.tif").write_bytes(Path("x.tif").read_bytes()[:-lost])
    assert_same(read("x.tif"), x[: 3 if options and lost > 2400 else 4])
    assert "cut short" in transfer.warnings()


@pytest.mark.parametrize("layout", [{}, {"compression": "zlib"}])
def test_a_shape_beyond_the_file_is_refused(layout):
    save_tiff(noise((8, 8), "u16"), metadata=None, **layout)
    set_field(0, "ImageWidth", 2**30)
    assert "claims 8 rows of 1073741824 pixels" in refusal("x.tif", status=1)


def test_a_bad_file_is_explained():
    Path("x.tif").write_text("not an image")
    assert "no TIFF file" in refusal("x.tif", status=1)
    save_tiff(noise((64, 64), "u16"), compression="zlib")
    Path("x.tif").write_bytes(Path("x.tif").read_bytes()[:-100] + bytes(100))
    assert "page 0 of 'x.tif' is damaged" in refusal("x.tif", status=1)
    set_field(0, "Compression", 34712)
    assert "compression 34712" in refusal("x.tif", status=1)


@pytest.mark.parametrize("layout", [{}, {"tile": (2, 16, 16)}])
def test_a_volume_is_not_taken_for_its_first_slice(layout):
    save_tiff(noise((4, 32, 32), "u16"), volumetric=True, metadata=None, **layout)
    assert "a volume in one page" in refusal("x.tif", status=1)


def test_the_header_is_not_taken_for_pixels_that_were_never_written():
    save_tiff(x := noise((4, 32, 32), "u16"))
    set_field(2, "StripOffsets", 0)
    assert_same(read("x.tif"), x[:2])
    assert "cut short after 2 whole pages" in transfer.warnings()


@pytest.mark.parametrize(
    "shape", [(5, 7), (1, 5, 7), (3, 5, 7), (4, 5, 7), (2, 1, 5, 7), (2, 3, 5, 7), (2, 2, 5, 5, 3)]
)
def test_any_shape_reads_back(shape):
    write(x := noise(shape, "u8"), "y.tif")
    assert_same(read("y.tif"), x)
    assert_same(tifffile.imread("y.tif"), x)


def test_pillow_sees_pages_and_colours():
    write(x := noise((2, 3, 5, 7), "u8"), "y.tif")
    with Image.open("y.tif") as image:
        image.seek(1)
        assert_same(np.asarray(image), np.moveaxis(x[1], 0, -1))


def test_a_stack_grows_in_loops_and_by_append():
    x = noise((6, 5, 7))
    write(x, "y.tif", "frames: 2")
    with Path("y.tif").open("ab") as file:
        file.write(b"what a killed run left")
    copy("x.npy, frames: 2", "y.tif, exists: append")
    assert_same(tifffile.imread("y.tif"), frames(np.vstack([x, x]), 2))
    for array, count in (x, 3), (x[:, 1:], 2), (x.astype("i4"), 2):
        said = write(array, "y.tif, exists: append", f"frames: {count}", status=2).stderr
        assert "cannot append" in said
    for page in x[:3]:
        write(page, "pages.tif, exists: append")
    assert_same(read("pages.tif"), x[:3])
    save_tiff(x)
    assert "that Labwire wrote" in write(x, "x.tif, exists: append", status=2).stderr


@pytest.mark.parametrize(
    ("x", "target", "words"),
    [
        (noise((5,)), "", "Reshape"),
        (noise((4, 5), "bool"), "", "stored: u8"),
        (noise((4, 5)), ", join: true, exists: append", "leave out 'join'"),
    ],
)
def test_what_tiff_cannot_hold_names_the_cure(x, target, words):
    assert words in write(x, f"y.tif{target}", status=2).stderr


def test_a_full_disk_leaves_whole_iterations():
    save(x=(x := noise((10, 50, 50))))
    transfer.save_copy("x.npy, frames: 2", "y.tif")
    transfer.run_with_room(58000)
    assert_same(tifffile.imread("y.partial.tif"), frames(x[:4], 2))


def test_a_kill_leaves_whole_iterations():
    save_graph("""
        loop:
          type: Loop
          nodes:
            count: {type: Formula, shape: [5, 30, 30], expr: iteration + 1}
            write: {type: Write, in: count, path: y.tif}""")
    transfer.kill_when_larger("y.partial.tif", 1_000_000)
    kept = read("y.partial.tif")
    counts = np.arange(1, len(kept) + 1).reshape(-1, 1, 1, 1)
    assert_same(kept, np.broadcast_to(counts, (len(kept), 5, 30, 30)))
