import itertools
import math
import re

import numpy as np
import pytest
from tables import copied, info, put, read, refusal, times_of

A, B = [1.5, 2.5, 3.5], [-2.25, 4.0, 8.0]


def segment(channels, x_columns="One", step=0.5, steps=None, header=True, start=0, **tags):
    """Rows of cells, for a map from each channel's name to its samples. Tags are lists."""

    def row(first, cells, x=""):
        if x_columns == "Multi":
            return [first, *[cell for value in cells for cell in (x, value)][1:]]
        return [first, *cells]

    count = len(channels)
    usual = {
        "Samples": [len(samples) for samples in channels.values()],
        "Date": ["2031/05/17"] * count,
        "Time": ["09:51:40"] * count,
        "Y_Unit_Label": ["V", "°C", "g"][:count],
        "X0": [float(start)] * count,
        "Delta_X": steps or [step] * count,
    }
    rows = [
        [],
        ["Channels", count, ""],
        *(row(tag, cells) for tag, cells in (usual | tags).items()),
        ["***End_of_Header***", ""],
        [*row("X_Value", channels, "X_Value"), "Comment"],
    ] * header
    for i, values in enumerate(itertools.zip_longest(*channels.values(), fillvalue="")):
        x = "" if x_columns == "No" else start + i * step
        rows.append(row(x, values, x))
    return rows


def lvm(rows, x_columns="One", separator="\t", decimal=".", states_decimal=True, encoding="utf-8"):
    head = [
        ["LabVIEW Measurement", ""],
        ["Separator", "Tab" if separator == "\t" else "Comma"],
        *[["Decimal_Separator", "."]] * states_decimal,
        ["X_Columns", x_columns],
        ["***End_of_Header***", ""],
    ]
    lines = (separator.join(str(cell).replace(".", decimal) for cell in row) for row in head + rows)
    return "".join(line + "\r\n" for line in lines).encode(encoding)


def put_lvm(text):
    return put(text, "x.lvm")


CLEAN = lvm(segment({"a": A, "b": B}))


@pytest.mark.parametrize("x_columns", ["No", "One", "Multi"])
@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize(
    "marks", [("\t", ".", True), ("\t", ",", True), ("\t", ",", False), (",", ".", True)]
)
def test_every_layout(mock, x_columns, repeats, marks):
    rows = segment({"a": A, "b°": B}, x_columns)
    rows[-1].append("a comment")
    rows += [["***Start_Special***"], [7, 7, 7], ["***End_Special***"]]
    rows += segment({"a": B, "b°": A}, x_columns, header=repeats, start=1.5)
    got, said = read(mock, put_lvm(lvm(rows, x_columns, *marks)))
    assert (got.tolist(), said) == ([A + B, B + A], "")
    found = info("x.lvm")
    assert (found["channels"], found["units"], found["rate"]) == (["a", "b°"], ["V", "°C"], 2)


def test_segments_whose_names_differ_beyond_ascii_are_not_joined():
    rows = segment({"Ä": A, "Ö": B}) + segment({"Ö": B, "Ä": A})
    assert "names other channels" in refusal(put_lvm(lvm(rows, encoding="cp1252")))


def test_the_axis_starts_at_x0(mock):
    put_lvm(lvm(segment({"a": A}, "No", start=7), "No"))
    mock.run("x: {type: Read, path: x.lvm}\nw: {type: Write, in: x, path: y.csv}")
    assert np.loadtxt("y.csv", delimiter=",", skiprows=1)[:, 0].tolist() == [7, 7.5, 8]


def test_many_x_values_refine_a_rounded_step():
    put_lvm(lvm(segment({"a": A * 99}, step=1 / 1024, steps=["0.000977"])))
    assert info("x.lvm")["rate"] == 1024


@pytest.mark.parametrize("count", [30, 300])
def test_x_values_correct_a_step_that_rounding_has_spoilt(count):
    put_lvm(lvm(segment({"a": A * count}, step=1 / 51200, steps=["0.000020"])))
    assert info("x.lvm")["rate"] == 51200


