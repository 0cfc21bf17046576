"""Every command, and the fuzzers at length, in builds that stop at a fault of memory, arithmetic or threads."""

import os
import subprocess

import pytest
from imports import write_weibo
from runs import Run, read_csv, shell
from support import ROOT, hearsay

pytestmark = pytest.mark.full

BRIEF = ("threads=2", "device=cpu", "corpus=demo.h5")
EPOCHS = ("train.epochs=2", "embed.epochs=1", "embed.max_walks=300", "checkpoint.every=1s")


@pytest.fixture(params=["address", "thread"])
def sanitizer(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HEARSAY_SANITIZE", request.param)
    monkeypatch.setenv("HEARSAY_CUDA", "0")
    monkeypatch.setenv("UBSAN_OPTIONS", "print_stacktrace=1")
    options = f"halt_on_error=1:ignore_noninstrumented_modules=1:suppressions='{ROOT}/tests/support/races.txt'"
    monkeypatch.setenv("TSAN_OPTIONS", options)
    if request.param == "thread":
        # Archer tells the sanitizer where OpenMP's threads wait for each other. conda-forge ships it renamed.
        monkeypatch.setenv("OMP_TOOL_LIBRARIES", shell('echo "$prefix"/lib/libarcher.so*').stdout.strip())
    subprocess.run([ROOT / "launch" / "setup", *["hearsay-tests"] * (request.param == "address")], check=True)
    hearsay("synth", "demo", "--scale", 0.1, "-o", "demo.h5")


@pytest.mark.parametrize("sanitizer", ["address"], indirect=True)
@pytest.mark.parametrize("tests", ["-Fuzz.*", "Fuzz.*"])
def test_the_unit_tests_and_the_fuzzers(sanitizer, monkeypatch, tests):
    monkeypatch.setenv("HEARSAY_FUZZ", os.environ.get("HEARSAY_FUZZ", "20"))
    done = shell('launch "$build/hearsay-tests" --gtest_brief=1 "$@"', f"--gtest_filter={tests}")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "model",
    [
        ("demo", *EPOCHS, "embed.coupling=finetune"),
        ("demo", *EPOCHS, "model.kind=glan", "model.node_dimensions=8", "train.graphs=on"),
        ("somps", "train.epochs=1"),
        ("linear",),
        ("best",),
    ],
    ids=["mglan", "glan", "somps", "linear", "best"],
)
def test_a_model_is_trained_and_applied(sanitizer, model):
    run = Run("run", hearsay("train", *model, *BRIEF, "out=run"))
    hearsay("evaluate", "run", "--cutoffs", "0,1h")
    hearsay("predict", "run", "demo.h5", "-o", "labels.csv", "--explain")
    hearsay("report", "run", "-o", "report.html")
    assert len(read_csv("labels.csv")) == len(run.parts())


def test_ranks_train_and_sweep(sanitizer, tmp_path, monkeypatch):
    # MPI keeps what it allocates until the process ends.
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
    # The sanitizers hold the addresses that PMIx would share.
    monkeypatch.setenv("PMIX_MCA_gds", "hash")
    # Open MPI would rewrite the code of functions that they have replaced.
    monkeypatch.setenv("OMPI_MCA_memory", "^patcher")
    hearsay("train", "demo", *BRIEF, *EPOCHS, "out=run", ranks=2)
    (tmp_path / "grid.yaml").write_text("base: demo\ngrid:\n  train.lr: [0.001, 0.002, 0.004]\n")
    hearsay("sweep", "grid.yaml", *BRIEF, *EPOCHS, "out=sweep", ranks=2)
    assert len(read_csv("sweep/leaderboard.csv")) == 3


def test_threads_import_and_inspect(sanitizer, tmp_path):
    write_weibo(tmp_path / "weibo", 2e7)
    hearsay("import", "weibo", "weibo", "--threads", 3, "-o", "weibo.h5")
    assert "stories" in hearsay("inspect", "weibo.h5").stdout
