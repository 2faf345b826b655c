"""Plot, judged by the text, the points and the pixels of its files."""

import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from driver import LABWIRE, call, load, noise, read_report, save, save_graph
from plots import SVG, Picture, brightest, graph, plot
from unattended import PATIENCE, read_until, started, wait_for

TONE = "x: {type: Simulate, block: 64, rate: 8000, tones: [{frequency: 1000, amplitude: 1}]}"


@pytest.mark.parametrize(
    ("label", "keys", "caption", "number"),
    [
        ("rate: 10000", "", "Time (ms)", "8"),
        ("rate: 0.001", "", "Time (h)", "25"),
        ("rate: 0.001, unit: Hz", "", "Frequency (kHz)", "80"),
        ("rate: 0.001, unit: Hz", "x_label: Detuning", "Detuning (kHz)", "80"),
        ("rate: 0.001, unit: Hz", "x_label: Detuning (MHz)", "Detuning (MHz)", "0.08"),
        ("rate: 1, start: 1420405000, unit: Hz", "", "Frequency \u2212 1420.405 MHz (Hz)", "80"),
        ("rate: 0.1, unit: Hz", "log_x: true", "Frequency (Hz)", "200"),
    ],
)
def test_axes_are_in_the_data_s_units(label, keys, caption, number):
    picture = plot(np.zeros(100), label=label, keys=keys)
    assert caption in picture.texts
    assert picture.tick(number, "x") > 320


@pytest.mark.parametrize(("keys", "number"), [("", "200"), ("log_x: true", "10³")])
def test_one_sample_in_a_million_is_drawn_where_it_lies(keys, number):
    x = noise((1_000_000,)) / 10
    x[1000 if keys else 200_000], x[777_777] = 8, -6
    picture = plot(x, keys=keys)
    (line,) = picture.lines()
    peak = line[line[:, 1].argmin()]
    assert len(line) < 3000
    assert peak[0] == pytest.approx(picture.tick(number, "x"), abs=0.5)
    assert peak[1] == pytest.approx(picture.tick("8", "y"), abs=0.1)
    assert line[:, 1].max() == pytest.approx(picture.tick("\u22126", "y"), abs=0.1)


def test_complex_signals_have_two_lines_and_spectra_one():
    x = noise((2, 50), "c64")
    picture = plot(x, label="channels: [a, b]")
    assert picture.texts[-4:] == ["Re a", "Im a", "Re b", "Im b"]
    for line, want in zip(
        picture.lines(), [x[0].real, x[0].imag, x[1].real, x[1].imag], strict=True
    ):
        assert np.corrcoef(-line[:, 1], want)[0, 1] > 0.9999
    (line,) = plot(x[0], label="rate: 1, unit: Hz").lines()
    assert np.corrcoef(-line[:, 1], abs(x[0]))[0, 1] > 0.9999


def test_long_names_keep_the_ends_that_tell_them_apart():
    names = [f"Beschleunigungsaufnehmer am Lagerschild µ{i}" for i in range(2)]
    shown = plot(noise((2, 50)), label=f"channels: [{', '.join(names)}]").texts[-2:]
    for name, text in zip(names, shown, strict=True):
        start, end = text.split("…")
        assert name.startswith(start) and name.endswith(end) and min(len(start), len(end)) > 5


def test_many_lines_are_all_drawn_and_some_named():
    picture = plot(noise((100, 50), "i16"))
    assert len(picture.lines()) == 100
    assert picture.texts[-2:] == ["99", "16 of 100"]


def test_nan_is_a_gap():
    x = np.arange(100.0)
    x[30] = np.nan
    assert [len(line) for line in plot(x).lines()] == [30, 69]


def test_an_image_keeps_one_bright_pixel_and_marks_nan():
    x = np.zeros((1500, 2000), "f4")
    x[300, 1500], x[-200:, :200] = 1, np.nan
    picture = plot(x, keys="kind: image")
    pixels = picture.pixels()
    np.testing.assert_allclose(brightest(pixels)[0] / pixels.shape[:2], [0.2, 0.75], atol=0.003)
    assert list(pixels[-1, 0]) == [200] * 3
    lightness = picture.pixels(1)[::-8, 0] ** 2.2 @ [0.2126, 0.7152, 0.0722]
    assert np.all(np.diff(lightness) > 0)


def test_a_colour_image_keeps_its_colours_in_both_formats():
    x = np.zeros((3, 2, 2), "u1")
    x[:, 0, 0], x[:, 1, 1] = (200, 100, 50), (1, 2, 3)
    pixels = plot(x, keys="kind: image").pixels()
    assert (list(pixels[0, 0]), list(pixels[-1, -1])) == ([200, 100, 50], [1, 2, 3])
    plot(x, keys="kind: image", path="y.png")
    count = np.all(np.asarray(Image.open("y.png")) == (200, 100, 50), -1).sum()
    assert count == pixels[..., 0].size // 4


