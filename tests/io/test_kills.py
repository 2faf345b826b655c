"""Kills the command as it changes its files, and opens what is left with each format's library."""

import itertools
import json
import os
import random
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from recordings import after, save_gated, save_recording, stretches, times

from driver import LABWIRE, SLOW, blocks, call, load, save, save_graph
from transfer import info

KILLER = Path(os.environ.get("BUILD", LABWIRE.parent), "tests/io/killer.so")
KILLS = 200 if SLOW else 13  # for each format and mode
CHANNELS, BLOCK, BLOCKS = 3, 700, 12  # an iteration is longer than a page, and no multiple of one
OLD, NEW = np.random.default_rng(0).integers(1, 30000, (2, CHANNELS, BLOCK * BLOCKS), "i2")
OLD = OLD[:, : 2 * BLOCK]


def open_raw(path):
    samples = np.fromfile(path, "<i2")
    return samples[: len(samples) // CHANNELS * CHANNELS].reshape(-1, CHANNELS).T


def open_sigmf(path):
    facts = json.loads(path.with_suffix(".sigmf-meta").read_text())["global"]
    assert (facts["core:datatype"], facts["core:num_channels"]) == ("ri16_le", CHANNELS)
    return open_raw(path)


def open_csv(path):
    table = pytest.importorskip("pandas").read_csv(path).to_numpy()
    return table[: None if path.read_bytes().endswith(b"\n") else -1, 1:].T


def open_wav(path):
    return pytest.importorskip("scipy.io.wavfile").read(path)[1].T


def open_tdms(path):
    channels = pytest.importorskip("nptdms").TdmsFile.read(path)["Data"].channels()
    return np.stack([channel[:] for channel in channels])


def open_hdf5(path):
    with pytest.importorskip("h5py").File(path) as file:
        return file["data"][()]


def open_tiff(path):
    return np.hstack(pytest.importorskip("tifffile").imread(path).reshape(-1, CHANNELS, BLOCK))


def open_png(path):
    return np.array(pytest.importorskip("PIL.Image").open(path))


OPENERS = {
    "npy": np.load, "bin": open_raw, "csv": open_csv, "wav": open_wav, "tdms": open_tdms,
    "sigmf-data": open_sigmf, "h5": open_hdf5, "tif": open_tiff,
}  # fmt: skip
HAS_NO_COUNT = {"bin", "csv", "sigmf-data"}  # and so may end in part of an iteration


def write(x, path, keys, kill=None):
    """Whether it was killed. Groups of four iterations make some writes long."""
    save(x=x)
    save_graph(
        f"read: {{type: Read, path: x.npy, block: {BLOCK}, rate: 8000}}\n"
        f"copy: {{type: Copy, in: read}}\n"
        f"write: {{type: Write, in: copy, path: '{path}', {keys}}}"
    )
    return run(kill)


def run(kill=None):
    env = {"LABWIRE_TEST_AMPLE": str(4 * 2 * CHANNELS * BLOCK)}
    if kill:
        env["LD_PRELOAD"], env["LABWIRE_TEST_KILL"] = str(KILLER), "{} {}".format(*kill)
        env["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    done = call("run", "g.yaml", "--device", "test", "--quiet", status=None, env=env)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return done.returncode != 0


def open_in_labwire(path):
    keys = f"stored: i16, interleaved: {CHANNELS}" if path.suffix == ".bin" else ""
    save_graph(
        f"read: {{type: Read, path: {path}, {keys}}}\nwrite: {{type: Write, in: read, path: z.npy}}"
    )
    call("run", "g.yaml", "--device", "test", "--quiet")
    z = load("z")
    if path.suffix == ".csv" and not path.read_bytes().endswith(b"\n"):
        return z[:, :-1]  # its last number may have lost digits
    return np.hstack(z.reshape(-1, CHANNELS, z.shape[-1])) * (32768 if path.suffix == ".wav" else 1)


def assert_start_of(whole, path, least):
    extension = path.suffix[1:]
    for got in (OPENERS | {"png": open_png})[extension](path), open_in_labwire(path):
        assert got.shape[1] >= least - (extension == "csv")
        assert got.shape[1] % BLOCK == 0 or extension in HAS_NO_COUNT
        np.testing.assert_array_equal(got, whole[:, : got.shape[1]])


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def kills(path, keys, x=NEW):
    """Kills a run over a fresh copy of the folder `old` at each seeded moment, and yields."""

    def attempt(change, share):
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("old", "out")
        return write(x, path, keys, (change, share))

    generator = random.Random(path + keys)
    most, killed = 64, 0  # a run that outlives its moment shows that there are fewer
    while killed < KILLS:
        change = generator.randint(1, most)
        if attempt(change, generator.random()):
            killed += 1
            yield
        else:
            most = change - 1


def keys_for(extension, exists="replace"):
    return f"exists: {exists}, join: {str(extension != 'tif').lower()}"


@pytest.fixture(autouse=True)
def old_folder(own_folder):
    Path("old").mkdir()


@pytest.mark.parametrize("extension", OPENERS)
def test_a_kill_spares_the_old_file_and_leaves_a_partial_one_that_opens(extension):
    write(OLD, f"old/y.{extension}", keys_for(extension))
    old, partials = contents("old"), 0
    path, partial = Path(f"out/y.{extension}"), Path(f"out/y.partial.{extension}")
    for _ in kills(str(path), keys_for(extension)):
        if not old.items() <= contents("out").items():
            assert_start_of(NEW, path, NEW.shape[1])
        elif partial.exists():
            assert_start_of(NEW, partial, BLOCK)
            partials += 1
    assert partials > 0


def skip_without_attributes():
    try:
        os.setxattr("old", "user.test", b"")
    except OSError as error:
        pytest.skip(f"this file system has no extended attributes: {error}")


@pytest.mark.parametrize("extension", OPENERS)
def test_append_goes_on_from_the_last_whole_iteration_of_a_killed_run(extension):
    skip_without_attributes()
    path, keys = Path(f"out/y.{extension}"), keys_for(extension, "append")
    write(OLD, f"old/y.{extension}", keys)
    for _ in kills(str(path), keys):
        assert_start_of(np.hstack([OLD, NEW]), path, OLD.shape[1])
        kept = OPENERS[extension](path).shape[1] // BLOCK * BLOCK
        write(OLD, path, keys)
        want = np.hstack([np.hstack([OLD, NEW])[:, :kept], OLD])
        np.testing.assert_array_equal(OPENERS[extension](path), want)
        assert not os.listxattr(path) or "user.labwire.writing" not in os.listxattr(path)


def edit_lines(change):
    return lambda path: path.write_bytes(b"".join(change(path.read_bytes().splitlines(True))))


EDITS = {
    "csv, an early row removed": edit_lines(lambda lines: lines[:4] + lines[5:]),
    "csv, the last row removed": edit_lines(lambda lines: lines[:-1]),
    "csv, a row added": edit_lines(lambda lines: lines + lines[-1:]),
    "bin, the first sample removed": lambda path: path.write_bytes(path.read_bytes()[6:]),
    "bin, the last sample removed": lambda path: path.write_bytes(path.read_bytes()[:-6]),
    "bin, other data that ends at a page": lambda path: path.write_bytes(bytes(3 * 4096)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_append_cuts_nothing_from_a_file_that_was_edited_after_a_kill(edit):
    skip_without_attributes()
    path, keys = Path(f"y.{edit[:3]}"), "exists: append, join: true"
    write(OLD, path, keys)
    assert write(NEW, path, keys, (2, 0))
    assert "user.labwire.writing" in os.listxattr(path)
    EDITS[edit](path)
    before = path.read_bytes()
    write(OLD, path, keys)
    assert path.read_bytes().startswith(before) and path.stat().st_size > len(before)


def test_an_npy_file_whose_header_outran_a_power_cut_is_read_and_goes_on():
    skip_without_attributes()
    path, keys = Path("y.npy"), keys_for("npy", "append")
    write(OLD, path, keys)
    assert write(NEW, path, keys, (4, 0))
    assert load().shape[1] > 2 * BLOCK
    os.truncate(path, np.load(path, "r").offset + load().nbytes - 7)
    kept = open_in_labwire(path)
    assert "cut short while a run wrote it" in str(info(str(path))["warnings"])
    assert np.array_equal(kept, np.hstack([OLD, NEW])[:, : kept.shape[1]])
    assert kept.shape[1] % BLOCK == BLOCK - 2
    write(OLD, path, keys)
    assert np.array_equal(load(), np.hstack([kept, OLD]))


def test_an_iteration_of_text_that_is_written_in_pieces_is_dropped_whole():
    skip_without_attributes()
    save(x=np.arange(400_000)[None] / 7)
    save_graph("""
        x: {type: Read, path: x.npy}
        write: {type: Write, in: x, path: y.csv, exists: append, join: true}""")
    run()
    once = Path("y.csv").read_bytes()
    for moment in (2, 0), (2, 0.5), (3, 0):
        Path("y.csv").write_bytes(once)
        assert run(moment) and Path("y.csv").stat().st_size > len(once)
        run()
        assert Path("y.csv").read_bytes() == once + once.split(b"\n", 1)[1]


@pytest.mark.parametrize("extension", OPENERS)
def test_no_kill_lets_two_appended_files_go_on_out_of_step(extension):
    skip_without_attributes()
    path, outcomes = Path(f"out/y.{extension}"), set()
    save(x=NEW[:, : 3 * BLOCK])
    save_graph(f"""
        read: {{type: Read, path: x.npy, block: {BLOCK}, rate: 8000}}
        peak: {{type: Reduce, in: read, op: max}}
        all: {{type: Write, in: read, path: {path}, {keys_for(extension, "append")}}}
        peaks: {{type: Write, in: peak, path: out/peaks.npy, exists: append}}""")
    for change in itertools.count(1, 2):
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        if not run((change, 0.9)):
            break
        before = contents("out")
        done = call("run", "g.yaml", "--device", "test", "--quiet", status=None)
        outcomes.add(done.returncode)
        if done.returncode:
            assert "1 iteration ahead of 'out/peaks.npy'" in done.stderr
            assert contents("out") == before
        else:
            assert np.array_equal(blocks(OPENERS[extension](path), BLOCK).max(2), load("out/peaks"))
            assert not os.listxattr(path) + os.listxattr("out/peaks.npy")
    assert outcomes == {0, 2}


def test_a_kill_leaves_numbered_images_whole():
    x, keys = NEW[:, : 4 * BLOCK].astype("u2"), "join: true"
    write(OLD.astype("u2"), "old/y$(iteration).png", keys)
    old = contents("old")
    for _ in kills("out/y$(iteration).png", keys, x):
        assert old.keys() <= contents("out").keys()
        for name, content in contents("out").items():
            if old.get(name) != content:
                assert_start_of(x[:, int(name[1]) * BLOCK :], Path("out", name), BLOCK)


@pytest.mark.parametrize("extension", ["tdms", "sigmf-data", "h5"])
def test_no_kill_gives_a_sample_another_ones_time(extension):
    """Every sample's value is its time. The second recording has a pause within a block."""
    skip_without_attributes()
    path, target = Path(f"out/y.{extension}"), f"y.{extension}, {keys_for(extension, 'append')}"
    keep = np.arange(120 if SLOW else 6) % 3 != 1
    starts = {"first": 0, "second": 10, "third": 500}
    moments = {name: start + np.arange(BLOCK) / 1000 for name, start in starts.items()}
    moments["second"] = 10 + np.arange(len(keep) * BLOCK) / 1000
    moments["second"][2 * BLOCK + 5 :] += 20
    for name, x in moments.items():
        stamps = [(first, x[first]) for first in (0, 2 * BLOCK + 5) if first < len(x)]
        save_recording(np.tile(x.astype("f4"), (CHANNELS, 1)), stamps, name=name)

    def add(name, folder, keep, kill=None):
        save_gated(f"{name}.sigmf-meta, block: {BLOCK}", f"{folder}/{target}", keep)
        return run(kill)

    def assert_true():
        x = open_in_labwire(path)
        np.testing.assert_allclose(times(str(path)), x[0], rtol=1e-7)
        return x.shape[1]

    add("first", "old", [True])
    for change in itertools.count(1):
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("old", "out")
        was_killed = add("second", "out", keep, (change, 0.9))
        kept = assert_true()
        assert kept % BLOCK == 0 or extension in HAS_NO_COUNT
        assert extension == "sigmf-data" or OPENERS[extension](path).shape[1] == kept
        add("third", "out", [True])
        assert assert_true() == kept // BLOCK * BLOCK + BLOCK
        if not was_killed:
            break
    assert kept == BLOCK * (1 + keep.sum()) and stretches(str(path))[0][1] == after(0)
