"""What the tests of reading CSV and LVM share."""

import csv
import json
from pathlib import Path

from driver import call, load, save_graph


def put(text, name="x.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def copy_graph(path, keys="", write=""):
    return f"""
        x: {{type: Read, path: {path}, {keys}}}
        write: {{type: Write, in: x, path: y.npy, {write}}}"""


def read(driver, path, keys="", write=""):
    """The array, and whatever the run said besides its summary."""
    driver.run(copy_graph(path, keys, write))
    summary = ("done ", "bottleneck of ")
    said = [line for line in driver.done.stderr.splitlines() if not line.startswith(summary)]
    return load(), "\n".join(said)


def refusal(path, keys="", status=None):
    done = call("check", save_graph(copy_graph(path, keys)), status=status)
    assert done.returncode in (1, 2)
    return done.stderr


def columns(name="y.csv"):
    """The texts under each title."""
    with Path(name).open(newline="", encoding="utf-8") as file:
        titles, *rows = csv.reader(file)
    return {title: [row[i] for row in rows] for i, title in enumerate(titles)}


def copied(driver, path, keys="", write="", node="type: Copy"):
    """The columns of a CSV file of what the node makes of the table."""
    driver.run(f"""
        x: {{type: Read, path: {path}, {keys}}}
        y: {{in: x, {node}}}
        write: {{type: Write, in: y, path: y.csv, {write}}}""")
    return columns()


def times_of(driver, path, keys=""):
    return [float(time) for time in copied(driver, path, keys)["time (s)"]]


def info(path):
    return json.loads(call("info", path, "--json").stdout)
