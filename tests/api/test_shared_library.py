"""The shared library as a program finds it: its symbols, its examples and its manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from driver import LABWIRE, call, save_graph

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = LABWIRE.with_name("liblabwire.so.1")
GRAPH = ROOT / "graphs/host/acquire.yaml"

# Programs are built against these, so one can only be added.
FUNCTIONS = set(re.findall(r"(\w+)@Base", (ROOT / "debian/liblabwire1.symbols").read_text()))


def output_of(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def python(*arguments, status=0, **variables):
    """A sanitizer must be loaded first, and Python's own leaks are not the library's."""
    sanitizers = re.findall(r"/\S+/lib[at]san\.so\S*", output_of("ldd", LIBRARY))
    environment = os.environ | variables
    environment["LD_PRELOAD"] = " ".join(sanitizers)
    environment["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    environment["LD_LIBRARY_PATH"] = f"{LIBRARY.parent}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    environment.pop("LABWIRE_MODULE_PATH", None)
    return output_of(sys.executable, "-B", *arguments, status=status, env=environment)


def example(language, *arguments, status=0):
    if language == "C":
        return output_of(LABWIRE.parent / "graphs/acquire", *arguments, status=status)
    return python(ROOT / "graphs/host/acquire.py", *arguments, status=status)


def test_only_the_interface_is_exported():
    symbols = output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY)
    assert {name for name in symbols.split() if not name.startswith("__")} == FUNCTIONS
    assert "soname: [liblabwire.so.1]" in output_of("readelf", "--dynamic", LIBRARY)


def test_the_command_links_the_library_and_holds_none_of_the_engine():
    assert "[liblabwire.so.1]" in output_of("readelf", "--dynamic", LABWIRE)
    symbols = output_of("nm", "--format=just-symbols", LABWIRE).split()
    assert "labwire_query" in symbols and "lw_arena_create" not in symbols


def test_the_header_and_the_manual_have_each_function():
    header = (ROOT / "include/labwire/labwire.h").read_text()
    assert set(re.findall(r"LABWIRE_API .*?(labwire_\w+)\(", header)) == FUNCTIONS
    manual = (ROOT / "docs/embedding.md").read_text()
    assert set(re.findall(r"(?m)^\| `(labwire_\w+)` \|", manual)) == FUNCTIONS


@pytest.mark.parametrize("language", ["C", "Python"])
def test_an_example_finds_its_tones(lw, language):
    rms = 1000 / np.sqrt(2)
    assert example(language, GRAPH, lw.device).splitlines() == [
        f"block {block}, channel {channel}: {rms:.0f} rms at {hertz} Hz"
        for block in (24, 49, 74, 99)
        for channel, hertz in enumerate((1500, 3000))
    ]


@pytest.mark.parametrize("language", ["C", "Python"])
def test_an_example_says_why_it_failed(mock, language):
    fault = "  bad: {type: Fail, in: samples, code: 5001, message: clipped}\n"
    Path("g.yaml").write_text(GRAPH.read_text() + fault)
    assert "clipped" in example(language, "g.yaml", mock.device, status=1)
    assert "cannot read the graph" in example(language, "none.yaml", status=1)


def test_the_command_checks_and_draws_a_hosted_graph_but_cannot_run_it(mock):
    assert call("check", GRAPH).stderr == ""
    Path("long.yaml").write_bytes(call("expand", GRAPH).stdout)
    assert example("C", GRAPH, "test") == example("C", with_controls("long.yaml"), "test")
    call("diagram", GRAPH, "-o", "g.dot")
    assert "spectrum" in Path("g.dot").read_text()
    said = call("run", GRAPH, "--device", mock.device, status=2).stderr
    assert "acquire.yaml:9:3: error: Input 'samples' has no program to push to it" in said


def with_controls(path):
    Path(path).write_text(Path(path).read_text() + "controls: {rate: 1, size: 1}\n")
    return path


def test_an_input_beside_a_loop_with_a_source_has_a_fix_for_either_use():
    source = "s: {type: Simulate, block: 4, rate: 1}, f: {type: Concat, in: [s, r]}, "
    source += "r: {type: Reshape, in: x, shape: [1, 4]}"
    given = "x: {type: Input, dtype: f32, shape: 4}"
    save_graph(f"{given}\nl: {{type: Loop, count: 2, nodes: {{{source}}}}}")
    said = call("check", "g.yaml", status=2).stderr
    assert "pushes to 'x', move it into 'l'; if this file is only a subgraph, check a" in said
    call("check", save_graph(f"l: {{type: Loop, nodes: {{{given}, {source}}}}}", "moved.yaml"))
    caller = """
        c: {type: Constant, value: [1, 2, 3, 4]}
        s: {type: Subgraph, file: g.yaml, inputs: {x: c}}"""
    call("check", save_graph(caller, "caller.yaml"))


def test_a_hosted_graph_can_be_fitted(mock):
    nodes = """
        gpu: {type: InitDevice, memory_limit: 1MiB}
        x: {type: Input, dtype: f32, shape: [$n, 256]}
        f: {type: Formula, in: x, expr: 2 * x}
        y: {type: Output, in: f}
        close: {type: ReleaseDevice, in: gpu, error: y}"""
    save_graph(nodes)
    Path("g.yaml").write_text(Path("g.yaml").read_text() + "controls: {n: 1}\n")
    record = call("fit", "g.yaml", "--control", "n", "--device", mock.device).stdout
    assert b'"value": 1024' in record


@pytest.mark.parametrize(("rows", "copies"), [(8, 0), (64, 2)])
def test_only_large_blocks_are_copied_across_the_link(mock, rows, copies):
    nodes = f"""
        x: {{type: Input, dtype: c64, shape: [{rows}, 1024]}}
        f: {{type: FFT, in: x}}
        y: {{type: Output, in: f}}"""
    plan = call("explain", save_graph(nodes), "--device", mock.device).stdout.decode()
    assert len(re.findall(" (down|up)load ", plan)) == copies, plan


IN_GERMAN = """
import ctypes, locale, sys
locale.setlocale(locale.LC_ALL, "de")
labwire, graph = ctypes.CDLL("liblabwire.so.1"), ctypes.c_int32()
labwire.labwire_open(b"g.yaml", ctypes.byref(graph))
labwire.labwire_option(graph, b"device", b"test")
assert labwire.labwire_option(graph, b"duration", b"100.5s") == 0
labwire.labwire_set_number(graph, b"gain", ctypes.c_double(0.25))
assert labwire.labwire_check(graph) == getattr(labwire, sys.argv[1])(graph) == 0
assert labwire.labwire_wait(graph, -1) == 0 and locale.str(0.5) == "0,5"
"""


@pytest.mark.parametrize("function", ["labwire_run", "labwire_start"])
def test_a_programs_decimal_comma_changes_nothing(mock, function):
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("the package locales is not installed")
    output_of("localedef", "--inputfile=de_DE", "--charmap=ISO-8859-1", "./de")
    nodes = """
        c: {type: Constant, value: [1.5, 3.0e+1]}
        f: {type: Formula, in: c, expr: $gain * x + 0.5}
        w: {type: Write, in: f, path: y.csv}"""
    Path("g.yaml").write_text(Path(save_graph(nodes)).read_text() + "controls: {gain: 1}\n")
    python("-c", IN_GERMAN, function, LOCPATH=str(Path.cwd()))
    assert np.loadtxt("y.csv", skiprows=1).tolist() == [0.875, 8]


MOVING = """
import ctypes, os
if ctypes.CDLL(None).unshare(0x200) != 0:  # CLONE_FS
    print("forbidden")
    raise SystemExit
labwire, graph = ctypes.CDLL("liblabwire.so.1"), ctypes.c_int32()
labwire.labwire_open(b"g.yaml", ctypes.byref(graph))
labwire.labwire_option(graph, b"device", b"test")
labwire.labwire_option(graph, b"report", b"report.json")
assert labwire.labwire_start(graph) == 0
os.chdir("elsewhere")
assert labwire.labwire_push(graph, b"x", b"u8", b"ab", 2, -1) == 0
assert labwire.labwire_end(graph, b"x") == labwire.labwire_wait(graph, -1) == 0
assert os.listdir() == []
"""


def test_a_run_keeps_the_folder_that_it_started_in(mock):
    save_graph("""
        x: {type: Input, dtype: u8, shape: 2}
        w: {type: Write, in: x, path: x.bin}
        m: {type: Accumulate, in: x, op: max}
        last: {type: Write, in: m, path: m.bin}""")
    Path("elsewhere").mkdir()
    if python("-c", MOVING):
        pytest.skip("a sandbox forbids unshare")
    assert Path("x.bin").read_bytes() == Path("m.bin").read_bytes() == b"ab"
    assert Path("report.json").exists()
