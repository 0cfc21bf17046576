"""Runs under tests/support/preload.cpp, which counts and breaks collectives, and imitates NFS and a wrong clock."""

import json
import os
import re
import signal
import subprocess
from functools import cache

import pytest
from jobs import until
from runs import settings, shell
from support import ROOT
from sweeps import Sweep


@cache
def build():
    return shell('echo "$build"').stdout.strip()


def start(*words, ranks=None, **faults):
    """Only the program itself has the faults, and not its launcher."""
    variables = [
        f"LD_PRELOAD={build()}/libhearsay-preload.so",
        *(f"PRELOAD_{k.upper()}={v}" for k, v in faults.items()),
    ]
    line = [*(["-n", ranks] if ranks else []), "/usr/bin/env", *variables, f"{build()}/hearsay", *words]
    script = ["bash", "-c", 'source "$1"; shift; launch "$@"', "bash", ROOT / "launch" / "common.sh", *line]
    return subprocess.Popen(list(map(str, script)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(process):
    log = process.communicate(timeout=120)[1]
    return process.returncode, log


def count_collectives(corpus, out, *overrides):
    status, log = finish(start("train", *settings(corpus, out, "split.kind=given", *overrides), ranks=2, count=1))
    assert status == 0, log
    return int(re.search(r"collectives: (\d+)", log)[1])


@pytest.fixture(scope="module")
def sharded(tmp_path_factory):
    """Most of its users have one story, so their rows are private to a rank."""
    path = tmp_path_factory.mktemp("weibo") / "weibo.h5"
    assert finish(start("synth", "weibo", "--scale", 0.03, "-o", path))[0] == 0
    return path


STEPS = "train.batch=2", "embed.coupling=finetune", "model.max_spreaders=16"


def test_a_step_takes_at_most_five_collectives_with_validation(sharded, tmp_path):
    one, three = (count_collectives(sharded, tmp_path / str(n), *STEPS, f"train.epochs={n}") for n in (1, 3))
    training = (tmp_path / "1" / "split.csv").read_text().count(",train")
    assert 3.9 < (three - one) / 2 / -(-training // 2) <= 5


def test_a_collective_that_fails_anywhere_in_a_step_ends_all_ranks_with_one_message(sharded, tmp_path):
    one, two = (count_collectives(sharded, tmp_path / str(n), *STEPS, f"train.epochs={n}") for n in (1, 2))
    for number in range(one + (two - one) // 2, one + (two - one) // 2 + 4):
        words = settings(sharded, tmp_path / f"failing-{number}", "split.kind=given", *STEPS)
        status, log = finish(start("train", *words, ranks=2, fail=number))
        assert status != 0 and log.count("hearsay: ") == 1 and "hearsay: rank 1: " in log, log


def test_jobs_on_nfs_make_each_shared_stage_once(small, tmp_path):
    sweep = Sweep(tmp_path, small, {"train.lr": [0.001, 0.002, 0.003, 0.004]}, **{"embed.epochs": 200})
    for job in [start(*sweep.words(), nfs=sweep.folder) for _ in range(4)]:
        status, log = finish(job)
        assert status == 0, log
    assert sweep.made() == {"vocabulary": 1, "records": 1, "embedding": 1, "baselines": 1}
    assert list(sweep.begun().values()) == [1] * 4


def test_a_node_whose_clock_is_ahead_leaves_a_live_claim_alone(small, tmp_path):
    words = "train", *settings(small, tmp_path, "split.kind=given", "train.epochs=100000")
    holder = start(*words)
    until((tmp_path / "log.jsonl").exists)
    status, log = finish(start(*words, skew=600))
    holder.send_signal(signal.SIGTERM)
    assert status == 2 and "another job is writing" in log
    assert finish(holder)[0] == 75


def test_a_node_whose_clock_is_behind_takes_over_an_expired_claim(small, tmp_path):
    claim = tmp_path / "claim.1"
    claim.write_text(json.dumps({"host": "elsewhere"}))
    os.utime(claim, (claim.stat().st_mtime - 150,) * 2)
    status, log = finish(start("train", *settings(small, tmp_path, "split.kind=given", "train.epochs=1"), skew=-600))
    assert status == 0, log
