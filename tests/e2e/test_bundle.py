"""The offline archive runs on a node that has nothing but a Python with torch."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from runs import shell
from support import ROOT

COMPILERS = ("g++", "gcc", "c++", "cc", "clang", "nvcc", "cmake", "ninja", "make")


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def node(folder, packages):
    """The variables of a node with the system's programs but no compiler, whose python3 also finds these packages."""
    script(folder / "bin/python3", f'PYTHONPATH={packages}:$PYTHONPATH exec {sys.executable} "$@"')
    for program in Path("/usr/bin").iterdir():
        if not any(name in program.name.split("-") for name in (*COMPILERS, "python3", "nvidia")):
            (folder / "bin" / program.name).symlink_to(program)
    return {"PATH": str(folder / "bin"), "HOME": str(folder)}


@pytest.mark.parametrize(
    ("torch", "gpu", "status", "advice"),
    [
        ("2.11.0+cu130", "580.1, 9.0", 0, ""),
        ("2.14.1+cu130", "580.1, 9.0", 2, "launch/bundle --torch 2.14.1"),
        ("2.11.0+cu128", "580.1, 9.0", 2, "built for torch 2.11.0+cu130, but python3 has 2.11.0+cu128"),
        ("2.11.0+cu130", "550.54, 9.0", 2, "update the driver"),
    ],
)
def test_a_node_that_cannot_run_the_archive_is_told_what_to_do(tmp_path, torch, gpu, status, advice):
    shutil.copytree(ROOT / "launch", tmp_path / "hearsay/launch")
    script(tmp_path / "hearsay/offline/bin/hearsay", 'echo "$LD_LIBRARY_PATH"')
    (tmp_path / "hearsay/offline/torch-release").write_text("2.11.0+cu130\n")
    (tmp_path / "hearsay/offline/architectures").write_text("80 90\n")
    (tmp_path / "packages/torch").mkdir(parents=True)
    (tmp_path / "packages/torch/__init__.py").touch()
    (tmp_path / "packages/torch/version.py").write_text(f"__version__ = '{torch}'\n")
    variables = node(tmp_path, tmp_path / "packages")
    script(tmp_path / "bin/nvidia-smi", f"echo {gpu}")
    done = subprocess.run([tmp_path / "hearsay/launch/hearsay"], env=variables, capture_output=True, text=True)
    assert (done.returncode, advice in done.stderr) == (status, True), done.stderr
    assert done.stdout.strip() == ("" if status else str(tmp_path / "packages/torch/lib"))


@pytest.mark.full
def test_the_archive_passes_its_rehearsal_beside_torch_2_11(tmp_path):
    if os.environ.get("HEARSAY_CUDA") == "0" or shell("why_not_cuda_too").stdout:
        pytest.skip("the CUDA build cannot be made here")
    archive = tmp_path / "offline.tar.xz"
    subprocess.run([ROOT / "launch/bundle", "--torch", "2.11.0", archive], check=True)
    assert archive.stat().st_size < 50e6
    subprocess.run(["tar", "-xmf", archive, "-C", tmp_path], check=True)
    variables = node(tmp_path, shell('prefix_of "$root/cuda/torch-2.11.0.txt"').stdout.strip())
    # As root, it also gets a network of its own, with nothing but the loopback device.
    offline = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    can_isolate = os.geteuid() == 0 and (tmp_path / "bin/ip").exists()
    words = [*(offline if can_isolate else []), tmp_path / "hearsay/benchmarks/gpu", "--rehearse"]
    done = subprocess.run(words, env=variables, capture_output=True, text=True, timeout=1500)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "LibTorch 2.11.0" in done.stdout
