"""Holds each folder to the headers that it may include, and keeps the system within engine/os.

Takes the paths of C files, relative to the root of the repository, which is the working directory.
"""

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

ROOMS = [
    "os", "base", "formula", "op", "eval", "codegen", "node", "device", "graph", "check", "plan",
    "run", "mpi", "io", "plot", "export", "api",
]  # fmt: skip

# All of C11's but locale.h, signal.h and threads.h, whose work is engine/os's.
ISO_HEADERS = [
    "assert.h", "complex.h", "ctype.h", "errno.h", "fenv.h", "float.h", "inttypes.h", "iso646.h",
    "limits.h", "math.h", "setjmp.h", "stdalign.h", "stdarg.h", "stdatomic.h", "stdbool.h",
    "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "stdnoreturn.h", "string.h", "tgmath.h",
    "time.h", "uchar.h", "wchar.h", "wctype.h",
]  # fmt: skip

# The start of each library's header names, and the folders that may include them.
LIBRARIES = {
    r"cuda|cufft|cublas|cuComplex|nvrtc|driver_types": ["engine/device/cuda"],
    r"fftw3|cblas|openblas": ["engine/device/cpu"],
    r"CL/|vkFFT|clblast": ["engine/device/opencl"],
    r"mpi\.h": ["engine/mpi/module"],
    r"yaml\.h": ["engine/graph"],
    r"jansson\.h": [
        "engine/run", "engine/mpi", "engine/io/formats", "engine/export", "engine/api",
        "tools/labwire",
    ],
    r"hdf5\.h|H5": ["engine/io/formats/hdf5"],
    r"matio\.h|zlib\.h": ["engine/io/formats/matlab"],
    r"tiff(io)?\.h|expat\.h": ["engine/io/formats/tiff"],
    r"png\.h": ["engine/io/formats/png.c", "engine/plot"],
    r"sndfile\.h": ["engine/io/formats/wav"],
    r"csv\.h|charconv$|cstdlib$": ["engine/io/formats/text"],
    r"cairo\.h": ["engine/plot"],
}  # fmt: skip

# These may use the system's own headers and functions.
SYSTEM_FOLDERS = [
    "engine/os", "engine/device/cpu", "engine/device/cuda", "engine/device/opencl",
    "engine/device/test", "engine/mpi/module",
]  # fmt: skip

# Tests and the benchmark's peers use the vendors' libraries as references.
UNRESTRICTED = ["tests", "tools/benchmark"]

# They are ISO C, but what they do with files that are open or exist differs between systems.
UNPORTABLE_FUNCTIONS = {"fopen", "freopen", "remove", "rename", "system"}

LIBC_HEADER = Path(__file__).parents[2] / "engine/os/libc.h"

