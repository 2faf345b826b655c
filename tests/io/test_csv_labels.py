"""The times, frequencies and units that Write puts in a CSV file."""

from pathlib import Path

import numpy as np
import pytest
from tables import columns, copied, info, put

from driver import call, noise, save, save_graph

UNITS = "time (s),Force (N),U [mV]\n0,1,2\n1,3,4\n"
APPEND = "join: true, exists: append"


def dated(seconds):
    return put("t,a\n" + "".join(f"2031-05-17 13:00:{s:02},{s}\n" for s in seconds))


def refusal(path, write, keys="", node="type: Copy"):
    nodes = f"""
        x: {{type: Read, path: {path}, {keys}}}
        y: {{in: x, {node}}}
        write: {{type: Write, in: y, path: y.csv, {write}}}"""
    return call("check", save_graph(nodes), status=2).stderr


@pytest.mark.parametrize(
    "node, titles",
    [
        ("type: Copy", ["time (s)", "Force (N)", "U (mV)"]),
        ("type: Spectrum", ["frequency (Hz)", "Force (N^2/Hz)", "U (mV^2/Hz)"]),
        ("type: Formula, expr: x * 9.7", ["time (s)", "Force", "U"]),
        ("type: Reduce, op: max", ["Force (N)", "U (mV)"]),
        ("type: Transpose", ["channel", "ch0", "ch1"]),
        ("type: Label, channels: [F (N), '=U']", ["time (s)", "F (N)", "'=U (mV)"]),
        ("type: Label, unit: 1/m", ["frequency (1/m)", "Force (N)", "U (mV)"]),
    ],
)
def test_titles(mock, node, titles):
    got = copied(mock, put(UNITS), node=node)
    assert list(got) == titles
    assert got.get("channel") in (None, ["Force (N)", "U (mV)"])


@pytest.mark.parametrize("dtype", ["f64", "c128"])
def test_units_read_back(mock, dtype):
    units = ["dB re 1 V^2/Hz", "(deg F)^2/Hz", "furlong", 'in "x"', None]
    stated = ", ".join(f"'{unit or 'none'}'" for unit in units)
    save(x=noise((5, 3), dtype))
    got = copied(mock, "x.npy", f"value_unit: [{stated}]")
    assert next(iter(got)) == f"ch0{' real' * (dtype == 'c128')} (dB re 1 V^2/Hz)"
    found = info("y.csv")
    assert (found["channels"], found["units"]) == ([f"ch{i}" for i in range(5)], units)
    assert found["dtype"] == dtype


@pytest.mark.parametrize("join", ["", "join: true"])
@pytest.mark.parametrize("rate", [1000, 44100])
def test_the_block_size_changes_no_label(mock, rate, join):
    save(x=np.arange(1000))
    label = "type: Label, start: -0.3"
    whole = copied(mock, "x.npy", f"rate: {rate}", node=label)
    if rate == 1000:
        assert whole["time (s)"] == [f"{i / 1000:g}" for i in range(-300, 700)]
    for block in 7, 333:
        got = copied(mock, "x.npy", f"rate: {rate}, block: {block}", join, label)
        assert {title: got[title] for title in whole} == whole


def test_time_is_exact_after_a_day_at_a_gigasample(mock):
    save(x=np.arange(2000))
    got = copied(mock, "x.npy", "rate: 1e9, block: 512", "join: true", "type: Label, start: 86400")
    assert got["time (s)"] == [f"86400.{i:09}".rstrip("0").rstrip(".") for i in range(2000)]


def test_frequencies_are_in_the_order_of_the_fft_and_have_the_centre(mock):
    save(x=noise((8,), "c64"))
    got = copied(mock, "x.npy", "rate: 1000, centre: 1e8", node="type: Spectrum")
    assert got["frequency (Hz)"] == [f"{1e8 + f:.0f}" for f in np.fft.fftfreq(8, 1e-3)]


