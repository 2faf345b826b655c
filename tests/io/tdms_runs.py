"""Reads the file x.tdms with Labwire, and with npTDMS for a second opinion."""

from pathlib import Path

import pytest


def copy(lw, read, write="path: y.npy", **options):
    """Gives the run's warnings as one text."""
    nodes = f"read: {{type: Read, {read}}}\nwrite: {{type: Write, in: read, {write}}}"
    return " ".join(warning["source"] for warning in lw.run(nodes, **options)["warnings"])


def read(lw, content, keys="", **options):
    Path("x.tdms").write_bytes(content)
    return copy(lw, f"path: x.tdms, {keys}", **options)


def by_nptdms(channel="a"):
    return pytest.importorskip("nptdms").TdmsFile.read("x.tdms")["g"][channel][:]
