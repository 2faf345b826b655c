"""How OME-TIFF and ImageJ arrange pages, and previews among them, against tifffile."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import transfer
from driver import noise
from transfer import assert_same, copy, info, read, refusal, warnings

tifffile = pytest.importorskip("tifffile")
library = transfer.require("x.tif")
ORDERS = ["".join(order) for order in itertools.permutations("ZCT")]
PAGES = noise((24, 5, 6), "u16")
PLAIN = {"photometric": "minisblack", "metadata": None}


def save_pages(description, pages=PAGES):
    tifffile.imwrite("x.tif", pages, description=description, **PLAIN)


def image(planes, name="", order="CZT", z=1, c=2, t=3):
    sizes = f'SizeX="6" SizeY="5" SizeZ="{z}" SizeC="{c}" SizeT="{t}"'
    pixels = f'<Pixels DimensionOrder="XY{order}" Type="uint16" {sizes}>{planes}</Pixels>'
    return f'<Image Name="{name}">{pixels}</Image>'


def save_ome(*images, pages=PAGES[:6]):
    save_pages(f'<?xml version="1.0"?><OME UUID="own">{"".join(images)}</OME>', pages)


def in_file(uuid, name, keys='PlaneCount="6"'):
    return f'<TiffData {keys}><UUID FileName="{name}">{uuid}</UUID></TiffData>'


@pytest.mark.parametrize("order", ORDERS)
def test_ome_axes_are_in_the_files_order(order):
    x = PAGES.reshape(2, 3, 4, 5, 6)
    layout = {"photometric": "minisblack", "compression": "zlib" if order[0] == "T" else None}
    tifffile.imwrite("x.tif", x, ome=True, metadata={"axes": f"{order}YX"}, **layout)
    assert_same(read("x.tif"), x)
    assert (order[0] != "T") == any("time is axis" in note for note in info("x.tif")["warnings"])


@pytest.mark.parametrize("order", ORDERS)
def test_imagej_axes_are_in_the_files_order(order):
    sizes = "images=24\nchannels=2\nslices=3\nframes=4"
    save_pages(f"ImageJ=1.54f\n{sizes}\norder={order.lower()}\n")
    assert_same(read("x.tif"), tifffile.imread("x.tif"))
    save_pages(f"ImageJ=1.54f\n{sizes}\norder=xyz\n")
    assert "unknown 'order'" in refusal("x.tif", status=1)


def test_imagej_counts_that_are_left_out_or_are_colours():
    save_pages("ImageJ=1.54f\nchannels=2\nframes=12\n")
    assert_same(read("x.tif"), PAGES.reshape(12, 2, 5, 6))
    x = PAGES.reshape(2, 4, 3, 5, 6)
    text = "ImageJ=\nimages=8\nchannels=3\nslices=4\nframes=2\n"
    tifffile.imwrite("x.tif", x, photometric="rgb", planarconfig=2, description=text, metadata=None)
    assert_same(read("x.tif"), x)


def test_ome_colours_names_and_extra_axes():
    x = PAGES.reshape(4, 2, 3, 5, 6)
    colour = {"photometric": "rgb", "metadata": {"axes": "TCYXS"}}
    tifffile.imwrite("x.tif", np.moveaxis(x, 2, -1), ome=True, **colour)
    assert_same(read("x.tif"), x)
    names = {"axes": "THCYX", "Channel": {"Name": ["a", "b", "c"]}}
    tifffile.imwrite("x.tif", x, ome=True, photometric="minisblack", metadata=names)
    assert_same(read("x.tif"), x)
    copy("x.tif", "y.h5")
    with pytest.importorskip("h5py").File("y.h5") as file:
        assert list(file["data"].attrs["axis2_names"]) == ["a", "b", "c"]


def test_tiffdata_says_which_page_has_a_plane():
    pages = [4, 0, 5, 2, 3, 7]
    planes = [
        f'<TiffData IFD="{n}" FirstT="{i // 2}" FirstC="{i % 2}"/>' for i, n in enumerate(pages)
    ]
    save_ome(image("".join(planes[::-1])), pages=PAGES[:8])
    assert_same(read("x.tif"), PAGES[pages].reshape(3, 2, 5, 6))
    save_ome(image("".join(planes[1:])), pages=PAGES[:8])
    assert "lacks plane 0 of the 6" in refusal("x.tif", status=1)


@pytest.mark.parametrize("ome", [False, True])
def test_a_stopped_acquisition_gives_its_whole_times(ome):
    if ome:
        save_ome(image("<TiffData/>"), pages=PAGES[:5])
    else:
        save_pages("ImageJ=1.54f\nimages=6\nchannels=2\nframes=3\n", PAGES[:5])
    assert_same(read("x.tif"), PAGES[:4].reshape(2, 2, 5, 6))
    assert "cut short after 4 whole pages" in warnings()


def test_one_of_several_images_is_chosen():
    x = PAGES.reshape(2, 4, 3, 5, 6)
    with tifffile.TiffWriter("x.tif", ome=True) as file:
        for name, value in ("left", x[0]), ("right", x[1]), ("left", x[0, ..., :2]):
            file.write(value, photometric="minisblack", metadata={"axes": "TCYX", "Name": name})
    assert "set 'dataset' to one of 'left', 'right', '2'" in refusal("x.tif")
    assert_same(read("x.tif, dataset: right"), x[1])
    assert_same(read("x.tif, dataset: 2"), x[0, ..., :2])
    assert [part["shape"][-1] for part in info("x.tif")["contents"]] == [6, 6, 2]


def test_an_ome_thumbnail_is_no_second_image():
    save_ome(image("<TiffData/>"), image('<TiffData IFD="6"/>', "Thumbnail", c=1, t=1), pages=PAGES)
    assert_same(read("x.tif"), PAGES[:6].reshape(3, 2, 5, 6))


def test_an_image_of_a_set_is_read_if_it_is_all_here():
    save_ome(image(in_file("other", "b.tif")), image(in_file("own", "renamed.tif")))
    assert_same(read("x.tif"), PAGES[:6].reshape(3, 2, 5, 6))


@pytest.mark.parametrize(
    "content, words",
    [
        (image(in_file("own", "x.tif") + in_file("b", "b.tif", 'FirstT="3"'), t=6), "in 'b.tif'"),
        ('<BinaryOnly MetadataFile="a.companion.ome"/>', "description in 'a.companion.ome'"),
        (image("<TiffData/>", order="CZ"), "DimensionOrder"),
        (image("<TiffData/>", z=2**31 - 1, c=2**31 - 1, t=2**31 - 1), "impossible sizes"),
        (image("<TiffData/>" * 9), "several planes"),
        (image("<TiffData>"), "damaged OME-XML"),
    ],
)
def test_pages_of_unknown_places_are_given_only_on_request(content, words):
    save_ome(content)
    assert words in refusal("x.tif", status=1)
    assert_same(read("x.tif, dataset: pages"), PAGES[:6])


@pytest.mark.parametrize("first", [False, True])
def test_a_preview_need_not_be_marked(first):
    x, preview = noise((2, 40, 60), "u16"), noise((10, 15, 3), "u8")
    with tifffile.TiffWriter("x.tif") as file:
        for page in [preview, *x] if first else [*x, preview]:
            file.write(page, metadata=None)
    assert_same(read("x.tif"), x)
    assert "previews" in info("x.tif")["warnings"][0]
    assert_same(read(f"x.tif, dataset: {int(not first)}"), np.moveaxis(preview, -1, 0))


def test_a_preview_need_not_be_readable():
    with tifffile.TiffWriter("x.tif") as file:
        file.write(PAGES[0, :2, :3], **PLAIN)
        file.write(PAGES[0], **PLAIN)
    with tifffile.TiffFile("x.tif", mode="r+b") as file:
        file.pages[0].tags["Compression"].overwrite(34712)
    assert_same(read("x.tif"), PAGES[0])
    Path("x.tif").write_bytes(Path("x.tif").read_bytes()[:-10])
    assert "too short" in refusal("x.tif", status=1)


def test_many_small_pages_are_no_preview_of_one():
    with tifffile.TiffWriter("x.tif") as file:
        file.write(noise((50, 60)), **PLAIN)
        file.write(PAGES, **PLAIN)
    assert "has 2 images" in refusal("x.tif")


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(
    "kind, order", [("ome", "TCZ"), ("ome", "CZT"), ("imagej", "TZC"), ("shaped", "TCZ")]
)
def test_channels_are_picked_along_their_own_axis(kind, order, compression):
    x = PAGES.reshape(2, 3, 4, 5, 6)
    layout = {kind: True, "photometric": "minisblack", "compression": compression}
    tifffile.imwrite("x.tif", x, metadata={"axes": f"{order}YX"}, **layout)
    want = x.take([1, 0], order.index("C"))
    assert_same(read("x.tif, channels: [1, 0]"), want)
    assert_same(read("x.tif, channels: [1, 0], frames: 1"), want[:, None])


def test_channels_are_picked_by_name_and_keep_it():
    x = PAGES.reshape(12, 2, 5, 6)
    names = {"axes": "TCYX", "Channel": {"Name": ["DAPI", "GFP"]}}
    tifffile.imwrite("x.tif", x, ome=True, metadata=names)
    assert info("x.tif")["channels"] == ["DAPI", "GFP"]
    assert_same(read("x.tif, channels: [GFP]"), x[:, 1:])
    assert "it has 2," in refusal("x.tif, channels: [2]")
    copy("x.tif, channels: [GFP, DAPI]", "y.h5")
    assert info("y.h5")["channels"] == ["GFP", "DAPI"]
    assert_same(read("y.h5, channels: [DAPI]"), x[:, :1])


@pytest.mark.parametrize("path", ["x.tif", "x.png"])
def test_colours_are_channels_and_so_are_the_rows_of_a_lone_grey_page(path):
    transfer.write(PAGES[:3], path)
    assert_same(read(f"{path}, channels: [2, 0]"), PAGES[[2, 0]])
    transfer.write(PAGES[0], path)
    assert_same(read(f"{path}, channels: [1]"), PAGES[0, 1:2])


def test_a_grey_stack_has_no_channels():
    transfer.write(PAGES[:5], "x.tif")
    assert "a Slice picks" in refusal("x.tif, channels: [0]")


def save_series(*arrays, **options):
    with tifffile.TiffWriter("x.tif") as file:
        for x in arrays:
            file.write(x, photometric="minisblack", **options)


def test_series_of_one_shape_keep_their_axes():
    x = PAGES.reshape(12, 2, 5, 6)
    save_series(*x, metadata={"axes": "CYX"})
    assert_same(read("x.tif"), x)
    assert_same(read("x.tif, channels: [1]"), x[:, 1:])
    save_series(*x[:, None])
    assert_same(read("x.tif"), x)


def test_series_that_differ_are_joined_only_in_time():
    save_series(PAGES[:2], PAGES[2:], metadata={"axes": "TYX"})
    assert_same(read("x.tif"), PAGES)
    save_series(PAGES[:2], PAGES[2:])
    assert "no one stack" in refusal("x.tif", status=1)
    assert_same(read("x.tif, dataset: pages"), PAGES)


@pytest.mark.parametrize("layout", [{}, {"byteorder": ">"}, {"compression": "zlib"}])
def test_imagej_signed_integers(layout):
    x = noise((2, 150, 160), "i16")
    counts = x.view("u2") ^ np.uint16(0x8000)
    line = {"cf": 0, "c0": -32768.0, "c1": 1.0, "vunit": "Gray Value"}
    tifffile.imwrite("x.tif", counts, imagej=True, metadata=line, **layout)
    assert_same(read("x.tif"), x)
    assert_same(read("x.tif, channels: [1], dtype: i32"), np.int32(x[1:]))
    assert info("x.tif")["unit"] is None


def test_imagej_calibrations():
    x = noise((5, 6), "u8")
    curve = "cf=1\nc0=-900\nc1=0.5\nc2=2.5E-1\nvunit=\\u00B5m\nzeroclip=true\n"
    save_pages(f"ImageJ=1.54f\n{curve}", x)
    assert_same(read("x.tif"), np.maximum(np.polyval([0.25, 0.5, -900], x.astype("f8")), 0))
    assert info("x.tif")["unit"] == "\u00b5m"
    assert "would be rounded" in refusal("x.tif, dtype: i16")
    save_pages("ImageJ=1.54f\ncf=20\nvunit=Gray Value\n", x)
    assert_same(read("x.tif"), x)
    for text, words in [("cf=7\nc0=1\n", "function 7"), ("cf=0\nc0=1\n", "'c1'")]:
        save_pages(f"ImageJ=1.54f\n{text}", x)
        assert words in refusal("x.tif", status=1)
        assert_same(read("x.tif, dataset: pages"), x)