def test_a_waterfall_keeps_one_event_of_a_long_run_however_it_is_grouped():
    x = np.zeros((5000, 8), "f4")
    x[1000, 6] = 1
    keys = {"keys": "kind: image", "read": "block: 8, rate: 800"}
    picture = plot(x.ravel(), **keys)
    pixels = picture.pixels()
    place = brightest(pixels).mean(0) / pixels.shape[:2]
    np.testing.assert_allclose(place, [0.8, 6.5 / 8], atol=0.003)
    assert "Time (s)" in picture.texts and picture.tick("50", "y") < 20
    grouped = Path("y.svg").read_bytes()
    plot(x.ravel(), "--plain", **keys)
    assert Path("y.svg").read_bytes() == grouped


SPECTRA = "y: {type: Spectrum, in: x}"
MEANS = "s: {type: Spectrum, in: x}\ny: {type: Accumulate, in: s, every: 10}"


@pytest.mark.parametrize(
    ("nodes", "kind", "caption", "number"),
    [
        (SPECTRA, "image", "Time (s)", "8"),
        (MEANS, "image", "Time (s)", "8"),
        ("y: {type: Reduce, in: x, op: max}", "line", "Time (s)", "6"),
        ("l: {type: Label, in: x, start: 100}\ny: {type: FFT, in: l}", "image", "Time (s)", "108"),
        ("l: {type: Label, in: x, rate: 5}\ny: {type: FFT, in: l}", "image", "Time (h)", "3.5"),
    ],
)
def test_iterations_are_shown_as_the_source_s_time(lw, nodes, kind, caption, number):
    plot = f"plot: {{type: Plot, in: y, path: y.svg, kind: {kind}}}"
    lw.run(f"{TONE}\n{nodes}\n{plot}", "--iterations", "1000")
    picture = Picture()
    assert caption in picture.texts
    if kind == "image":
        top = pytest.approx(16, abs=0.1 if caption == "Time (s)" else 6)
        assert picture.tick(number, "y") == top
    else:
        assert picture.tick(number, "x") > 450


def test_a_value_from_another_loop_does_not_bring_its_time(lw):
    lw.run(f"""first: {{type: Loop, count: 2, nodes: {{{TONE}}}}}
second:
  type: Loop
  count: 5
  nodes:
    y: {{type: Reduce, in: x}}
    plot: {{type: Plot, in: y, path: y.svg}}""")
    assert "Iteration" in Picture().texts


@pytest.mark.parametrize("shape", [(160, 128), (1, 7), (12, 300)])
def test_an_image_has_no_seams(shape):
    pixels = plot(noise(shape), keys="kind: image, title: One line").pixels()
    assert not np.all(pixels == 200, -1).any()


def test_limits_across_show_every_sample_between_them_and_scale_to_those():
    x = np.sin(np.arange(100_000))
    x[99], x[5000] = 1e3, 1e6
    picture = plot(x, label="rate: 10", keys="x_min: 9.95, x_max: 12")
    (line,) = picture.lines()
    assert line[1, 0] == pytest.approx(picture.tick("10.0", "x"), abs=0.1)
    assert line[-1, 0] == pytest.approx(picture.tick("12.0", "x"), abs=0.1)
    zero, half = picture.tick("0.0", "y"), picture.tick("0.5", "y")
    np.testing.assert_allclose((line[:, 1] - zero) / (half - zero) / 2, x[99:121], 1e-3, 1e-3)


def test_limits_give_decades_to_data_that_spans_none():
    picture = plot(np.array([1, 1.0001]), keys="y_min: 0.01, y_max: 100, log_y: true")
    assert picture.tick("1", "y") == pytest.approx(
        (picture.tick("0.1", "y") + picture.tick("10", "y")) / 2, abs=0.1
    )


def test_a_line_keeps_its_slope_and_is_cut_at_the_frame():
    x = np.array([0, 0, 100, 0, 0, 0])
    keys = "y_min: -1, y_max: 1"
    picture = plot(x, keys=keys)
    zero, one = picture.tick("0.0", "y"), picture.tick("1.0", "y")
    assert picture.lines()[0][2, 1] == pytest.approx(zero + 100 * (one - zero), rel=1e-3)
    assert float(picture.root.find(f"{SVG}clipPath/{SVG}rect").get("y")) == pytest.approx(one)
    assert len(picture.root.findall("*[@clip-path]")) == 1 + len(x)
    plot(x, keys=keys, path="y.png")
    blue = np.ptp(np.asarray(Image.open("y.png")), axis=-1) > 50
    assert np.flatnonzero(blue.any(1))[0] == 2 * round(one)


