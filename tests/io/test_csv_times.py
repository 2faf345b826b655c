"""The timebase that a table's times give: even, with pauses, or uneven, and perhaps dated."""

from pathlib import Path

import numpy as np
import pytest
from tables import copied, info, put, read, refusal, times_of

from driver import call, noise, save, save_graph


def table(times, form="{}", title="time (s)"):
    return put(f"{title},a\n" + "".join(f"{form.format(t)},{i}\n" for i, t in enumerate(times)))


def spacing(path="x.csv"):
    found = info(path)
    return found["rate"], found["pauses"]


@pytest.mark.parametrize("count", [200, 3001])
@pytest.mark.parametrize(
    "rate, form, start",
    [
        (51200, "{:.6f}", 0),
        (51200, "{:.6f}", 12.3456789),
        (44100, "{:.6f}", 0),
        (44100, "{:g}", 0),
        (1024, "{:.4f}", -1),
        (512, "{:.3f}", 0),
        (3, "{:.2f}", 0),
        (2.5e9, "{:.7e}", -1e-7),
        (1e9, "{:.9f}", 86400),
        (12345.678, "{}", 0),
    ],
)
def test_rounded_times_give_the_simplest_rate(rate, form, start, count):
    got, pauses = spacing(table(start + np.arange(count) / rate, form))
    assert (got, pauses) == (pytest.approx(rate, 1e-15), 0)


def test_a_rate_is_as_exact_as_the_times_are():
    times = np.arange(5000) / 1000.4
    assert spacing(table(times[:10], "{:.4f}")) == (1000, 0)
    assert spacing(table(times, "{:.4f}")) == (pytest.approx(1000.4, 1e-6), 0)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("pause", [0, 1, 500.5])
def test_jitter_is_no_pause_and_hides_none(seed, pause):
    jitter = np.random.default_rng(seed).uniform(-0.15, 0.15, 400)
    samples = np.arange(400) + pause * (np.arange(400) >= 150)
    assert spacing(table((samples + jitter) / 100, "{:.6f}")) == (100, pause > 0)


PAUSED = [0.097, 0.098, 0.099, 600, 600.001, 600.002, 600.004, 600.005, 600.006]
UNEVEN = {
    "growing": [0, 1, 5, 50, 500],
    "a lost row of few": [0, 1, 3],
    "every third row lost": [i for i in range(300) if i % 3 != 2],
    "going back": [0, 1, 2, 0, 1, 2],
    "falling": [3, 2, 1, 0],
    "repeating": [0, 0, 0, 1, 1, 1, 2, 2, 2],
    "two rates": [*range(20), *np.arange(20, 30, 0.5)],
    "drifting": [round(i + 1e-6 * i * i, 6) for i in range(3000)],
    "random": np.random.default_rng(0).uniform(0.5, 1.5, 300).cumsum().tolist(),
}


@pytest.mark.parametrize("times", [PAUSED, *UNEVEN.values()], ids=["paused", *UNEVEN])
def test_a_copy_has_the_times_of_the_file(mock, times):
    assert times_of(mock, table(times)) == times
    assert "warning" not in mock.done.stderr
    assert spacing() == ((1000, 2) if times is PAUSED else (None, 0))
    spectrum = "x: {type: Read, path: x.csv}\ny: {type: Spectrum, in: x}"
    assert "gaps" in call("check", save_graph(spectrum), status=2).stderr


@pytest.mark.parametrize("name, step", [("going back", 1), ("repeating", 0.25)])
def test_uneven_times_are_joined_at_their_usual_step(mock, name, step):
    assert times_of(mock, table(UNEVEN[name]), "gaps: join")[:3] == [0, step, 2 * step]


def test_uneven_times_in_another_unit_come_back_without_noise(mock):
    got = copied(mock, table([0.7, 1.1, 9.3], title="t (ms)"))
    assert got["time (s)"] == ["0.0007", "0.0011", "0.0093"]


