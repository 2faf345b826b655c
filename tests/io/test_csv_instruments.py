"""Tables as oscilloscopes, loggers, meters and spreadsheets write them."""

import json
import math
import re
from datetime import datetime, timedelta

import numpy as np
import pytest
from tables import copied, info, put, read, refusal, times_of

from driver import call

NAN = math.nan
MINUTELY = pytest.approx(1 / 60, 1e-14)
A = [1.5, -0.559, 2.25, -3.5, 0.75, 4.125, -1.25, 2.5]
B = [7.0, 9.5, 8.25, 6.5, 9.75, 5.5, 8.0, 7.25]


def table(head, row, foot=""):
    """`row` is a pattern, or a function of the row's number and its two values."""
    row = row if callable(row) else lambda i, a, b, form=row: form.format(i=i, t=i / 4, a=a, b=b)
    rows = (row(i, a, b) + "\n" for i, (a, b) in enumerate(zip(A, B, strict=True)))
    return head + "".join(rows) + foot


def padded(value):
    return f"{'-' if value < 0 else '+'}{abs(value):7.3f}"


def plots(*names):
    return "\t".join(f"{name} - Plot {i // 2}" for i, name in enumerate(names)) + "\n"


# The text, and then the names, the units and the rate that it gives.
LAYOUTS = {
    "graph": (table(plots("Time", "U", "Time", "U"), "{t}\t{a}\t{t}\t{b}"),
              ["U - Plot 0", "U - Plot 1"], None, 4),
    "graph with units": (
        table(plots("Time (ms)", "U (V)", "Time (ms)", "I (A)"), "{t}\t{a}\t{t}\t{b}"),
        ["U - Plot 0", "I - Plot 1"], ["V", "A"], 4000),
    "graph over another scale": (table(plots("Angle", "U", "Angle", "U"), "{t}\t{a}\t{t}\t{b}"),
                                 ["U - Plot 0", "U - Plot 1"], None, None),
    "a time with only a unit": (table(",a,b\nSecond,Volt,Volt\n", "{t},{a},{b}, "),
                                ["a", "b"], ["Volt"] * 2, 4),
    "a unit for a name": (table("ms,a,b\n", "{t},{a},{b}"), ["a", "b"], None, 4000),
    "padded signs": (table("Time,a,b\n", lambda i, a, b: f"{i},{padded(a)},{padded(b)}"),
                     ["a", "b"], None, 1),
    "padded signs between spaces": (
        table("Time a b\n", lambda i, a, b: f"{i} {padded(a)} {padded(b)}"), ["a", "b"], None, 1),
    "a padded minus between spaces": (
        table("a b\n", lambda i, a, b: f"{padded(a).lstrip('+')} {b}"), ["a", "b"], None, None),
    "a rate tells the unit of the times": (table("Rate: 100 Hz\nTime,a,b\n", "{i}0,{a},{b}"),
                                           ["a", "b"], None, 100),
    "a rate above a spectrum": (table("Rate: 16 Hz\nFrequency,a,b\n", "{i},{a},{b}"),
                                ["a", "b"], None, None),
    "a time that is a reading": (
        table("Date,a,Time of a,b\n", "2031-05-2{i},{a},1{i}:30,{b}"), ["a", "b"], None, 1 / 86400),
    "names above settings": (
        table("Time,a,b\nCoupling,DC,AC\nScale,1 V,2 V\nTrigger,Edge\n", "{t},{a},{b}"),
        ["a", "b"], None, 4),
    "names and units above settings": (
        table("Time,a,b\nms,V,A\nProbe:,10X,1X\n", "{t},{a},{b}"), ["a", "b"], ["V", "A"], 4000),
    "names above tags": (
        table(",a,b\nPoints:,8,8\nXInc:,0.25,0.25\nXUnits:,second,second\nYUnits:,Volt,Amp\nData:\n",
              "{t},{a},{b}"), ["a", "b"], ["Volt", "Amp"], 4),
    "only settings": (
        table('"TraceName","a","b"\n"VUnit","V","A"\n"SampleRate",2500,2500\n"HUnit","s","s"\n',
              ",{a},{b}"), ["a", "b"], ["V", "A"], 2500),
    "segments above": (
        table("LECROY,1,Waveform\nSegments,1,SegmentSize,8\nSegment,TrigTime,TimeSinceSegment1\n"
              "#1,24-Feb-2031 16:34:36,0\nTime,a,b\n", "{t},{a},{b}"), ["a", "b"], None, 4),
    "a rate in a comment": (table("; by sigrok\n; Samplerate: 10 MHz\na,b\n", "{a},{b}"),
                            ["a", "b"], None, 1e7),
    "a rate with a comma": (
        table("Sampling rate (kS/s);2,5\na;b\n", lambda i, a, b: f"{a};{b}".replace(".", ",")),
        ["a", "b"], None, 2500),
    "a rate among settings": (table("# gain=2, fs=51200\na,b\n", "{a},{b}"),
                              ["a", "b"], None, 51200),
    "a rate that is a step": (table("Sample Rate,200,ms\n\na,b\n", "{a},{b}"), ["a", "b"], None, 5),
    "a step among the names": (table("a,b,t0 =-6e-3, tInc = 2e-9,\n", "{a},{b},,"),
                               ["a", "b"], None, 5e8),
    "a step and a count": (table("Time interval :,2.00000uS\n\nindex,a,b\n", "{i},{a},{b}"),
                           ["a", "b"], None, 5e5),
    "a step of no known unit": (table("Interval: 10\na,b\n", "{a},{b}"), ["a", "b"], None, None),
    "a rate in thousands": (table("# Rate: 1,100 Hz\na,b\n", "{a},{b}"), ["a", "b"], None, None),
    "two rates": (table("Sample rate,100,200\n\na,b\n", "{a},{b}"), ["a", "b"], None, None),
    "another rate": (table("Heating rate: 5 Hz\na,b\n", "{a},{b}"), ["a", "b"], None, None),
    "times overrule a rate": (table("Rate: 9 Hz\ntime,a,b\n", "{t},{a},{b}"), ["a", "b"], None, 4),
    "units in cells": (table("t,a,b\n", "{t} ms,{a} V,{b}°C"), ["a", "b"], ["V", "°C"], 4000),
    "units that change": (
        table("t,a (V),b\n", lambda i, a, b: f"{i},{a * 1000:g} mV,{b} A" if i % 2
              else f"{i},{a} V,{b} A"), ["a", "b"], ["V", "A"], 1),
    "units in columns": (
        table("t,a,Unit,b,\n", lambda i, a, b: f"{i},{a * 1000:g},mV,{b},kPa" if i % 2
              else f"{i},{a},V,{b},kPa"), ["a", "b"], ["V", "kPa"], 1),
    "a meter that changes its range": (
        table("t,a,Unit,b\n", lambda i, a, b: f"{i},{a * 1000:g},mVDC,{b}" if i % 2
              else f"{i},{a},VDC,{b}"), ["a", "b"], ["VDC", None], 1),
    "names like values": (table("5V,12V\n", "{a},{b}"), ["5V", "12V"], None, None),
    "serial numbers": (
        table('"#","Time","a, °F (LGR S/N: 274)","b (S/N 20363442)"\n', "{i},{t},{a},{b}"),
        ["a (LGR S/N: 274)", "b (S/N 20363442)"], ["°F", None], 4),
    "serial numbers for units": (table("time,a,b\ns,SN204,V\n", "{t},{a},{b}"),
                                 ["a", "b"], [None, "V"], 4),
    "milliseconds apart": (
        table("Sampling,250ms\nData\nNumber,Date&Time,ms,a,b,Alarm\nNO.,Time,ms,degC,V,A1234\n",
              lambda i, a, b: f"{i + 1},2031/05/17 09:00:0{i // 4},{i % 4 * 250},{a},{b},LLLL"),
        ["a", "b"], ["degC", "V"], 4),
    "a list of channels above": (
        table("Channel,Function,Range,Gain,Offset,Test\n" + "101,DC Voltage,Auto,1,0,Off\n" * 3
              + "Scan,Time,a (C),b (VDC)\n", "{i},5/17/2031 09:00:0{i}:125,{a},{b}"),
        ["a", "b"], ["C", "VDC"], 1),
    "only units": (table("Second,Volt,Ampere\n", "{t},{a},{b}"),
                   ["Volt", "Ampere"], ["Volt", "Ampere"], 4),
    "a header like a setting": (table("Run 7\nProbe,b\n", "{a},{b}"), ["Probe", "b"], None, None),
    "a setting like a header": (table("Time,Sat May 17 09:00:00 2031\na,b\n", "{a},{b}"),
                                ["a", "b"], None, None),
    "a name too many": (table("a,b,Status\n", "{a},{b}"), ["a", "b"], None, None),
    "another such": (table("Time,UTC\na,b\n", "{a},{b}"), ["a", "b"], None, None),
    "months for names": (table("Jan 2031,Feb 2031\n", "{a},{b}"),
                         ["Jan 2031", "Feb 2031"], None, None),
    "empty events": (table("Time,a (V),b (V),Stopped,End Of File\n", "{t},{a},{b},,"),
                     ["a", "b"], ["V", "V"], 4),
}  # fmt: skip