@pytest.mark.parametrize("read", ["", "frames: 1"], ids=["image", "waterfall"])
def test_limits_cut_an_image_and_set_its_colours(read):
    x = np.zeros((100, 100))
    x[45, 30], x[45, 19], x[61, 30], x[50, 25] = 1, 9, 9, -9
    keys = "kind: image, x_min: 20, x_max: 60, y_min: 40, y_max: 60, z_min: 0, z_label: Gain"
    picture = plot(x, keys=keys, read=read)
    pixels = picture.pixels()
    place = brightest(pixels).mean(0) / pixels.shape[:2]
    np.testing.assert_allclose(place, [0.75 if read else 0.25, 0.25], atol=0.003)
    assert len(np.unique(pixels.reshape(-1, 3), axis=0)) == 2
    assert {"Gain", "0.0", "1.0"} <= set(picture.texts)


@pytest.mark.parametrize("read", ["", "block: 1"])
@pytest.mark.parametrize("kind", ["line", "image"])
@pytest.mark.parametrize(
    "limits", ["x_min: 1e300", "x_max: -5", "x_min: 7, y_min: 1e-300, y_max: 1e300, log_x: true"]
)
def test_limits_beside_the_data_leave_an_empty_picture(read, kind, limits):
    assert "No data" in plot(noise((5,)), keys=f"kind: {kind}, {limits}", read=read).texts


def test_a_lone_measured_channel_names_the_axis(lw):
    Path("x.csv").write_text("t,Force (N)\n0,1\n1,3\n")
    lw.run("x: {type: Read, path: x.csv}\nplot: {type: Plot, in: x, path: y.svg}")
    assert [text for text in Picture().texts if "(N)" in text] == ["Force (N)"]


def test_a_waterfall_of_means_has_no_stripes(lw):
    nodes = f"""{TONE}
mean: {{type: Accumulate, in: x, every: 10}}
plot: {{type: Plot, in: mean, path: y.svg, kind: image}}"""
    lw.run(nodes, "--iterations", "45")
    assert not np.all(Picture().pixels() == 200, -1).any()


def test_a_scalar_in_a_loop_is_a_trend_that_keeps_its_extremes():
    x = np.zeros(5000)
    x[1234], x[1235] = 4, -2
    picture = plot(x, read="block: 1")
    (line,) = picture.lines()
    assert "Iteration" in picture.texts
    assert line[:, 1].min() == pytest.approx(picture.tick("4", "y"), abs=0.1)
    assert line[:, 1].max() == pytest.approx(picture.tick("\u22122", "y"), abs=0.1)


def test_a_loop_shows_its_latest_value_or_each_in_a_file():
    x = noise((150,))
    keys = {"read": "block: 50", "keys": "title: Block $(iteration)"}
    assert "Block 2" in plot(x, **keys).texts
    plot(x, path="y$(iteration).svg", **keys)
    assert "Block 1" in Picture("y1.svg").texts
    assert Path("y2.svg").read_bytes() == Path("y.svg").read_bytes()


def test_the_picture_is_whole_while_the_run_goes_on():
    nodes = f"{TONE}\nplot: {{type: Plot, in: x, path: y.svg, title: n$(iteration)}}"
    command = [LABWIRE, "run", save_graph(nodes), "--device", "cpu"]
    titles = set()
    with subprocess.Popen([*command, "--iterations", "1000000000"]) as run:
        while len(titles) < 2 and run.poll() is None:
            titles |= {Picture().texts[0]} if Path("y.svg").exists() else set()
            time.sleep(0.02)
        run.kill()
    assert len(titles) == 2


@pytest.mark.parametrize("has_old", [False, True])
def test_a_failed_run_leaves_the_old_picture(mock, has_old):
    nodes = f"""{TONE}
late: {{type: Formula, in: x, expr: (x * 0 + iteration) == 5}}
any:  {{type: Reduce, in: late, op: max}}
fail: {{type: Fail, when: any, code: 5001, message: limit}}
plot: {{type: Plot, in: x, path: y.svg, title: n$(iteration), error: fail}}"""
    if has_old:
        mock.run(nodes, "--iterations", "2")
    mock.run(nodes, "--iterations", "9", status=1)
    titles = {path.name: Picture(path).texts[0] for path in Path().glob("y*")}
    assert titles == {"y.partial.svg": "n4"} | ({"y.svg": "n1"} if has_old else {})


