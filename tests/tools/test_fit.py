import json
import os
import resource
import signal
from pathlib import Path

import pytest

from driver import call, load, noise, read_report, save
from unattended import PATIENCE, read_until, save_with_controls, started

LONG_FORM = """
    gpu:    {type: InitDevice, memory_limit: 1000000}
    plan:   {type: InitLibrary, device: gpu, kind: fft, transform: c2c, size: $size, batch: $batch}
    memory: {type: Allocate, device: gpu, dtype: c64, shape: [$batch, $size]}
    read:   {type: Read, path: x.npy, block: $size}
    down:   {type: Download, in: read, buffer: memory}
    fft:    {type: FFT, in: down, library: plan, buffer: memory}
    write:  {type: Write, in: fft, path: y.npy}
    show:   {type: Print, in: fft}
    free:   {type: Free, in: memory}
    unplan: {type: ReleaseLibrary, in: plan}
    close:  {type: ReleaseDevice, in: gpu}"""
BUFFER = """
    gpu:    {type: InitDevice, memory_limit: 4000}
    memory: {type: Allocate, device: gpu, dtype: f32, shape: [$n]}
    free:   {type: Free, in: memory}
    close:  {type: ReleaseDevice, in: gpu}
    """


def fit(driver, controls, nodes, *arguments, control="n", **options):
    graph = save_with_controls(controls, nodes)
    command = ["fit", graph, "--control", control, "--device", driver.device, *arguments]
    driver.done = call(*command, **options)
    assert "misuse" not in driver.done.stderr
    return json.loads(driver.done.stdout or "null")


def run(driver, *arguments, **options):
    command = ["run", "g.yaml", "--device", driver.device, "--report", "report.json", *arguments]
    return call(*command, **options)


def test_the_value_runs_and_the_next_does_not(lw):
    save(x=noise((2, 3000), "c64"))
    record = fit(lw, "{batch: 2, size: 1e3}", LONG_FORM.replace("$size", "1000"), control="batch")
    assert (record["control"], record["controls"]) == ("batch", {"size": 1000})
    assert (record["device"]["backend"], record["device"]["memory_limit"]) == (lw.device, 1000000)
    assert sorted(path.name for path in Path().iterdir()) == ["g.yaml", "x.npy"]
    best = record["value"]
    assert 20 < best <= 125
    Path("fit.json").write_text(json.dumps(record))
    save(x=noise((best, 3000), "c64"))
    run(lw, "--use-fit", "fit.json")
    assert load().shape == (3, best, 1000)
    save(x=noise((best + 1, 3000), "c64"))
    run(lw, "--set", f"batch={best + 1}", status=1)
    assert read_report()["error"]["code"] == 2


def test_the_short_form_fits_exactly_too(mock):
    nodes = """
        gpu:   {type: InitDevice, memory_limit: 300000}
        wave:  {type: Simulate, channels: $n, block: 256, rate: 1000, noise: 1}
        power: {type: Spectrum, in: wave}
        mean:  {type: Accumulate, in: power}
        write: {type: Write, in: mean, path: y.npy}
        close: {type: ReleaseDevice, in: gpu}"""
    best = fit(mock, "{n: 1}", nodes)["value"]
    run(mock, "--set", f"n={best}", "--iterations", "9")
    run(mock, "--set", f"n={best + 1}", "--iterations", "9", status=1)
    assert read_report()["error"]["code"] == 2


@pytest.mark.parametrize(
    "control, best",
    [("1", 1000), ("1e6", 1000), ("{min: 1000}", 1000), ("{default: 3, max: 77.5}", 77)],
)
def test_the_search_keeps_to_the_control(mock, control, best):
    assert fit(mock, f"{{n: {control}}}", BUFFER)["value"] == best


@pytest.mark.parametrize("limit", ["", ", memory_limit: 6400", ", memory_limit: 1GiB"])
def test_a_record_of_the_whole_device_survives_the_loss_of_its_margin(mock, limit):
    nodes = BUFFER.replace(", memory_limit: 4000", limit)
    record = fit(mock, "{n: 1}", nodes, env={"LABWIRE_TEST_MEMORY": "6400"})
    assert (record["labwire_fit"], record["value"], record["device"]["margin"]) == (1, 1500, 400)
    run(mock, "--set", "n=1500", env={"LABWIRE_TEST_MEMORY": "6000"})
    run(mock, "--set", "n=1501", env={"LABWIRE_TEST_MEMORY": "6000"}, status=1)


def test_the_margin_of_a_large_device_is_512_mib(mock):
    record = fit(
        mock,
        "{n: {max: 1}}",
        BUFFER.replace("4000", "64GiB"),
        env={"LABWIRE_TEST_MEMORY": str(16 << 30)},
    )
    assert record["device"]["margin"] == 512 << 20


def test_an_invalid_value_beyond_the_answer_does_no_harm(mock):
    nodes = BUFFER + "other: {type: Formula, expr: '1', shape: [$(0 * (1 // (1024 - n)))]}"
    assert fit(mock, "{n: 1}", nodes)["value"] == 1000
    assert "n=1024 makes an invalid graph" in mock.done.stderr


