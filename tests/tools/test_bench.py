"""The benchmark, at its quick sizes on the CPU. Nothing here depends on a speed."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parents[2] / "tools/bench"

# Runs labwire, then spoils one value at the end of each result.
SPOILER = """#!/bin/sh
"$LABWIRE" "$@" || exit
for result in spectra.bin total.bin; do
    if [ -e $result ]; then
        truncate --size=-4 $result && printf BBBB >>$result
    fi
done
"""


class Bench(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def bench(self, labwire: str | Path, status: int) -> list[dict[str, Any]]:
        command: list[str | Path] = [sys.executable, BENCH, "--labwire", labwire, "--quick"]
        command += ["--device=cpu", "--rounds=2", "--scratch=files", "--json=results.json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertEqual(list((self.folder / "files").iterdir()), [])
        return list(json.loads((self.folder / "results.json").read_text())["workloads"])

    def test_labwire_is_measured_and_gpu_peers_are_skipped(self) -> None:
        stream, gemm = self.bench(os.environ["LABWIRE"], status=0)
        for workload, peer in (stream, "tuned PyTorch"), (gemm, "bare cuBLAS"):
            self.assertEqual(len(workload["figures"]["Labwire"]["samples"]), 2)
            self.assertIn(peer, workload["skipped"])
            self.assertEqual(workload["comparisons"], [])

    def test_wrong_results_fail(self) -> None:
        spoiler = self.folder / "spoiler"
        spoiler.write_text(SPOILER)
        spoiler.chmod(0o755)
        stream, gemm = self.bench(spoiler, status=1)
        self.assertIn("wrong result", stream["failed"]["Labwire"])
        self.assertIn("wrong result", gemm["failed"]["Labwire"])