@pytest.mark.parametrize("join", ["", ", join: true"])
@pytest.mark.parametrize("node", ["type: Reduce, op: max", "type: Spectrum"])
def test_a_row_is_given_the_time_of_its_block(mock, node, join):
    dated([0, 1, 2, 3, 30, 31, 32, 33])
    got = copied(mock, "x.csv", "block: 2, gaps: split", f"time: seconds{join}", node)
    rows = len(got["a"]) // 4
    assert got["time (s)"] == np.repeat(["0", "2", "30", "32"], rows).tolist()
    got = copied(mock, "x.csv", "block: 2, gaps: split", f"time: utc{join}", node)
    assert got["timestamp"][-1] == "2031-05-17T13:00:32.000000000Z"


def test_rows_that_have_their_time_get_no_second(mock):
    assert list(copied(mock, dated([0, 1]), write="time: seconds")) == ["time (s)", "a"]


def test_a_time_that_is_not_known_is_refused():
    save(x=np.arange(4))
    assert "give their source a 'rate'" in refusal("x.npy", "time: seconds")
    assert "no date" in refusal("x.npy", "time: utc", "rate: 2")
    assert "a sample apart" in refusal(put("Time,a,Time,b\n0,1,5,2\n1,3,6,4\n"), "time: seconds")


@pytest.mark.parametrize(
    "header",
    [
        '"time (s)","Force (N)","U (mV)"',
        '"time (s)","Force","U"',
        '"time (s)","Force(Newtons)","U in mV"',
        "time (s),Force (N),U [mV]",
    ],
)
def test_append_takes_titles_that_are_true(mock, header):
    put(f"{header}\n0,7,7\n", "y.csv")
    copied(mock, put(UNITS), write=APPEND)
    assert Path("y.csv").read_text() == f"{header}\n0,7,7\n1,1,2\n2,3,4\n"


def test_append_takes_a_unit_before_the_part_and_a_frequency_called_x(mock):
    put('"x (Hz)","U (V) real","U (V) imag"\n', "y.csv")
    copied(mock, put(Path("y.csv").read_text() + "0,1,2\n1,3,4\n"), write=APPEND)
    assert columns()["U (V) imag"] == ["2", "4"]


@pytest.mark.parametrize(
    "node, cause",
    [
        ("type: Label, value_unit: [N, V]", "'U (mV)', but the unit of these values is V;"),
        ("type: Formula, expr: 2 * x", "'Force (N)', but the unit of these values is unknown"),
        ("type: Label, channels: [Force, I]", "first line"),
    ],
)
def test_append_refuses_another_unit(mock, node, cause):
    copied(mock, put(UNITS))
    assert cause in refusal("x.csv", APPEND, node=node)


@pytest.mark.parametrize(
    "times, want",
    [
        ([0, 1, 2], [51, 52, 53]),
        ([70, 71, 72], [70, 71, 72]),
        ([0, 1, 2, 7, 8, 9], [0, 1, 2, 7, 8, 9]),
        ([f"2031-05-17 13:00:0{i}" for i in range(3)], [0, 1, 2]),
    ],
    ids=["undated", "later", "paused", "dated"],
)
def test_only_undated_even_times_run_on_from_the_last_row(mock, times, want):
    put('"time (s)","a"\n0,1\n50,1\n', "y.csv")
    got = copied(mock, put("t,a\n" + "".join(f"{t},1\n" for t in times)), "block: 2", APPEND)
    assert list(map(float, got["time (s)"][2:])) == want


def test_the_times_of_blocks_run_on_too(mock):
    save(x=np.arange(4))
    for _ in range(2):
        got = copied(
            mock, "x.npy", "rate: 10, block: 2", f"time: seconds, {APPEND}", "type: Reduce"
        )
    assert got["time (s)"] == ["0", "0.2", "0.4", "0.6"]


def test_appended_recordings_read_back_by_their_dates(mock):
    for seconds in [0, 1, 2], [40, 41, 42]:
        copied(mock, dated(seconds), write=f"time: utc, {APPEND}")
    got = copied(mock, put(Path("y.csv").read_text()))
    assert got["time (s)"] == got["a"] == ["0", "1", "2", "40", "41", "42"]
