"""An acquisition loop: fills the graph's own blocks with samples, and prints each channel's peak.

Run it as: python3 acquire.py acquire.yaml [DEVICE]
"""

import ctypes
import sys
from ctypes import POINTER, byref, c_double, c_int16, c_int32, c_int64

import numpy as np
from numpy.typing import NDArray

CHANNELS, SIZE, RATE, BLOCKS = 2, 4096, 48000, 100
PATIENCE, FOREVER = 60000, -1  # milliseconds
OK, ENDED = 0, 5

labwire = ctypes.CDLL("liblabwire.so.1")


def check(graph: c_int32, status: int) -> None:
    """A run that fails ends its Inputs and Outputs, and labwire_wait then says why."""
    if status == ENDED:
        labwire.labwire_wait(graph, FOREVER)
    if status != OK:
        why = ctypes.create_string_buffer(256)
        labwire.labwire_why(graph, why, len(why), None)
        sys.exit(f"acquire: {why.value.decode(errors='replace')}")


def read_instrument(samples: NDArray[np.int16], block: int) -> None:
    """In place of an instrument's driver: a tone of 1500 Hz, and one of 3000 Hz."""
    seconds = (block * SIZE + np.arange(SIZE)) / RATE
    samples[:] = np.rint(1000 * np.cos(2 * np.pi * np.outer([1500, 3000], seconds)))


def push_block(graph: c_int32, block: int) -> None:
    lent = POINTER(c_int16)()
    count = CHANNELS * SIZE
    check(
        graph, labwire.labwire_borrow(graph, b"samples", b"i16", byref(lent), count, PATIENCE, None)
    )
    read_instrument(np.ctypeslib.as_array(lent, (CHANNELS, SIZE)), block)
    check(graph, labwire.labwire_return(graph, b"samples", lent))


def show_spectra(graph: c_int32, timeout: int) -> int:
    """Prints the spectra that come in time, and gives the status of the pull that found none."""
    power = np.empty((CHANNELS, SIZE // 2 + 1), np.float32)
    iteration = c_int64()
    arguments = b"spectrum", b"f32", power.ctypes, power.size, timeout, byref(iteration)
    while (status := labwire.labwire_pull(graph, *arguments)) == OK:
        for channel, row in enumerate(power):
            rms, hertz = np.sqrt(row.max()), row.argmax() * RATE / SIZE
            print(f"block {iteration.value}, channel {channel}: {rms:.0f} rms at {hertz:.0f} Hz")
    return int(status)


def acquire(graph: c_int32, device: str) -> None:
    check(graph, labwire.labwire_option(graph, b"device", device.encode()))
    check(graph, labwire.labwire_set_number(graph, b"rate", c_double(RATE)))
    check(graph, labwire.labwire_set_number(graph, b"size", c_double(SIZE)))
    check(graph, labwire.labwire_start(graph))
    for block in range(BLOCKS):
        push_block(graph, block)
        show_spectra(graph, 0)
    check(graph, labwire.labwire_end(graph, b"samples"))
    status = show_spectra(graph, PATIENCE)
    check(graph, labwire.labwire_wait(graph, FOREVER) if status == ENDED else status)


def main(path: str, device: str = "auto") -> None:
    graph = c_int32()
    check(graph, labwire.labwire_open(path.encode(), byref(graph)))
    try:
        acquire(graph, device)
    finally:
        labwire.labwire_close(graph)


if __name__ == "__main__":
    main(*sys.argv[1:])