def test_a_kill_leaves_the_old_picture_beside_the_new():
    Path("y.svg").write_text("old")
    graph = save_graph(f"{TONE}\nplot: {{type: Plot, in: x, path: y.svg}}")
    with started("run", graph, "--device", "cpu", "--period", "1h"):
        wait_for(lambda: Path("y.svg").read_text() != "old")
    call("run", graph, "--device", "cpu", "--iterations", "1")
    assert sorted(map(str, Path().glob("y*"))) == ["y.previous.svg", "y.svg"]
    assert Path("y.previous.svg").read_text() == "old"


def test_a_failed_redraw_only_warns():
    Path("plots").mkdir()
    nodes = f"""{TONE}
plot: {{type: Plot, in: x, path: plots/y.svg}}
keep: {{type: Write, in: x, path: y.npy}}"""
    command = ["run", save_graph(nodes), "--device", "cpu", "--report", "report.json"]
    with started(*command, "--period", "10ms") as process:
        wait_for(Path("plots/y.svg").exists)
        Path("plots").rename("away")
        assert "warning 7" in read_until(process.stderr, "will draw again")
        Path("away").rename("plots")
        process.terminate()
        process.wait(PATIENCE)
    report = read_report()
    assert not report["error"]["status"] and len(load()) == report["iterations"]


AWKWARD = {
    "nothing": np.zeros((2, 0)),
    "no rows": np.zeros((0, 3)),
    "scalar": np.array(True),
    "not finite": np.array([np.nan, np.inf, -np.inf]),
    "huge": np.array([1.7e308, -1.7e308, np.inf]),
    "tiny": np.array([5e-324, 1e-323, 0]),
    "narrow": np.array([1, 1 + 2e-16, 1]),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("kind", ["line", "image"])
def test_any_numbers_give_a_valid_picture(name, kind):
    save(x=AWKWARD[name])
    logs = f"logs: {{type: Plot, in: x, path: y.png, kind: {kind}, log_x: true, log_y: true}}"
    call("run", save_graph(f"{graph(f'kind: {kind}')}\n{logs}"), "--device", "cpu")
    picture = Picture()
    assert all(len(text) < 40 and "nan" not in text for text in picture.texts)
    assert not any("n" in element.get("points", "") for element in picture.root)
    is_blank = name in ("nothing", "no rows", "not finite")
    assert any(text.startswith("No ") for text in picture.texts) == is_blank
    assert np.asarray(Image.open("y.png")).shape == (800, 1280, 3)


@pytest.mark.parametrize("path", ["y.svg", "y.png"])
def test_text_stays_text(path):
    text = '<b> & "c" \\ ]]> Ω 日本'
    keys = f"title: '{text}', y_label: \"a\\x01b\\uFDD0\""
    plot(np.zeros((1, 5)), keys=keys, label=f"channels: ['{text[:9]}']", path=path)
    if path == "y.svg":
        assert {text, text[:9], "a\ufffdb\ufffd"} <= set(Picture().texts)
    else:
        assert np.asarray(Image.open(path))[:60].min() < 100


@pytest.mark.parametrize(
    ("shape", "keys", "status", "message"),
    [
        ((4,), {"path": "y.jpg"}, 2, "end the path with .png or .svg"),
        ((4,), {"path": "none/y.svg"}, 1, "cannot write 'none/y.svg'"),
        ((4,), {"keys": "title: $(iteration)"}, 2, "loop"),
        ((2000, 2), {}, 2, "2000 lines"),
        ((5, 2, 2), {"keys": "kind: image"}, 2, "5 images"),
        ((4,), {"keys": "x_min: 2, x_max: 2"}, 2, "must be less than 'x_max'"),
        ((4,), {"keys": "y_min: 0, log_y: true"}, 2, "only values above 0"),
        ((4, 4), {"keys": "kind: image, z_max: -1, log_y: true"}, 2, "only values above 0"),
        ((4,), {"keys": "log_z: true"}, 2, "'kind: line' has none"),
        ((4,), {"keys": "z_min: 0"}, 2, "'kind: line' has none"),
        ((2,), {"keys": "x_max: 9", "label": "channels: [a, b]"}, 2, "that axis has names"),
        ((4,), {"keys": "xlim: [0, 1]"}, 2, "set 'x_min' and 'x_max'"),
    ],
)
def test_check_names_the_cause(shape, keys, status, message):
    save(x=np.zeros(shape))
    assert message in call("check", save_graph(graph(**keys)), status=status).stderr


def test_two_plots_cannot_share_a_file():
    save(x=np.zeros(4))
    nodes = graph() + "\nother: {type: Plot, in: x, path: ./y.svg}"
    assert "the same file" in call("check", save_graph(nodes), status=2).stderr