INCLUDE = re.compile(r'^[ \t]*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)
COMMENT_OR_LITERAL = re.compile(r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
CALL = re.compile(r"(?<![\w.])(?<!->)([a-z]\w*)\(")
OWN_FUNCTION = re.compile(r"\bstatic\b[^;{}()=]*?(\w+)\(|\(\*(\w+)\)")
SYSTEM_NAME = re.compile(r"\b((pid|ssize|mode|locale|pthread\w*)_t|PTHREAD_\w+|STD\w+_FILENO)\b")
SYSTEM_PATH = re.compile(r'"/(dev|etc|proc|sys|tmp|usr|var)\b')


def is_within(path: Path, places: Iterable[str]) -> bool:
    return any(path.is_relative_to(place) for place in places)


def rooms_up_to(last: str) -> list[str]:
    return [f"engine/{room}" for room in ROOMS[: ROOMS.index(last) + 1]]


def visible_from(source: Path) -> list[str]:
    """The folders and files of the project that a source file may include."""
    match source.parts:
        case ("engine", "device", "test", *_):
            return [*visible_from(Path("engine/device/cpu/work.h")), "engine/device/test"]
        case ("engine", "device", back_end, _, *_):
            return [*rooms_up_to("codegen"), "engine/device/backend.h", f"engine/device/{back_end}"]
        case ("engine", "mpi", "module", *_):
            return [*rooms_up_to("base"), "engine/mpi/transport.h", "engine/mpi/module"]
        case ("engine", "io", *_):
            return [*rooms_up_to("node"), "engine/io"]
        case ("engine", "plot", *_):
            return [*rooms_up_to("node"), "engine/io", "engine/plot"]
        case ("engine", "api", *_):
            return [*rooms_up_to("api"), "include", "nodes/nodes.h"]
        case ("engine", room, *_) if room in ROOMS:
            return rooms_up_to(room)
        case ("nodes", *_):
            return [*rooms_up_to("node"), "engine/io", "engine/plot", "nodes"]
        case ("tools", "labwire", *_):
            return ["include", "engine/os", "tools/labwire"]
        case _:
            return ["include"]


def find_header(source: Path, name: str, is_quoted: bool) -> Path | None:
    """The header's path, if it is the project's own."""
    for folder in [source.parent] * is_quoted + [Path("engine"), Path("include"), Path()]:
        if (folder / name).is_file():
            return Path(os.path.normpath(folder / name))
    return None


def objection(source: Path, name: str, is_quoted: bool) -> str | None:
    if header := find_header(source, name, is_quoted):
        visible = visible_from(source)
        if is_within(header, visible):
            return None
        return f"{header} is out of reach; this file may include {', '.join(visible)}"
    for headers, folders in LIBRARIES.items():
        if re.match(headers, name):
            return None if is_within(source, folders) else f"{name} belongs in {', '.join(folders)}"
    if name in ISO_HEADERS or is_within(source, SYSTEM_FOLDERS):
        return None
    return f"{name} is neither ISO C nor a known library's; use a header of engine/os"


@cache
def portable_names() -> set[str]:
    """The names in ISO C's headers, and the further functions that libc.h lists."""
    headers = "".join(f"#include <{name}>\n" for name in ISO_HEADERS)
    iso = subprocess.check_output(["cc", "-std=c11", "-E", "-dD", "-"], input=headers, text=True)
    listed = " ".join(re.findall(r"^//   (.*)", LIBC_HEADER.read_text(), re.MULTILINE))
    return set(re.findall(r"\w+", f"{iso} {listed}")) - UNPORTABLE_FUNCTIONS


@cache
def is_system_function(name: str) -> bool:
    """A look-up in libm also searches libc, on which it depends."""
    return hasattr(ctypes.CDLL("libm.so.6"), name) and name not in portable_names()


def include_problems(source: Path, text: str) -> Iterator[tuple[int, str]]:
    for include in INCLUDE.finditer(text):
        if reason := objection(source, include[2], is_quoted=include[1] == '"'):
            yield include.start(), reason


def system_uses(text: str) -> Iterator[tuple[int, str]]:
    """ISO C's headers declare much of POSIX too, so includes alone do not tell."""
    for literal in COMMENT_OR_LITERAL.finditer(text):
        if SYSTEM_PATH.match(literal[0]):
            yield literal.start(), f"the path {literal[0]} belongs in engine/os"
    code = COMMENT_OR_LITERAL.sub(lambda found: " " * len(found[0]), text)
    own = {name for names in OWN_FUNCTION.findall(code) for name in names}
    for call in CALL.finditer(code):
        if call[1] not in own and is_system_function(call[1]):
            yield call.start(), f"{call[1]} is not portable; use a function of engine/os"
    for name in SYSTEM_NAME.finditer(code):
        yield name.start(), f"{name[0]} belongs in engine/os"


def problems(source: Path) -> Iterator[str]:
    if is_within(source, UNRESTRICTED):
        return
    text = source.read_text()
    found = list(include_problems(source, text))
    if not is_within(source, SYSTEM_FOLDERS):
        found += system_uses(text)
    for offset, reason in sorted(found):
        line = text.count("\n", 0, offset) + 1
        yield f"{source}:{line}: error: {reason}"


if __name__ == "__main__":
    errors = [problem for path in sys.argv[1:] for problem in problems(Path(path))]
    sys.exit("\n".join(errors) or None)
