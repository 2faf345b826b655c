"""HDF5 datasets whose numbers are not their values, by the CF conventions and by NWB's."""

import numpy as np
import pytest

import transfer
from driver import blocks, noise
from transfer import assert_same, info, read, refusal, write

h5py = pytest.importorskip("h5py")
library = transfer.require("x.h5")
COUNTS = np.arange(-30, 30, dtype="i2").reshape(3, 20)
SINGLE = {"scale_factor": np.float32(0.5), "add_offset": np.float32([3])}


def save_set(x, attrs, path="x.h5", **layout):
    with h5py.File(path, "w") as file:
        file.create_dataset("data", data=x, **layout).attrs.update(attrs)


def without(missing, x=COUNTS):
    return np.where(missing, np.nan, x)


@pytest.mark.parametrize("layout", [{}, {"dtype": ">i2", "chunks": (2, 7), "compression": "gzip"}])
@pytest.mark.parametrize(
    "attrs, want",
    [
        ({"scale_factor": 0.25, "_FillValue": np.int16(7)}, without(COUNTS == 7, COUNTS / 4)),
        ({"add_offset": 5.0}, COUNTS + 5.0),
        (SINGLE, np.float32(COUNTS / 2 + 3)),
        ({"scale_factor": "0.5", "missing_value": "-3"}, without(COUNTS == -3, COUNTS / 2)),
        ({"missing_value": np.int16([1, 2])}, without(np.isin(COUNTS, [1, 2]))),
        ({"scale_factor": 2.0, "valid_range": [-9, 9]}, without(abs(COUNTS) > 9, 2 * COUNTS)),
        ({"scale_factor": 2.0, "valid_max": 9.0}, without(COUNTS > 4, 2 * COUNTS)),
        ({"valid_min": 0}, without(COUNTS < 0)),
        ({"_Unsigned": "true", "_FillValue": -1}, without(COUNTS == -1, COUNTS.view("u2"))),
        ({"conversion": 0.25, "offset": -1.0}, COUNTS / 4 - 1),
        ({"conversion": 1.0, "offset": 0.0, "scale_factor": 1}, COUNTS),
        ({"conversion": "none", "offset": 100}, COUNTS),
    ],
)
def test_counts_become_values(attrs, want, layout):
    save_set(COUNTS, attrs | {"units": "Pa"}, **layout)
    assert_same(read("x.h5"), want)


def test_padding_is_a_value_of_zero():
    save_set(COUNTS, {"add_offset": 5.0})
    want = np.pad(COUNTS + 5.0, [(0, 0), (0, 4)])
    assert_same(read("x.h5, block: 8, tail: pad"), blocks(want, 8))


def test_a_mark_in_a_wider_type_matches_floats():
    save_set(
        np.float32([1, -999.9, 9.96921e36]), {"missing_value": -999.9, "_FillValue": 9.96921e36}
    )
    assert_same(read("x.h5"), np.float32([1, np.nan, np.nan]))
    save_set(np.int16(4), {"scale_factor": 0.5})
    assert_same(read("x.h5"), 2.0)


@pytest.mark.parametrize(
    "dtype, fill, attrs, want",
    [
        ("f4", 9.969209968386869e36, {}, np.float32([4, np.nan])),
        ("i2", -32767, {"scale_factor": 0.5}, [2, np.nan]),
        ("i2", -32767, {}, np.int16([4, -32767])),
    ],
)
def test_what_netcdf_leaves_unwritten(dtype, fill, attrs, want):
    save_set(np.array([4, fill], dtype), attrs, "x.nc", fillvalue=fill)
    assert_same(read("x.nc"), want)


