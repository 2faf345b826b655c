import os

import pytest

from driver import Driver, missing_device


@pytest.fixture(autouse=True, scope="session")
def own_kernel_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "test", "cuda"])
def lw(request):
    """The command, once on each back end."""
    if reason := missing_device(request.param):
        pytest.skip(reason)
    return Driver(request.param)


@pytest.fixture
def mock():
    """The command on the test back end, for what does not depend on the device."""
    if reason := missing_device("test"):
        pytest.skip(reason)
    return Driver("test")
