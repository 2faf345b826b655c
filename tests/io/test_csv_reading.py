import json
import math
import random
import re
from decimal import Decimal, localcontext
from pathlib import Path

import numpy as np
import pytest
from tables import copy_graph, info, put, read, refusal

from driver import call, load, noise, save, save_graph

NAN = math.nan
ROWS = "0,1.5,-2\n0.5,2.5,4\n1,3.5,8\n"
CLEAN = "time,a,b\n" + ROWS
VALUES = [[1.5, 2.5, 3.5], [-2, 4, 8]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def rows(pattern, times=("0", "0.5", "1")):
    samples = zip(times, *VALUES, strict=True)
    return "".join(pattern.format(t=t, a=a, b=b) + "\n" for t, a, b in samples)


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "German": "\ufeff" + GERMAN.replace("\n", "\r\n"),
    "declared": "sep=~\n" + CLEAN.replace(",", "~"),
    "bars": CLEAN.replace(",", " | "),
    "quoted": '"time","a","b"\n' + rows('"{t}","{a}","{b}"'),
    "quoted commas": 'time,a,b\n0,"1,5",-2\n"0,5","2,5",4\n1,"3,5",8\n',
    "trailing separators": CLEAN.replace("\n", ",,\n") + ",,,,\n",
    "empty column": ",time,,a,b\n" + rows(",{t},,{a},{b}"),
    "empty rows": "\n\ntime,a,b\n\n" + ROWS.replace("\n", "\n,,\n\n"),
    "aligned": "  time (s)    a    b\n  -------- ---- ----\n" + rows("  {t:>8} {a:>4} {b:>4}"),
    "aligned phrases": "Elapsed time   a   b\n" + rows("{t}   {a}   {b}"),
    "savetxt": "# time a b\n" + rows("{t} {a:.18e} {b:.18e}"),
    "comments": "% run 7, 3 V\n% time, a, b\n" + ROWS.replace("\n", "\n# 1,2,3\n", 1),
    "a remark below the header": "time,a,b\n# heater off, fan on, lid shut\n# again\n" + ROWS,
    "a remark below units": "time,a,b\ns,V,V\n# heater off, fan on, lid shut\n" + ROWS,
    "a remark below a commented header": "# time a b\n# heater is off\n" + rows("{t} {a} {b}"),
    "rules of hashes": "########\n" + CLEAN + "########,,\n",
    "TOA5": '"TOA5","mast","CR6"\n"TIMESTAMP","a","b"\n"TS","RN","furlong"\n"","Smp","Avg"\n'
    + rows('"2031-05-17 13:00:0{t}",{a},{b}'),
    "a unit alone": "in ms,a,b\n" + rows("{t},{a},{b}", (0, 500, 1000)),
    "a unit after a comma": "t, ms;a;b\n" + rows("{t};{a};{b}", (0, 500, 1000)),
    "title": 'The 5" disk, again,\n"Unclosed\n' + CLEAN,
    "padded title": "Run 7,,\n,,\n" + CLEAN,
    "settings": "Rate,2\nGain,1,1\nPoints,3\n2031-05-17 13:00\n7\n" + CLEAN,
    "long preamble": "Gain,1.25,1.75\n" * 900 + CLEAN,
    "preamble with commas": "Rate, 2000.5, 1000.25, 3000.125\n" * 9 + GERMAN,
    "units": "Time,a,b\n(ms),(V),(mV)\n\n" + rows("{t},{a},{b}", (0, 500, 1000)),
    "units of no known kind": "t,a,b\ns,furlong,stone\n" + ROWS,
    "units and remarks": "time,a,b\ns,V,V\n,Avg,Max\n" + ROWS,
    "dashes for units": "time,a,b\n-,-,-\n" + ROWS,
    "microseconds": "t/µs,a,b\n" + rows("{t},{a},{b}", (0, 5e5, 1e6)),
    "nanoseconds": "time_ns,a,b\n" + rows("{t},{a},{b}", (0, 5e8, 1e9)),
    "in words": "Time in ms,a,b\n" + rows("{t},{a},{b}", (0, 500, 1000)),
    "time last": "a,b,time\n" + rows("{a},{b},{t}"),
    "time repeated": "Time,a,Time,b\n" + rows("{t},{a},{t},{b}"),
    "sequence": "X,a,b,Start,Increment,\nSequence,V,V,-1,0.5\n" + rows("{t},{a},{b},", range(3)),
    "ISO dates": "when,a,b\n" + rows("{t},{a},{b}", (
        "2032-02-29T23:59:59.5Z", "2032-03-01 00:00", "2032-03-01T01:00:00.5+01:00")),
    "midnight": "Time,a,b\n" + rows("{t},{a},{b}", ("23:59:59.5", "0:00:00", "00:00:00.500")),
}  # fmt: skip


