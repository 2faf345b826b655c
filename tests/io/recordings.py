"""Recordings with dates and pauses, and what Labwire makes of their times."""

import json
from pathlib import Path

import numpy as np

from driver import call, load, save, save_graph
from transfer import QUIET_RUN, copy

NOON = np.datetime64("2026-03-01T12:00:00.123456789")


def after(seconds):
    return NOON + np.timedelta64(round(seconds * 1e9), "ns")


def save_recording(x, captures, rate=1000, name="x"):
    """A SigMF pair of f32 or c64. A capture is (sample, seconds after noon, centre), or a dict."""

    def stated(sample, seconds=None, centre=None):
        date = None if seconds is None else f"{after(seconds)}Z"
        return {"sample_start": sample, "datetime": date, "frequency": centre}

    def core(fields):
        return {f"core:{key}": value for key, value in fields.items() if value is not None}

    datatype = "cf32_le" if x.dtype.kind == "c" else "rf32_le"
    meta = {
        "global": core({"datatype": datatype, "num_channels": len(x), "sample_rate": rate}),
        "captures": [core(each if isinstance(each, dict) else stated(*each)) for each in captures],
    }
    Path(f"{name}.sigmf-meta").write_text(json.dumps(meta))
    x.T.tofile(f"{name}.sigmf-data")


def times(source):
    """The coordinates of the last axis."""
    copy(f"{source}, dtype: c128", "coord.npy", "type: Formula, expr: coord + 0 * real(x)")
    return load("coord").reshape(-1, load("coord").shape[-1])[0]


def captures(path):
    return json.loads(Path(path).read_text())["captures"]


def stretches(source):
    """The first sample, the date and the centre of each stretch of even steps."""
    copy(source, "seen.sigmf-meta, stored: c64")
    return [
        (
            each["core:sample_start"],
            np.datetime64(each["core:datetime"][:-1], "ns") if "core:datetime" in each else None,
            each.get("core:frequency"),
        )
        for each in captures("seen.sigmf-meta")
    ]


def save_gated(source, target, keep, between="type: Copy"):
    """A graph that writes only the blocks for which `keep` is true."""
    save(keep=np.asarray(keep))
    save_graph(f"""
        loop:
          type: Loop
          nodes:
            read: {{type: Read, path: {source}}}
            keep: {{type: Read, path: keep.npy, block: 1}}
            gate: {{type: Reshape, in: keep, shape: []}}
            middle: {{in: read, {between}}}
            write: {{type: Write, in: middle, when: gate, path: {target}}}""")


def copy_some(*arguments):
    save_gated(*arguments)
    call(*QUIET_RUN)
