"""The helpers of tools/quickstart, tools/test and tools/lint."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SUPPORT = Path(__file__).resolve().parents[2] / "tools/support"


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def save(self, name: str, text: str = "") -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def call(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)


class Includes(InFolder):
    def expect(self, source: str, line: str, allowed: bool) -> None:
        with self.subTest(source=source, line=line):
            self.save(source, f"// fsync(file) is only a comment here\n{line}\n")
            done = self.call(sys.executable, SUPPORT / "check_includes.py", source)
            self.assertEqual(done.returncode, 0 if allowed else 1, done.stderr)
            self.assertEqual(done.stderr.startswith(f"{source}:2: error"), not allowed)

    def test_what_each_folder_may_include(self) -> None:
        for room in "os", "base", "node", "device", "device/cpu", "run", "mpi", "io", "plot", "api":
            self.save(f"engine/{room}/a.h")
        for header in "engine/device/backend.h", "nodes/a.h", "nodes/nodes.h", "include/public.h":
            self.save(header)
        self.save("tools/labwire/own.h")
        for source, allowed, refused in [
            ("engine/os/x.c", ["os/a.h"], ["base/a.h"]),
            ("engine/base/x.c", ["os/a.h"], ["run/a.h", "../run/a.h"]),
            ("engine/run/x.c", ["base/a.h", "a.h"], ["io/a.h", "nodes/a.h", "public.h"]),
            ("engine/io/formats/x.c", ["node/a.h"], ["device/a.h", "mpi/a.h", "plot/a.h"]),
            ("engine/plot/x.c", ["io/a.h"], ["run/a.h"]),
            ("engine/api/x.c", ["plot/a.h", "nodes/nodes.h", "public.h"], ["nodes/a.h"]),
            ("nodes/fft/x.c", ["nodes/a.h", "io/a.h", "plot/a.h"], ["device/a.h"]),
            ("engine/device/cpu/x.c", ["device/backend.h"], ["device/a.h"]),
            ("engine/device/cuda/x.c", ["os/a.h"], ["device/cpu/a.h"]),
            ("engine/mpi/module/x.c", ["base/a.h"], ["mpi/a.h"]),
            ("tools/labwire/x.c", ["public.h", "os/a.h", "own.h"], ["base/a.h", "api/a.h"]),
            ("include/x.h", ["public.h"], ["os/a.h"]),
        ]:
            for header in allowed + refused:
                self.expect(source, f'#include "{header}"', header in allowed)

    def test_where_the_headers_of_the_system_and_of_libraries_may_be(self) -> None:
        for source, allowed, refused in [
            ("engine/os/x.c", ["unistd.h"], ["jansson.h"]),
            ("engine/run/x.c", ["stdio.h", "jansson.h"], ["unistd.h", "signal.h", "new.h"]),
            ("engine/device/cuda/x.c", ["cufft.h", "dlfcn.h"], ["fftw3.h"]),
            ("engine/device/x.c", [], ["cuda_runtime.h", "dlfcn.h"]),
            ("engine/io/formats/hdf5/x.c", ["hdf5.h"], ["cairo.h"]),
            ("tools/labwire/x.c", [], ["getopt.h"]),
        ]:
            for header in allowed + refused:
                self.expect(source, f"#include <{header}>", header in allowed)

    def test_the_system_is_not_reached_through_iso_headers(self) -> None:
        for line in [
            "char *whole = realpath(path, NULL);",
            "double thousand = exp10(3);",
            "int failure = rename(from, to);",
            "pid_t child;",
            'const char *name = "/proc/self/exe";',
        ]:
            self.expect("engine/io/x.c", line, False)
            self.expect("engine/os/x.c", line, True)
        for line in [
            "bool is_named = strlen(text) && isnan(x) && strcasecmp(a, b);",
            "bool is_done = sink->write(state) && source.read(state);",
            "static bool send(void) { return send(); }",
            'const char *advice = "call fsync(2) on /tmp";',
        ]:
            self.expect("engine/io/x.c", line, True)


class Totals(InFolder):
    def test_every_kind_of_outcome(self) -> None:
        suites = [
            ("OK", "100%: Checks: 10, Failures: 0, Errors: 0\n"),
            ("FAIL", "57%: Checks: 7, Failures: 2, Errors: 1\n"),
            ("FAIL", "100%: Checks: 5, Failures: 0, Errors: 0\n"),
            ("TIMEOUT", ""),
            ("OK", "SKIPPED [2] tests/a.py:3: no card\n3 passed, 2 skipped in 0.10s\n"),
            ("FAIL", "2 failed, 1 passed, 1 error in 61.00s (0:01:01)\n"),
            ("SKIP", "skipped: no GPU\n"),
        ]
        lines = [json.dumps({"name": "x", "result": end, "stdout": text}) for end, text in suites]
        log = self.save("testlog.json", "\n".join(lines))
        done = self.call(sys.executable, SUPPORT / "count_tests.py", log)
        self.assertEqual(
            done.stdout, "x: skipped: no card\nx: skipped: no GPU\n23 passed, 8 failed, 3 skipped\n"
        )


class Packages(InFolder):
    """install_packages, with a PATH on which the package tools are stand-ins."""

    def setUp(self) -> None:
        super().setUp()
        self.calls = self.save("calls")
        self.stand_in("sudo", '"$@"')
        for tool in "env", "flock", "grep", "sed", "tr":
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool) or tool)

    def stand_in(self, name: str, script: str) -> None:
        self.save(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def be_debian(self, apt_status: int = 0) -> None:
        database = r"installed gcc \ninstalled pkgconf a, pkg-config (= 1)\nconfig-files meson \n"
        self.stand_in("dpkg-query", f"printf '{database}'")
        self.stand_in("apt-get", f'echo "$DEBIAN_FRONTEND $*" >>calls; exit {apt_status}')

    def install(self, packages: str) -> subprocess.CompletedProcess[str]:
        script = f'set -euo pipefail; PATH=$PWD/bin; source "$1"; install_packages {packages}'
        return self.call("bash", "-c", script, "quickstart", SUPPORT / "setup.sh")

    def test_only_the_missing_are_installed(self) -> None:
        self.be_debian()
        done = self.install("gcc meson pkg-config check")
        self.assertEqual((done.returncode, done.stderr), (0, "==> Installing meson check\n"))
        update, install = self.calls.read_text().splitlines()
        self.assertRegex(update, "^noninteractive .* update$")
        self.assertRegex(install, r"^noninteractive .* install( --\S+)* meson check$")

    def test_apt_is_left_alone_when_nothing_is_missing(self) -> None:
        self.be_debian()
        self.assertEqual(self.install("gcc pkg-config").returncode, 0)
        self.assertEqual(self.calls.read_text(), "")

    def test_a_failure_gives_the_command_to_run(self) -> None:
        self.be_debian(apt_status=100)
        done = self.install("gcc meson")
        self.assertEqual(done.returncode, 1)
        self.assertIn("apt-get install meson", done.stderr)

    def test_another_distribution_is_told_what_is_needed(self) -> None:
        done = self.install("gcc meson")
        self.assertEqual(done.returncode, 0)
        self.assertIn("gcc meson", done.stderr)
