"""What Write's `stored` may lose: a ruined signal fails, and a little loss is counted."""

from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from driver import load, save, save_graph
from unattended import read_until, started

TONE = np.sin(np.arange(1000) / 7)[None]
OLD = b"the old file"


def copy(keys, read=""):
    return f"x: {{type: Read, path: x.npy, rate: 8000{read}}}\nw: {{type: Write, in: x, {keys}}}"


def warnings(report):
    return [warning["source"].split("): ", 1)[1] for warning in report["warnings"]]


RUINS = [
    (TONE.astype("f4"), "npy", "i16", "'x * 32768'"),
    (TONE, "csv", "i32", "'x * 2147483648'"),
    (TONE * 1e-9, "wav", "u8", "reach only 1e-09"),
    (abs(TONE), "png", "u8", "'x * 255'"),
    (abs(TONE), "tif", "u16", "'x * 65535'"),
    (TONE * (1 + 1j), "raw", "ci8", "'x * 128'"),
    (TONE.astype("c8") * 1e-7, "raw", "cu8", "reach only 1e-07"),
    (TONE * 1e6j, "raw", "ci16", "'x / 32'"),
    (np.rint(TONE * 9000), "wav", "i16", "'x / 32768'"),
    (np.rint(TONE * 9000).astype("i2"), "npy", "i8", "outside -128 to 127"),
    (np.rint(TONE * 99).astype("i8"), "npy", "u64", "store a signed type"),
    (np.array([1e6]), "npy", "i16", "1 of 1 numbers"),
    (TONE * 1e60, "npy", "f32", "leave 'stored' out"),
    (TONE * 1e-60j, "npy", "c64", "reach only 1e-60"),
    (TONE * np.nan, "npy", "i16", "1000 of 1000 numbers are NaN"),
]


@pytest.mark.parametrize("x, extension, stored, words", RUINS)
def test_a_ruined_signal_fails_with_the_fix(mock, x, extension, stored, words):
    save(x=x)
    (path := Path(f"y.{extension}")).write_bytes(OLD)
    report = mock.run(copy(f"path: {path}, stored: {stored}"), status=1)
    assert f"storing as {stored} destroys the signal" in report["error"]["source"]
    assert words in report["error"]["source"]
    assert path.read_bytes() == OLD and list(Path().glob("y*")) == [path]


@pytest.mark.parametrize("block", [1, 7, 300, 5000])
def test_the_verdict_is_that_of_the_whole_signal(lw, block):
    """A quiet start and a loud burst are no fault, and silence hides none."""
    x = np.hstack([0 * TONE, TONE / 10, TONE * 9000, np.full((1, 50), 1e6), [[np.nan] * 3]])
    save(x=np.vstack([x, -x]))
    nodes = copy("path: y.npy, stored: i16, join: true", f", block: {block}")
    assert warnings(lw.run(nodes)) == [
        "of 6106 numbers stored as i16: 100 outside -32768 to 32767 clipped; 6 NaN became 0"
    ]
    want = np.clip(np.rint(np.nan_to_num(load("x"))), -32768, 32767)
    assert np.array_equal(load(), want)

    save(x=np.hstack([np.zeros((1, 9000)), TONE * 1e9]))
    assert "999 of 10000 numbers lie outside" in lw.run(nodes, status=1)["error"]["source"]
    assert np.array_equal(load(), want) and load("y.partial").shape == (1, 10000)


@pytest.mark.parametrize(
    "x, stored",
    [
        (0 * TONE, "i16"),
        ((TONE > 0) + 1e-9, "u8"),
        (np.where(TONE > 0, np.nan, np.inf), "f32"),
        (np.array([2**62 + 1, 5]), "u64"),
    ],
)
def test_what_survives_is_not_warned_of(mock, x, stored):
    save(x=x)
    assert warnings(mock.run(copy(f"path: y.npy, stored: {stored}"))) == []
    assert np.array_equal(load(), x.astype(load().dtype), equal_nan=True)


def test_full_scale_is_not_clipping(mock):
    save(x=np.sign(TONE))
    assert warnings(mock.run(copy("path: y.wav, stored: i16"))) == []
    assert set(wavfile.read("y.wav")[1]) == {-32768, 0, 32767}


def test_coarse_rounding_is_warned_of(mock):
    save(x=TONE * 5)
    assert "they reach only 5" in warnings(mock.run(copy("path: y.npy, stored: i16")))[0]


def test_a_large_array_is_counted_whole(mock):
    x = np.tile(TONE * 100, 3001)
    x[0, ::100_000] = 1e3
    save(x=x)
    assert "31 outside" in warnings(mock.run(copy("path: y.npy, stored: i8")))[0]
    assert np.array_equal(load(), np.minimum(np.rint(x), 127))


@pytest.mark.parametrize("keys", ["path: y0.npy, exists: append", "path: y$(iteration).npy"])
def test_a_ruin_is_kept_from_files_that_have_no_partial_name(mock, keys):
    nodes = copy(f"{keys}, stored: i16", ", block: 500")
    save(x=(x := np.hstack([TONE / 10, TONE * 100])))
    mock.run(nodes)
    old = {path: path.read_bytes() for path in Path().glob("y*")}
    assert np.array_equal(np.concatenate([np.load(p) for p in sorted(old)], None), np.rint(x[0]))
    save(x=TONE)
    mock.run(nodes, status=1)
    assert {path: path.read_bytes() for path in Path().glob("y*")} == old


def test_a_long_run_is_warned_while_it_goes_on():
    nodes = "x: {type: Simulate, block: 8, rate: 8, noise: 0.1}\n"
    nodes += "w: {type: Write, in: x, path: y.npy, stored: i16}"
    with started("run", save_graph(nodes), "--device", "cpu", "--period", "10ms") as process:
        assert "'x * 32768'" in read_until(process.stderr, "will fail at its end")
        assert process.poll() is None
