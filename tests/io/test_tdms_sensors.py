"""The scales of sensors. Each test makes volts by the circuit's own equation, and asks for the
quantity back."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tdms_maker import RAW_INPUT, scale_properties, simple
from tdms_runs import by_nptdms, read

from driver import load

CURRENT, VOLTAGE = 10134, 10322
PLATINUM = {"A": 3.9083e-3, "B": -5.775e-7, "C": -4.183e-12}
RTD = {
    "Current_Excitation": 1e-3,
    "R0_Nominal_Resistance": 100.0,
    "Lead_Wire_Resistance": 0.7,
    "Resistance_Configuration": 4,
    **PLATINUM,
}
THERMISTOR = {
    "Excitation_Type": VOLTAGE,
    "Excitation_Value": 2.5,
    "R1_Reference_Resistance": 5000.0,
    "Lead_Wire_Resistance": 30.0,
    "Resistance_Configuration": 4,
    "Temperature_Offset": 273.15,
    "A": 1.2954e-3,
    "B": 2.3432e-4,
    "C": 1.0187e-7,
}
GAUGE = {
    "Configuration": 10271,
    "Poisson_Ratio": 0.3,
    "Gage_Resistance": 350.0,
    "Lead_Wire_Resistance": 4.0,
    "Initial_Bridge_Voltage": 1e-3,
    "Gage_Factor": 2.1,
    "Bridge_Shunt_Calibration_Gain_Adjustment": 1.25,
    "Voltage_Excitation": 2.5,
}

# How each of the four arms changes with the strain, and whether leads are in series with them.
BRIDGES = {
    10183: ([-1, 1, -1, 1], False),
    10184: ([-0.3, 0.3, -1, 1], False),
    10185: ([-0.3, 1, -0.3, 1], False),
    10188: ([0, 0, -0.3, 1], True),
    10189: ([0, 0, -1, 1], True),
    10271: ([0, 0, 0, 1], True),
    10272: ([0, 0, 0, 1], True),
}


def table(inputs, outputs):
    fields = {}
    for name, values in (("Pre_Scaled_Values", inputs), ("Scaled_Values", outputs)):
        fields[f"{name}_Size"] = len(values)
        fields.update({f"{name}[{i}]": float(value) for i, value in enumerate(values)})
    return fields


def read_scaled(lw, kind, fields, volts, **options):
    scale = scale_properties(0, kind, {**fields, "Input_Source": RAW_INPUT})
    properties = {"NI_Number_Of_Scales": 1, **scale}
    read(lw, simple({"a": np.array(volts, float)}, properties=properties), **options)


def expect(want, rtol=1e-10):
    assert_allclose(load()[0], want, rtol=rtol, atol=1e-11)
    assert_allclose(load()[0], by_nptdms(), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("code", BRIDGES)
def test_a_bridge_gives_its_strain(mock, code):
    changes, has_leads = BRIDGES[code]
    strain = np.linspace(-0.02, 0.02, 9)
    arms = [350 * (1 + 2.1 * change * strain) + 4 * has_leads for change in changes]
    volts = 1e-3 + 2.5 * (arms[2] / (arms[2] + arms[3]) - arms[1] / (arms[0] + arms[1]))
    read_scaled(mock, "Strain", {**GAUGE, "Configuration": code}, volts)
    expect(1.25 * strain, rtol=0.001 if has_leads else 1e-10)  # leads are corrected to first order


@pytest.mark.parametrize("wires, leads", [(2, 2), (3, 1), (4, 0)])
def test_an_rtd_gives_its_temperature_over_the_whole_range(mock, wires, leads):
    t = np.linspace(-200, 850, 43)
    a, b, c = PLATINUM.values()
    ohms = 100 * (1 + a * t + b * t**2 + (t < 0) * c * (t - 100) * t**3)
    read_scaled(
        mock, "RTD", {**RTD, "Resistance_Configuration": wires}, 1e-3 * (ohms + 0.7 * leads)
    )
    expect(t)


@pytest.mark.parametrize(
    "excitation, wires, leads",
    [(CURRENT, 2, 2), (CURRENT, 3, 1), (CURRENT, 4, 0), (VOLTAGE, 2, 0), (VOLTAGE, 3, 1)],
)
def test_a_thermistor_gives_its_temperature(mock, excitation, wires, leads):
    ohms = np.geomspace(200, 1e5, 9)
    seen = ohms + 30 * leads
    volts = 2.5 * seen if excitation == CURRENT else 2.5 * seen / (5000 + seen)
    fields = {**THERMISTOR, "Excitation_Type": excitation, "Resistance_Configuration": wires}
    read_scaled(mock, "Thermistor", fields, volts)
    expect(1 / (1.2954e-3 + 2.3432e-4 * np.log(ohms) + 1.0187e-7 * np.log(ohms) ** 3) - 273.15)


@pytest.mark.parametrize("kind, fields", [("RTD", RTD), ("Thermistor", THERMISTOR)])
def test_a_shorted_or_open_thermometer_has_no_temperature(mock, kind, fields):
    read_scaled(mock, kind, fields, [0, -1, 10, np.nan])
    assert_array_equal(load()[0], [np.nan] * 4)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("points", [2, 3, 100])
def test_a_table_is_interpolated(mock, direction, points):
    random = np.random.default_rng(points)
    inputs, outputs = np.sort(random.normal(size=points)), random.normal(size=points)
    volts = [*random.normal(size=200), *inputs, -np.inf, np.inf, np.nan]
    read_scaled(mock, "Table", table(inputs[::direction], outputs[::direction]), volts)
    expect(np.interp(volts, inputs, outputs))


@pytest.mark.parametrize(
    "kind, fields, words",
    [
        ("Strain", {**GAUGE, "Configuration": 7}, "Strain_Configuration of 7"),
        ("Strain", {**GAUGE, "Gage_Factor": 0.0}, "Strain_Gage_Factor of 0"),
        ("Strain", {**GAUGE, "Lead_Wire_Resistance": None}, "0, NI_Scale[0]_Strain_Lead_Wire"),
        ("RTD", {**RTD, "Resistance_Configuration": 5}, "Resistance_Configuration of 5"),
        ("RTD", {**RTD, "B": None}, "lacks a coefficient of its scale 0, NI_Scale[0]_RTD_B"),
        ("Thermistor", {**THERMISTOR, "Excitation_Type": 1}, "Excitation_Type of 1"),
        ("Table", table([0, 2, 1], [0, 1, 2]), "Pre_Scaled_Values[2] of 1"),
        ("Table", table([1, 1], [0, 1]), "Pre_Scaled_Values[1] of 1"),
        ("Table", table([0, 1, 2], [0, 1]), "Table_Scaled_Values_Size of 2"),
        ("Table", table([0], [0]), "Pre_Scaled_Values_Size of 1"),
        ("Table", {"Pre_Scaled_Values_Size": 4000000000}, "Size of 4e+09"),
        ("Table", {}, "NI_Scale[0]_Table_Pre_Scaled_Values[0]"),
    ],
)
def test_a_scale_that_cannot_be_right_names_its_property(mock, kind, fields, words):
    read_scaled(mock, kind, fields, [1], status=2)
    assert words in mock.done.stderr