@pytest.mark.parametrize("unit, rate", [("ms", 2000), ("Time (s)", 2), ("Time", 2), ("mm", None)])
def test_the_unit_of_the_x_values(unit, rate):
    rows = segment({"a": A})
    rows.insert(2, ["X_Unit_Label", unit])
    found = info(put_lvm(lvm(rows)))
    assert found["rate"] == found["contents"][0]["channels"][0]["rate"] == rate


def plain(count=3, **keys):
    return segment({"a": list(range(count))}, "No", **keys)


def put_plain(*segments):
    return put_lvm(lvm([row for rows in segments for row in rows], "No"))


@pytest.mark.parametrize("keys", ["", "block: 2", "channels: [a, a]"])
def test_a_unit_that_changes_is_converted(mock, keys):
    units = [["V", "°C"], ["mV", "°C"], ["V", "°C"], ["kV", "°C"]]
    rows = [row for each in units for row in segment({"a": A, "b": B}, Y_Unit_Label=each)]
    got, said = read(mock, put_lvm(lvm(rows)), keys, "join: true")
    np.testing.assert_allclose(got[0], np.outer([1, 1e-3, 1, 1e3], A).ravel(), 1e-15)
    assert (said, info("x.lvm")["units"][0]) == ("", "V")


def test_a_unit_that_cannot_be_converted_is_refused(mock):
    rows = segment({"a": A, "b": B}) + segment({"a": A, "b": B}, Y_Unit_Label=["V", "N"])
    assert re.search("line 24 .* column 'b' to 'N'.*'channels'", refusal(put_lvm(lvm(rows))))
    assert read(mock, "x.lvm", "channels: a")[0].tolist() == [A + A]


def test_a_unit_is_not_left_in_the_name(mock):
    rows = segment({"Force (N)": A, "Probe (A)": B}, Y_Unit_Label=["N", "V"])
    got = copied(mock, put_lvm(lvm(rows)), node="type: Spectrum")
    assert list(got)[1:] == ["Force (N^2/Hz)", "Probe (A) (V^2/Hz)"]


def test_the_header_dates_the_first_sample(mock):
    put_plain(plain(start=7, Time=["09:51:40,7271890640258789063"]))
    assert info("x.lvm")["start"] == "2031-05-17T09:51:40.727189064Z"
    assert copied(mock, "x.lvm", write="time: utc")["timestamp"][1][17:] == "41.227189064Z"
    assert info(put_plain(plain(Date=["1904/01/01"])))["start"] is None


@pytest.mark.parametrize("date", ["5/17/2031", "5/17/31", "17/05/2031", "17.05.2031", "17-May-31"])
def test_a_date_as_a_spreadsheet_saves_it(date):
    found = info(put_plain(plain(Date=[date], Time=["9:51:40 PM"])))
    assert (found["start"], found["warnings"]) == ("2031-05-17T21:51:40Z", [])


def test_the_order_of_a_date_comes_from_all_segments_or_from_the_key(mock):
    put_plain(plain(Date=["5/12/2031"]), plain(Date=["5/13/2031"]))
    assert info("x.lvm")["start"] == "2031-05-12T09:51:40Z"

    found = info(put_plain(plain(Date=["5/3/2031"]), plain(Date=["5/3/2031"], Time=["10:01:40"])))
    assert (found["start"], found["pauses"]) == (None, 1)
    assert "'date_order'" in found["warnings"][0]

    put_plain(plain(Date=["5/3/2031"]), plain(Date=["5/4/2031"]))
    assert "'date_order'" in refusal("x.lvm")
    got = copied(mock, "x.lvm", "date_order: mdy", "time: utc")
    assert got["timestamp"][3].startswith("2031-05-04T09:51:40")


def test_a_time_whose_hour_a_spreadsheet_dropped_is_reported():
    found = info(put_plain(plain(Time=["51:40.7"])))
    assert (found["start"], found["rate"]) == (None, 2)
    assert "'51:40.7', which is no whole date or time" in found["warnings"][0]


@pytest.mark.parametrize("x_columns", ["No", "One"])
def test_x_may_count_from_1904(mock, x_columns):
    put_lvm(lvm(segment({"a": A}, x_columns, start=3855211200.25), x_columns))
    assert info("x.lvm")["start"] == "2026-03-01T12:00:00.25Z"
    assert times_of(mock, "x.lvm") == [0, 0.5, 1]


