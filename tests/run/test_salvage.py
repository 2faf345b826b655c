"""After a failure, the total of a final Accumulate is in a partial file."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

from driver import LABWIRE, assert_close, blocks, call, load, noise, save, save_graph, wide
from unattended import started

FAIL = """
    late: {type: Formula, expr: iteration == %d, error: x}
    fail: {type: Fail, when: late, code: 5001, message: limit}"""
SMALL = """
    loop:
      type: Loop
      nodes:
        x:    {type: Read, path: x.npy, block: 1}
        late: {type: Formula, expr: iteration == 7}
        fail: {type: Fail, when: late, code: 5001, message: limit}
        sum:  {type: Accumulate, in: x, op: sum, error: fail}
"""


@pytest.mark.parametrize("pace", [[], ["--plain"]], ids=["optimised", "plain"])
@pytest.mark.parametrize(("block", "count", "bad"), [(64, 3000, 1777), (1 << 21, 7, 3)])
def test_it_goes_through_the_nodes_after_the_loop(lw, pace, block, count, bad):
    """Small blocks are grouped, and large ones run ahead of the failure."""
    save(x=(x := noise((block * count,))), y=np.arange(3))
    report = lw.run(
        f"""
    x:     {{type: Read, path: x.npy, block: {block}}}{FAIL % bad}
    fft:   {{type: FFT, in: x}}
    power: {{type: Magnitude, in: fft, form: power}}
    mean:  {{type: Accumulate, in: power, error: fail}}
    root:  {{type: Formula, in: mean, expr: sqrt(x)}}
    write: {{type: Write, in: root, path: y.npy}}""",
        *pace,
        status=1,
    )
    powers = abs(np.fft.rfft(blocks(wide(x), block)[:bad])) ** 2
    assert_close(load("y.partial"), np.sqrt(powers.mean(0)))
    assert f"the total of {bad} inputs in 'y.partial.npy'" in report["warnings"][0]["source"]
    assert load().tolist() == [0, 1, 2] and report["nodes"]["write"] == {"runs": 0, "skipped": 1}


@pytest.mark.parametrize("block", [100, 1 << 21])
def test_a_block_that_could_not_be_read_is_left_out(lw, block):
    save(x=(x := noise((block * 5 + 1,))))
    lw.run(
        f"""
        x:     {{type: Read, path: x.npy, block: {block}, tail: error}}
        mean:  {{type: Accumulate, in: x}}
        write: {{type: Write, in: mean, path: y.npy}}""",
        status=1,
    )
    assert_close(load("y.partial"), blocks(wide(x), block).mean(0))


def test_another_output_that_fills_the_disk_does_not_take_the_total_with_it():
    save(x=(x := noise((1000, 256))))
    graph = save_graph("""
        x:     {type: Read, path: x.npy, frames: 1}
        all:   {type: Write, in: x, path: all.bin}
        sum:   {type: Accumulate, in: x, op: sum, error: all}
        write: {type: Write, in: sum, path: y.npy}""")
    done = subprocess.run(
        [LABWIRE, "run", graph, "--device", "test"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300 * 1024, 300 * 1024)),
        capture_output=True,
    )
    assert done.returncode == 1
    assert_close(load("y.partial"), wide(x[:300]).sum(0, keepdims=True))


def test_it_is_never_appended_or_printed_or_sent(mock):
    save(x=np.ones(20), y=np.zeros(2))
    os.mkfifo("pipe.bin")
    mock.run(
        SMALL
        + """
    write: {type: Write, in: sum, path: y.npy, exists: append}
    send:  {type: Write, in: sum, path: pipe.bin}
    print: {type: Print, in: sum}""",
        status=1,
    )
    assert (load().tolist(), load("y.partial").tolist(), mock.done.stdout) == ([0, 0], [7], b"")


@pytest.mark.parametrize(("limit", "is_kept"), [(6, True), (7, False)])
def test_a_condition_on_the_total_still_holds(mock, limit, is_kept):
    save(x=np.ones(20))
    nodes = f"""
    big:   {{type: Formula, in: sum, expr: x > {limit}}}
    write: {{type: Write, in: sum, when: big, path: y.npy}}"""
    mock.run(SMALL + nodes, status=1)
    assert Path("y.partial.npy").exists() == is_kept


def test_it_is_converted_and_plotted_as_the_whole_would_be(mock):
    save(x=np.full(20, 100.2))
    nodes = """
    write: {type: Write, in: sum, path: y.npy, stored: i16}
    plot:  {type: Plot, in: sum, path: y.svg}"""
    mock.run(SMALL + nodes, status=1)
    assert load("y.partial").tolist() == [701]
    assert Path("y.partial.svg").exists() and not Path("y.svg").exists()


@pytest.mark.parametrize("path", ["y.npy", "y.png"])
def test_a_total_that_its_conversion_would_ruin_is_kept_as_it_is(mock, path):
    save(x=(x := abs(noise((3, 4, 20))) / 9))
    nodes = f"""
        x:     {{type: Read, path: x.npy, block: 5}}
        mean:  {{type: Accumulate, in: x}}
        sum:   {{type: Reduce, in: mean, op: mean, axis: 0}}
        write: {{type: Write, in: sum, path: {path}, stored: u8}}"""
    mock.run(nodes, status=1)
    assert_close(load("y.partial"), blocks(wide(x), 5).mean((0, 1)))


def test_a_total_whose_folder_has_gone_is_kept_in_the_working_directory():
    Path("out").mkdir()
    graph = save_graph("""
        x:     {type: Read, path: "-", stored: u8, block: 1}
        echo:  {type: Write, in: x, path: "-"}
        sum:   {type: Accumulate, in: x, op: sum}
        plot:  {type: Plot, in: sum, path: out/y.svg}
        write: {type: Write, in: sum, path: out/y.npy}""")
    with started("run", graph, "--device", "test") as process:
        process.stdin.write(b"\7")
        assert process.stdout.read(1)
        Path("out").rmdir()
        process.communicate(b"\2")
    assert (process.returncode, load("y.partial").item()) == (1, 9)
    assert Path("y.partial.svg").exists()


def test_it_passes_through_a_subgraph(mock):
    save(x=np.ones(20))
    save_graph(
        """
        total: {type: Input}
        two:   {type: Constant, value: 2}
        twice: {type: Formula, inputs: {a: total, b: two}, expr: a * b}
        out:   {type: Output, in: twice}""",
        "twice.yaml",
    )
    nodes = """
    call:  {type: Subgraph, file: twice.yaml, inputs: {total: sum}}
    write: {type: Write, in: call.out, path: y.npy}"""
    mock.run(SMALL + nodes, status=1)
    assert load("y.partial").tolist() == [14]


def test_a_whole_total_outlasts_a_failure_after_its_loop():
    save(x=np.ones(20))
    graph = save_graph("""
        x:     {type: Read, path: x.npy, block: 1}
        sum:   {type: Accumulate, in: x, op: sum}
        dark:  {type: Fail, when: sum, code: 5001, message: limit}
        write: {type: Write, in: sum, path: y.npy, error: dark}""")
    call("run", graph, "--device", "test", status=1)
    assert load("y.partial").tolist() == [20] and not Path("y.npy").exists()
