"""Checks that includes respect the order of the rooms, and vendor headers stay in their back end.

Takes the paths of C files, relative to the root of the repository, which is the working directory.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOMS = [
    "os", "base", "formula", "op", "eval", "codegen", "node", "device", "graph", "check", "plan", "run",
    "mpi", "io", "plot", "export", "api",
]  # fmt: skip

VENDOR_HEADERS = {
    "engine/device/cuda": re.compile(r"cuda|cufft|cublas|cuComplex|nvrtc|driver_types"),
    "engine/mpi/module": re.compile(r"mpi\.h"),
    "engine/device/cpu": re.compile(r"fftw3|cblas|openblas"),
    "engine/device/opencl": re.compile(r"CL/|vkFFT|clblast"),
}

# Tests and the benchmark's peers use the vendors' libraries as references.
UNRESTRICTED = ("tests", "tools/benchmark")

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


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
            return ["engine/base", "engine/mpi/transport.h"]
        case ("engine", "api", *_):
            return [*rooms_up_to("api"), "include", "nodes/nodes.h"]
        case ("engine", room, *_) if room in ROOMS:
            return rooms_up_to(room)
        case ("nodes", *_):
            return [*rooms_up_to("node"), "engine/io", "engine/plot", "nodes"]
        case ("tools", "labwire", *_):
            return ["engine/os", "include", "tools/labwire"]
        case ("tools", *_):
            return ["engine", "include", "nodes", "tools"]
        case _:
            return ["include"]


def find_header(source: Path, name: str) -> Path | None:
    """The header's path, if it is the project's own."""
    for folder in source.parent, Path("engine"), Path("include"), Path():
        if (folder / name).is_file():
            return Path(os.path.normpath(folder / name))
    return None


def objection(source: Path, name: str) -> str | None:
    if header := find_header(source, name):
        visible = visible_from(source)
        if any(header.is_relative_to(place) for place in visible):
            return None
        return f"{header} is out of reach; this file may include {', '.join(visible)}"
    for back_end, headers in VENDOR_HEADERS.items():
        if headers.match(name) and not source.is_relative_to(back_end):
            return f"{name} belongs in {back_end}"
    return None


def problems(source: Path) -> Iterator[str]:
    if any(source.is_relative_to(folder) for folder in UNRESTRICTED):
        return
    for number, line in enumerate(source.read_text().splitlines(), start=1):
        if (include := INCLUDE.match(line)) and (reason := objection(source, include[1])):
            yield f"{source}:{number}: error: {reason}"


if __name__ == "__main__":
    found = [problem for path in sys.argv[1:] for problem in problems(Path(path))]
    sys.exit("\n".join(found) or None)
