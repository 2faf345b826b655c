"""The manual's commands print what it shows, its graphs run, and its links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from driver import LABWIRE, call, load, save_graph

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))
from generators.pages import ROOT, Step, blocks, follow

README, TUTORIAL = ROOT / "README.md", ROOT / "docs/tutorial.md"
PAGES = [README, ROOT / "graphs/README.md", *sorted(ROOT.glob("docs/*.md"))]


def graphs_in(page):
    return [text for language, text in blocks(page) if language == "yaml"]


@pytest.fixture
def can_draw():
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    graph = save_graph("x: {type: Constant, value: [1, 2]}\np: {type: Plot, in: x, path: p.png}")
    call("check", graph)


def test_the_tutorial_can_be_followed(can_draw, tmp_path, monkeypatch):
    steps = follow(TUTORIAL, LABWIRE, tmp_path)
    for step in steps:
        assert step.prints_what_is_shown(), f"$ {step.command}\n{step.printed}"
        assert step.status == (2 if "error: " in step.shown else 0), step.command
    used = {step.command.split()[1] for step in steps if step.command.startswith("labwire ")}
    assert used == {"run", "info", "check", "diagram", "explain"}

    monkeypatch.chdir("build/tutorial")
    nodes = "read: {type: Read, path: motor.tdms}\nwrite: {type: Write, in: read, path: y.npy}"
    call("run", save_graph(nodes), "--device", "cpu")
    hertz, want = signal.welch(load().astype(float), 8192, nperseg=1024, detrend=False)
    table = np.loadtxt("spectrum.csv", delimiter=",", skiprows=1).T
    np.testing.assert_allclose(table, [hertz, *want], rtol=1e-3)


@pytest.mark.parametrize(
    ("shown", "matches"),
    [("a 1\nb\nc", True), ("a …\n…\nc", True), ("…", True), ("a …", False), ("a 2\n…", False),
     ("…\nb", False), ("", False)],
)  # fmt: skip
def test_only_an_ellipsis_may_differ(shown, matches):
    assert Step("", shown, "a 1\nb\nc\n").prints_what_is_shown() == matches


def test_one_command_draws_every_picture(can_draw):
    subprocess.run([sys.executable, ROOT / "tools/pictures", LABWIRE, "--into", "new"], check=True)
    drawn, kept = ({p.name for p in f.iterdir()} for f in (Path("new"), ROOT / "docs/images"))
    shown = re.findall(r"images/([\w.]+)\)", "".join(page.read_text() for page in PAGES))
    assert drawn == kept == set(shown)


def test_the_readme_shows_the_graph_of_its_pictures():
    [graph] = graphs_in(README)
    assert graph == [text for text in graphs_in(TUTORIAL) if "# spectrum.yaml" in text][-1]


def test_the_readme_lists_every_page():
    listing = README.read_text().split("## Manual")[1]
    assert [page.name for page in ROOT.glob("docs/*.md") if f"/{page.name})" not in listing] == []


def test_the_structures_for_labview_users_print_what_is_said():
    page = ROOT / "docs/labview.md"
    [graph] = graphs_in(page)
    Path("g.yaml").write_text(graph)
    *first, last = re.findall(
        r": (\d+)\n", call("run", "g.yaml", "--device", "cpu").stdout.decode()
    )
    assert f"It prints {', '.join(first)} and {last}." in page.read_text()


def test_the_page_of_the_command_has_every_command_and_option():
    said = call("--help", "--json").stdout.decode()
    names = [f"labwire {command['name']}" for command in json.loads(said)]
    names += re.findall(r"--[a-z-]+", call("run", "--help").stdout.decode())
    page = (ROOT / "docs/command.md").read_text()
    assert [name for name in names if name not in page] == []


def unattended(language):
    [text] = [text for kind, text in blocks(ROOT / "docs/unattended.md") if kind == language]
    return text


def test_systemd_accepts_the_unit():
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    Path("night.service").write_text(
        unattended("ini").replace("%h/labwire/bin", str(LABWIRE.parent))
    )
    done = subprocess.run(
        ["systemd-analyze", "verify", "./night.service"], capture_output=True, text=True
    )
    assert done.returncode == 0 and "night.service" not in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("fail", "restarts", "status", "is_requeued"),
    [("", 0, 0, False), ("3", 0, 1, False), ("3+", 2, 3, True), ("3+", 3, 3, False)],
)
def test_the_slurm_script_requeues_only_for_a_lost_device(fail, restarts, status, is_requeued):
    save_graph("x: {type: Formula, expr: '1'}\nw: {type: Write, in: x, path: y.npy}", "night.yaml")
    srun = f'srun() {{ [ "$1" = --cpus-per-task=8 ] && shift 2 && "{LABWIRE}" "$@"; }}'
    stand_ins = srun + '; scontrol() { echo "$@"; }; SLURM_CPUS_PER_TASK=8\n'
    script = stand_ins + unattended("bash").replace("--device cuda", "--device test")
    job = {"SLURM_JOB_ID": "7", "SLURM_RESTART_COUNT": str(restarts), "LABWIRE_TEST_FAIL": fail}
    done = subprocess.run(
        ["bash", "-c", script], env=os.environ | job, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (status, "requeue 7\n" * is_requeued), done.stderr
    assert Path(f"night-{restarts}.json").exists()


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
