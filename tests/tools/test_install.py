"""An installed tree that has been moved still runs the examples."""

import array
import ast
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BLOCKS, CHANNELS, SIZE = 8, 8, 4096


def load_complex(path: Path) -> tuple[dict[str, object], list[complex]]:
    content = path.read_bytes()
    start = 10 + int.from_bytes(content[8:10], "little")
    parts = array.array("f", content[start:])
    return ast.literal_eval(content[10:start].decode()), list(map(complex, parts[::2], parts[1::2]))


class MovedTree(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        staging = self.folder / "staging"
        build = os.environ["BUILD"]
        self.call("meson", "install", "-C", build, "--no-rebuild", "--destdir", staging)
        prefix = staging / os.environ["PREFIX"].lstrip("/")
        self.tree = prefix.rename(self.folder / "moved to here")
        self.graphs = self.tree / "share/labwire/graphs"
        self.call(sys.executable, self.graphs / "make_signals.py", "signals.npy")

    def call(self, *command: str | Path, status: int = 0) -> str:
        # Nothing may lead the command back to the build folder.
        clean = {key: value for key, value in os.environ.items() if "LABWIRE" not in key}
        done = subprocess.run(command, cwd=self.folder, env=clean, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stderr

    def run_example(self, name: str, status: int = 0) -> str:
        labwire = self.tree / "bin/labwire"
        return self.call(labwire, "run", self.graphs / name, "--device", "cpu", status=status)

    def assert_tones(self) -> None:
        header, spectra = load_complex(self.folder / "spectra.npy")
        self.assertEqual((header["descr"], header["shape"]), ("<c8", (BLOCKS, CHANNELS, SIZE)))
        for row in range(BLOCKS * CHANNELS):
            magnitudes = [abs(value) for value in spectra[row * SIZE : (row + 1) * SIZE]]
            self.assertEqual(magnitudes.index(max(magnitudes)), 100 * (row % CHANNELS + 1))
            self.assertAlmostEqual(max(magnitudes) / SIZE, 1, delta=0.05)

    def test_long_form(self) -> None:
        self.run_example("multichannel_fft.yaml")
        self.assert_tones()

    def test_short_form(self) -> None:
        self.run_example("short_fft.yaml")
        self.assert_tones()

    def test_modules_come_from_the_tree(self) -> None:
        for module in (self.tree / os.environ["MODULE_DIR"]).iterdir():
            module.unlink()
        self.assertIn("cpu", self.run_example("short_fft.yaml", status=1))

    def test_sample_never_replaces_a_file(self) -> None:
        (self.folder / "mine.npy").write_text("a night's data")
        message = self.call(sys.executable, self.graphs / "make_signals.py", "mine.npy", status=1)
        self.assertIn("mine.npy", message)
        self.assertEqual((self.folder / "mine.npy").read_text(), "a night's data")
