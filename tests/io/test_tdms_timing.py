"""The times that TDMS files state, and those that npTDMS finds in what Write makes."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from recordings import NOON, after, copy_some, save_recording, stretches, times
from tdms_maker import BIG_ENDIAN, NEW_LIST, Object, path, segment, simple

from driver import noise
from transfer import copy, info, read, refusal

ZERO = np.datetime64("1904-01-01T00:00:00", "ns")


def piece(count=100, names="a", flags=NEW_LIST, **waveform):
    properties = {f"wf_{key}": value for key, value in waveform.items()}
    return simple(dict.fromkeys(names, np.zeros(count, "i1")), flags=flags, properties=properties)


def save_pieces(*pieces):
    Path("x.tdms").write_bytes(b"".join(pieces))


def save_stamps(seconds, count=100, increment=1e-3):
    save_pieces(*(piece(count, "ab", increment=increment, start_time=after(t)) for t in seconds))


def breaks():
    return [first for first, _, _ in stretches("x.tdms")[1:]]


@pytest.mark.parametrize("flags", [NEW_LIST, NEW_LIST | BIG_ENDIAN])
@pytest.mark.parametrize("date", [NOON, np.datetime64("1969-07-20T20:17:40.000000001")])
def test_the_start_is_the_time_and_the_offset(flags, date):
    save_pieces(piece(flags=flags, increment=1e-3, start_time=date, start_offset=-0.25))
    assert stretches("x.tdms") == [(0, date - np.timedelta64(250, "ms"), None)]
    assert times("x.tdms")[0] == -0.25


def test_relative_times_are_no_dates():
    starts = [ZERO, ZERO + np.timedelta64(100, "ms"), ZERO + np.timedelta64(5, "s")]
    save_pieces(*(piece(increment=1e-3, start_time=start) for start in starts))
    assert stretches("x.tdms") == [(0, None, None), (200, None, None)]
    assert times("x.tdms")[200] == 5
    save_pieces(*(piece(increment=1e-3, start_offset=start) for start in (2.0, 2.1, 7.0)))
    assert_allclose(times("x.tdms")[::100], [2, 2.1, 7])


def test_a_spectrum_has_no_use_for_the_time():
    first = piece(4, increment=2.0, xunit_string="Hz", start_time=NOON)
    save_pieces(first, piece(4, start_time=after(9)))
    assert_array_equal(times("x.tdms"), 2 * np.arange(8))
    save_pieces(first, piece(4, xunit_string="m"))
    assert "changes the unit of its axis" in refusal("x.tdms")


STEPS = np.arange(200)
JITTER = np.random.default_rng(0).uniform(0, 0.004, 200)


@pytest.mark.parametrize(
    "seconds, count, increment",
    [
        (0 * STEPS, 100, 1e-3),
        (STEPS / 10 + JITTER, 100, 1e-3),
        (np.floor(STEPS * 10.1), 1010, 1e-2),
        (np.floor(STEPS * 0.1 * 64) / 64, 100, 1e-3),
        ([0, 0.020], 1000, 1 / 51200),
        (STEPS * 0.01 * (1 + 4e-6), 10000, 1e-6),
        (STEPS[:20] * 0.1 * (1 + 5e-5), 100000, 1e-6),
        (STEPS[:20] * 0.1 * (1 - 5e-5), 100000, 1e-6),
    ],
    ids=["repeated", "jitter", "seconds", "ticks", "milliseconds", "creep", "slow", "fast"],
)
def test_what_is_no_pause(seconds, count, increment):
    save_stamps(seconds, count, increment)
    assert breaks() == []


@pytest.mark.parametrize(
    "seconds, count, increment, want",
    [
        ([0, 0.1, 0.201, 0.301], 100, 1e-3, [200]),
        ([0, 1], 100, 1e-3, [100]),
        ([0, 0, 0, 1, 1], 100, 1e-3, [300]),
        ([0, 0.001, 0.002], 100, 1e-6, [100, 200]),
        (STEPS / 10 + JITTER + 2 * (STEPS >= 150), 100, 1e-3, [15000]),
        (STEPS[:9] / 10 + 3e-6 * (STEPS[:9] // 4), 100000, 1e-6, [400000, 800000]),
        ([*STEPS / 10, 19], 100, 1e-3, [20000]),
        ([0, 3000, 6700], 3600, 1.0, [3600, 7200]),
        (STEPS[:5] * 0.0625, 100, 1e-3, [100, 200, 300, 400]),
        (STEPS[:5] * 1.5, 1, 1.0, [2, 4]),
    ],
    ids=[
        "one sample",
        "round",
        "repeated",
        "triggered",
        "in jitter",
        "no drift",
        "back",
        "set",
        "overlap",
        "slip",
    ],
)
def test_what_is_a_pause(seconds, count, increment, want):
    save_stamps(seconds, count, increment)
    assert breaks() == want


def test_properties_may_come_after_the_samples():
    def late(**properties):
        return segment([Object(path("g", "a"), properties=properties)])

    save_pieces(piece(), late(wf_increment=0.5, wf_start_time=NOON), piece())
    assert stretches("x.tdms") == [(0, NOON, None)] and info("x.tdms")["rate"] == 2
    save_pieces(piece(increment=1.0, start_time=ZERO), late(wf_increment=0.5, wf_start_time=NOON))
    assert stretches("x.tdms") == [(0, NOON, None)] and info("x.tdms")["rate"] == 2
    save_pieces(piece(increment=0.5, start_time=NOON), piece(increment=4.0, start_time=ZERO)[:-100])
    assert stretches("x.tdms") == [(0, NOON, None)] and info("x.tdms")["rate"] == 2


@pytest.mark.parametrize(
    "a, b, is_skewed",
    [([0, 5], [0.0009, 5.001], False), ([0, 5], [0.002, 5], True), ([0, 0.1], [0, 5], True)],
)
def test_channels_that_start_or_pause_apart_are_not_analysed_together(a, b, is_skewed):
    save_pieces(
        *(
            piece(names=name, increment=1e-3, start_time=after(seconds))
            for pair in zip(a, b, strict=True)
            for name, seconds in zip("ab", pair, strict=True)
        )
    )
    source, status = "x.tdms, block: 50, gaps: split", 2 * is_skewed
    assert ("gaps" in copy(source, "y.npy", "type: FFT", status=status).stderr) == is_skewed
    assert_allclose(times("x.tdms, channels: b")[::100] + b[0], b)
    copy("x.tdms, gaps: join", "y.npy", "type: FFT")


@pytest.mark.parametrize("unit", ["s", "Hz"])
def test_channels_that_differ_in_rate_are_refused(unit):
    steps = {"a": 0.25, "b": 0.5}
    save_pieces(*(piece(names=name, increment=steps[name], xunit_string=unit) for name in steps))
    assert "differ in rate; list those of one rate in 'channels'" in refusal("x.tdms")
    assert info("x.tdms")["read"]["channels"] == ["a"]
    assert read("x.tdms, rate: 3").shape == (2, 100)


def written():
    nptdms = pytest.importorskip("nptdms")
    return nptdms.TdmsFile.read("y.tdms", raw_timestamps=True)["Data"].channels()


def test_nptdms_dates_the_first_sample_whatever_follows():
    save_recording(x := noise((2, 100)), [(0, 0, 1e8), (45, 600, 2e8)])
    keep = np.array([0, 1, 0, 1, 1, 0, 1], bool)
    copy_some("x.sigmf-meta, block: 16, value_unit: [N, V]", "y.tdms", keep)
    assert_array_equal([channel[:] for channel in written()], x[:, np.repeat(keep, 16)[:100]])
    assert [channel.properties["unit_string"] for channel in written()] == ["N", "V"]
    for channel in written():
        assert channel.time_track(absolute_time=True)[0] == after(0.016)
        assert channel.properties["wf_increment"] == 1e-3


def test_nptdms_is_given_no_false_axis():
    save_recording(noise((1, 8), "c64"), [(0, 0, 1e8)])
    copy("x.sigmf-meta", "y.tdms", "type: FFT")
    assert "wf_increment" not in written()[0].properties
    copy("y.tdms", "z.tdms", "type: Shift")
    copy("z.tdms", "y.tdms")
    assert_array_equal(written()[0].time_track(), 1e8 + 125 * np.arange(-4, 4))


def test_a_pause_passes_through_a_pipe():
    save_recording(noise((2, 20)), [(0, 0), (5, 9)])
    Path("y.tdms").write_bytes(copy("x.sigmf-meta, block: 8", "'-', format: tdms").stdout)
    assert stretches("y.tdms") == [(0, NOON, None), (5, after(9), None)]


def test_append_goes_on_after_another_programs_pause():
    save_stamps([0, 10])
    save_recording(noise((2, 50)), [(0, 10.1), (20, 30)], name="new")
    copy("new.sigmf-meta", "x.tdms, stored: i8, exists: append")
    assert stretches("x.tdms") == [(0, NOON, None), (100, after(10), None), (220, after(30), None)]
