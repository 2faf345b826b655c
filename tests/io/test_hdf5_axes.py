"""The coordinates of HDF5 datasets, as h5py finds and states them."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from recordings import NOON, after, copy_some, save_recording, stretches, times

import transfer
from driver import blocks, noise
from transfer import assert_same, copy, info, read, write

h5py = pytest.importorskip("h5py")
library = transfer.require("x.h5")
X = noise((2, 40), "c64")


def labels(path="y.h5"):
    """The attributes, with the contents of each table in place of its path."""
    with h5py.File(path) as file:
        return {
            key: file[value][()] if key.endswith(("segments", "coordinates")) else value
            for key, value in file["data"].attrs.items()
        }


def save_set(x, path="x.h5", **attrs):
    with h5py.File(path, "w") as file:
        file.create_dataset("data", data=x, maxshape=[None] * x.ndim).attrs.update(attrs)


def test_an_even_recording_needs_only_attributes():
    save_recording(X, [(0, 0, 1e8)])
    copy("x.sigmf-meta, block: 16", "y.h5, join: true", "type: Label, value_unit: V")
    even = {"axis1_start": 0, "axis1_step": 1e-3, "axis1_unit": "s", "rate": 1000}
    assert labels() == {**even, "start": f"{NOON}Z", "centre": 1e8, "unit": "V"}


def test_a_pause_puts_a_table_in_place_of_the_step():
    save_recording(X, [(0, 0, 1e8), (25, 3, 2e8)])
    copy("x.sigmf-meta, block: 16", "y.h5, join: true")
    table = labels()["axis1_segments"]
    assert table.dtype.names == ("first", "start", "step", "centre")
    assert table.tolist() == [(0, 0, 1e-3, 1e8), (25, 3, 1e-3, 2e8)]
    assert labels()["rate"] == 1000 and not {"axis1_step", "centre"} & labels().keys()
    with h5py.File("y.h5", "a") as file:
        del file["axis1_segments"]
    assert info("y.h5")["rate"] is None


@pytest.mark.parametrize("keep", [[1, 1, 1, 1, 1], [0, 1, 1, 0, 1]])
def test_a_stack_has_the_time_of_each_spectrum(keep):
    save_recording(X, [(0, 0, 1e8)])
    copy_some("x.sigmf-meta, block: 8", "y.h5", np.array(keep, bool), "type: Spectrum")
    found, want = labels(), np.flatnonzero(keep) * 0.008
    assert_allclose(found["axis2_coordinates"], 1e8 + np.fft.fftfreq(8, 1e-3), rtol=1e-15)
    assert (found["start"], found["start_axis"]) == (f"{after(want[0])}Z", 0)
    if all(keep):
        assert (found["axis0_start"], found["axis0_step"]) == (0, 0.008)
    else:
        assert_allclose(found["axis0_coordinates"], want)
    assert "axis2_step" not in found and ("axis0_step" in found) == all(keep)
    assert_allclose(times("y.h5, time_axis: 0"), want)


def test_stacked_blocks_count_from_their_own_start():
    save_recording(X, [(0, 0), (16, 5)])
    copy("x.sigmf-meta, block: 8", "y.h5")
    assert_allclose(labels()["axis0_coordinates"], [0, 0.008, 5, 5.008, 5.016])
    assert (labels()["axis2_start"], labels()["rate"]) == (0, 1000)
    copy("x.sigmf-meta, block: 10", "y.h5")
    assert not {"axis2_step", "rate"} & labels().keys()


def test_a_stack_of_spectra_from_several_tunings_has_no_frequencies():
    save_recording(X, [(0, 0, 1e8), (16, 5, 2e8)])
    copy("x.sigmf-meta, block: 8, gaps: split", "y.h5", "type: Spectrum")
    assert not any(key.startswith(("axis2", "centre")) for key in labels())


def test_stacks_are_appended_with_their_times():
    for seconds in 0, 0.04, 60:
        save_recording(X, [(0, seconds, 1e8)])
        copy("x.sigmf-meta, block: 20", "y.h5, exists: append", "type: Spectrum")
    assert_allclose(labels()["axis0_coordinates"], [0, 0.02, 0.04, 0.06, 60, 60.02])
    save_recording(X, [(0, 70, 2e8)])
    said = copy("x.sigmf-meta, block: 20", "y.h5, exists: append", "type: Spectrum", status=2)
    assert "centre frequencies differ" in said.stderr


def test_rows_of_several_dates_share_none():
    for seconds, want in (0, NOON), (0, NOON), (9, None):
        save_recording(X, [(0, seconds, 1e8)])
        copy("x.sigmf-meta", "y.h5, exists: append")
        assert stretches("y.h5") == [(0, want, 1e8)]


def test_bins_take_a_false_step_from_the_dataset_that_they_join():
    save_set(X, "y.h5", axis1_start=0.0, axis1_step=25.0, axis1_unit="Hz")
    write(X, "y.h5, exists: append", "rate: 1000", "type: FFT")
    assert "axis1_step" not in labels() and read("y.h5").shape == (4, 40)


def test_samples_first():
    x = noise((3000, 2))
    stated = {"fs": 50, "start_time": f"{NOON}Z", "channels": ["a", "b"], "units": ["N", "V"]}
    save_set(x, **stated)
    assert_same(read("x.h5, time_axis: 0, block: 500"), blocks(x.T, 500))
    copy("x.h5, time_axis: 0", "y.tdms")
    assert [info("y.tdms")[key] for key in ("rate", "channels", "units")] == [
        50,
        ["a", "b"],
        ["N", "V"],
    ]
    assert stretches("y.tdms") == [(0, NOON, None)]


def test_samples_first_are_read_once():
    with h5py.File("x.h5", "w") as file:
        file.create_dataset("x", data=noise((400000, 8), "i16"), chunks=(4096, 2), compression=1)
    save_set(noise((4000, 1)), "small.h5")
    keys = "time_axis: 0, block: 500"
    extra = transfer.bytes_read(f"x.h5, {keys}") - transfer.bytes_read(f"small.h5, {keys}")
    assert extra < 1.5 * Path("x.h5").stat().st_size


@pytest.mark.parametrize("table", [[0.0, 1.0], [0, np.nan, 2], "text", np.zeros((3, 3))])
def test_a_table_that_does_not_fit_gives_no_coordinates(table):
    save_set(X[:, :3], rate=5, axis1_unit="s", axis1_coordinates="/time")
    with h5py.File("x.h5", "a") as file:
        file["time"] = table
    assert stretches("x.h5, dataset: data") == [(0, None, None)]
    assert_array_equal(read("x.h5, dataset: data"), X[:, :3])
    said = write(X, "x.h5, join: true, exists: append", "rate: 5", status=2).stderr
    assert "lists its coordinates" in said
