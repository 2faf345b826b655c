import os

import pytest

from driver import LABWIRE, SLOW, Driver, missing_device, opencl_devices

# PoCL then compiles each kernel once and not twice, and a BLAS routine in a third of the time.
QUICK_POCL = {"POCL_WORK_GROUP_SPECIALIZATION": "0", "POCL_EXTRA_BUILD_FLAGS": "-cl-opt-disable"}


@pytest.fixture(autouse=True, scope="session")
def own_environment(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.setdefault("POCL_CACHE_DIR", os.environ["XDG_CACHE_HOME"] + "/pocl")
    os.environ.update({} if SLOW else QUICK_POCL)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def driver_or_skip(device):
    if reason := missing_device(device):
        pytest.skip(reason)
    return Driver(device)


@pytest.fixture(params=["cpu", "test", "cuda", *["opencl"] * SLOW])
def lw(request):
    """The command, once on each back end. By default OpenCL has only tests/device/opencl."""
    return driver_or_skip(request.param)


@pytest.fixture
def opencl():
    return driver_or_skip("opencl")


@pytest.fixture
def only_cpus(opencl):
    if any(device["kind"] != "cpu" for device in opencl_devices()):
        pytest.skip("this machine has an OpenCL GPU")


@pytest.fixture
def small_gpu(opencl, monkeypatch):
    """The first OpenCL device, as tests/support/small_gpu.c disguises it."""
    monkeypatch.setenv("OPENCL_LAYERS", str(LABWIRE.parent / "tests/support/small_gpu.so"))
    monkeypatch.setenv("XDG_CACHE_HOME", os.environ["XDG_CACHE_HOME"] + "/small")
    if opencl_devices()[0]["largest_buffer"] != 1 << 20:
        pytest.skip("this OpenCL loader takes no layers")
    return opencl


@pytest.fixture
def mock():
    """The command on the test back end, for what does not depend on the device."""
    return driver_or_skip("test")
