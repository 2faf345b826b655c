"""Thermocouples, and the channels of several DAQmx inputs in which loggers store them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tdms_maker import (
    BIG_ENDIAN,
    DAQMX,
    INTERLEAVED,
    NEW_LIST,
    RAW_INPUT,
    Daqmx,
    Object,
    chunk,
    path,
    scale_properties,
    segment,
    simple,
)
from tdms_runs import by_nptdms, read

from driver import blocks, load

TO_CELSIUS, TO_MICROVOLTS = 0, 1
STEINHART = {"A": 1.2874e-3, "B": 2.3573e-4, "C": 9.5052e-8}
VOLTS_A_COUNT = 9.3e-9

# DAQmx's code, the range that can be read, and °C: µV from NIST's printed tables.
TYPES = {
    "B": (10047, 50, 1820, {500: 1242, 1000: 4834, 1800: 13591}),
    "E": (10055, -270, 1000, {-200: -8825, 100: 6319, 900: 68787}),
    "J": (10072, -210, 1200, {-200: -7890, 100: 5269, 1000: 57953}),
    "K": (10073, -270, 1372, {-200: -5891, 100: 4096, 1000: 41276}),
    "N": (10077, -270, 1300, {-200: -3990, 100: 2774, 1000: 36256}),
    "R": (10082, -50, 1768.1, {100: 647, 1200: 13228, 1700: 20222}),
    "S": (10085, -50, 1768.1, {100: 646, 1200: 11951, 1700: 17947}),
    "T": (10086, -270, 400, {-200: -5603, 100: 4279, 300: 14862}),
}


def scales(*listed):
    """Each is (type, fields), or None for a DAQmx input."""
    properties = {"NI_Number_Of_Scales": len(listed)}
    for number, scale in enumerate(listed):
        if scale:
            properties |= scale_properties(number, *scale)
    return properties


def thermocouple(code, direction, source=RAW_INPUT):
    fields = {"Thermocouple_Type": code, "Scaling_Direction": direction, "Input_Source": source}
    return "Thermocouple", fields


def times(slope, source):
    return "Linear", {"Slope": slope, "Y_Intercept": 0.0, "Input_Source": source}


def joined(kind, left, right):
    return kind, {"Left_Operand_Input_Source": left, "Right_Operand_Input_Source": right}


def converted(lw, values, *listed):
    read(lw, simple({"a": np.array(values, float)}, properties=scales(*listed)))
    return load()[0]


@pytest.mark.parametrize("letter", TYPES)
def test_voltages_are_those_of_the_printed_tables(mock, letter):
    code, _, _, table = TYPES[letter]
    microvolts = converted(mock, list(table), thermocouple(code, TO_MICROVOLTS))
    assert_array_equal(microvolts.round(), list(table.values()))


@pytest.mark.parametrize("letter", TYPES)
def test_the_whole_range_goes_there_and_back(mock, letter):
    code, coldest, hottest, _ = TYPES[letter]
    celsius = np.linspace(coldest, hottest, 5001)
    microvolts = converted(mock, celsius, thermocouple(code, TO_MICROVOLTS))
    assert_allclose(converted(mock, microvolts, thermocouple(code, TO_CELSIUS)), celsius, atol=1e-5)


@pytest.mark.parametrize("letter", TYPES)
def test_nptdms_agrees_both_ways(mock, letter):
    code, coldest, hottest, _ = TYPES[letter]
    celsius = np.linspace(coldest, hottest, 1001)
    microvolts = converted(mock, celsius, thermocouple(code, TO_MICROVOLTS))
    assert_allclose(microvolts, by_nptdms(), atol=1e-4)
    has_inverse = celsius > (250 if letter == "B" else -200)
    solved = converted(mock, microvolts[has_inverse], thermocouple(code, TO_CELSIUS))
    assert_allclose(solved, by_nptdms(), atol=0.06, rtol=0)


@pytest.mark.parametrize(
    "letter, direction, values",
    [
        ("K", TO_CELSIUS, [-6459, 54887, 78125, np.inf, np.nan]),
        ("K", TO_MICROVOLTS, [-271, 1373, -np.inf, np.nan]),
        ("B", TO_CELSIUS, [-1, 0, 2]),
    ],
)
def test_a_reading_out_of_range_is_no_number(mock, letter, direction, values):
    assert np.isnan(converted(mock, values, thermocouple(TYPES[letter][0], direction))).all()


def test_sums_and_differences_share_their_operands(mock):
    x = np.arange(200.0)
    listed = [times(3.0, RAW_INPUT), joined("Subtract", RAW_INPUT, 0), joined("Add", 1, 0)]
    assert_array_equal(converted(mock, x, *listed), 5 * x)
    assert_array_equal(by_nptdms(), 5 * x)


def test_each_scale_is_applied_once_however_often_it_is_named(mock):
    doublings = [joined("Add", number, number) for number in range(63)]
    assert_array_equal(
        converted(mock, [1, -3], times(1.0, RAW_INPUT), *doublings), [2.0**63, -3 * 2.0**63]
    )


def logger_scales():
    """Inputs 0, 2 and 5 are the thermocouple, its zero and the cold junction's thermistor."""
    thermistor = STEINHART | {
        "Excitation_Type": 10134,
        "Excitation_Value": 1e-4,
        "R1_Reference_Resistance": 0.0,
        "Resistance_Configuration": 4,
        "Lead_Wire_Resistance": 0.0,
        "Temperature_Offset": 273.15,
        "Input_Source": 6,
    }
    return scales(
        *[None, times(VOLTS_A_COUNT, 0), None, times(VOLTS_A_COUNT, 2), joined("Subtract", 3, 1)],
        *[None, times(2e-5, 5), ("Thermistor", thermistor), thermocouple(10073, TO_MICROVOLTS, 7)],
        *[times(1e6, 4), joined("Add", 9, 8), thermocouple(10073, TO_CELSIUS, 10)],
    )


