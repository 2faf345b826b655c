"""labwire info, and the Read that it offers."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tdms_maker import simple

from driver import call, load, save

A = np.arange(6, dtype="i2")
VOLTS = {"wf_increment": 0.001, "unit_string": "V"}


def info(name):
    return json.loads(call("info", name, "--json").stdout)


def run_offered_read(lw, name, *flags):
    offered = call("info", name, *flags).stdout.decode().splitlines()[-1]
    lw.run(f"{offered}\nwrite: {{type: Write, in: read, path: y.npy}}")
    return load()


def test_an_array_has_a_shape_and_a_dtype(mock):
    save(x=(x := np.ones((2, 3, 4), "f4")))
    facts = info("x.npy")
    assert [facts[key] for key in ("shape", "dtype", "rate", "channels")] == [
        [2, 3, 4],
        "f32",
        None,
        None,
    ]
    assert_array_equal(run_offered_read(mock, "x.npy"), x)


def test_a_stated_format_is_part_of_the_offered_read(mock):
    Path("x.log").write_text("a b\n1 2\n")
    assert "set 'format'" in call("info", "x.log", status=2).stderr
    assert "'xls' is none of npy," in call("info", "x.log", "--format", "xls", status=2).stderr
    assert run_offered_read(mock, "x.log", "--format", "csv").tolist() == [[1], [2]]


def test_channels_have_names_units_and_a_rate():
    content = simple({"a": A}, properties=VOLTS) + simple({"b": A}, properties={"unit_string": "A"})
    Path("x.tdms").write_bytes(content)
    facts = info("x.tdms")
    assert (facts["channels"], facts["units"], facts["unit"]) == (["a", "b"], ["V", "A"], None)
    assert (facts["rate"], facts["ambiguity"]) == (1000, None)
    assert "i16 [6] at 1000 Hz in V" in call("info", "x.tdms").stdout.decode()


@pytest.mark.parametrize(
    "name",
    ["plain", "a: b, [c] #d", "$size $(1)", 'it\'s "so"', "no", "1", "", "\udcb5V", "\x1b[2J\n"],
    ids=ascii,
)
def test_the_offered_read_settles_an_ambiguous_file(mock, name):
    channels = {"short": A[:2], name: A, "other": A + 1}
    Path(path := "a $b: c.tdms").write_bytes(simple({"a": A[:3]}) + simple(channels, group=name))
    facts = info(path)
    assert "'group'" in facts["ambiguity"]
    assert [[each["samples"] for each in part["channels"]] for part in facts["contents"]] == [
        [3],
        [2, 6, 6],
    ]
    assert_array_equal(run_offered_read(mock, path), [A, A + 1])
    assert b"\x1b" not in call("info", path).stdout


def test_a_unit_that_all_channels_share_is_listed_for_each():
    Path("x.csv").write_text("a (V),b (V)\n1,2\n")
    facts = info("x.csv")
    assert (facts["channels"], facts["units"], facts["unit"]) == (["a", "b"], ["V", "V"], "V")
    assert facts["start"] is facts["centre"] is None


@pytest.mark.parametrize(
    "seconds, rate, sentence",
    [([0, 1, 2, 30, 31, 32], 1, "It has 1 pause."), ([0, 1, 5, 50], None, "steps are uneven")],
)
def test_the_start_and_the_spacing(seconds, rate, sentence):
    Path("x.csv").write_text("t,a\n" + "".join(f"2031-05-17 13:00:{s:02},1\n" for s in seconds))
    facts = info("x.csv")
    assert (facts["start"], facts["rate"]) == ("2031-05-17T13:00:00Z", rate)
    assert (facts["pauses"], facts["uneven"]) == ((1, False) if rate else (0, True))
    text = call("info", "x.csv").stdout.decode()
    assert sentence in text and "It starts at 2031-05-17T13:00:00Z." in text


def test_a_tall_array_is_told_its_key():
    save(x=np.zeros((129, 2)), y=np.zeros((128, 2)))
    assert "'time_axis: 0'" in info("x.npy")["warnings"][0]
    assert info("y.npy")["warnings"] == []


def test_damage_is_a_warning():
    Path("x.tdms").write_bytes(simple({"a": A})[:-1])
    assert "cut short" in info("x.tdms")["warnings"][0]
    assert "cut short" in call("info", "x.tdms").stderr


@pytest.mark.parametrize(
    "name, status, words",
    [
        ("no.npy", 1, "cannot open"),
        ("x.tdms", 1, "no TDMS file"),
        ("x.bin", 2, "'stored'"),
        ("pipe.npy", 2, "use it up"),
    ],
)
def test_a_file_that_cannot_be_described(name, status, words):
    Path("x.tdms").write_text("text")
    Path("x.bin").write_text("text")
    os.mkfifo("pipe.npy")
    done = call("info", name, status=status)
    assert words in done.stderr and not done.stdout