@pytest.mark.parametrize("text, names, units, rate", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(mock, text, names, units, rate):
    np.testing.assert_allclose(read(mock, put(text))[0], [A, B], 1e-15)
    found = info("x.csv")
    assert (found["channels"], found["units"]) == (names, units or [None, None])
    assert found["rate"] == (rate and pytest.approx(rate, 1e-12))


def test_settings_beside_the_rows_name_the_channel():
    beside = ["Length,8", "Sample Interval,0.25", "Source,CH2", "Vertical Units,A", *[","] * 4]
    found = info(put(table("", lambda i, a, b: f"{beside[i]},,{i / 4},{a},")))
    assert (found["channels"], found["units"], found["rate"]) == (["CH2"], ["A"], 4)


def test_a_dash_between_spaces_is_no_sign_where_the_rows_are_alike_without(mock):
    got = read(mock, put("a b c\n1 - 3\n4 5 -\n7 - 9\n"))[0]
    np.testing.assert_array_equal(got, [[1, 4, 7], [NAN, 5, NAN], [3, NAN, 9]])


def test_a_rate_with_no_unit_is_reported():
    assert "taken as 50 Hz" in info(put(table("# fs=50\na,b\n", "{a},{b}")))["warnings"][0]


def test_the_time_in_another_unit_is_no_rival():
    found = info(put(table("Time (s),Time (ms),a\n", "{i},{i}000,{a}")))
    assert (found["rate"], found["skewed"]) == (1, False)


def test_the_settings_give_the_start(mock):
    assert times_of(mock, put("a,t0 =-1, tInc = 0.5\n7,,\n8,,\n")) == [-1, -0.5]


def test_the_longest_plot_has_the_times(mock):
    put(plots("Time", "U", "Time", "U") + "0\t1\t0\t4\n2\t2\t2\t5\n\t\t4\t6\n")
    np.testing.assert_array_equal(read(mock, "x.csv")[0], [[1, 2, NAN], [4, 5, 6]])
    assert times_of(mock, "x.csv") == [0, 2, 4]


def test_plots_with_other_times_have_none_in_common():
    found = info(put(table(plots("Time", "U", "Time", "U"), "{t}\t{a}\t{i}\t{b}")))
    assert found["skewed"] and "comes again with other values" in found["warnings"][0]


@pytest.mark.parametrize("head", ["x,y,z\n", "X (g),Y (g),Z (g)\n"])
def test_the_x_of_a_sensor_is_a_channel(mock, head):
    got, said = read(mock, put(table(head, "{t},{a},{b}")))
    assert (got[1:].tolist(), got[0, 1], said) == ([A, B], 0.25, "")


@pytest.mark.parametrize(
    "head, row, dead",
    [
        ("time,a,dead,b\n", "{t},{a},,{b}", 1),
        ("time,dead,a,b\n", "{t},#N/A,{a},{b}", 0),
        ("time,a,b,dead\n", "{t},{a},{b},", 2),
        ("time,a,b,dead\n", "{t},{a},{b},+9.90000000E+37", 2),
        ("", "{a},,{b}", 1),
    ],
)
def test_a_dead_channel_keeps_its_place(mock, head, row, dead):
    got, said = read(mock, put(table(head, row)))
    np.testing.assert_array_equal(got, np.insert([A, B], dead, NAN, 0))
    assert "8 empty cells" in said


@pytest.mark.parametrize(
    "cell",
    [
        "9.9E37",
        "-9.90000000E+37",
        "9.91e37",
        "9.9000003e37",
        "OL",
        "+++++++",
        "BURNOUT",
        "Over Range",
    ],
)
def test_an_overload_is_nan(mock, cell):
    got, said = read(mock, put(table("t,a,b\n", "{t},{a},{b}").replace("-3.5", cell)))
    np.testing.assert_array_equal(got, [[*A[:3], NAN, *A[4:]], B])
    assert "overload, read as NaN, in line 5" in said


SUMS = f"{sum(A):.3f},{sum(B)}\n"


@pytest.mark.parametrize(
    "head, row, foot",
    [
        ("a,b\n", "{a},{b}", SUMS),
        ("a,b\n", "{a},{b}", f"\n{SUMS}0.727,7.719\n\n\n"),
        ("time,a,b\n", "{t},{a},{b}", f",{SUMS}"),
        ("time,a,b\n", "{t},{a},{b}", f"7,{SUMS}"),
        ("time,a,b\n", "13:00:0{i},{a},{b}", f",{SUMS}"),
        ("time,a,b\n", "{t},{a},{b}", f"2,{SUMS}"),
        (",a,b\n", "{i},{a},{b}", f"8,{SUMS}"),
        ("part,a,b\n", "p{i},{a},{b}", "Mean,0.7,7.7\n"),
    ],
)
def test_a_row_of_sums_is_no_sample(mock, head, row, foot):
    got, said = read(mock, put(table(head, row, foot)))
    assert got.tolist() == [A, B]
    assert re.search("line 1[01] .* so the data ends there", said)


@pytest.mark.parametrize(
    "columns",
    [
        [[4, -9, 7, 1, -6, 5], [-8, 3, 9, -7, 2, 4]],
        [[4.25, -9.5, 7.125, 1.5, -6.25, 5.5]],
        [[20.1, 20.2], [7, 9]],
        [[0, 0, 0], [3, 8, 4], [1.5, 2.5, 0.75]],
    ],
    ids=["small", "many digits", "two rows", "beside zeros"],
)
def test_sums_need_neither_be_large_nor_of_many_rows(mock, columns):
    rows = [["a", "b", "c"][: len(columns)], *zip(*columns, strict=True), map(sum, columns)]
    got, said = read(mock, put("".join(",".join(map(str, row)) + "\n" for row in rows)))
    assert got.tolist() == columns
    assert f"line {len(rows)} of 'x.csv' has the sums" in said


@pytest.mark.parametrize(
    "column",
    [
        [1.234, 2.468, 3.702],
        [0, 0, 0, 0, 0, 0, 5.001, 5.002],
        [2**i for i in range(22)],
        [0, 1.234, 0, -1.234, 0, 1.234, 0, -1.234, 0],
        [1, -1, 0.5, -0.5, 1.234e-6, 1.234e-6],
    ],
    ids=["ramp", "step", "doubling", "whole periods", "decay"],
)
def test_a_signal_that_adds_up_by_its_nature_is_kept(mock, column):
    got, said = read(mock, put("a,b\n" + "".join(f"{x},{-2 * x}\n" for x in column)))
    assert (got[0].tolist(), said) == (column, "")


def test_a_row_that_only_looks_like_sums_is_kept(mock):
    assert read(mock, put("a\n0\n0\n1\n0\n0\n0\n1\n"))[0].shape == (1, 7)
    assert read(mock, put("a\n0\n1\n0\n1\n0\n1\n3\n"))[0].shape == (1, 7)
    assert read(mock, put("a,b\n1,10\n3,30\n4,40\n2,20\n"))[0].shape == (2, 4)
    assert read(mock, put("t,a,b\n0,1,10\n1,3,30\n2,4,40\n"))[0].shape == (2, 3)
    assert read(mock, put(table("a,b\n", "{a},{b}", SUMS)), "time: none")[0].shape == (2, 9)


@pytest.mark.parametrize("number", ["", "{i},"])
@pytest.mark.parametrize("place", [0, 1, 2, 8])
def test_an_event_between_samples_costs_neither_a_reading_nor_the_rate(mock, number, place):
    head = "#," * bool(number) + "Date,a,b,Event\n"
    lines = table("", number + "2031-05-17 09:1{i}:00,{a},{b},").splitlines(keepends=True)
    lines.insert(place, number.format(i=place) + f"2031-05-17 09:{9 + place}:20, , ,Logged\n")
    got, said = read(mock, put(head + "".join(lines)))
    assert got.tolist() == [A, B]
    assert f"line {place + 2} of 'x.csv' has 'Logged' and no reading" in said
    assert info("x.csv")["rate"] == MINUTELY


def test_an_event_in_place_of_a_sample_is_nan(mock):
    put("Date,a,Event\n09:00:00,1,\n09:00:01,,Logged\n09:00:02,3,\n09:00:03,4,\n")
    np.testing.assert_array_equal(read(mock, "x.csv")[0], [[1, NAN, 3, 4]])


def dated(form, start, step=60, title="Timestamp"):
    def row(i, a, b):
        moment = start + timedelta(seconds=i * step)
        return f"{form(moment) if callable(form) else moment.strftime(form)},{a},{b}"

    return put(table(f"{title},a,b\n", row))


def days(moment):
    return (moment - datetime(1899, 12, 30)) / timedelta(days=1)


FORMS = [
    "%d.%m.%Y %H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%-m/%-d/%y %-I:%M %p",
    "%d-%m-%Y %H:%M:%S.%f", "%d.%m.%y %H:%M", "%y/%m/%d %H:%M:%S", "%Y.%m.%d  %H:%M:%S",
    "%d-%b-%Y %H:%M:%S", "%d-%b-%y %H:%M", "%d %B %Y %H:%M", '"%b %d, %Y %I:%M:%S %p"',
    "%m/%d/%Y %H:%M:%S:000", "%Y-%m-%d %H:%M:%S UTC", "%I:%M:%S.000 %p %m/%d/%Y", "%H:%M %d.%m.%Y",
    "%Y%m%d%H%M%S", "%Y%m%d%H%M", "%Y%m%dT%H%M%S", "%Y%m%d_%H%M%S", "%Y%m%d %H:%M:%S",
    "%Y-%m-%d_%H-%M-%S", "%d.%m.%Y %H.%M.%S", "%a %b %e %H:%M:%S %Y", '"%A, %B %d, %Y %I:%M %p"',
    '"%a, %d %b %Y %H:%M:%S GMT"',
]  # fmt: skip


@pytest.mark.parametrize("day", [3, 17])
@pytest.mark.parametrize("form", FORMS)
def test_dates_past_midnight(form, day):
    found = info(dated(form, datetime(2031, 5, day, 23, 57)))
    assert (found["rate"], found["pauses"], found["channels"]) == (MINUTELY, 0, ["a", "b"])
    assert (found["start"], found["warnings"]) == (f"2031-05-{day:02}T23:57:00Z", [])


@pytest.mark.parametrize(
    "title, form",
    [
        ("Date,Time", "%d/%m/%Y,%H:%M"),
        ("Date,Time", "%Y%m%d,%H:%M"),
        ("Date,Time", "%Y%m%d,%H%M%S"),
        ("Time,Date", "%I:%M:%S %p,%m/%d/%Y"),
        ("Date,Time", lambda moment: f"{days(moment) // 1:.0f},{days(moment) % 1:.9f}"),
        ("Date,Time", lambda moment: f"{days(moment) // 1:.0f},{moment:%H:%M:%S}"),
        ("Date", lambda moment: f"{days(moment):.9f}"),
        ("Time", lambda moment: f"{days(moment):.9f}"),
        ("t (days)", lambda moment: f"{days(moment):.9f}"),
        ('"Date Time, GMT-07:00"', lambda moment: str(moment - timedelta(hours=7))),
    ],
)
def test_dates_in_two_columns_or_as_numbers(title, form):
    found = info(dated(form, datetime(2031, 5, 17, 23, 57), title=title))
    assert (found["rate"], found["channels"]) == (MINUTELY, ["a", "b"])
    assert found["start"] == "2031-05-17T23:57:00Z"


@pytest.mark.parametrize(
    "step, rate, taken", [(0.01, 100, "seconds"), (1, 1, "seconds"), (0.0137, None, "neither")]
)
def test_seconds_that_could_be_days(step, rate, taken):
    found = info(put(table("Time,a,b\n", lambda i, a, b: f"{46085.5 + i * step:.4f},{a},{b}")))
    assert (found["rate"], found["start"]) == (rate, None)
    assert f"taken as {taken}" in found["warnings"][0]


@pytest.mark.parametrize("rate", [128, 256])
def test_seconds_of_the_day_at_a_power_of_two(rate):
    assert info(put(table("Time,a\n", lambda i, a, b: f"{43200 + i / rate},{a}")))["rate"] == rate


def test_pm_between_spaces():
    assert info(put(table("", "5/17/2031 1:00:0{i} PM {a}")))["start"] == "2031-05-17T13:00:00Z"


def test_the_order_is_asked_for_only_where_the_steps_depend_on_it(mock):
    dated("%d/%m/%Y", datetime(2031, 5, 1), 86400)
    assert re.search("line 2 .*'01/05/2031'.*'date_order'", refusal("x.csv", status=2))
    assert times_of(mock, "x.csv", "date_order: dmy")[1] == 86400
    assert times_of(mock, "x.csv", "date_order: mdy")[1] == pytest.approx(31 * 86400, 0.02)

    found = info(dated("%d/%m/%Y %H:%M", datetime(2031, 5, 1, 9)))
    assert (found["rate"], found["start"]) == (MINUTELY, None)
    assert "'date_order'" in found["warnings"][0]
    got = copied(mock, "x.csv", "date_order: dmy", "time: utc")
    assert got["timestamp"][0].startswith("2031-05-01T09")
    assert times_of(mock, dated("%d.%m.%Y", datetime(2031, 5, 1), 86400))[1] == 86400


@pytest.mark.parametrize(
    "title, form, step, first",
    [
        ("Time", "%I:%M:%S %p", 60, 86220),
        ("Time", "%H:%M", 60, 86220),
        ("Time", "%M:%S.0", 30, 3420),
        ("Time (mm:ss)", "%M:%S", 30, 3420),
    ],
)
def test_a_clock_with_no_date_goes_round(mock, title, form, step, first):
    dated(form, datetime(2031, 5, 17, 23, 57), step, title)
    assert times_of(mock, "x.csv") == [first + i * step for i in range(8)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16be", "shift_jis"])
def test_an_encoding(mock, encoding):
    put(("t,T (°C)\n" + "".join(f"{i},{-i}\n" for i in range(9000))).encode(encoding))
    got = copied(mock, "x.csv", f"encoding: {encoding}")
    assert got["T (°C)"][1:] == [str(-i) for i in range(1, 9000)]
    found = json.loads(call("info", "x.csv", "--json", "--encoding", encoding).stdout)
    assert (found["units"], found["read"]["encoding"]) == (["°C"], encoding)


def test_bytes_that_are_not_utf_8_matter_only_where_they_are_used(mock):
    put("# März\nt,a,T (°C)\n0,1,2\n1,3,4\n".encode("cp1252"))
    assert "'encoding'" in read(mock, "x.csv")[1]
    assert read(mock, "x.csv", "channels: a")[1] == ""


@pytest.mark.parametrize("head", ["T [µs],a,b\n", "Time (µs),a,b\n", "Time,a,b\nµs,V,V\n"])
def test_an_unreadable_unit_of_time_asks_for_the_encoding(mock, head):
    found = info(put(table(head, "{i},{a},{b}").encode("cp1252")))
    assert found["rate"] is None and "'encoding'" in found["warnings"][0]
    assert times_of(mock, "x.csv", "encoding: cp1252")[1] == 1e-6


@pytest.mark.parametrize("header", ["TIME,CH1,CH2", "\nTIME,CH1"])
def test_the_settings_of_a_table_with_no_rows_are_not_its_data(header):
    path = put(f"Model,MSO\nSample Interval,1e-6\nRecord Length,0\n{header}\n")
    assert "no rows of numbers" in refusal(path, status=1)
