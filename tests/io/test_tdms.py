"""TDMS files that the tests build themselves, and npTDMS as a second opinion."""

import json
import resource
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tdms_maker import (
    BIG_ENDIAN,
    DAQMX,
    INTERLEAVED,
    NEW_LIST,
    RAW_INPUT,
    SAME,
    Daqmx,
    Extended,
    Object,
    Plain,
    chunk,
    pack_extended,
    path,
    random_file,
    random_values,
    scale_properties,
    segment,
    simple,
)  # fmt: skip
from tdms_runs import copy, read

from driver import DTYPES, LABWIRE, blocks, call, load, noise, save, save_graph
from transfer import refusal

A, B = np.arange(6, dtype="i2"), np.arange(10, 16, dtype="i2")


def info(name="x.tdms"):
    return json.loads(call("info", name, "--json").stdout)


def tangled(seed):
    random = np.random.default_rng(seed)
    kinds = list(DTYPES.values())
    dtypes = (
        [kinds[seed % len(kinds)]] * 3 if seed < 16 else list(map(str, random.choice(kinds, 4)))
    )
    return random_file(random, dtypes, 25, most_values=9 if seed % 3 else 9000)


@pytest.mark.parametrize("seed", range(24))
def test_every_way_of_stating_a_layout(mock, seed):
    content, values = tangled(seed)
    assert read(mock, content, f"channels: {[f'c{i}' for i in range(len(values))]}") == ""
    assert_array_equal(load(), values)
    if len({x.dtype for x in values}) == 1:
        assert load().dtype == values[0].dtype
    size = len(values[0]) // 7 + 2
    read(mock, content, f"channels: [c2, c0, c2], block: {size}, overlap: {size // 2}")
    windows = np.lib.stride_tricks.sliding_window_view([values[i] for i in (2, 0, 2)], size, 1)
    assert_array_equal(load(), windows[:, :: size - size // 2].swapaxes(0, 1))


@pytest.mark.parametrize("seed", range(4))
def test_nptdms_agrees_with_the_files_built_here(seed):
    nptdms = pytest.importorskip("nptdms")
    content, values = random_file(np.random.default_rng(seed), ["i2", "f8", "u1"], 25, 9)
    Path("x.tdms").write_bytes(content)
    group = nptdms.TdmsFile.read("x.tdms")["g"]
    assert_array_equal([group[f"c{i}"][:] for i in range(len(values))], values)


@pytest.mark.parametrize("apart", [False, True])
def test_more_segments_than_can_be_marked(lw, apart):
    x = np.arange(2 * 30000, dtype="i4").reshape(2, -1)
    cuts = np.cumsum(np.random.default_rng(0).integers(1, 5, 11000))
    pieces = [
        [simple({name: piece}) for piece in np.split(row, cuts)]
        for name, row in zip("ab", x, strict=True)
    ]
    order = pieces if apart else zip(*pieces, strict=True)
    read(lw, b"".join(b"".join(each) for each in order), "block: 1000")
    assert_array_equal(load(), blocks(x, 1000))


def test_long_runs_are_read_by_several_threads(lw):
    x = noise((3, 500_000), "f64")
    pieces = np.split(x, 400, axis=1)
    segments = [
        simple({"a": a, "b": b, "c": c}, flags=NEW_LIST | BIG_ENDIAN * (i % 50 == 7))
        for i, (a, b, c) in enumerate(pieces)
    ]
    read(lw, b"".join(segments), "block: 70000")
    assert_array_equal(load(), blocks(x, 70000))


def linear(scale, slope, intercept, source=RAW_INPUT):
    fields = {"Slope": slope, "Y_Intercept": intercept, "Input_Source": source}
    return scale_properties(scale, "Linear", fields)


@pytest.mark.parametrize("flags", [0, BIG_ENDIAN])
def test_daqmx_buffers_lines_and_chained_scales(mock, flags):
    random = np.random.default_rng(0)
    a, b, c, port = (random_values(random, dtype, 8) for dtype in ["i2", "i2", "i4", "u1"])
    chain = {
        "NI_Number_Of_Scales": 3,
        "NI_Scale[1]_Scale_Type": "Polynomial",
        "NI_Scale[1]_Polynomial_Coefficients_Size": 3,
        "NI_Scale[1]_Polynomial_Input_Source": 0,
        **{f"NI_Scale[1]_Polynomial_Coefficients[{i}]": k for i, k in enumerate([1.0, 0.5, 2.0])},
        **linear(2, 0.25, -3.0, source=1),
    }
    objects = [
        Object(path("g", "b"), Daqmx("i2", 4, 0, 2, [4, 5]), chain),
        Object(path("g", "a"), Daqmx("i2", 4, 0, 0, [4, 5])),
        Object(path("g", "c"), Daqmx("i4", 4, 1, 0, [4, 5]), linear(1, 2.0, 1.0, source=0)),
        Object(path("g", "line"), Daqmx("u1", 4, 1, 35, [4, 5], line=True)),
    ]
    data = b"".join(
        chunk([first[half], second[half]], flags | INTERLEAVED)
        for half in (slice(4), slice(4, 8))
        for first, second in ((a, b), (c, port))
    )
    read(mock, segment(objects, data, flags | NEW_LIST | DAQMX | INTERLEAVED))
    assert_array_equal(load(), [(1 + b / 2 + 2.0 * b * b) / 4 - 3, a, 2.0 * c + 1, port >> 3 & 1])


@pytest.mark.parametrize("owner", [path(), path("g"), path("g", "a")])
@pytest.mark.parametrize("status, want", [("unscaled", 2.0 * A + 1), ("scaled", A)])
def test_a_scale_is_inherited_unless_applied_already(mock, owner, status, want):
    scale = {"NI_Scaling_Status": status, "NI_Number_Of_Scales": 1, **linear(0, 2.0, 1.0)}
    read(mock, simple({"a": A}) + segment([Object(owner, properties=scale)]))
    assert_array_equal(load(), [want])
    assert load().dtype == want.dtype


def volts(values, slope, unit="V"):
    properties = {"unit_string": unit, **linear(0, slope, 1.0)}
    return simple({"a": values}, properties=properties)


@pytest.mark.parametrize("keys", ["", "block: 7"])
@pytest.mark.parametrize("dtype, size", [("i16", 5), ("f64", 1000)])
def test_a_scale_that_changes_holds_for_its_own_samples(mock, dtype, size, keys):
    x, slopes = noise((5, size), dtype), np.array([[2.0], [3.0], [3.0], [0.5], [2.0]])
    content = b"".join(volts(row, slope) for row, (slope,) in zip(x, slopes, strict=True))
    assert read(mock, content, keys, write="path: y.npy, join: true") == ""
    assert_array_equal(load(), [(x * slopes + 1).ravel()])


def test_a_groups_scale_may_change_or_be_applied_already(mock):
    first, second = (segment([Object(path("g"), properties=linear(0, k, 0.0))]) for k in (2.0, 5.0))
    done = simple({"a": A}, properties={"NI_Scaling_Status": "scaled"})
    read(mock, first + simple({"a": A}) + second + simple({"a": B}) + done)
    assert_array_equal(load(), [np.hstack([2 * A, 5 * B, A])])


def test_a_change_after_the_last_sample_is_a_correction(mock):
    late = segment([Object(path("g", "a"), properties=linear(0, 7.0, 1.0))])
    read(mock, volts(A, 2.0) + late)
    assert_array_equal(load(), [7 * A + 1])
    read(mock, volts(A, 2.0) + volts(B, 3.0) + late)
    assert_array_equal(load(), [np.hstack([2 * A, 3 * B]) + 1])
    read(mock, volts(A, 2.0) + volts(B, 7.0)[: -B.nbytes])
    assert_array_equal(load(), [2 * A + 1])


@pytest.mark.parametrize(
    "first, second, unit, want",
    [
        ("V", "mV", "V", B / 1000),
        ("K", "°C", "K", B + 273.15),
        ("V", "Volts", "V", B),
        ("", "V", "V", B),
        ("V", "", None, B),
    ],
)
def test_a_unit_that_changes_is_converted(mock, first, second, unit, want):
    parts = [(A, first), (B, second)]
    read(mock, b"".join(simple({"a": x}, properties={"unit_string": u}) for x, u in parts))
    np.testing.assert_allclose(load(), [np.hstack([A, want])], rtol=1e-14)
    assert info()["unit"] == unit


def test_a_unit_is_converted_after_the_scale_or_refused(mock):
    read(mock, volts(A, 2.0, "mV") + volts(B, 3.0, "V"))
    np.testing.assert_allclose(load(), [np.hstack([2 * A + 1, 3000.0 * B + 1000])], rtol=1e-14)
    read(mock, volts(A, 2.0) + volts(B, 2.0, "A"), status=2)
    assert "changes its unit from 'V' to 'A' at sample 6" in mock.done.stderr


@pytest.mark.parametrize(
    "scale, words",
    [
        ({"NI_Scale[0]_Scale_Type": "Bolometer"}, "type 'Bolometer'"),
        ({"NI_Scale[0]_Scale_Type": "Linear"}, "lacks a coefficient"),
        ({"NI_Number_Of_Scales": 2}, "lacks its scale 1"),
        ({"NI_Number_Of_Scales": 4000000000}, "claims 4e+09 scales"),
        (linear(0, 2.0, 1.0, source=0), "do not lead back"),
    ],
)
def test_counts_are_never_given_for_values(mock, scale, words):
    content = simple({"a": A}, properties=scale) + simple({"b": B})
    read(mock, content, status=2)
    assert words in mock.done.stderr and "'channels'" in mock.done.stderr
    read(mock, content, "channels: b")
    assert_array_equal(load(), [B])


def test_text_and_timestamps_are_left_out(mock):
    objects = [
        Object(path("g", "when"), Plain("time", 1)),
        Object(path("g", "what"), Plain("text", 1, 6)),
        Object(path("g", "a"), Plain("i2", 6)),
    ]
    content = segment(objects, bytes(16) + struct.pack("<I2s", 2, b"ok") + A.tobytes())
    read(mock, content)
    assert_array_equal(load(), [A])
    assert "left out: 'when', 'what'" in mock.done.stderr
    read(mock, content, "channels: when", status=2)
    assert "holds timestamps" in mock.done.stderr


@pytest.mark.parametrize(
    "content, keys, words",
    [
        (simple({"a": A}) + simple({"a": B}, "h"), "", "set 'group' to one of 'g', 'h'"),
        (simple({"a": A, "b": B[:4]}), "", "'a' has 6 samples and 'b' has 4; list those"),
        (simple({"a": A}), "group: h", "no group 'h'; it has 'g'"),
        (simple({"a": A}), "channels: b", "no channel 'b'; its group 'g' has 'a'"),
        (simple({"a": A}) + simple({"a": A.astype("f4")}), "", "changes its type"),
    ],
    ids=["groups", "lengths", "no group", "no channel", "type"],
)
def test_an_ambiguous_file_names_the_key(mock, content, keys, words):
    read(mock, content, keys, status=2)
    assert words in mock.done.stderr


@pytest.mark.parametrize("flags", [0, INTERLEAVED])
def test_a_file_cut_anywhere_gives_every_whole_sample(mock, flags):
    first = simple({"a": A[:2], "b": B[:2]})
    data = chunk([A[2:4], B[2:4]], flags) + chunk([A[4:], B[4:]], flags)
    second = segment([Object(path("g", "a"), SAME)], data, flags)
    for size in [1, 4, 27, 28, 40, *range(len(second) - len(data), len(second))]:
        chunks, rest = divmod(max(size - len(second) + len(data), 0), 8)
        whole = 2 + 2 * chunks + (rest // 4 if flags else rest // 6)
        assert f"cut short in its segment at byte {len(first)}" in read(mock, first + second[:size])
        assert_array_equal(load(), [A[:whole], B[:whole]])
    read(mock, first + second[:-3], "channels: a")
    assert_array_equal(load(), [A[:5] if flags else A])


def patched(content, at, form, value):
    content = bytearray(content)
    struct.pack_into(form, content, at, value)
    return bytes(content)


ONE = simple({"a": A})
LENGTH, METADATA_LENGTH, OBJECTS, PATH, INDEX, TYPE, VALUES = 12, 20, 28, 32, 44, 48, 56


@pytest.mark.parametrize(
    "content",
    [
        patched(ONE, LENGTH, "<Q", 2**64 - 1),
        patched(patched(ONE, LENGTH, "<Q", 2**64 - 1), VALUES, "<Q", 2**50),
        ONE + bytes(5000),
    ],
    ids=["no length", "no length and a vast chunk", "zeros"],
)
def test_what_a_crash_leaves(mock, content):
    assert "cut short" in read(mock, content)
    assert_array_equal(load(), [A])


def test_a_short_last_chunk_is_shared_out(mock):
    objects = [Object(path("g", name), Plain("i2", 4)) for name in "ab"]
    assert "short chunk" in read(mock, segment(objects, chunk([A[:4], B[:4], A[4:], B[4:]])))
    assert_array_equal(load(), [A, B])


@pytest.mark.parametrize("flags", [0, INTERLEAVED])
def test_a_segment_with_a_short_last_chunk_may_be_cut_too(mock, flags):
    objects = [Object(path("g", name), Plain("i2", 4)) for name in "ab"]
    content = segment(objects, chunk([A[:4], B[:4]], flags) + chunk([A[4:], B[4:]], flags), flags)
    for lost, whole in (1, 5), (3, 5 if flags else 4), (8, 4), (10, 3):
        assert "cut short" in read(mock, content[:-lost])
        assert_array_equal(load(), [A[:whole], B[:whole]])


@pytest.mark.parametrize("names, values, stray", [("ab", 4, 3), ("ab", 50, 0), ("a", 50, 1)])
def test_interleaved_rows_may_end_anywhere_in_a_chunk(mock, names, values, stray):
    objects = [Object(path("g", name), Plain("i2", values)) for name in names]
    arrays = [A, B][: len(names)]
    content = segment(objects, chunk(arrays, INTERLEAVED) + bytes(stray), INTERLEAVED)
    assert "short chunk" in read(mock, content + content)
    assert_array_equal(load(), np.hstack([arrays, arrays]))


@pytest.mark.parametrize("flags", [0, BIG_ENDIAN, INTERLEAVED, INTERLEAVED | BIG_ENDIAN])
@pytest.mark.parametrize("kind", ["extended", "extended with a unit", "complex extended"])
def test_extended_precision_gives_doubles(mock, kind, flags):
    order = ">" if flags & BIG_ENDIAN else "<"
    parts = np.tile([1, -np.pi, 0, 1e300, 5e-324, -np.inf, np.nan, 1 / 3], 200)
    x = parts.view("c16") if "complex" in kind else parts
    stored = np.frombuffer(b"".join(pack_extended(part, order) for part in parts), "u1")
    other = np.arange(len(x), dtype="i2")
    objects = [
        Object(path("g", "a"), Plain(kind, len(x)), {"wf_increment": Extended(0.25)}),
        Object(path("g", "b"), Plain("i2", len(x)), {"gain": Extended(3)}),
    ]
    content = segment(
        objects, chunk([stored.view(f"V{len(stored) // len(x)}"), other], flags), flags
    )
    read(mock, content)
    assert_array_equal(load(), [x, other])
    read(mock, content, "channels: a")
    assert_array_equal(load(), [x])
    assert info("x.tdms")["rate"] == 4


def test_extended_precision_is_scaled_and_not_appended_to(mock):
    data = b"".join(pack_extended(float(value), "<") for value in A)
    read(mock, segment([Object(path("g", "a"), Plain("extended", 6), linear(0, 2.0, 1.0))], data))
    assert_array_equal(load(), [2 * A + 1])
    Path("y.tdms").write_bytes(segment([Object(path("g", "a"), Plain("extended", 6))], data))
    copy(mock, "path: y.npy", "path: y.tdms, exists: append", status=2)
    assert "has another dtype" in mock.done.stderr


@pytest.mark.parametrize(
    "at, form, value, where, words",
    [
        (0, "4s", b"TDSx", 0, "no segment starts"),
        (8, "<I", 7, 8, "the version is 7"),
        (LENGTH, "<Q", 2**40, LENGTH, "another starts at byte 160"),
        (LENGTH, "<Q", 2**40 + 1, 0, "the segment claims"),
        (METADATA_LENGTH, "<Q", 2**40, LENGTH, "of them metadata"),
        (OBJECTS, "<I", 2**32 - 1, 68, "more bytes of metadata"),
        (PATH, "<I", 2**31, PATH, "a name claims"),
        (PATH + 4, "c", b"x", PATH, "path is not of the form"),
        (INDEX, "<I", 21, INDEX, "index claims 21"),
        (TYPE, "<I", 0x77, TYPE, "data type 0x77"),
        (VALUES, "<Q", 2**40, 0, "claim 2199023255552 at a time"),
        (VALUES, "<Q", 2**62, VALUES, "overflows"),
        (VALUES, "<Q", 0, 0, "no channel to own it"),
    ],
)
def test_damage_is_named_with_its_offset(mock, at, form, value, where, words):
    read(mock, ONE + patched(ONE, at, form, value) + ONE, status=1)
    assert f"damaged at byte {len(ONE) + where}:" in mock.done.stderr
    assert words in mock.done.stderr
    assert not Path("y.npy").exists()


@pytest.mark.parametrize(
    "content, words",
    [(b"", "before any channel"), (b"1,2\n", "no TDMS file"), (b"TDSh" + ONE[4:], "index")],
)
def test_what_is_no_tdms_file(mock, content, words):
    read(mock, content, status=1)
    assert words in mock.done.stderr


LABELLED = """
read:  {type: Read, path: x.npy, rate: 250, block: 10}
label: {type: Label, in: read, channels: ["it's", "µ/2"]}
write: {type: Write, in: label, path: x.tdms, exists: append}"""


@pytest.mark.parametrize("dtype", DTYPES)
def test_what_is_written_and_appended_reads_back(mock, dtype):
    save(x=(x := noise((2, 40), dtype)))
    mock.run(LABELLED)
    mock.run(LABELLED)
    assert copy(mock, "path: x.tdms") == ""
    assert_array_equal(load(), np.hstack([x, x]), strict=True)
    assert (info()["rate"], info()["channels"]) == (250, ["it's", "µ/2"])


@pytest.mark.parametrize("dtype", DTYPES)
def test_nptdms_opens_what_is_written(mock, dtype):
    nptdms = pytest.importorskip("nptdms")
    save(x=(x := noise((2, 40), dtype)))
    mock.run(LABELLED)
    mock.run(LABELLED)
    group = nptdms.TdmsFile.read("x.tdms")["Data"]
    assert_array_equal([group["it's"][:], group["µ/2"][:]], np.hstack([x, x]), strict=True)
    np.testing.assert_allclose(group["it's"].time_track(), np.arange(80) / 250)


def test_tdms_passes_through_pipes(mock):
    save(x=A)
    copy(mock, "path: x.npy, block: 2", "path: '-', format: tdms")
    copy(mock, "path: '-', format: tdms", stdin=mock.done.stdout)
    assert_array_equal(load(), [A], strict=True)


@pytest.mark.parametrize(
    "old, status, words",
    [
        (simple({"a": A.astype("f4")}), 2, "another dtype"),
        (simple({"a": A, "b": B}), 2, "as many channels"),
        (simple({"a": A}, properties={"wf_increment": 0.5}), 2, "another rate"),
        (simple({"a": A}, properties=linear(0, 2.0, 0.0)), 2, "scaled"),
        (volts(A, 1.0) + volts(A, 1.0, "mV"), 2, "unit or timing changed"),
        (ONE[:-1], 1, "was not finished"),
    ],
    ids=["dtype", "channels", "rate", "scale", "unit", "cut"],
)
def test_append_refuses_what_does_not_fit(mock, old, status, words):
    save(x=A)
    Path("y.tdms").write_bytes(old)
    copy(mock, "path: x.npy, rate: 4", "path: y.tdms, exists: append", status=status)
    assert words in mock.done.stderr
    assert Path("y.tdms").read_bytes() == old


def test_what_tdms_cannot_hold_is_refused(mock):
    save(x=np.zeros((2, 2, 2)))
    copy(mock, "path: x.npy", "path: y.tdms", status=2)
    assert "[channels, samples]" in mock.done.stderr
    read(mock, ONE, "channels: [a, a]", write="path: y.tdms", status=2)
    assert "two channels are named 'a'" in mock.done.stderr


def test_a_full_disk_leaves_whole_iterations(mock):
    save(x=(x := noise((2, 4000))))
    graph = save_graph(
        "read: {type: Read, path: x.npy, block: 100}\nwrite: {type: Write, in: read, path: y.tdms}"
    )
    done = subprocess.run(
        [LABWIRE, "run", graph, "--device", "test"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5600, 5600)),
    )
    assert done.returncode == 1
    assert copy(mock, "path: y.partial.tdms") == ""
    assert_array_equal(load(), x[:, :600])


def test_scaled_values_are_not_rounded_to_integers():
    Path("x.tdms").write_bytes(volts(A, 1e-4))
    assert "would be rounded" in refusal("x.tdms, dtype: i16")