@pytest.mark.parametrize("x_columns", ["No", "One"])
@pytest.mark.parametrize(
    "later, times",
    [
        ({}, [1.5, 2]),
        ({"start": 1.5, "Time": ["09:51:41.5"]}, [1.5, 2]),
        ({"Time": ["09:51:41.6"]}, [1.5, 2]),
        ({"Time": ["09:51:42"]}, [1.5, 2]),
        ({"start": 600}, [600, 600.5]),
        ({"start": 600, "Time": ["10:01:40"]}, [600, 600.5]),
        ({"start": 1.5, "Time": ["10:01:40"]}, [600, 600.5]),
        ({"Date": ["2031/05/18"], "Time": ["09:51:40.25"]}, [86400.25, 86400.75]),
        ({"start": 1.5, "step": 0.25}, [1.5, 1.75]),
    ],
    ids=["same", "both on", "jitter", "rounding", "X0", "both", "Time", "Date", "Delta_X"],
)
def test_a_later_segment_has_its_own_times(mock, x_columns, later, times):
    rows = segment({"a": A}, x_columns) + segment({"a": B[:2]}, x_columns, **later)
    assert times_of(mock, put_lvm(lvm(rows, x_columns))) == [0, 0.5, 1, *times]
    found = info("x.lvm")
    assert (found["pauses"], found["rate"]) == (times[0] > 2, None if "step" in later else 2)


def test_x_values_overrule_delta_x(mock):
    assert info(put_lvm(lvm(segment({"a": A}, steps=[1.0]))))["rate"] == 2
    rows = segment({"a": A})
    rows[-1][0] = 9.25
    assert times_of(mock, put_lvm(lvm(rows))) == [0, 0.5, 9.25]
    found = info("x.lvm")
    assert found["rate"] is found["contents"][0]["channels"][0]["rate"] is None
    rows += segment({"a": A}, Time=["09:52:40"])
    assert times_of(mock, put_lvm(lvm(rows))) == [0, 0.5, 9.25, 60, 60.5, 61]


def test_single_values_have_the_times_of_their_headers():
    segments = (plain(1, step=1.0, Time=[f"09:51:4{i / 4}"]) for i in range(9))
    assert info(put_plain(*segments))["rate"] == 4
    assert info(put_plain(plain(step=1.0, Samples=[1])))["rate"] is None


@pytest.mark.parametrize("tags", [{"X0": [0, 2]}, {"Time": ["09:51:40", "09:51:42"]}])
def test_channels_that_start_apart_have_no_one_time(mock, tags):
    put_plain(segment({"a": A, "b": B}, "No", **tags))
    assert info("x.lvm")["skewed"]
    assert list(copied(mock, "x.lvm")) == ["a (V)", "b (°C)"]
    assert len(times_of(mock, "x.lvm", "channels: b")) == 3


@pytest.mark.parametrize(
    "delta, rate, remark",
    [
        ("0.001000", 1000, ""),
        ("0.000250", 4000, ""),
        ("0.000040", 25000, ""),
        ("0.016667", 60, ""),
        ("1.953125E-5", 51200, ""),
        ("0.000977", 1024, "from 1023 to 1024.1, so the simplest"),
        ("0.000195", None, "set 'rate'"),
        ("0.000020", None, "from 48780 to 51282, so none is taken; set 'rate'"),
        ("2E-05", None, "set 'rate'"),
        ("0.000000", None, "set 'rate'"),
    ],
)
def test_a_rounded_delta_x_is_not_taken_for_exact(delta, rate, remark):
    found = info(put_plain(plain(steps=[delta])))
    said = "".join(found["warnings"])
    assert found["rate"] == found["contents"][0]["channels"][0]["rate"] == rate
    assert remark in said if remark else not said


def test_the_starts_of_segments_refine_a_rounded_step():
    segments = (plain(1024, steps=["0.000020"], start=i / 50) for i in (0, 1, 9))
    found = info(put_plain(*segments))
    assert (found["rate"], found["pauses"], found["warnings"]) == (51200, 1, [])


def test_the_rate_of_a_read_places_the_pauses(mock):
    put_plain(*(plain(2, steps=["0.000020"], Time=[f"09:5{i}:40.000"]) for i in (1, 2)))
    assert "set 'rate'" in refusal("x.lvm", status=2)
    assert times_of(mock, "x.lvm", "rate: 51200") == [0, 1 / 51200, 60, 60.00001953125]
    assert "warning" not in mock.done.stderr