@pytest.mark.parametrize(
    "controls, nodes, status, words",
    [
        ("{n: {min: 1001}}", BUFFER, 1, "does not fit even with n=1001"),
        ("{n: x.npy}", BUFFER, 2, "only a whole number"),
        ("{n: 1, other: {min: 1}}", BUFFER, 2, "'other' has no default"),
        ("{n: 1}", BUFFER.replace("$n", "5"), 2, "does not grow"),
        ("{n: 1}", "c: {type: Constant, value: $n}", 2, "no device"),
        ("{n: 1}", BUFFER + "x: {type: Read, path: absent.npy}", 1, "absent.npy"),
        ("{n: 1}", BUFFER + "trip: {type: Fail, code: 5001}", 1, "error 5001"),
        ("{n: 1}", BUFFER + "l: {type: Loop, count: $(99 - n), nodes: {}}", 2, "n=99 fits, but"),
    ],
)
def test_any_other_error_ends_the_search(mock, controls, nodes, status, words):
    assert fit(mock, controls, nodes, status=status) is None
    assert words in mock.done.stderr


def test_a_lost_device_ends_the_search(mock):
    assert fit(mock, "{n: 1}", BUFFER, status=3, env={"LABWIRE_TEST_FAIL": "3+"}) is None
    assert "a new process" in mock.done.stderr


def test_the_proof_reads_no_pipe_and_ends_endless_loops(mock):
    nodes = """x: {type: Read, path: "-", stored: f32, block: 4}
    down: {type: Download, in: x, buffer: memory}
    spin: {type: Loop, nodes: {show: {type: Print, in: down}}}"""
    graph = save_with_controls("{n: 4}", BUFFER + nodes)
    with started("fit", graph, "--control", "n", "--device", mock.device, "--quiet") as process:
        assert process.wait(PATIENCE) == 0
        assert json.load(process.stdout)["value"] == 1000


def test_the_cpu_keeps_within_the_memory_that_the_process_may_have():
    if b"__asan_init" in Path(os.environ["LABWIRE"]).read_bytes():
        pytest.skip("the sanitizer's shadow memory is beyond any limit")
    allowed = 1 << 31
    graph = save_with_controls("{n: 1}", BUFFER.replace(", memory_limit: 4000", ""))

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (allowed, allowed))

    with started("fit", graph, "--control", "n", "--device", "cpu", preexec_fn=limit) as process:
        record = json.loads(process.communicate(timeout=PATIENCE)[0])
    assert 1 << 20 < 4 * record["value"] <= allowed * 3 // 4


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_ends_the_search_with_no_record(mock, number):
    """The graph is a pipe, so the search waits where it reads that for its first value."""
    text = Path(save_with_controls("{n: 1}", BUFFER)).read_text()
    os.mkfifo("pipe.yaml")
    with started("fit", "pipe.yaml", "--control", "n", "--device", mock.device) as process:
        with Path("pipe.yaml").open("w") as pipe:
            process.send_signal(number)
            pipe.write(text)
        read_until(process.stderr, "stopped")
        assert (process.wait(PATIENCE), process.stdout.read()) == (-number, b"")


@pytest.mark.parametrize(
    "change, arguments, status, words",
    [
        ({"name": "another", "memory": 4000}, [], 0, ""),
        ({}, ["--set", "gain=2.0"], 0, ""),
        ({"libraries": "libfft 9"}, [], 0, "was made with libfft 9"),
        ({"memory_limit": 4001}, [], 2, "1 B less"),
        ({"capability": "10.0"}, [], 2, "below '10.0'"),
        ({"backend": "cuda"}, [], 2, "its back end is test, not cuda"),
        ({"memory": "much"}, [], 2, "not a batch record"),
        ({}, ["--set", "gain=3"], 2, "'gain' is 3, but was 2"),
        ({}, ["--set", "n=3"], 2, "'n' is set by --use-fit"),
        ({}, ["--each", "gain=*.yaml"], 0, ""),
        ({}, ["--trace", "fit.json"], 2, "the same file that --use-fit reads"),
    ],
)
def test_a_record_holds_for_its_controls_and_no_lesser_device(
    mock, change, arguments, status, words
):
    record = fit(mock, "{n: 1, gain: 2, taps: [1, 0.5, a]}", BUFFER)
    assert record["controls"] == {"gain": 2, "taps": [1, 0.5, "a"]}
    record["device"] |= change
    Path("fit.json").write_text(json.dumps(record))
    assert words in run(mock, "--use-fit", "fit.json", *arguments, status=status).stderr
    assert status == 0 or read_report()["devices"] == []


def test_a_record_of_another_format_is_refused(mock):
    Path("fit.json").write_text(json.dumps(fit(mock, "{n: 1}", BUFFER) | {"labwire_fit": 2}))
    assert "has format 2" in run(mock, "--use-fit", "fit.json", status=2).stderr
