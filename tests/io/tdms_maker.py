"""Builds TDMS files byte by byte, in forms that no library writes."""

import struct
from dataclasses import dataclass, field

import numpy as np

METADATA, NEW_LIST, RAW_DATA, INTERLEAVED, BIG_ENDIAN, DAQMX = 0x02, 0x04, 0x08, 0x20, 0x40, 0x80
NO_DATA, SAME = "no data", "same"
RAW_INPUT = 0xFFFFFFFF
CODES = {
    "i1": 1, "i2": 2, "i4": 3, "i8": 4, "u1": 5, "u2": 6, "u4": 7, "u8": 8, "f4": 9, "f8": 10,
    "text": 0x20, "?": 0x21, "time": 0x44, "c8": 0x08000C, "c16": 0x10000D,
    "extended": 0x0B, "extended with a unit": 0x1B, "complex extended": 0x14000E,
}  # fmt: skip
DAQMX_CODES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]


@dataclass
class Plain:
    dtype: str
    values: int
    text_bytes: int = 0

    def pack(self, order):
        index = struct.pack(f"{order}IIQ", CODES[self.dtype], 1, self.values)
        if self.dtype == "text":
            index += struct.pack(f"{order}Q", self.text_bytes)
        return struct.pack(f"{order}I", 4 + len(index)) + index


@dataclass
class Daqmx:
    dtype: str
    values: int
    buffer: int
    offset: int  # in bits for a digital line
    widths: list
    line: bool = False
    others: tuple = ()  # inputs besides that of scale 0, each as (scale, dtype, offset)

    def pack(self, order):
        inputs = [(0, self.dtype, self.offset), *self.others]
        head = (0x126A if self.line else 0x1269, 0xFFFFFFFF, 1, self.values, len(inputs))
        packed = struct.pack(f"{order}IIIQI", *head)
        for scale, dtype, offset in inputs:
            scaler = (DAQMX_CODES.index(dtype), self.buffer, offset, 0, scale)
            packed += struct.pack(f"{order}III{'B' if self.line else 'I'}I", *scaler)
        return packed + struct.pack(f"{order}I{len(self.widths)}I", len(self.widths), *self.widths)


def pack_text(text, order):
    raw = text.encode(errors="surrogateescape")
    return struct.pack(f"{order}I", len(raw)) + raw


def pack_extended(value, order):
    """A number in the x87's 80 bits."""
    fraction, exponent = np.frexp(abs(value))
    if np.isfinite(value):
        bits = int(fraction * 2.0**64) | (int(exponent) + 16382 if value else 0) << 64
    else:
        bits = 0x7FFF << 64 | (3 if np.isnan(value) else 2) << 62
    return (bits | int(np.signbit(value)) << 79).to_bytes(10, "big" if order == ">" else "little")


class Extended(float):
    """A property to be stored in 80 bits."""


