import numpy as np
import pytest

from driver import DTYPES, Driver, assert_close, blocks, load, missing_device, noise, save, wide


def device(keys=""):
    return f"gpu: {{type: InitDevice, {keys}}}\nclose: {{type: ReleaseDevice, in: gpu}}\n"


STREAM = """
read:  {type: Read, path: x.npy, block: 1024}
fft:   {type: FFT, in: read}
write: {type: Write, in: fft, path: y.npy}"""


@pytest.mark.parametrize(
    "dtype, fill, memory",
    [
        ("f32", 0, "device"),
        ("i16", -7, "managed"),
        ("c128", 1 + 2j, "device"),
        ("bool", 1, "device"),
    ],
)
def test_a_buffer_holds_its_fill(lw, dtype, fill, memory):
    keys = f"dtype: {dtype}, shape: [2, 3], fill: {str(fill).strip('()')}, memory: {memory}"
    lw.run(f"""{device()}b: {{type: Allocate, device: gpu, {keys}}}
write: {{type: Write, in: b, path: y.npy}}
free: {{type: Free, in: b}}""")
    assert load().dtype == DTYPES[dtype]
    np.testing.assert_array_equal(load(), np.full((2, 3), fill))


def test_download_takes_the_shape_of_its_buffer(lw):
    save(x=(x := noise((24,))))
    lw.run(f"""{device()}b: {{type: Allocate, device: gpu, dtype: f32, shape: [3, 8]}}
read: {{type: Read, path: x.npy}}
down: {{type: Download, in: read, buffer: b}}
wait: {{type: Synchronize, in: down}}
copy: {{type: Copy, in: wait}}
write: {{type: Write, in: copy, path: y.npy}}
free: {{type: Free, in: b}}""")
    np.testing.assert_array_equal(load(), x.reshape(3, 8))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("first", ["test:0", "cpu"])
def test_copy_crosses_devices(first, seed):
    if reason := missing_device(first):
        pytest.skip(reason)
    save(x=(x := noise((2, 16 * 20), "c64")))
    environment = {"LABWIRE_TEST_SEED": str(seed)}
    report = Driver(None).run(f"""
        one:  {{type: InitDevice, device: "{first}"}}
        two:  {{type: InitDevice, device: ["test:7", "test:1"]}}
        read: {{type: Read, path: x.npy, block: 16}}
        fft:  {{type: FFT, in: read, device: one}}
        over: {{type: Copy, in: fft, device: two}}
        back: {{type: FFT, in: over, inverse: true}}
        home: {{type: Copy, in: back, device: one}}
        write: {{type: Write, in: home, path: y.npy}}
        close_one: {{type: ReleaseDevice, in: one}}
        close_two: {{type: ReleaseDevice, in: two}}""", env=environment)  # fmt: skip
    assert_close(load(), blocks(x, 16))
    assert [entry["backend"] for entry in report["devices"]] == [first.split(":")[0], "test"]


def test_a_named_device_never_falls_back():
    save(x=noise((2048,)), y=np.arange(3))
    report = Driver("test:7").run(STREAM, status=1)
    assert (report["error"]["code"], report["devices"], report["released"]) == (-359631, [], [])
    assert load().tolist() == [0, 1, 2]


def test_a_run_shrinks_to_its_memory_limit(lw):
    save(x=(x := noise((64, 1024 * 9), "c64")))
    lw.run(device("memory_limit: 1300kB") + STREAM)
    assert_close(load(), np.fft.fft(wide(blocks(x, 1024))))


def test_a_block_beyond_the_memory_limit_fails(lw):
    save(x=noise((64, 1024), "c64"))
    report = lw.run(device("memory_limit: 500kB") + STREAM, status=1)
    assert report["error"]["code"] == 2
    assert "memory_limit" in report["error"]["source"]
    assert report["released"][-1] == "close"
