"""Real Slurm, separate networks and a site's MPI. Most of these need root and some packages."""

import csv
import os
import shutil
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest
from jobs import SLOW, until
from runs import Run, settings, shell, train
from support import ROOT, command, hearsay
from sweeps import Sweep


def need(*programs):
    missing = [name for name in programs if not shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")]
    if missing or os.geteuid() != 0:
        pytest.skip(f"needs root, and {', '.join(programs)}")


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    """Runs a command against a Slurm on loopback."""
    need("slurmctld", "slurmd", "munged")
    folder = tmp_path_factory.mktemp("slurm")
    words = [ROOT / "cluster" / "local-slurm", folder, "sh", "-c", "echo ready; cat"]
    words = ["env", "HEARSAY_SLURM_NODES=4", *words]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as daemons:
        assert daemons.stdout.readline() == "ready\n"

        def run(*args, **variables):
            environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")} | variables
            return subprocess.run(list(map(str, args)), env=environment, cwd=ROOT, capture_output=True, text=True)

        yield run


LONG = (*SLOW, "train.epochs=40")


def submit(slurm, demo, folder, starter):
    options = ["--parsable", "--ntasks=2", "--cpus-per-task=1", f"--output={folder}/log"]
    words = ["train", *settings(demo, folder / "run", *LONG)]
    job = slurm("sbatch", *options, "cluster/cpu.sbatch", *words, HEARSAY_STARTER=starter).stdout.strip()
    until((folder / "run" / "log.jsonl").exists)
    return job


def state(slurm, job):
    return slurm("squeue", "-h", "-t", "all", "-j", job, "-o", "%T").stdout.strip()


@pytest.mark.full
@pytest.mark.parametrize("starter", ["srun", "mpirun"])
def test_a_signalled_job_requeues_itself_and_finishes(slurm, demo, tmp_path, starter):
    job = submit(slurm, demo, tmp_path, starter)
    slurm("scancel", "--batch", "--signal=USR1", job)
    until(lambda: state(slurm, job) == "PENDING")
    until(lambda: state(slurm, job) == "COMPLETED")
    log = (tmp_path / "log").read_text()
    assert "stopped by a signal" in log and "resuming from" in log and "ranks: 2" in log
    assert Run(tmp_path / "run").rows() == train(demo, tmp_path / "alone", *LONG, ranks=2).rows()


@pytest.mark.full
def test_a_cancelled_job_stays_cancelled(slurm, demo, tmp_path):
    job = submit(slurm, demo, tmp_path, "srun")
    slurm("scancel", job)
    until(lambda: state(slurm, job) == "CANCELLED")
    assert "requeueing" not in (tmp_path / "log").read_text()


@pytest.mark.full
def test_an_array_runs_no_trial_twice(slurm, demo, tmp_path):
    sweep = Sweep(tmp_path, demo, {"train.lr": [0.001, 0.002, 0.003, 0.005], "seed": list(range(12))})
    # This Slurm has no GPUs to give.
    script = tmp_path / "array.sbatch"
    script.write_text((ROOT / "cluster" / "array.sbatch").read_text().replace("#SBATCH --gpus-per-node=1\n", ""))
    options = ["--parsable", "--array=0-2", "--ntasks=2", "--cpus-per-task=1", f"--output={tmp_path}/log-%a"]
    job = slurm("sbatch", *options, script, *sweep.words()).stdout.strip()
    until(lambda: state(slurm, job).split() == ["COMPLETED"] * 3, seconds=300)
    assert list(sweep.begun().values()) == [1] * 48 and len(sweep.finished()) == 48
    assert sweep.made() == {"vocabulary": 1, "records": 1, "embedding": 12, "baselines": 1}
    assert len({log.name.split("-group")[0] for log in sweep.folder.glob("logs/*.log") if log.read_text()}) > 1
    assert all("best: " in (tmp_path / f"log-{task}").read_text() for task in range(3))


@pytest.mark.full
def test_every_element_of_an_array_requeues(slurm, demo, tmp_path):
    sweep = Sweep(tmp_path, demo, {"seed": list(range(3))}, **{"train.epochs": 10_000})
    options = ["--parsable", "--array=0-2", "--ntasks=1", "--cpus-per-task=1", f"--output={tmp_path}/log-%a"]
    job = slurm("sbatch", *options, "cluster/cpu.sbatch", *sweep.words()).stdout.strip()
    until(lambda: sweep.begun().total() == 3)
    slurm("scancel", "--batch", "--signal=USR1", job)
    until(
        lambda: all(f"requeueing job {job}_{task}" in (tmp_path / f"log-{task}").read_text() for task in range(3)), 60
    )
    slurm("scancel", job)


@pytest.mark.full
@pytest.mark.parametrize(("ranks", "expected"), [(2, [2]), (8, [4, 4]), (16, [4, 4, 4, 4])])
def test_the_scaling_job_fills_each_node_with_four_ranks(slurm, tmp_path, ranks, expected):
    # The job's own script runs a stand-in for the benchmark, which starts its ranks in the same way.
    benchmark = tmp_path / "benchmarks" / "scaling"
    benchmark.parent.mkdir()
    benchmark.write_text(f"#!/bin/bash\nsource {ROOT}/launch/ranks.sh\nlaunch -n {ranks} printenv SLURMD_NODENAME\n")
    benchmark.chmod(0o755)
    script = tmp_path / "scaling.sbatch"
    script.write_text((ROOT / "cluster" / "scaling.sbatch").read_text().replace("#SBATCH --gpus-per-node=4\n", ""))
    options = ["--wait", "--nodes=4", "--cpus-per-task=2", f"--output={tmp_path}/nodes"]
    assert slurm("sbatch", *options, script, HEARSAY_HOME=str(tmp_path), SLURM_MPI_TYPE="none").returncode == 0
    assert list(Counter((tmp_path / "nodes").read_text().split()).values()) == expected


@pytest.mark.full
def test_srun_without_mpi_is_refused(slurm, demo, tmp_path):
    done = slurm("srun", "-n", 2, *command("train", *settings(demo, tmp_path / "run")))
    assert done.returncode == 2
    assert done.stderr.count("srun --mpi=pmix") == 1


def test_tasks_that_mpi_does_not_join_are_refused(demo, tmp_path):
    step = os.environ | {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0"}
    assert "srun --mpi=pmix" in hearsay("train", *settings(demo, tmp_path / "run"), status=2, env=step).stderr
    assert not (tmp_path / "run").exists()


# Each namespace has a host name of its own, and the only way between them is TCP over one virtual cable.
TWO_HOSTS = r"""
set -e
a=hearsay-a-$$ b=hearsay-b-$$ agent=$1
shift
trap 'ip netns delete $a; ip netns delete $b' EXIT
ip netns add $a
ip netns add $b
ip link add cable netns $a type veth peer name cable netns $b
for end in $a:1 $b:2; do
  ip -n ${end%:*} address add 192.0.2.${end#*:}/24 dev cable
  ip -n ${end%:*} link set cable up
  ip -n ${end%:*} link set lo up
done
cat >"$agent" <<END
#!/bin/sh
shift
exec ip netns exec $b unshare --uts sh -c "hostname second; \$*"
END
chmod +x "$agent"
ip netns exec $a "$prefix/bin/mpirun" --allow-run-as-root --bind-to none --host 192.0.2.1,192.0.2.2 -n 2 \
  --prtemca plm_ssh_agent "$agent" --mca pml ob1 --mca btl self,tcp "$build/hearsay" train "$@"
"""


@pytest.mark.full
def test_a_run_crosses_two_network_namespaces(demo, tmp_path):
    need("ip", "unshare")
    done = shell(TWO_HOSTS, tmp_path / "agent", *settings(demo, tmp_path / "apart", *SLOW))
    assert done.returncode == 0, done.stderr
    assert Run(tmp_path / "apart").rows() == train(demo, tmp_path / "together", *SLOW, ranks=2).rows()


@pytest.mark.full
def test_the_sites_mpi_gives_the_same_run(demo, tmp_path):
    need("mpicc", "mpirun")
    site = os.environ | {"HEARSAY_MPI": "system", "HEARSAY_CUDA": "0"}
    hearsay("train", *settings(demo, tmp_path / "site", *SLOW), ranks=2, env=site, timeout=1800)
    loaded = subprocess.run(["ldd", ROOT / "build" / "cpu-site-mpi" / "hearsay"], capture_output=True, text=True).stdout
    assert "/envs/" not in next(line for line in loaded.splitlines() if "libmpi" in line)
    assert Run(tmp_path / "site").rows() == train(demo, tmp_path / "own", *SLOW, ranks=2).rows()


def test_the_scaling_benchmark_tells_measurement_from_projection(demo, tmp_path):
    options = ["--config", "demo", "--most-ranks", "2", "--walks", "2000", "-o", tmp_path]
    subprocess.run([ROOT / "benchmarks" / "scaling", demo, *options], check=True)
    with open(tmp_path / "scaling.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 4 * 7
    for row in rows:
        assert row["source"] == ("measured" if int(row["ranks"]) <= 2 else "projection")
        assert (float(row["message_bytes"]) > 0) == (row["ranks"] != "1")
        assert float(row["compute_seconds"]) > 0
    assert "projection" in "".join(ElementTree.parse(tmp_path / "scaling.svg").getroot().itertext())