def logger_file(lw, samples, flags):
    """Two thermocouples, whose shared inputs lie on either side of them. Also gives their °C."""
    random = np.random.default_rng(samples)
    celsius = random.uniform(-190, 1300, (2, samples))
    zero = random.integers(-3000, 3000, samples).astype("i2")
    junction = random.integers(15_000, 35_000, samples).astype("u2")
    a, b, c = STEINHART.values()
    log_ohms = np.log(junction * 2e-5 / 1e-4)
    cold = 1 / (a + b * log_ohms + c * log_ohms**3) - 273.15
    ends = converted(lw, [*celsius.flat, *cold], thermocouple(10073, TO_MICROVOLTS)).reshape(3, -1)
    counts = ((ends[:2] - ends[2]) / 1e6 / VOLTS_A_COUNT + zero).round().astype("i4")
    shared = ((2, "i2", 10), (5, "u2", 0))
    objects = [
        Object(path("g", name), Daqmx("i4", samples, 0, at, [12], others=shared), logger_scales())
        for name, at in (("a", 2), ("b", 6))
    ]
    flags |= NEW_LIST | DAQMX | INTERLEAVED
    return segment(objects, chunk([junction, *counts, zero], flags), flags), celsius


@pytest.mark.parametrize("flags", [0, BIG_ENDIAN])
def test_a_logger_is_compensated_for_its_zero_and_cold_junction(mock, flags):
    content, celsius = logger_file(mock, 12_000, flags)  # rows straddle the reader's window
    read(mock, content * 2, "block: 1000")
    assert_allclose(load(), blocks(np.tile(celsius, 2), 1000), atol=1e-3, rtol=0)
    assert_allclose(by_nptdms("b"), np.tile(celsius[1], 2), atol=0.06, rtol=0)


def test_a_row_cut_off_before_its_last_input_is_left_out(mock):
    content, celsius = logger_file(mock, 10, 0)
    read(mock, content[:-1])
    assert_allclose(load(), celsius[:, :9], atol=1e-3, rtol=0)


def two_inputs(properties, offset=2, width=4, line=False):
    index = Daqmx("i2", 1, 0, 0, [width], line, others=((1, "i2", offset),))
    return segment([Object(path("g", "a"), index, properties)], bytes(width), NEW_LIST | DAQMX)


SUM = scales(None, None, joined("Add", 0, 1))


@pytest.mark.parametrize(
    "content, words",
    [
        (two_inputs({}), "several DAQmx inputs, and no scale"),
        (two_inputs(SUM | {"NI_Scaling_Status": "scaled"}), "several DAQmx inputs, and no scale"),
        (two_inputs(scales(times(2.0, RAW_INPUT))), "several DAQmx inputs, and no scale"),
        (two_inputs(scales(None, None, None, joined("Add", 0, 2))), "lacks its scale 2"),
        (two_inputs(scales(None, None, joined("Add", 0, 2))), "do not lead back"),
        (two_inputs(scales(None, None, ("Subtract", {}))), "do not lead back"),
        (two_inputs(scales(None, thermocouple(7, 0, 0))), "Thermocouple_Type of 7"),
        (two_inputs(scales(None, thermocouple(10073, 2, 0))), "Scaling_Direction of 2"),
        (two_inputs(SUM, width=6) + two_inputs(SUM, 4, 6), "changes its DAQmx inputs"),
        (two_inputs(SUM, 70_000, 70_002), "over 64 KiB apart"),
        (two_inputs(SUM, line=True), "several digital lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_inputs_that_cannot_be_combined_are_refused(mock, content, words):
    read(mock, content, status=2)
    assert words in mock.done.stderr


def test_an_input_beyond_its_row_is_damage(mock):
    read(mock, two_inputs(SUM, offset=3), status=1)
    assert "outside its buffer's rows" in mock.done.stderr