def pack_value(value, order):
    if isinstance(value, Extended):
        return struct.pack(f"{order}I", CODES["extended"]) + pack_extended(value, order)
    if isinstance(value, str):
        return struct.pack(f"{order}I", CODES["text"]) + pack_text(value, order)
    if isinstance(value, np.datetime64):
        nanoseconds = int(value.astype("M8[ns]").astype("i8")) + 2082844800 * 10**9
        ticks = -(-nanoseconds * 2**64 // 10**9)
        stamp = ticks.to_bytes(16, "big" if order == ">" else "little", signed=True)
        return struct.pack(f"{order}I", CODES["time"]) + stamp
    dtype, form = ("u4", "I") if isinstance(value, int) else ("f8", "d")
    return struct.pack(f"{order}I{form}", CODES[dtype], value)


@dataclass
class Object:
    path: str
    index: object = NO_DATA
    properties: dict = field(default_factory=dict)

    def pack(self, order):
        marks = {NO_DATA: b"\xff" * 4, SAME: bytes(4)}
        index = marks[self.index] if isinstance(self.index, str) else self.index.pack(order)
        packed = pack_text(self.path, order) + index
        packed += struct.pack(f"{order}I", len(self.properties))
        for name, value in self.properties.items():
            packed += pack_text(name, order) + pack_value(value, order)
        return packed


def path(*names):
    return "".join("/'" + name.replace("'", "''") + "'" for name in names) or "/"


def scale_properties(number, kind, fields):
    """A field that is None is left out."""
    named = {f"{kind}_{key}": value for key, value in fields.items() if value is not None}
    named = {"Scale_Type": kind, **named}
    return {f"NI_Scale[{number}]_{key}": value for key, value in named.items()}


def segment(objects, data=b"", flags=NEW_LIST):
    """`objects` is None for a segment without metadata."""
    order = ">" if flags & BIG_ENDIAN else "<"
    metadata = b""
    if objects is None:
        flags &= ~NEW_LIST
    else:
        flags |= METADATA
        metadata = struct.pack(f"{order}I", len(objects))
        metadata += b"".join(each.pack(order) for each in objects)
    lead_in = b"TDSm" + struct.pack("<I", flags | (RAW_DATA if data else 0))
    lead_in += struct.pack(f"{order}IQQ", 4713, len(metadata) + len(data), len(metadata))
    return lead_in + metadata + data


def chunk(arrays, flags=0):
    order = ">" if flags & BIG_ENDIAN else "<"
    stored = [np.ascontiguousarray(x, x.dtype.newbyteorder(order)) for x in arrays]
    if flags & INTERLEAVED and stored:
        return np.hstack([x.view("u1").reshape(len(x), x.itemsize) for x in stored]).tobytes()
    return b"".join(x.tobytes() for x in stored)


def dtype_of(array):
    return next(name for name in CODES if len(name) < 4 and array.dtype == name)


def simple(channels, group="g", flags=NEW_LIST, properties=None):
    """One segment of one chunk, from arrays by name."""
    objects = [
        Object(path(group, name), Plain(dtype_of(x), len(x)), properties or {})
        for name, x in channels.items()
    ]
    return segment(objects, chunk(channels.values(), flags), flags)


def random_file(random, dtypes, segments, most_values):
    """A file that uses every way of stating a layout, and the values of its channels c0, c1, ..."""
    written = [[np.zeros(0, dtype)] for dtype in dtypes]
    sizes, listed, parts = {}, {}, []
    for number in range(segments):
        flags = int(random.choice([0, BIG_ENDIAN]))
        objects = None
        if number == 0 or random.random() < 0.6:
            objects = []
            if number == 0 or random.random() < 0.4:
                flags |= NEW_LIST
                listed = {}
            size = int(random.integers(1, most_values + 1))
            count = random.integers(1, len(dtypes) + 1) if number else len(dtypes)
            for i in random.permutation(len(dtypes))[:count]:
                index = random.choice(["new", "new", SAME, NO_DATA]) if number else "new"
                if index == "new":
                    sizes[i] = size + int(random.random() < 0.2)
                    index = Plain(dtypes[i], sizes[i])
                listed[i] = index != NO_DATA
                objects.append(Object(path("g", f"c{i}"), index))
        active = [i for i, has_data in listed.items() if has_data]
        if len({sizes[i] for i in active}) == 1 and random.random() < 0.4 * (most_values < 100):
            flags |= INTERLEAVED
        data = b""
        for _ in range(random.integers(0, 4)):
            for i in active:
                written[i].append(random_values(random, dtypes[i], sizes[i]))
            data += chunk([written[i][-1] for i in active], flags)
        parts.append(segment(objects, data, flags))

    lengths = [sum(map(len, pieces)) for pieces in written]
    rests = {
        f"c{i}": random_values(random, dtype, max(lengths) + 1 - lengths[i])
        for i, dtype in enumerate(dtypes)
    }
    values = [np.concatenate([*x, rest]) for x, rest in zip(written, rests.values(), strict=True)]
    return b"".join(parts) + simple(rests), values


def random_values(random, dtype, count):
    real, imag = random.integers(0, 2 if dtype == "?" else 30000, (2, count))
    return (real + 1j * imag if dtype[0] == "c" else real).astype(dtype)
