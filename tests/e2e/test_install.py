"""launch/install, find_package(hearsay) and the conda package."""

import os
import re
import shutil
import subprocess

import pytest
import yaml
from runs import Run, read_csv, shell
from support import ROOT, hearsay

TRY = "hearsay synth demo -o demo.h5 && hearsay train demo corpus=demo.h5 out=run"


def run_with(folder, script, cwd):
    """As a user who has nothing but the system's programs, and those of `folder`."""
    variables = {"PATH": f"{folder}:/usr/bin:/bin", "HOME": str(cwd)}
    done = subprocess.run(["bash", "-ec", script], cwd=cwd, env=variables, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The last commit, from a clone that is then deleted."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["git", "clone", "-q", ROOT.as_uri(), folder / "clone"], check=True)
    subprocess.run([folder / "clone" / "launch" / "install", folder / "prefix"], check=True)
    shutil.rmtree(folder / "clone")
    yield folder / "prefix"
    shutil.rmtree(folder)


@pytest.mark.full
def test_an_installation_trains_in_an_empty_folder(installed, tmp_path):
    run_with(installed / "bin", TRY, tmp_path)
    assert Run(tmp_path / "run").metrics["test"]["accuracy"] > 0.6
    done = run_with(installed / "bin", "hearsay -n 2 train demo corpus=demo.h5 out=two train.epochs=1", tmp_path)
    assert "ranks: 2" in done.stderr


@pytest.mark.full
def test_an_installation_needs_nothing_in_the_cache(installed, tmp_path):
    cache, own = shell('echo "$cache"').stdout.strip(), installed / "libexec" / "hearsay" / "env"
    loaded = run_with(own / "bin", f"ldd {own}/libexec/hearsay", tmp_path).stdout
    assert f"libtorch_cpu.so => {installed}" in loaded
    assert cache not in loaded + (own / "lib/cmake/hearsay/hearsay-config.cmake").read_text()
    assert [path for path in installed.rglob("*") if path.is_symlink() and path.resolve().is_relative_to(cache)] == []


@pytest.mark.full
def test_the_example_adds_a_model_to_the_whole_command_line(installed, tmp_path):
    own = installed / "libexec" / "hearsay" / "env"
    shutil.copytree(own / "share/hearsay/examples/model", tmp_path, dirs_exist_ok=True)
    page = (ROOT / "docs" / "install.md").read_text()
    run_with(own / "bin", re.search(r"^cmake -S.*?(?=```)", page, re.M | re.S)[0], tmp_path)
    trained = Run(tmp_path / "run")
    assert trained.metrics["test"]["accuracy"] > 0.4
    predicted = {row["id"]: row["predicted"] for row in read_csv(tmp_path / "labels.csv")}
    assert all(predicted[row["id"]] == row["predicted"] for row in trained.rows())


@pytest.mark.full
def test_the_conda_package_trains_in_an_empty_folder(tmp_path):
    subprocess.run([ROOT / "launch" / "package"], check=True)
    spec = {"channels": [(ROOT / "build" / "conda").as_uri(), "conda-forge", "nodefaults"], "dependencies": ["hearsay"]}
    (tmp_path / "environment.yml").write_text(yaml.safe_dump(spec))
    done = shell('envs=$1/envs; install_environment "$1/environment.yml"; prefix_of "$1/environment.yml"', tmp_path)
    assert done.returncode == 0, done.stderr
    (tmp_path / "empty").mkdir()
    run_with(f"{done.stdout.strip()}/bin", TRY, tmp_path / "empty")
    assert Run(tmp_path / "empty" / "run").metrics["test"]["accuracy"] > 0.6
    shutil.rmtree(tmp_path / "envs")


def test_the_recipe_has_the_version_and_the_libraries_of_the_checkout():
    recipe = yaml.safe_load((ROOT / "packaging" / "recipe.yaml").read_text())
    assert hearsay("--version").stdout.split()[:2] == ["hearsay", recipe["package"]["version"]]
    pins = [pin.split("=") for pin in yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]]
    tools = {"gtest", "gxx", "sysroot_linux-64", "cmake", "ninja", "ccache"}
    libraries = [" ".join([name, f"{version}.*", *build]) for name, version, *build in pins if name not in tools]
    assert sorted(recipe["requirements"]["host"]) == sorted(libraries)


def test_an_older_compiler_is_refused_in_one_sentence():
    words = "-DCMAKE_CXX_COMPILER_ID=GNU", "-DCMAKE_CXX_COMPILER_VERSION=15.3.0", "-P", ROOT / "cmake/compiler.cmake"
    done = shell('"$prefix/bin/cmake" "$@"', *words)
    assert done.returncode == 1
    assert "needs GCC 16 or later, but the compiler is GNU 15.3.0" in " ".join(done.stderr.split())


def test_a_prefix_that_cannot_be_written_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    variables = os.environ | {"HEARSAY_CACHE": str(tmp_path / "cache"), "HEARSAY_CUDA": "0"}
    done = subprocess.run([ROOT / "launch/install", tmp_path / "file"], env=variables, capture_output=True, text=True)
    assert (done.returncode, "cannot write there" in done.stderr) == (2, True)
    assert not list(tmp_path.glob("cache/envs/*/"))


def test_the_help_of_every_command_has_an_example_of_it():
    overview = hearsay("--help").stdout
    commands = re.findall(r"^  (\w+)  ", overview.partition("SUBCOMMANDS:")[2], re.M)
    assert {"import", "train"} <= set(commands) and TRY.partition(" && ")[2] in overview
    for name in commands:
        assert re.search(rf"^Example: .*hearsay {name}\b", hearsay(name, "--help").stdout, re.M), name
