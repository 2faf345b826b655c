"""Reads Meson's testlog.json, says why each skipped suite was skipped, and totals the tests."""

import json
import re
import sys
from pathlib import Path

CHECK_TOTALS = re.compile(r"^\d+%: Checks: (\d+), Failures: (\d+), Errors: (\d+)$", re.MULTILINE)
PYTEST_TOTALS = re.compile(r"^(\d+ \w+(, )?)+ in [\d.]+s", re.MULTILINE)


def count(output: str) -> tuple[int, int, int]:
    """The passed, failed and skipped tests that a Check suite or pytest reports."""
    if totals := CHECK_TOTALS.search(output):
        tests, failures, errors = map(int, totals.groups())
        return tests - failures - errors, failures + errors, 0
    totals = PYTEST_TOTALS.search(output)
    found = {word: int(n) for n, word in re.findall(r"(\d+) (\w+)", totals[0] if totals else "")}
    failed = sum(found.get(word, 0) for word in ("failed", "error", "errors"))
    return found.get("passed", 0), failed, found.get("skipped", 0)


def main(log: Path) -> None:
    passed = failed = skipped = 0
    for suite in map(json.loads, log.read_text().splitlines()):
        output = suite.get("stdout", "")
        good, bad, left_out = count(output)
        if suite["result"] == "SKIP":
            print(f"{suite['name']}: {output.strip()}")
            left_out = 1
        elif suite["result"] != "OK":
            # A suite can fail after its last test, as when a sanitizer finds a leak.
            bad = max(bad, 1)
        for reason in sorted(set(re.findall(r"^SKIPPED .*?:\d+: (.*)", output, re.MULTILINE))):
            print(f"{suite['name']}: skipped: {reason}")
        passed += good
        failed += bad
        skipped += left_out
    print(f"{passed} passed, {failed} failed, {skipped} skipped")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
