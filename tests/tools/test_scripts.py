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
    def test_what_each_folder_may_include(self) -> None:
        for header in "base/a.h", "run/a.h", "device/backend.h", "device/a.h", "device/cpu/a.h":
            self.save(f"engine/{header}")
        self.save("nodes/a.h")
        for source, include, allowed in [
            ("engine/run/x.c", '"base/a.h"', True),
            ("engine/run/x.c", '"a.h"', True),
            ("engine/run/x.c", "<stdio.h>", True),
            ("engine/base/x.c", '"run/a.h"', False),
            ("engine/base/x.c", '"../run/a.h"', False),
            ("engine/run/x.c", '"nodes/a.h"', False),
            ("nodes/fft/x.c", '"nodes/a.h"', True),
            ("nodes/fft/x.c", '"device/a.h"', False),
            ("engine/device/cpu/x.c", '"device/backend.h"', True),
            ("engine/device/cpu/x.c", '"device/a.h"', False),
            ("engine/device/cuda/x.c", '"device/cpu/a.h"', False),
            ("engine/device/cuda/x.c", "<cufft.h>", True),
            ("engine/device/cuda/x.c", "<fftw3.h>", False),
            ("engine/device/x.c", "<cuda_runtime.h>", False),
        ]:
            with self.subTest(source=source, include=include):
                self.save(source, f"\n#include {include}\n")
                done = self.call(sys.executable, SUPPORT / "check_includes.py", source)
                self.assertEqual(done.returncode, 0 if allowed else 1, done.stderr)
                self.assertEqual(done.stderr.startswith(f"{source}:2: error"), not allowed)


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
