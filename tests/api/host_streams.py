"""Hosts g.yaml in each folder named, in one thread and at a random pace.

It pushes the blocks of ID.npy to each Input, and saves what each Output gave in pulled.npz.
"""

import ctypes
import os
import random
import re
import sys
from pathlib import Path

import numpy as np

OK, TIMEOUT, ENDED = 0, 4, 5
SHAPE = (2, 3)

labwire = ctypes.CDLL("liblabwire.so.1")


def offer(graph, node, block, rng):
    if rng.random() < 0.5:
        return labwire.labwire_push(graph, node, b"i64", block.ctypes, block.size, 1)
    lent = ctypes.POINTER(ctypes.c_int64)()
    status = labwire.labwire_borrow(graph, node, b"i64", ctypes.byref(lent), block.size, 1, None)
    if status != OK:
        return status
    np.ctypeslib.as_array(lent, SHAPE)[:] = block
    return labwire.labwire_return(graph, node, lent)


def pull(graph, node, into):
    block = np.empty(SHAPE, np.int64)
    status = labwire.labwire_pull(graph, node.encode(), b"i64", block.ctypes, block.size, 0, None)
    assert status in (OK, TIMEOUT, ENDED)
    into += [block] * (status == OK)
    return status == OK


def host(device, rng):
    text = Path("g.yaml").read_text()
    left = {x: list(np.load(f"{x}.npy")) for x in re.findall(r"(\w+): {type: Input", text)}
    pulled = {y: [] for y in re.findall(r"(\w+): {type: Output", text)}
    graph = ctypes.c_int32()
    labwire.labwire_open(b"g.yaml", ctypes.byref(graph))
    labwire.labwire_option(graph, b"device", device.encode())
    labwire.labwire_option(graph, b"report", b"report.json")
    assert labwire.labwire_start(graph) == OK
    eagerness = rng.choice([0.1, 0.5, 1])
    while labwire.labwire_wait(graph, 0) == TIMEOUT:
        node = rng.choice(list(left))
        if not left[node]:
            labwire.labwire_end(graph, node.encode())
        elif offer(graph, node.encode(), left[node][0], rng) == OK:
            left[node].pop(0)
        for node, blocks in pulled.items():
            if rng.random() < eagerness:
                pull(graph, node, blocks)
    for node, blocks in pulled.items():
        while pull(graph, node, blocks):
            pass
    labwire.labwire_close(graph)
    np.savez("pulled.npz", **pulled)


if __name__ == "__main__":
    for folder in sys.argv[2:]:
        os.chdir(folder)
        host(sys.argv[1], random.Random(Path(folder).name))
