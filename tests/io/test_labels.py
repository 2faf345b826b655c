"""A file's labels must be true of everything that is written to it."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from recordings import times
from tdms_maker import simple

from driver import call, noise, save, save_graph
from transfer import QUIET_RUN, assert_same, copy, info, read, write

A = np.arange(6, dtype="i2")


def append(path, names, unit, **options):
    channels = dict.fromkeys(names, A)
    Path("x.tdms").write_bytes(simple(channels, properties={"unit_string": unit}))
    return copy("x.tdms", f"{path}, join: true, exists: append", **options).stderr


@pytest.mark.parametrize("path", ["y.h5", "y.sigmf-data", "y.tdms"])
def test_other_channels_are_not_appended(path):
    append(path, "ab", "V")
    before = Path(path).read_bytes()
    assert "name" in append(path, "ba", "V", status=2)
    assert "unit" in append(path, "ab", "mV", status=2)
    assert Path(path).read_bytes() == before
    append(path, "ab", "V")
    write(np.stack([A, A]), f"{path}, join: true, exists: append")


def test_spectra_of_another_resolution_are_not_appended():
    def add(rate, status=0):
        between = f"type: Label, rate: {rate}, unit: Hz"
        return write(noise((1, 8)), "y.h5, exists: append", between=between, status=status).stderr

    assert add(2) == add(2) == ""
    assert "steps of an axis differ" in add(4, status=2)


@pytest.mark.parametrize("path", ["y.h5", "y.sigmf-data", "y.tdms"])
def test_each_channel_keeps_its_unit(path):
    def add(units, status=0):
        between = f"type: Label, value_unit: [{units}]"
        target = f"{path}, join: true, exists: append"
        return write(noise((3, 4)), target, "block: 2", between, status=status).stderr

    add("N, none, m/s^2")
    assert info(path)["units"] == ["N", None, "m/s^2"]
    add("N, V, none")
    assert "unit" in add("N, none, g", status=2)


@pytest.mark.parametrize("path", ["y.h5", "y.sigmf-data", "y.tdms"])
def test_units_along_the_last_axis_are_no_channels_unit(path):
    save(x=noise((2, 2)))
    save_graph(f"""
        read: {{type: Read, path: x.npy, value_unit: [N, V]}}
        turn: {{type: Transpose, in: read}}
        write: {{type: Write, in: turn, path: {path}}}""")
    call(*QUIET_RUN)
    assert info(path)["unit"] is None and not any(info(path)["units"] or [])
    if path == "y.h5":
        copy("y.h5, time_axis: 0", "y.tdms")
        assert info("y.tdms")["units"] == ["N", "V"]


@pytest.mark.parametrize("path", ["y.wav", "y.tdms", "y.h5", "y.sigmf-meta"])
def test_a_short_last_block_is_written_and_appended_to(path):
    x = noise((2, 1000))
    for _ in range(2):
        assert not write(x, f"{path}, join: true, exists: append", "rate: 8000, block: 384").stderr
    assert_same(read(path), np.hstack([x, x]))
    assert_array_equal(times(path), np.arange(2000) * (1 / 8000))


@pytest.mark.parametrize("path", ["y.wav", "y.tdms", "y.h5", "y.sigmf-meta"])
@pytest.mark.parametrize(
    "keys, kept, seam",
    [
        ("", "step: 8", None),
        ("", "step: 10", "has 7 samples but moves on by 6.4,"),
        ("overlap: 16", "start: 16", None),
        ("overlap: 16", "step: 1", "has 64 samples but moves on by 48,"),
    ],
)
def test_joined_blocks_that_do_not_meet_are_refused(path, keys, kept, seam):
    keys, between = f"rate: 8000, block: 64, tail: pad, {keys}", f"type: Slice, {kept}"
    said = write(noise((1, 640)), f"{path}, join: true", keys, between, status=2 if seam else 0)
    assert seam in said.stderr if seam else not said.stderr


def test_widened_counts_do_not_make_a_silent_wav_file():
    wavfile = pytest.importorskip("scipy.io.wavfile")
    doubled = {"keys": "rate: 8000", "between": "type: Formula, expr: x * 2"}
    assert "set 'stored'" in write(A, "y.wav", **doubled, status=2).stderr
    for stored, dtype in ("i16", "i2"), ("i32", "i4"):
        write(A, f"y.wav, stored: {stored}", **doubled)
        assert_same(wavfile.read("y.wav")[1], (2 * A).astype(dtype))
