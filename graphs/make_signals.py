#!/usr/bin/env python3
"""Writes a sample for the FFT graphs: 8 channels of c64, each a tone in noise.

In a spectrum of 4096 samples, channel n (from 0) peaks at bin 100 (n + 1).
"""

import argparse
import cmath
import random
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

CHANNELS = 8
SIZE = 4096
SAMPLES = 8 * SIZE
BINS_APART = 100
NOISE = 0.5


def npy_header() -> bytes:
    fields = {"descr": "<c8", "fortran_order": False, "shape": (CHANNELS, SAMPLES)}
    text = repr(fields).ljust(117) + "\n"  # so that the data starts at byte 128
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode()


def samples() -> Iterator[bytes]:
    noise = random.Random(0)
    for channel in range(CHANNELS):
        step = cmath.tau * BINS_APART * (channel + 1) / SIZE
        for index in range(SAMPLES):
            tone = cmath.rect(1, step * index)
            yield struct.pack("<2f", noise.gauss(tone.real, NOISE), noise.gauss(tone.imag, NOISE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="the npy file to write, which must be new")
    path = parser.parse_args().path
    content = npy_header() + b"".join(samples())
    try:
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        sys.exit(f"cannot write {path}: {error.strerror}")


if __name__ == "__main__":
    main()