@pytest.mark.parametrize("lost", range(2, 10))
def test_a_cut_between_digits_gives_no_false_sample(mock, lost):
    whole = lvm(segment({"a": ["0.125000", "0.250000", "0.375625"]}))
    got, said = read(mock, put_lvm(whole[:-lost]))
    is_cut = lost > len("\r\n")
    assert (got.tolist(), "cut off" in said) == ([[0.125, 0.25, 0.375625][: 3 - is_cut]], is_cut)


def test_a_channel_without_samples_is_none(mock):
    got, said = read(mock, put_lvm(lvm(segment({"a": A, "none": [], "b": B}))))
    assert (got.tolist(), said) == ([A, B], "")


@pytest.mark.parametrize("x_columns", ["No", "Multi"])
def test_channels_of_unequal_length(mock, x_columns):
    put_lvm(lvm(2 * segment({"a": A, "short": B[:2], "b": B}, x_columns), x_columns))
    assert re.search("differ in length.* 6 .* 4; set 'channels'", refusal("x.lvm", status=2))
    assert read(mock, "x.lvm", "channels: [b, a]")[0].tolist() == [B + B, A + A]
    got, said = read(mock, "x.lvm", "channels: 1, block: 2, overlap: 1")
    assert (got.ravel().tolist(), said) == ([-2.25, 4, 4, -2.25, -2.25, 4], "")


@pytest.mark.parametrize(
    "text, want, remark",
    [
        (CLEAN.replace(b"\t8.0", b"\t"), [A, [*B[:2], math.nan]], "line 18, column 'b'"),
        (CLEAN + b"1.5\t4.", [A, B], "cut off, and was read up to line 18"),
        (CLEAN + b"Channels\t2\r\nSam", [A, B], "cut off, and was read up to line 18"),
    ],
    ids=range(3),
)
def test_warnings(mock, text, want, remark):
    got, said = read(mock, put_lvm(text))
    np.testing.assert_array_equal(got, want)
    assert remark in said


@pytest.mark.parametrize(
    "text, message",
    [
        (b"Notes\n", "no rows of numbers"),
        (CLEAN[:50], "no \\*+End_of_Header"),
        (CLEAN[: CLEAN.index(b"0.0\t1.5")], "before any sample"),
        (CLEAN.replace(b"X_Value", b"X"), "line 15 .* starts with text"),
        (CLEAN.replace(b"0.5\t2.5", b"oops\t2.5"), "line 17 .* starts with text"),
        (CLEAN.replace(b"2.5", b"oops"), "line 17 .*'oops' in column 'a'"),
        (CLEAN.replace(b"2.5", b"2,500"), "line 17 .*'2,500'"),
        (lvm(segment({"a": A}) + segment({"b": B})), "line 28 .* other channels"),
        (lvm(segment({"a": A, "b": B}, steps=[0.5, 0.25])), "differ in rate.*'channels'"),
    ],
    ids=range(9),
)
def test_refusals(text, message):
    assert re.search(message, refusal(put_lvm(text)))


@pytest.mark.parametrize("x_columns", ["No", "One", "Multi"])
@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("names", [0, 1])
def test_a_file_without_headers(mock, x_columns, decimal, names):
    lines = lvm(segment({"a": A, "b": B}, x_columns), x_columns, decimal=decimal).splitlines(True)
    got, said = read(mock, put_lvm(b"".join(lines[-3 - names :])))
    assert (got.tolist(), said) == ([A, B], "")
    assert info("x.lvm")["rate"] == (None if x_columns == "No" else 2)


def test_a_dead_channel_keeps_its_place(mock):
    got, _ = read(mock, put_lvm(lvm(segment({"a": A, "dead": [""] * 3, "b": B}))))
    np.testing.assert_array_equal(got, [A, [math.nan] * 3, B])


def test_an_encoding(mock):
    put_lvm(lvm(segment({"a": A, "Ö": B}), encoding="cp1252"))
    assert "'encoding'" in info("x.lvm")["warnings"][0]
    assert list(copied(mock, "x.lvm", "encoding: cp1252"))[2] == "Ö (°C)"