@pytest.mark.parametrize("text", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_table_as_people_save_it(mock, text):
    got, said = read(mock, put(text))
    assert (got.tolist(), said) == (VALUES, "")
    found = info("x.csv")
    assert (found["channels"], found["rate"]) == (["a", "b"], 2)


REMARKED = {
    "no header": (ROWS, "'time: 0' says that it is in seconds", None),
    "settings beside": (
        "Length,3,,0,1.5,-2,\nGain,5,,0.5,2.5,4,\n,,,1,3.5,8,\n", "rises in even steps", None),
    "pandas": (",time,a,b\n0,0,1.5,-2\n1,0.5,2.5,4\n2,1,3.5,8\n", "index", 2),
    "pandas without names": (",0,1\n" + rows("{t},{a},{b}", range(3)), "index", None),
    "R": ('"","a","b"\n' + rows('"{t}",{a},{b}', (1, 2, 7)), "index", None),
    "text": ("time,a,state,b\n" + rows('{t},{a},"on,\nor off",{b}'), "column 'state'", 2),
    "labels": ("Gain,1,1\nname,a,b\n" + rows("{t},{a},{b}", "uvw"), "column 'name'", None),
    "remarks": ("time,a,b,Note\n0,1.5,-2\n0.5,2.5,4,7\n1,3.5,8,hot\n", "'hot'", 2),
    "no such day": ("date;a;b\n" + rows("30.02.2031 13:00;{a};{b}"), "column 'date'", None),
    "dates in words": ("day,a,b\n" + rows("17 May 20310 13:00,{a},{b}"), "column 'day'", None),
    "the same by tabs": ("day\ta\tb\n" + rows("17 Mai 2031\t{a}\t{b}"), "column 'day'", None),
    "more words than columns": ("Clock and probes A B\n" + rows("{t} {a} {b}"), "5 names", None),
    "footer": (CLEAN + "\nMean,2.5,3.3\nEnd\n", "line 6 of 'x.csv' has 'Mean', so the data", 2),
    "zeros after a crash": (CLEAN + "\0" * 99, "line 5 of 'x.csv' has", 2),
    "cut between cells": (CLEAN + "1.5,4.", "line 5 of 'x.csv' is cut off", 2),
    "cut in a number": (CLEAN + "1.5,4.5,1e-", "line 5 of 'x.csv' is cut off", 2),
    "cut in quotes": (CLEAN + '1.5,4.5,"16', "line 5 of 'x.csv' is cut off", 2),
    "numbers above": ("x,y,z\n7,8,9\n" + CLEAN, "line 2 of 'x.csv' has numbers", 2),
    "numbers below the names": ("time,a,b\nGain,1,1\n" + ROWS, "line 2 of 'x.csv' has numbers", 2),
    "unknown unit": ("time (ticks),a,b\n" + ROWS, "set 'rate'", None),
    "a time that did not fit": (CLEAN.replace("0.5,", "########,"), "no value in line 3", 2),
    "a name like a comment": ("n,a,b\nu,1.5,-2\n#1,7,7\nv,2.5,4\nw,3.5,8\n", "'#1' in", None),
    "the same first": ("n,a,b\n#1,7,7\n" + rows("{t},{a},{b}", "uvw"), "'#1' in double", None),
    "two headers": ("a,b\n# on, off\n" + rows("{a},{b}"), "lines 1 and 2", None),
    "a first row of text": ("a,b\nERR,ERR\n" + rows("{a},{b}"), "lines 1 and 2", None),
    "time or temperature": ("T,a,b\n" + ROWS, "'time: T' says", None),
    "milliseconds since 1970": ("timestamp,a,b\n" + rows("{t},{a},{b}", range(
        1936789200000, 1936789201001, 500)), "as milliseconds since 1970", 2),
}  # fmt: skip


@pytest.mark.parametrize("text, remark, rate", REMARKED.values(), ids=REMARKED)
def test_what_is_guessed_or_left_out_is_said(mock, text, remark, rate):
    got, said = read(mock, put(text))
    assert got.tolist() == VALUES
    assert remark in said
    assert info("x.csv")["rate"] == rate


@pytest.mark.parametrize(
    "text, keys, want",
    [
        ("x,y\n3,1.5\n1,2\n2,3\n", "", [[3, 1, 2], [1.5, 2, 3]]),
        ("T (K),y\n1,1.5\n2,2\n", "", [[1, 2], [1.5, 2]]),
        ("1,7.5\n2,8\n4,9\n", "", [[1, 2, 4], [7.5, 8, 9]]),
        ("time\n1\n2\n", "", [[1, 2]]),
        ("U\n1,5\n2\n-3,25\n", "", [[1.5, 2, -3.25]]),
        ("a,b\n1,234\n2,345\n", "", [[1, 2], [234, 345]]),
        ("G (mS),y\n1,1.5\n2,2\n", "", [[1, 2], [1.5, 2]]),
        ("100,200,300\n", "", [[100], [200], [300]]),
        ("1,234\n2,5\n", 'decimal: ","', [[1.234, 2.5]]),
        ("1,234\n2,5\n", 'separator: ","', [[1, 2], [234, 5]]),
        ("a;b\n1,234;7\n", 'decimal: "."', [[1234], [7]]),
        ("a;b\n1,234;7\n", "decimal: comma", [[1.234], [7]]),
        ('a,b\n"1,234","1,234,567.5"\n', "", [[1234], [1234567.5]]),
        ("a;b\n1.234;1.234,5\n", "", [[1234], [1234.5]]),
        ("a;b\n1\u00a0234,5;\u22121\u202f000\n", "", [[1234.5], [-1000]]),
        ("a\tb\n1 234\t1'000.5\n", "", [[1234], [1000.5]]),
        ("a;b\n" + "1;2\n" * 30000 + "1,234;2,5\n", "",
         [[1] * 30000 + [1.234], [2] * 30000 + [2.5]]),
        ("a\nNaN\n-INF\n+Infinity\n1.#INF\n-1.#IND\n1D2\n.5\n5.\n", "",
         [[NAN, -math.inf, math.inf, math.inf, NAN, 100, 0.5, 5]]),
        ("U\n1,5\n2,05\n", "", [[1.5, 2.05]]),
        ("a\n1\n\n2\n\n3\n\n", "", [[1, 2, 3]]),
        ("a\n1\n2\n\n3\n", "time: none", [[1, 2, 3]]),
        ("0,1,2\n7.5,8,9\n", "time: none", [[0, 7.5], [1, 8], [2, 9]]),
        ("0,1\n1,0.5\n2,0.25\n", "", [[1, 0.5, 0.25]]),
        (CLEAN, "time: none", [[0, 0.5, 1], *VALUES]),
        (CLEAN, "time: A", [[0, 0.5, 1], VALUES[1]]),
        (CLEAN, "time: 2", [[0, 0.5, 1], VALUES[0]]),
        (CLEAN, "channels: [b, 0, b]", [VALUES[1], VALUES[0], VALUES[1]]),
        (CLEAN.replace("2.5", "OVER"), "channels: b", VALUES[1:]),
        (CLEAN + CLEAN, "skip: 4", VALUES),
        (CLEAN.replace(",", ":"), 'separator: ":"', VALUES),
    ],
    ids=range(30),
)  # fmt: skip
def test_values(mock, text, keys, want):
    np.testing.assert_array_equal(read(mock, put(text), keys)[0], want)


@pytest.mark.parametrize(
    "text, want, remark",
    [
        ("t,a,b\n0,,1\n1,2,\n2,3,4\n", [[NAN, 2, 3], [1, NAN, 4]], "2 empty cells"),
        ("t,a,b\n0,1,2\n1,3\n2,4,5\n", [[1, 3, 4], [2, NAN, 5]], "line 3, column 'b'"),
        ("a,b\nNA,NA\n#N/A,2\n3,#DIV/0!\n", [[NAN, NAN, 3], [NAN, 2, NAN]], "first in line 2"),
        ("a,b\n12,7\n,9\n11,250\n", [[12, NAN, 11], [7, 9, 250]], "line 3, column 'a'"),
        ("a,b\n12,\n,9\n", [[12, NAN], [NAN, 9]], "2 empty cells"),
        ("a,b\n#####,1\n2,#####\n", [[NAN, 2], [1, NAN]], "2 empty cells"),
        ('a\n1\n""\n3\n', [[1, NAN, 3]], "1 empty cell"),
    ],
)
def test_an_empty_cell_is_nan(mock, text, want, remark):
    got, said = read(mock, put(text))
    np.testing.assert_array_equal(got, want)
    assert remark in said


LONG = "t,a\n" + "".join(f"{i},1.5\n" for i in range(3000))
REFUSED = {
    "two numbers or one": ("1,234\n2,345\n", "", "line 1 .* two numbers or one.*'decimal"),
    "thousands or decimals": ("t;a\n0;1,234\n1;2,345\n", "", "line 2 .*'1,234'.*'decimal'"),
    "the same in quotes": ('t,a\n0.5,"1,234"\n', "", "line 2 .*'1,234'.*'decimal'"),
    "a point among commas": ("t;a\n0,5;1.234\n", "", "point could mark"),
    "a point among semicolons": ("a;b\n987;5\n1.234;5\n", "", "line 3 .*'1.234'.*'decimal'"),
    "a title or a name": ("U\n1,5\n2,25\n", "", "line 2 .* two numbers or one"),
    "numbered columns": ("0,1,2\n7.5,8,9\n", "", "line 1 .*'skip: 1'.*'time: none'"),
    "an empty row and no time": ("a,b\n1,2\n,\n2,4\n3,8\n", "", "line 3 .*'time: none'"),
    "a last row with no time": (CLEAN + ",7.5,11\n", "", "line 5 .* no value in column 'time'"),
    "no time among uneven ones": ("t,a\n0,1\nnan,2\n1,3\n9,4\n", "", "line 3 .* no value"),
    "both marks": ("t;a\n0.5;1,5\n", "", "line 2 .*'1,5'.*'decimal'"),
    "commas for both": ("t,a\n0,5,1,5\n", "", "2 names.*4 columns"),
    "text": (CLEAN.replace("2.5", "OVER"), "", "line 3 .*'OVER' in column 'a'.*'channels'"),
    "text in the first row": (CLEAN.replace("1.5", "OVER"), "", "line 2 .*'OVER'"),
    "text in the first dated row": ("t,a\n13:00:00,ERR\n13:00:01,2\n", "", "line 2 .*'ERR'"),
    "text for a time": (CLEAN.replace("0.5", "oops"), "", "line 3 .*'oops'"),
    "text far down": (LONG + "pause\n3000,1\n", "", "line 3002 .*'pause'.*line 3003"),
    "text in a lone column": ("a\n1\nERR\n3\n4\n", "", "line 3 .*'ERR'"),
    "a row of text": ("t,a\n0,1\nERR,ERR\n2,3\n3,4\n", "", "line 3 .*'ERR'"),
    "a header again": (CLEAN + CLEAN, "", "line 5 .*'skip: 4'"),
    "a header again soon": ("t,a\n0,1\n" + LONG, "", "line 3 .*'skip: 2'"),
    "a long row": (LONG + "1,2,3\n", "", "line 3002 .* 3 cells"),
    "a short row": ("1.5,2\n3\n4,5\n", "", "line 2 .* 1 cell"),
    "a gap between spaces": ("a b c\n1 2 3\n4   6\n", "", "line 3 .* 2 cells"),
    "unlike units": ("a,b\n1 V,2 V\n1 V,2 mA\n", "", "line 3 .* column 'b' to 'mA'"),
    "a unit or a prefix": ("t,a\n0,0\n1,20m\n", "", "line 3 .*'20m'"),
    "a unit that starts": ("t,a\n0,1.5\n1,20 m\n", "", "line 3 .* column 'a' to 'm'"),
    "a unit that stops": ("t,a\n0,20 m\n1,1.5\n", "", "line 3 .* unit of column 'a'"),
    "only a header": ("time,a\n", "", "no rows of numbers"),
    "only settings": ("Rate,2\ntime,a\n", "", "no rows of numbers"),
    "an endless preamble": ("text\n" * 3000 + CLEAN, "", "'skip'"),
    "empty": ("", "", "is empty"),
    "UTF-16": (CLEAN.encode("utf-16"), "", "not UTF-8.*'encoding'.*utf-16"),
    "UTF-16 unmarked": (CLEAN.encode("utf-16-le"), "", "'encoding'"),
    "an unknown encoding": (CLEAN, "encoding: klingon", "'encoding' is 'klingon'"),
    "the wrong encoding": ("µ" + CLEAN, "encoding: ascii", "byte 0 of 'x.csv' .*'encoding'"),
    "skip": (CLEAN, "skip: 9", "only 4 lines"),
    "separator": (CLEAN, "separator: e", "'separator' is 'e'"),
    "decimal": (CLEAN, "decimal: x", "'decimal' is 'x'"),
    "the wrong decimal": (GERMAN, 'decimal: "."', "'decimal'"),
    "time": (CLEAN, "time: 3", "no such column"),
    "channels": (CLEAN, "channels: c", "no channel 'c'.*'a', 'b'"),
}


@pytest.mark.parametrize("text, keys, message", REFUSED.values(), ids=REFUSED)
def test_refusals_name_the_place_and_the_key(text, keys, message):
    assert re.search(message, refusal(put(text), keys))


def test_an_endless_line_is_refused():
    with Path(put("1")).open("ab") as file:
        file.write(b"\n")
        file.truncate(1 << 30)
    assert "line 2 of 'x.csv' is longer than 64 MiB" in refusal("x.csv")


@pytest.mark.parametrize(
    "header, names, units",
    [
        ("x-axis,1,2\nsecond,Volt,Volt\n", ["1", "2"], ["Volt", "Volt"]),
        ("t,U (V),I [mA]\n", ["U", "I"], ["V", "mA"]),
        ("t,Flow in (L/min),S ((deg F)^2/Hz)\n", ["Flow in", "S"], ["L/min", "(deg F)^2/Hz"]),
        ("t,T (inlet),gain [-]\n", ["T (inlet)", "gain"], [None, None]),
        ("t,Phase (A),Phase (B)\n", ["Phase (A)", "Phase (B)"], [None, None]),
        ("t,Phase (A),U (Volt)\ns,V,V\n", ["Phase (A)", "U"], ["V", "V"]),
        ('"t","T (left)","T (right)"\n', ["T (left)", "T (right)"], [None, None]),
        ("Vertical Units,V,A\nLabel,,\nTIME,CH1,CH2\n", ["CH1", "CH2"], ["V", "A"]),
        (
            "Vertical Units,CH1:V,CH2:A\nSource,CH1,CH2\nSecond,Volt,Volt\n",
            ["CH1", "CH2"],
            ["V", "A"],
        ),
        ("time,V(out),I(mA)\n", ["V(out)", "I"], [None, "mA"]),
        ('in s,C1 in V,"v, m/s"\n', ["C1", "v"], ["V", "m/s"]),
        ("Channel,A,B\nGain,1,1\nTime,U (V),U (V)\n", ["A", "B"], ["V", "V"]),
        ("t,\xb0\x01,\xed\xa0\x80 (\xb5V)\n", ["��", "���"], [None, "�V"]),
    ],
)
def test_names_and_units(header, names, units):
    found = info(put((header + ROWS).encode("latin-1")))
    assert (found["channels"], found["units"]) == (names, units)


@pytest.mark.parametrize("wanted", ["Force (N)", "Force", "U in V", "U"])
def test_a_channel_is_picked_with_or_without_its_unit(mock, wanted):
    got, _ = read(mock, put("t,Force (N),U in V\n" + ROWS), f"channels: ['{wanted}']")
    assert got.tolist() == [VALUES[wanted[0] == "U"]]


def hard_numbers(rng):
    """Doubles in the usual notations, and digits at and beside the middle between two doubles."""
    for x in np.frombuffer(rng.randbytes(8 * 3000)):
        for y in (x, math.ldexp(math.frexp(x)[0], rng.randrange(-70, 70))):
            if math.isfinite(y):
                middle = (Decimal(y) + Decimal(math.nextafter(y, 0))) / 2
                yield from (repr(float(y)), f"{y:.18e}", f"{y:.7g}", f"{middle:.18e}")
                if rng.random() < 0.1:
                    yield from (
                        f"{middle:f}",
                        f"{middle.next_plus():e}",
                        f"{middle.next_minus():e}",
                    )
    yield from ("9007199254740993", "18446744073709551617", "1e23", "-0", "2.47e-324", "2.48e-324")
    yield from ("1e309", "1e-99999999999999999999", "0e999", "0." + "0" * 400 + "1e401")


@pytest.mark.parametrize("text_column", ["", ";text"], ids=["plain rows", "split rows"])
def test_numbers_are_rounded_correctly(mock, text_column):
    with localcontext() as context:
        context.prec = 1200
        texts = list(hard_numbers(random.Random(0)))
    lines = "".join(f"{text}{text_column}\n" for text in ["a", *texts])
    got, _ = read(mock, put(lines))
    assert got.tobytes() == np.array([float(text) for text in texts]).tobytes()


def in_random_dialect(rng, times, x):
    separator = rng.choice([",", ";", "\t", " ", "|"])
    quote = rng.choice(["", "", '"'])
    decimal = rng.choice(".,") if quote or separator != "," else "."
    pad = rng.choice(["", " "])
    end = rng.choice(["", separator]) + rng.choice(["\n", "\r\n", "\r"])

    def line(cells):
        return (separator + pad).join(f"{quote}{cell}{quote}" for cell in cells) + end

    def number(value):
        return rng.choice(notations).format(value).replace(".", decimal)

    notations = rng.sample(["{:.3f}", "{:g}", "{:+.6E}"], rng.choice([1, 3]))
    settings = [["Run 7, µ-probe"], [], ["Rate", number(8.0)], ["Gain", *map(number, x[:, 0])]]
    text = rng.choice(["", "\ufeff"]) + "".join(
        map(line, rng.choices(settings, k=rng.randrange(6)))
    )
    text += line([rng.choice(["time", "TIME", "t", "Time(s)"]), *(f"c{i}" for i in range(len(x)))])
    text += rng.choice(["", line(["s", *"V" * len(x)])])
    for row in np.c_[times, x.T]:
        text += line(map(number, row)) + (end if rng.random() < 0.1 else "")
    return rng.choice([text, text.rstrip("\r\n")]), decimal


@pytest.mark.parametrize("seed", range(50))
def test_any_dialect_gives_the_same_array_or_names_the_key(mock, seed):
    rng = random.Random(seed)
    shape = (rng.randint(1, 4), rng.choice([2, 3, 20]))
    x = np.random.default_rng(seed).integers(-9999, 9999, shape) / rng.choice([1, 10, 1000])
    times = rng.choice([0, 1]) + np.arange(shape[1]) / 8
    text, decimal = in_random_dialect(rng, times, x)
    done = call("run", save_graph(copy_graph(put(text))), "--device", mock.device, status=None)
    if done.returncode:
        assert "could mark decimals or thousands; set 'decimal'" in done.stderr, text
        mock.run(copy_graph("x.csv", f'decimal: "{decimal}"'))
    assert load().tolist() == x.tolist(), text
    assert "warning" not in done.stderr, text


@pytest.mark.parametrize("seed", range(30))
def test_two_columns_of_counts_with_gaps_stay_two(mock, seed):
    rng = random.Random(seed)
    cells = [[rng.choice(["", 7, 12, 250, -3]) for _ in "ab"] for _ in range(rng.choice([1, 9]))]
    cells = [row for row in cells if row != ["", ""]] + [[5, 6]]
    got, _ = read(mock, put("a,b\n" + "".join(f"{a},{b}\n" for a, b in cells)))
    np.testing.assert_array_equal(got.T, [[cell or NAN for cell in row] for row in cells])


@pytest.mark.parametrize("path", ["x.csv", "x.TSV"])
@pytest.mark.parametrize("dtype", ["f64", "c128"])
@pytest.mark.parametrize("axis", ["", "rate: 44100", "rate: 0.3, unit: Hz", "rate: 4, unit: mm"])
def test_what_is_written_reads_back_unchanged(mock, path, dtype, axis):
    names = ["1", "=1+1", "'-x", 'a,"b"\t;', "two\nlines", " µV "]
    save(x=(x := noise((len(names), 50), dtype)))
    mock.run(f"""
        x: {{type: Read, path: x.npy}}
        named: {{type: Label, in: x, channels: {json.dumps(names)}, {axis}}}
        write: {{type: Write, in: named, path: {path}}}""")
    got, said = read(mock, path)
    assert (got.tobytes(), said) == (x.tobytes(), "")
    assert info(path)["channels"] == names
    mock.run(f"x: {{type: Read, path: {path}}}\nw: {{type: Write, in: x, path: again-{path}}}")
    assert Path(f"again-{path}").read_text() == Path(path).read_text()
    assert ('"\t"' in Path(path).read_text()) == (path == "x.TSV")


def test_a_stack_reads_back_joined(mock):
    put('"iteration","time (s)","value"\n0,0,5\n0,0.1,6\n1,0.2,7\n1,0.3,8\n')
    assert read(mock, "x.csv")[0].tolist() == [[5, 6, 7, 8]]
    assert info("x.csv")["rate"] == 10


def test_quoted_names_may_be_numbers():
    assert info(put('"1","2"\n3,4\n'))["channels"] == ["1", "2"]


def test_blocks_with_overlap_past_a_full_index(lw):
    x = np.arange(600_000)
    put("a;b\n" + "".join(f"{i};{-i}\n" if i % 999 else f"# c\n{i};\t{-i}\n" for i in x))
    got, _ = read(lw, "x.csv", "block: 70000, overlap: 7777, channels: [b, a]")
    want = np.lib.stride_tricks.sliding_window_view([-x, x], 70000, -1)[:, :: 70000 - 7777]
    np.testing.assert_array_equal(got, want.swapaxes(0, 1))


def test_frames_and_a_pipe(mock):
    mock.run(copy_graph('"-"', "format: csv, frames: 1"), stdin=CLEAN.encode())
    assert load()[:, 0].tolist() == VALUES