@pytest.mark.parametrize("layout", [{}, {"chunks": (7000, 2), "compression": "gzip"}])
def test_an_nwb_series_has_its_factors_and_its_times(layout):
    x, factors = noise((30000, 5), "i16"), np.float32([1, 2, 4, 8, 16])
    with h5py.File("x.nwb", "w") as file:
        series = file.create_group("acquisition/probe")
        series.attrs["neurodata_type"] = "ElectricalSeries"
        series["channel_conversion"] = factors
        series.create_dataset("starting_time", data=2.5).attrs["rate"] = 30000.0
        data = series.create_dataset("data", data=x, **layout)
        data.attrs.update(conversion=0.125, offset=-1.0, unit="volts")
    source = "x.nwb, dataset: acquisition/probe/data, time_axis: 0"
    want = (x * factors.astype("f8") / 8 - 1).T
    assert_same(read(f"{source}, block: 1000"), blocks(want, 1000))
    transfer.copy(source, "y.h5")
    assert [info("y.h5")[key] for key in ("rate", "unit")] == [30000, "volts"]


@pytest.mark.parametrize(
    "x, scale, words",
    [
        (COUNTS, "see the log", "'scale_factor' is no number"),
        (COUNTS, [1.0, 2.0, 3.0], "too many"),
        (COUNTS, np.nan, "'scale_factor' is no number"),
        (COUNTS * 1j, 2.0, "only real numbers"),
    ],
)
def test_counts_are_never_given_for_values(x, scale, words):
    save_set(x, {"scale_factor": scale})
    assert words in refusal("x.h5", status=1)


def test_values_are_not_appended_to_counts():
    save_set(COUNTS, SINGLE, "y.h5", maxshape=(None, 20))
    assert "holds counts" in write(COUNTS, "y.h5, exists: append", status=2).stderr


def test_scaled_values_are_not_rounded_to_integers():
    save_set(COUNTS, {"scale_factor": 1e-4})
    assert "set 'dtype: f32'" in refusal("x.h5, dtype: i16")
    assert_same(read("x.h5, dtype: f32"), np.float32(COUNTS * 1e-4))
    save_set(COUNTS, {"_FillValue": 99})
    assert_same(read("x.h5, dtype: i16"), COUNTS)


@pytest.mark.parametrize("prefix", ["", "counts_", None])
def test_nexus_adds_its_offset_first(prefix):
    with h5py.File("x.nxs", "w") as file:
        group = file.create_group("entry/plot")
        group.attrs.update(NX_class="NXdata", signal="counts")
        group["counts"], group["x"] = COUNTS, COUNTS[0]
        holder = group["counts"].attrs if prefix is None else group
        holder[f"{prefix or ''}scaling_factor"], holder[f"{prefix or ''}offset"] = 0.25, [-3]
    assert_same(read("x.nxs, dataset: entry/plot/counts"), (COUNTS - 3) / 4)
    assert_same(read("x.nxs, dataset: entry/plot/x"), COUNTS[0])


def save_stamped(times):
    with h5py.File("x.nwb", "w") as file:
        file.attrs["neurodata_type"] = "TimeSeries"
        file["data"], file["timestamps"] = COUNTS.T, times


@pytest.mark.parametrize(
    "times, facts",
    [
        (2.5 + np.arange(20) / 1000, [1000, 0, False]),
        (np.r_[0:10, 50:60] / 1000, [1000, 1, False]),
        (np.arange(20.0) ** 2, [None, 0, True]),
    ],
)
def test_nwb_timestamps_are_the_time_axis(times, facts):
    save_stamped(times)
    source = "x.nwb, dataset: data, time_axis: 0"
    transfer.copy(source, "y.h5")
    assert [info("y.h5")[key] for key in ("rate", "pauses", "uneven")] == facts
    transfer.copy(source, "y.npy", "type: Formula, expr: 0 * x + coord")
    np.testing.assert_allclose(np.load("y.npy")[0], times, rtol=1e-6)
    assert_same(read("x.nwb, dataset: data, channels: [2]"), COUNTS.T[:, 2:])


def test_too_few_timestamps_are_reported():
    save_stamped(np.arange(19.0))
    assert_same(read("x.nwb, dataset: data"), COUNTS.T)
    assert "has no times" in transfer.warnings()
