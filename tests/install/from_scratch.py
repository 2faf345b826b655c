"""The Debian packages and the subproject, each built from REPOSITORY. See tools/test-packages."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from test_install import FILTERED, PARENT, AnyTree, Tree, assert_multichannel_fft, call

REPOSITORY = Path(os.environ["REPOSITORY"])
FORMAT_MODULES = ["cairo", "csv", "hdf5", "mat", "png", "svg", "tiff", "wav"]


def field(package, name):
    return call("dpkg-deb", "--field", package, name).strip()


class TestPackages(AnyTree):
    @pytest.fixture(scope="class")
    def packages(self):
        call(REPOSITORY / "tools/package", DEB_BUILD_OPTIONS="noopt noautodbgsym")
        return {path.name.split("_")[0]: path for path in REPOSITORY.glob("build/packages/*.deb")}

    @pytest.fixture(scope="class")
    def tree(self, packages, tmp_path_factory):
        root = tmp_path_factory.mktemp("root")
        for name in "labwire", "labwire-common", "labwire-cpu", "liblabwire1", "liblabwire-dev":
            call("dpkg-deb", "--extract", packages[name], root)
        libdir = "lib/" + call("dpkg-architecture", "--query", "DEB_HOST_MULTIARCH").strip()
        return Tree(root / "usr", libdir, {"PKG_CONFIG_SYSROOT_DIR": str(root)})

    def test_lintian_finds_nothing(self, packages):
        call("lintian", "--allow-root", "--fail-on", "error,warning", *packages.values())

    def test_the_version_is_the_commands(self, packages, tree):
        assert field(packages["labwire"], "Version") in call(tree.labwire, "--version").split()

    def test_the_library_brings_each_format(self, packages):
        files = call("dpkg-deb", "--contents", packages["liblabwire1"])
        assert sorted(re.findall(r"labwire-(\w+)\.so", files)) == FORMAT_MODULES

    def test_only_a_module_needs_its_libraries(self, packages):
        patterns = {"cpu": "fftw|openblas", "opencl": "icd|clblast", "cuda": "cudart"}
        patterns["mpi"] = "libmpi|openmpi"
        for name, package in packages.items():
            call("dpkg-deb", "--extract", package, name)
            files = [*Path(name).glob("usr/bin/*"), *Path(name).glob("usr/lib/**/*.so*")]
            linked = "".join(call("readelf", "-d", path) for path in files if not path.is_symlink())
            needs = field(package, "Depends") + linked
            found = [f"labwire-{key}" for key, words in patterns.items() if re.search(words, needs)]
            assert found == ([name] if name.removeprefix("labwire-") in patterns else [])

    def test_the_opencl_module_is_found_when_it_is_added(self, packages, tree):
        assert "install the package labwire-opencl" in call(tree.labwire, "devices")
        shutil.copytree(tree.prefix, "root/usr", symlinks=True)
        call("dpkg-deb", "--extract", packages["labwire-opencl"], "root")
        assert "opencl:0" in call("root/usr/bin/labwire", "devices")


class TestSubproject(AnyTree):
    @pytest.fixture(scope="class")
    def build(self, tmp_path_factory):
        """Only the parent's own program is built, from the wrap file that the manual shows."""
        parent = shutil.copytree(PARENT, tmp_path_factory.mktemp("user") / "parent")
        manual = (REPOSITORY / "docs/installing.md").read_text()
        [wrap] = re.findall(r"(?s)```ini\n(.*?)```", manual)
        (parent / "subprojects").mkdir()
        wrap = re.sub("(?m)^url = .*", f"url = {REPOSITORY.as_uri()}", wrap)
        (parent / "subprojects/labwire.wrap").write_text(wrap)
        build = parent / "build"
        quick = ["-Ddebug=false", "-Dlabwire:cuda=disabled", "-Dlabwire:opencl=disabled"]
        layout = [f"--prefix={parent.parent}/prefix", "--libdir=lib/deep/er"]
        call("meson", "setup", "--force-fallback-for=labwire", *quick, *layout, build, parent)
        call("ninja", "-C", build, "push_and_pull")
        return build

    @pytest.fixture(scope="class")
    def tree(self, build, first_run):
        call("meson", "install", "-C", build)
        return Tree(build.parents[1] / "prefix", "lib/deep/er")

    @pytest.fixture(scope="class")
    def first_run(self, build):
        """Before anything else is built, which would hide a module that was left out."""
        return call(build / "push_and_pull")

    def test_the_parent_runs_in_its_build_tree(self, first_run):
        assert first_run == FILTERED

    def test_the_command_runs_in_the_build_tree(self, build, first_run):
        assert "cpu:0" in call("ninja", "-C", build, "devices")
        graphs = build.parent / "subprojects/labwire/graphs"
        assert_multichannel_fft(build / "subprojects/labwire/labwire", graphs)

    def test_the_parent_runs_when_installed(self, tree):
        assert call(tree.prefix / "bin/push_and_pull") == FILTERED

    def test_no_tests_or_benchmarks_are_built(self, build):
        assert json.loads(call("meson", "introspect", "--tests", build)) == []
        targets = json.loads(call("meson", "introspect", "--targets", build))
        built = [target for target in targets if target["build_by_default"]]
        linked = {t["name"] for t in built if t["type"] in ("executable", "shared module")}
        formats = {f"labwire-{name}" for name in FORMAT_MODULES}
        assert linked - {"labwire-mpi"} == {"push_and_pull", "labwire", "labwire-cpu", *formats}
