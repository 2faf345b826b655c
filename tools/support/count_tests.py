"""Reads Meson's testlog.json, says why each skipped suite was skipped, and totals the tests."""

import json
import re
import sys
from pathlib import Path

CHECK_TOTALS = re.compile(r"^\d+%: Checks: (\d+), Failures: (\d+), Errors: (\d+)$", re.MULTILINE)


def count(succeeded: bool, output: str) -> tuple[int, int]:
    """The passed and failed tests of a suite. A program that is not a Check suite is one test."""
    totals = CHECK_TOTALS.search(output)
    if not totals:
        return (1, 0) if succeeded else (0, 1)
    tests, failures, errors = map(int, totals.groups())
    # A suite can fail after its last test, as when a sanitizer finds a leak.
    return tests - failures - errors, max(failures + errors, 0 if succeeded else 1)


def main(log: Path) -> None:
    passed = failed = skipped = 0
    for suite in map(json.loads, log.read_text().splitlines()):
        output = suite.get("stdout", "")
        if suite["result"] == "SKIP":
            print(f"{suite['name']}: {output.strip()}")
            skipped += 1
        else:
            good, bad = count(suite["result"] == "OK", output)
            passed += good
            failed += bad
    print(f"{passed} passed, {failed} failed, {skipped} skipped")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
