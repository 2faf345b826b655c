"""Each format with a library of its own is a module, which is loaded when a graph first uses it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io

from driver import LABWIRE, call, is_sanitized, save, save_graph

BUILD = LABWIRE.parent
LIBRARY = BUILD / "liblabwire.so.1"
CONSTANT = "x: {type: Constant, value: [[1, 2], [3, 4]], dtype: u8}\n"
SIGNAL = "x: {type: Simulate, block: 4, rate: 8}\n"

# A graph that needs each module, and the package that the module needs.
USES = {
    "cairo": (CONSTANT + "y: {type: Plot, in: x, path: y.png}", "libcairo2-dev"),
    "csv": ("x: {type: Read, path: x.csv}", "libcsv-dev"),
    "hdf5": (CONSTANT + "y: {type: Write, in: x, path: y.h5}", "libhdf5-dev"),
    "mat": ("x: {type: Read, path: x.mat}", "libmatio-dev"),
    "png": (CONSTANT + "y: {type: Write, in: x, path: y.png}", "libpng-dev"),
    "svg": (CONSTANT + "y: {type: Plot, in: x, kind: image, path: y.svg}", "libpng-dev"),
    "tiff": (CONSTANT + "y: {type: Write, in: x, path: y.tif}", "libtiff-dev"),
    "wav": (SIGNAL + "y: {type: Write, in: x, path: y.wav}", "libsndfile1-dev"),
}
WRITTEN = {"y.wav": "wav", "y.h5": "hdf5", "y.png": "png", "y.tif": "tiff"}

# What the engine works out once, and is the same in every copy.
CACHES = {"c_locale", "utf8_locale", "once", "fixed", "fixed_once"}


@pytest.fixture(autouse=True)
def samples(own_folder):
    save(x=np.arange(4.0))
    Path("x.csv").write_text("a\n1\n2\n")
    scipy.io.savemat("x.mat", {"a": np.eye(2)})


def built(name):
    module = BUILD / f"engine/labwire-{name}.so"
    if not module.exists():
        pytest.skip(f"this build has no {module.name}")
    return module


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def loaded_by(*arguments, status=0):
    said = call(*arguments, status=status, env={"LD_DEBUG": "files"}).stderr
    return set(re.findall(r"labwire-(\w+)\.so", said)) & set(USES)


@pytest.fixture
def bare(mock):
    """Calls a copy of the command that has only the format modules in the working directory."""
    Path("bare").mkdir()
    command = shutil.copy(LABWIRE, "bare")
    shutil.copy(LIBRARY, "bare")
    paths = {"LABWIRE_MODULE_PATH": f".:{BUILD}/engine/device/test", "LD_LIBRARY_PATH": "bare"}

    def call_bare(verb, nodes, status):
        arguments = [command, verb, save_graph(nodes), *["--device=test"] * (verb == "run")]
        done = subprocess.run(arguments, env=os.environ | paths, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr

    return call_bare


def test_the_library_needs_few_others():
    needed = [line for line in output_of("ldd", LIBRARY).splitlines() if "san.so" not in line]
    assert len(needed) <= 12, needed


def test_what_needs_no_module_loads_none(mock):
    graph = save_graph("""
        x: {type: Read, path: x.npy}
        y: {type: Write, in: x, path: y.npy}
        table: {type: Write, in: x, path: y.csv}
        lines: {type: Plot, in: x, path: y.svg}""")
    assert loaded_by("run", graph, "--device", mock.device) == set()
    assert loaded_by("nodes", "--json") == loaded_by("schema") == set()
    for keys in "path: x.unknown", "path: x.npy, dataset: a":  # both messages list formats
        assert loaded_by("check", save_graph(f"x: {{type: Read, {keys}}}"), status=2) == set()


@pytest.mark.parametrize("name", USES)
def test_a_format_loads_its_own_module_alone(mock, name):
    built(name)
    assert loaded_by("check", save_graph(USES[name][0])) == {name}


@pytest.mark.parametrize("name", USES)
def test_a_module_exports_one_symbol(name):
    symbols = output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", built(name))
    assert [s for s in symbols.split() if not s.startswith("__")] == ["lw_format_module"]


@pytest.mark.parametrize("name", USES)
def test_a_module_has_no_second_copy_of_the_engines_state(name):
    if is_sanitized():
        pytest.skip("a sanitizer adds state of its own")
    table = output_of("objdump", "--syms", built(name))
    variables = set(
        re.findall(r"(?m) \.t?(?:bss|data)\t\S*[1-9a-f]\S* +(?:\.hidden )?(\w+)", table)
    )
    own = {"completed", "__dso_handle", "library_lock"}
    assert variables - own - CACHES == {"set_context_in_library"}


@pytest.mark.parametrize("name", USES)
def test_check_names_a_missing_module_and_its_package(bare, name):
    nodes, package = USES[name]
    said = bare("check", nodes, 1 if "Read" in nodes else 2)
    assert said.count("error") == 1
    assert re.search(f"is missing: there is no /.*/labwire-{name}.so, .* install {package}", said)


@pytest.mark.parametrize("path", WRITTEN)
@pytest.mark.parametrize("source", [CONSTANT, SIGNAL])
@pytest.mark.parametrize("keys", ["", ", exists: append", ", join: true"])
def test_a_write_without_its_module_is_refused(bare, path, source, keys):
    Path(path).write_text("old")
    said = bare("run", source + f"y: {{type: Write, in: x, path: {path}{keys}}}", 2)
    assert USES[WRITTEN[path]][1] in said
    assert Path(path).read_text() == "old"


@pytest.mark.parametrize("path", WRITTEN)
def test_a_read_without_its_module_fails(bare, path):
    Path(path).write_text("old")
    nodes = f"x: {{type: Read, path: {path}, block: 4}}\ny: {{type: Write, in: x, path: z.npy}}"
    assert USES[WRITTEN[path]][1] in bare("run", nodes, 1)
    assert not Path("z.npy").exists()


@pytest.mark.parametrize(("start", "name"), [(b"\x89HDF\r\n\x1a\n", "hdf5"), (b"MATLAB 5", "mat")])
def test_a_mat_file_needs_the_module_for_its_version(bare, start, name):
    Path("x.mat").write_bytes(start)
    assert USES[name][1] in bare("run", "x: {type: Read, path: x.mat}", 1)


def test_a_module_whose_library_is_gone_names_that_library(bare):
    module = built("wav").read_bytes().replace(b"libsndfile.so", b"libsndgone.so")
    Path("labwire-wav.so").write_bytes(module)
    said = bare("check", USES["wav"][0], 2)
    assert re.search(r"cannot be loaded \(libsndgone.so.*; install libsndfile1-dev", said)


def test_a_module_of_another_release_is_refused(bare):
    shutil.copy(BUILD / "tests/io/other_release.so", "labwire-wav.so")
    assert "labwire-wav.so is not a module for this version" in bare("check", USES["wav"][0], 2)


def test_a_back_end_of_another_release_is_refused(bare):
    shutil.copy(BUILD / "tests/io/other_release.so", "labwire-test.so")
    nodes = SIGNAL + "y: {type: FFT, in: x}\nz: {type: Print, in: y}"
    assert "labwire-test.so is not a module for this version" in bare("run", nodes, 1)


@pytest.mark.parametrize(
    ("name", "path", "library"), [("hdf5", "y.h5", "libhdf5"), ("mat", "x.mat", "libmatio")]
)
def test_a_crash_in_a_modules_library_names_the_file(mock, name, path, library):
    built(name)
    if name == "hdf5":
        call("run", save_graph(USES[name][0]), "--device", mock.device)
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    crashing = {"LD_PRELOAD": str(BUILD / "tests/io/crasher.so"), "ASAN_OPTIONS": options}
    graph = save_graph(f"x: {{type: Read, path: {path}}}")
    said = call("run", graph, "--device", mock.device, status=1, env=crashing).stderr
    assert f"{library} crashed on a file that is probably damaged: '{path}'" in said
