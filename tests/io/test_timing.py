"""Dates, pauses and centre frequencies pass through every format that can hold them."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from recordings import NOON, after, copy_some, save_gated, save_recording, stretches, times
from tdms_maker import simple

from driver import noise
from transfer import assert_same, copy, info, read, run_with_room, write

X = noise((2, 100), "c64")
BROKEN = [(0, 0, 1e8), (30, 600, 1e8), (31, 601.0004, 1e8), (64, 601.0334, 2e8), (90, 1, None)]
BROKEN_TIMES = np.hstack(
    [t + np.arange(n) / 1000 for t, n in [(0, 30), (600, 1), (601.0004, 59), (1, 10)]]
)


@pytest.fixture(params=["tdms", "sigmf-meta", "h5"])
def y(request):
    return f"y.{request.param}"


def dated(captures):
    return [(sample, after(seconds), centre) for sample, seconds, centre in captures]


@pytest.mark.parametrize(
    "keys", ["", "block: 1", "block: 16", "block: 30", "block: 16, gaps: split"]
)
def test_pauses_and_retunes_survive_any_blocks(y, keys):
    save_recording(X, BROKEN)
    copy(f"x.sigmf-meta, {keys}", f"{y}, join: true")
    assert_same(read(y), X)
    assert stretches(y) == dated(BROKEN)
    assert_allclose(times(y), BROKEN_TIMES, rtol=0, atol=1e-12)
    assert info(y)["rate"] == 1000
    assert "'gaps" in copy(y, "z.npy", "type: FFT", status=2).stderr


@pytest.mark.parametrize("seconds", [0, None])
def test_blocks_that_are_left_out_leave_a_gap(y, seconds):
    save_recording(X, [(0, seconds)])
    keep = np.array([0, 0, 1, 1, 0, 1, 0, 0, 1], bool)
    copy_some("x.sigmf-meta, block: 12", f"{y}, join: true", keep)
    kept = np.flatnonzero(np.repeat(keep, 12)[:100])
    assert_same(read(y), X[:, kept])
    assert_allclose(times(y), kept / 1000, rtol=1e-14)
    assert stretches(y)[0][1] == (None if seconds is None else after(0.024))


def test_thousands_of_gaps(y):
    keep = np.random.default_rng(0).random(5000) < 0.5
    save_recording(noise((1, 10000)), [(0, 0)])
    copy_some("x.sigmf-meta, block: 2", f"{y}, join: true", keep)
    assert_allclose(times(y), np.flatnonzero(np.repeat(keep, 2)) / 1000, rtol=1e-14)


def test_a_full_disk_leaves_true_times(y):
    keep = np.arange(600) % 3 != 1
    kept = np.flatnonzero(np.repeat(keep, 500))
    save_recording(np.arange(300000, dtype="f4")[None], [(0, 0)])
    save_gated("x.sigmf-meta, block: 500", f"{y}, join: true", keep)
    run_with_room(400_000)
    partial = y.replace("y.", "y.partial.")
    (x,) = read(partial)
    assert len(x) > 50000 and len(x) % 500 == 0
    assert_array_equal(x, kept[: len(x)])
    assert_allclose(times(partial), x.astype("f8") / 1000, rtol=1e-14)


def test_a_numbered_file_has_its_own_time(y):
    save_recording(X, BROKEN[:2])
    copy("x.sigmf-meta, block: 40", f'"$(iteration){y}", join: true')
    assert stretches(f"0{y}") == dated(BROKEN[:2])
    assert stretches(f"2{y}") == dated([(0, 600.05, 1e8)])
    assert_allclose(times(f"2{y}"), 600.05 + np.arange(20) / 1000, rtol=1e-14)


def test_one_lost_sample_shows_after_a_day_at_a_gigasample(y):
    captures = [(0, 0, None), (10, 86400, None), (50, 86400 + 41e-9, None)]
    save_recording(X, captures, rate=1e9)
    copy("x.sigmf-meta, block: 7", f"{y}, join: true")
    assert stretches(y) == dated(captures)


@pytest.mark.parametrize("keys", ["", "block: 3"])
def test_uneven_times_are_kept_and_give_no_rate(y, keys):
    h5py = pytest.importorskip("h5py")
    moments = np.array([0, 1, 2, 5, 50, 50.5, 500])
    with h5py.File("x.h5", "w") as file:
        file["time"], file["data"] = moments, X[:, :7]
        file["data"].attrs.update(axis1_coordinates="/time", axis1_unit="s", start=f"{NOON}Z")
    for _ in range(2):
        copy(f"x.h5, dataset: data, {keys}", f"{y}, join: true, exists: append")
    assert_array_equal(times(y), np.tile(moments, 2))
    assert info(y)["rate"] is None and stretches(y)[6][1] == after(500)


@pytest.mark.parametrize("keys", ["", "block: 3"])
def test_a_rate_that_changes_is_not_stated(y, keys):
    parts = [simple({"a": noise((4,))}, properties={"wf_increment": step}) for step in (0.5, 2.0)]
    Path("x.tdms").write_bytes(b"".join(parts))
    copy(f"x.tdms, {keys}", f"{y}, join: true")
    assert_array_equal(times(y), [0, 0.5, 1, 1.5, 2, 4, 6, 8])
    assert info(y)["rate"] is None
    copy("x.tdms, block: 4, gaps: split", f'"$(iteration){y}", join: true')
    assert (info(f"0{y}")["rate"], info(f"1{y}")["rate"]) == (2, 0.5)


def test_time_may_run_backwards(y):
    write(X, f"{y}, join: true", "rate: 4", "type: Slice, step: -1")
    assert_array_equal(times(y), np.arange(100)[::-1] / 4)


def test_channels_that_start_apart_get_no_time(y):
    channels = [
        simple({name: X[0]}, properties={"wf_increment": 1e-3, "wf_start_time": after(late)})
        for name, late in [("a", 0), ("b", 5)]
    ]
    Path("x.tdms").write_bytes(b"".join(channels))
    copy("x.tdms", y)
    assert info(y)["rate"] is None and stretches(y) == [(0, None, None)]


@pytest.mark.parametrize("y", ["y.tdms", "y.h5"])
@pytest.mark.parametrize("size", [8, 9])
def test_bins_keep_their_order_and_their_centre(y, size):
    save_recording(X[:, :size], [(0, 0, 1e8)])
    copy("x.sigmf-meta", y, "type: FFT")
    copy(y, f"again.{y}")
    assert_allclose(times(f"again.{y}"), np.fft.fftfreq(size, 1e-3), atol=1e-7)
    copy(f"again.{y}", "shifted.h5", "type: Shift")
    with pytest.importorskip("h5py").File("shifted.h5") as file:
        labels = file["data"].attrs
        assert labels["axis1_start"] == pytest.approx(1e8 - 4000 / size, abs=1e-6)
        assert labels["centre"] == 1e8
    copy(y, "z.npy", "type: FFT, inverse: true")
    assert_allclose(np.load("z.npy"), X[:, :size], atol=1e-5)


@pytest.mark.parametrize("y", ["y.tdms", "y.h5"])
def test_spectra_that_are_joined_start_their_frequencies_anew(y):
    write(noise((1, 24)), f"{y}, join: true", "rate: 8, block: 8", "type: FFT")
    assert_array_equal(times(y), np.tile(np.arange(5), 3))


def append(y, captures, x=X, **options):
    save_recording(x, captures)
    return copy("x.sigmf-meta, block: 64", f"{y}, join: true, exists: append", **options).stderr


def test_appended_recordings_keep_their_dates(y):
    for seconds, centre in (0, 1e8), (0.1002, 1e8), (3600, 1e8), (3600.1, None), (-5, 2e8):
        append(y, [(0, seconds, centre)])
    want = [(0, 0, 1e8), (200, 3600, 1e8), (300, 3600.1, None), (400, -5, 2e8)]
    assert stretches(y) == dated(want)
    before = Path(y).read_bytes()
    assert "has a date, and the new samples have none" in append(y, [(0,)], status=2)
    assert Path(y).read_bytes() == before


def test_what_is_appended_to_an_undated_file_follows_it(y):
    append(y, [(0,)])
    append(y, [(0, 50), (10, 51)])
    assert_allclose(times(y)[[99, 100, 109, 110]], [0.099, 0.1, 0.109, 1.1])
    assert stretches(y)[0] == (0, None, None)


def test_an_empty_file_takes_its_date_from_what_is_appended(y):
    save_recording(X, [(0, 7)])
    copy_some("x.sigmf-meta, block: 64", f"{y}, join: true, exists: append", [False])
    assert info(y)["rate"] == 1000
    append(y, BROKEN)
    assert stretches(y) == dated(BROKEN)
