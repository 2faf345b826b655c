"""The .tdms_index that another program has left beside a file that Write changes."""

from pathlib import Path

import numpy as np
import pytest
from tdms_maker import simple

import transfer
from driver import call, noise, save
from transfer import write

OLD = np.arange(100.0)
INDEX = Path("y.tdms_index")


@pytest.fixture(autouse=True)
def pair(mock):
    content = simple({"ch0": OLD}, "Data")
    Path("y.tdms").write_bytes(content)
    INDEX.write_bytes(b"TDSh" + content[4 : -OLD.nbytes])


@pytest.mark.parametrize("exists", ["replace", "append"])
def test_nptdms_reads_what_was_written(exists):
    write(x := noise((300,), "f64"), f"y.tdms, exists: {exists}")
    assert not INDEX.exists()
    got = pytest.importorskip("nptdms").TdmsFile.read("y.tdms")["Data"]["ch0"][:]
    assert np.array_equal(got, np.hstack([OLD, x]) if exists == "append" else x)


@pytest.mark.parametrize("exists", ["replace", "append"])
def test_the_index_lasts_as_long_as_its_data(exists):
    save(x=noise((100000,), "f64"))
    transfer.save_copy("x.npy, block: 1000", f"y.tdms, exists: {exists}")
    call("check", "g.yaml", "--device", "test")
    assert INDEX.exists()
    transfer.run_with_room(100000)
    assert INDEX.exists() == (exists == "replace")


def test_a_link_has_two_indexes_and_a_namesake_is_none():
    Path("link.tdms").symlink_to("y.tdms")
    Path("link.tdms_index").write_bytes(INDEX.read_bytes())
    write(OLD, "link.tdms")
    assert not list(Path().glob("*_index"))
    INDEX.write_text("notes")
    write(OLD, "y.tdms")
    assert INDEX.read_text() == "notes"
