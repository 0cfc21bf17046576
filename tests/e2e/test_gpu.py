"""The GPU's route. What needs no GPU also runs on the CPU; the tests marked `gpu` are those of benchmarks/gpu."""

import json
import platform
import re
import subprocess
from functools import cache

import numpy as np
import pytest
from peers.probe import probe
from runs import BRIEF, dump, embed, relative_error, shell, train
from support import command, hearsay

GLAN = "model.kind=glan", "train.epochs=1"


@cache
def doctor(ranks=None):
    return json.loads(hearsay("doctor", "--json", ranks=ranks).stdout)


@pytest.fixture(scope="module")
def gpu():
    """Whatever else the doctor finds, it first says which device it chose."""
    if "device: cpu" in subprocess.run(command("doctor"), capture_output=True, text=True, timeout=600).stderr:
        pytest.skip("no usable GPU, or not the CUDA build")


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.mark.parametrize("test", ["Ranks", "Buckets"])
def test_collectives_on_three_ranks(device, test):
    name = f"{'Gpu' if device == 'cuda' else 'Host'}/{test}.*"
    done = shell('launch -n 3 "$build/hearsay-tests" "$@"', f"--gtest_filter={name}", "--gtest_color=no")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("[  PASSED  ] 1 test") == 3


@pytest.fixture(scope="module")
def plain(demo, tmp_path_factory):
    """A run on the CPU, and how far another seed moves its predictions."""
    one, other = (train(demo, tmp_path_factory.mktemp("plain"), *GLAN, f"seed={seed}") for seed in (0, 1))
    return one.probabilities(), np.abs(one.probabilities() - other.probabilities()).mean()


@pytest.mark.parametrize(
    ("overrides", "ranks", "share"),
    [
        (["train.graphs=on"], None, 0.05),
        (["train.graphs=on"], 2, 0.05),
        (["train.graphs=off", "train.bucket_kb=4"], 2, 0.05),
        (["train.graphs=on", "train.precision=bf16"], None, 0.3),
    ],
    ids=["graph", "graph-2", "buckets-2", "bf16"],
)
def test_an_epoch_is_the_plain_one_to_rounding(demo, tmp_path, plain, device, overrides, ranks, share):
    expected, seed_change = plain
    run = train(demo, tmp_path, *GLAN, f"device={device}", *overrides, ranks=ranks)
    assert run.metrics["timing"]["device"].startswith(device)
    assert "without a CUDA graph" not in run.done.stderr
    assert 0 < np.abs(run.probabilities() - expected).mean() < share * seed_change


@pytest.mark.parametrize("replies", [0, 30])
def test_padding_changes_nothing_when_batches_are_tiny_or_empty(small, tmp_path, device, replies):
    overrides = *BRIEF, "embed.epochs=0", "embed.coupling=finetune", "train.batch=2", f"model.max_replies={replies}"
    # Adam would blow up the rounding of gradients that are nearly zero.
    overrides += "train.optimiser=sgd", "train.lr=0.003"
    expected = train(small, tmp_path / "plain", *overrides)
    padded = train(small, tmp_path / "padded", *overrides, f"device={device}", "train.graphs=on", ranks=3)
    assert "without a CUDA graph" not in padded.done.stderr
    assert np.abs(padded.probabilities() - expected.probabilities()).max() < 2e-4


@pytest.mark.gpu
def test_a_steps_gradients_are_the_cpus(gpu, small, tmp_path):
    cpu, gpu = (dump("step", small, tmp_path / f"{on}.h5", *BRIEF, *GLAN, f"device={on}") for on in ("cpu", "cuda"))
    errors = {name: relative_error(gpu[name], cpu[name]) for name in cpu.arrays if "gradients" in name}
    assert max(errors.values()) < 1e-3, errors


@pytest.mark.gpu
@pytest.mark.parametrize("ranks", [None, 2])
def test_the_embedding_is_as_good_as_the_cpus(gpu, demo, tmp_path, ranks):
    walks = "graph.scope=all", "embed.init=random"
    labels = dump("walks", demo, tmp_path / "dump.h5", "graph.scope=all", "embed.max_walks=1")["labels"]
    cpu, gpu = (embed(demo, tmp_path / on, *walks, f"device={on}", ranks=ranks) for on in ("cpu", "cuda"))
    assert gpu.metrics["timing"]["walk_steps"] == cpu.metrics["timing"]["walk_steps"]
    expected, actual = (probe(np.array(list(run.vectors().values())), labels) for run in (cpu, gpu))
    assert actual > expected - 0.03


@pytest.mark.gpu
def test_mglan_learns_with_held_out_stories_and_checkpoints_on_two_ranks(gpu, demo, tmp_path):
    overrides = "graph.scope=train", "embed.coupling=alternate", "train.epochs=3", "checkpoint.every=1s"
    cpu, gpu = (train(demo, tmp_path / on, *overrides, f"device={on}", ranks=2) for on in ("cpu", "cuda"))
    assert gpu.metrics["test"]["accuracy"] > cpu.metrics["test"]["accuracy"] - 0.08


@pytest.mark.gpu
def test_doctor_uses_nccl_and_notices_a_shared_gpu(gpu):
    assert doctor()["all_reduce"]["backend"] == "nccl"
    crowded = doctor(len(doctor()["ranks"][0]["visible_cards"]) + 1)
    assert crowded["all_reduce"]["backend"] == "mpi"
    assert "through the host" in crowded["warnings"][0]


def test_doctor_reports_each_rank():
    report = doctor(2)
    assert len(report["ranks"]) == 2
    assert all(rank["cores"] > 0 and rank["vector_target"] and rank["kernel_error"] < 1e-4 for rank in report["ranks"])
    assert report["all_reduce"]["correct"] and report["all_reduce"]["seconds"] > 0
    assert (report["nccl"] is None) == (shell('echo "$flavour"').stdout.strip() == "cpu")
    assert "kernels: correct" in hearsay("doctor").stdout


def test_doctor_and_a_run_name_the_same_software(small, tmp_path):
    software = doctor()["software"]
    assert software == embed(small, tmp_path, *BRIEF).metrics["software"]
    assert (software["cuda"] is None) == (software["nccl"] is None)
    assert re.match(r"GCC [\d.]+, LibTorch 2\.\d+\.\d+, .*MPI.*\d, HDF5 [\d.]+, .*CUDA.*NCCL", hearsay("doctor").stdout)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the instruction sets are x86's")
def test_the_kernels_can_be_held_to_an_instruction_set(monkeypatch):
    monkeypatch.setenv("HEARSAY_VECTORS", "sse2")
    assert json.loads(hearsay("doctor", "--json").stdout)["ranks"][0]["vector_target"] == "SSE2"
    monkeypatch.setenv("HEARSAY_VECTORS", "mmx")
    assert "takes avx2 or sse2" in hearsay("doctor", status=2).stderr


def test_without_a_gpu_cuda_is_refused_and_auto_takes_the_cpu(small, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    refused = hearsay("train", "demo", f"corpus={small}", f"out={tmp_path / 'no'}", "device=cuda", ranks=2, status=2)
    assert refused.stderr.count("device=cuda: ") == 1
    assert not (tmp_path / "no").exists()
    assert "device: cpu" in embed(small, tmp_path / "auto", *BRIEF, "device=auto").done.stderr
