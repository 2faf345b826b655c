"""No command lets a control character from users' text reach the terminal."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from driver import call

EVIL = "\x1b]0;t\x07\x9b2J\r\x7f"
GRAPH = f"g{EVIL}.yaml"
DATA = f"x{EVIL}.npy"
CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


@pytest.fixture(autouse=True)
def files(own_folder):
    np.save(DATA, np.ones((1, 8)))
    Path(f"x{EVIL}.csv").write_text(f'"a{EVIL} (V{EVIL})",b\n1,2\n3,4\n')
    nodes = {
        "x": {"type": "Read", "path": "$input", "block": 8},
        "named": {"type": "Label", "in": "x", "channels": [EVIL], "value_unit": f"V{EVIL}"},
        "show": {"type": "Print", "in": "named", "label": EVIL},
        "warn": {"type": "Fail", "error": "show", "code": 5001, "message": EVIL, "warning": True},
    }
    controls = {"input": {"default": DATA, "help": EVIL}, "n": {"default": 1, "min": 1, "max": 2}}
    graph = {"labwire": 1, "name": EVIL, "description": EVIL, "controls": controls, "nodes": nodes}
    Path(GRAPH).write_text(json.dumps(graph).replace("\x7f", "\\u007f"))
    Path("raw.yaml").write_text(f"labwire: 1\nnodes:\n  a{EVIL}: {{type: b{EVIL}}}\n")


@pytest.mark.parametrize(
    "arguments, status",
    [
        ([EVIL + ".yaml"], 2),
        (["run", f"--{EVIL}"], 2),
        (["run", GRAPH, "--device", EVIL], 2),
        (["run", GRAPH, "--device", "cpu"], 0),
        (["run", GRAPH, "--device", "cpu", "--each", "input=x*.npy"], 0),
        (["run", GRAPH, "--set", "input=\udc9b.npy"], 1),
        (["run", GRAPH, "--help"], 0),
        (["run", "raw.yaml", "--report", "-"], 2),
        (["run", f"no{GRAPH}", "--report", "-"], 2),
        (["check", GRAPH, "--set", f"{EVIL}=1"], 2),
        (["expand", GRAPH], 0),
        (["expand", GRAPH, "--set", f"input={EVIL}\udc9b.npy"], None),
        (["fit", GRAPH, "--device", "cpu", "--control", "n"], 0),
        (["diagram", GRAPH, "-o", f"{EVIL}/y.dot"], None),
        (["nodes", EVIL], 2),
        (["info", f"x{EVIL}.csv"], 0),
        (["info", f"x{EVIL}.csv", "--json"], 0),
        (["info", f"y{EVIL}.csv"], 1),
    ],
)
def test_control_characters_are_escaped(arguments, status):
    done = call(*arguments, status=status)
    shown = done.stdout.decode() + done.stderr
    assert re.search("(?i)u.?001b|\ufffd]0|<9B>", shown) and not CONTROLS.search(shown), shown


def test_a_plan_has_none():
    assert not CONTROLS.search(call("explain", GRAPH, "--device", "cpu").stdout.decode())


def test_a_report_keeps_the_text_as_it_was():
    done = call("run", f"no{GRAPH}", "--report", "-", status=2)
    assert GRAPH in json.loads(done.stdout)["error"]["source"]