@pytest.mark.parametrize("count", [2, 3, 8, 9])
def test_the_spectrum_of_a_complex_signal_reads_back(mock, count):
    save(x=noise((1, count), "c128"))
    first = copied(mock, "x.npy", "rate: 1000", node="type: Spectrum")
    assert list(map(float, first["frequency (Hz)"])) == pytest.approx(np.fft.fftfreq(count, 1e-3))
    assert copied(mock, put(Path("y.csv").read_text())) == first


START = "2026-03-01T12:00:00.123456789Z"
NANOSECONDS = 1772366400123456789
DATED = {
    "seconds": lambda ns: f"{ns // 10**9}.{ns % 10**9:09}",
    "milliseconds": lambda ns: f"{ns // 10**6}.{ns % 10**6:06}",
    "nanoseconds": str,
    "ISO": lambda ns: f"{np.datetime64(ns, 'ns')}Z",
    "no zone": lambda ns: str(np.datetime64(ns, "ns")).replace("T", " "),
    "a zone": lambda ns: f"{np.datetime64(ns - 5400 * 10**9, 'ns')}-0130",
}


@pytest.mark.parametrize("form", DATED.values(), ids=DATED)
@pytest.mark.parametrize(
    "offsets",
    [
        range(0, 50, 10),
        range(0, 5000005, 1000001),
        [0, 1, 7, 10**14 + 3],
        [0, 1, 3 * 10**16 + 10**6],
    ],
)
def test_dates_keep_their_nanoseconds(mock, form, offsets):
    dates = [NANOSECONDS + offset for offset in offsets]
    assert info(table(map(form, dates), title="timestamp"))["start"] == START
    assert copied(mock, "x.csv", write="time: utc")["timestamp"] == list(map(DATED["ISO"], dates))
    assert info("y.csv")["start"] == START
    assert info("y.csv")["channels"] == ["a"]


def test_a_date_may_have_a_column_of_its_own(mock):
    times = ["2031-05-17,23:59", "2031-05-18,00:00", "2031-05-18,20:00"]
    assert times_of(mock, table(times, title="Date,Time")) == [0, 60, 72060]
    assert "warning" not in mock.done.stderr
    assert info("x.csv")["start"] == "2031-05-17T23:59:00Z"


def test_times_of_day_count_from_midnight(mock):
    table(["01:00:00", "23:00:00", "00:00:01.5"], title="Time")
    assert times_of(mock, "x.csv") == [3600, 82800, 86401.5]
    assert info("x.csv")["start"] is None


@pytest.mark.parametrize("title, first", [("time (s)", 3855211200), ("frequency (Hz)", 2400000000)])
def test_other_large_numbers_are_no_dates(mock, title, first):
    labels = [f"{first + i}.5" for i in range(3)]
    assert copied(mock, table(labels, title=title))[title] == labels
    assert info("x.csv")["start"] is None


@pytest.mark.parametrize("title", ["x", "T"])
def test_an_axis_that_need_not_be_time_has_no_unit(mock, title):
    assert copied(mock, table([2, 4, 6], title=title))["x"] == ["2", "4", "6"]
    assert times_of(mock, "x.csv", "time: 0") == [2, 4, 6]


def test_settings_beside_the_rows_give_the_unit():
    assert spacing(put("Length,3,,0,7,\nHorizontal Units,ms,,2,8,\n,,,4,9,\n")) == (500, 0)


def test_a_row_with_no_time_has_a_place_only_among_even_ones(mock):
    assert times_of(mock, table([0, "", 2, 3])) == [0, 1, 2, 3]
    assert "line 3 of 'x.csv' has no value" in refusal(table([0, "", 1, 2]))
    assert read(mock, "x.csv", "time: none, channels: a")[0].tolist() == [[0, 1, 2, 3]]


def test_channels_with_times_of_their_own_have_none_in_common(mock):
    put("Time,a,Time,b\n0,1,5,2\n1,3,6,4\n")
    assert "time (s)" not in copied(mock, "x.csv")
    assert times_of(mock, "x.csv", "time: 2, channels: b") == [5, 6]
