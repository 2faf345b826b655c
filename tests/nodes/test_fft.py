import numpy as np
import pytest

from driver import DTYPES, assert_close, blocks, load, noise, save, wide

TRANSFORMS = {
    "c2c": ("c64", "c64"), "r2c": ("f32", "c64"), "c2r": ("c64", "f32"),
    "z2z": ("c128", "c128"), "d2z": ("f64", "c128"), "z2d": ("c128", "f64"),
}  # fmt: skip


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("size", [[17], [6, 9], [2, 5, 4]])
def test_a_plan_with_two_buffers(lw, transform, size):
    source, result = TRANSFORMS[transform]
    axes, half = range(-len(size), 0), [*size[:-1], size[-1] // 2 + 1]
    x = noise((7, 3, *(half if result[0] == "f" else size)), source)
    if result[0] == "f":
        want = np.fft.irfftn(wide(x), size, axes)
    else:
        want = (np.fft.rfftn if source[0] == "f" else np.fft.fftn)(wide(x), size, axes)
    save(x=x)
    report = lw.run(f"""
        gpu:  {{type: InitDevice}}
        plan: {{type: InitLibrary, device: gpu, transform: {transform}, size: {size}, batch: 3}}
        a:    {{type: Allocate, device: gpu, dtype: {source}, shape: {list(x.shape[1:])}}}
        b:    {{type: Allocate, device: gpu, dtype: {result}, shape: {want[0].size}}}
        read:  {{type: Read, path: x.npy, frames: 1}}
        down:  {{type: Download, in: read, buffer: a}}
        fft:   {{type: FFT, in: down, library: plan, buffer: b}}
        write: {{type: Write, in: fft, path: y.npy}}
        close:  {{type: ReleaseDevice, in: gpu}}
        unplan: {{type: ReleaseLibrary, in: plan}}
        free_a: {{type: Free, in: a}}
        free_b: {{type: Free, in: b}}""")
    assert_close(load(), want, result)
    assert report["released"] == ["free_a", "free_b", "unplan", "close"]


@pytest.mark.parametrize("norm", ["backward", "ortho", "forward", "none"])
@pytest.mark.parametrize("inverse", [False, True])
def test_norm(lw, norm, inverse):
    x = noise((2, 5, 6), "c128")
    unscaled = "forward" if inverse else "backward"
    transform = np.fft.ifft2 if inverse else np.fft.fft2
    got = lw.apply(f"{{type: FFT, in: x, dims: 2, norm: {norm}, inverse: {inverse}}}", x=x)
    assert_close(got, transform(x, norm=unscaled if norm == "none" else norm))


@pytest.mark.parametrize(
    "keys, transform",
    [
        ("real: false", np.fft.fft),
        ("real: false, inverse: true", np.fft.ifft),
        ("inverse: true, size: 17", lambda x: np.fft.irfft(x, 17)),
        ("size: [3, 9]", np.fft.rfft2),
    ],
)
def test_real_input(lw, keys, transform):
    x = noise((3, 9))
    assert_close(lw.apply(f"{{type: FFT, in: x, {keys}}}", x=x), transform(wide(x)))


@pytest.mark.parametrize("dtype, result", [("u8", "c64"), ("i16", "c64"), ("i32", "c128")])
def test_integers_are_converted(lw, dtype, result):
    x = noise((2, 12), dtype)
    assert_close(lw.apply("{type: FFT, in: x}", x=x), np.fft.rfft(x), result)


def test_a_batch_of_none(lw):
    got = lw.apply("{type: FFT, in: x}", x=noise((0, 8)))
    assert (got.shape, got.dtype) == ((0, 5), DTYPES["c64"])


@pytest.mark.parametrize("mode", [[], ["--plain"]])
def test_an_interleaved_recording(lw, mode):
    pcm = noise((3, 1000), "i16")
    pcm.T.astype(">i2").tofile("x.bin")
    report = lw.run("""
        read:  {type: Read, path: x.bin, stored: i16, byte_order: big, interleaved: 3, block: 48}
        fft:   {type: FFT, in: read}
        write: {type: Write, in: fft, path: y.npy}""", *mode)  # fmt: skip
    assert_close(load(), np.fft.rfft(blocks(pcm, 48)), "c64")
    assert "40" in report["warnings"][0]["source"]
