"""Sweeps that are killed, stopped, or worked on by several jobs."""

import contextlib
import json
import os
import random
import signal
import time

import pytest
from jobs import ranks_of, until
from sweeps import Sweep

GRID = {"train.lr": [0.0005, 0.001, 0.002, 0.005], "model.dropout": [0.1, 0.3], "seed": [0, 1, 2]}
SETTINGS = {"train.epochs": 4, "embed.coupling": "finetune", "embed.round": 50}


@pytest.fixture(scope="module")
def undisturbed(small, tmp_path_factory):
    return Sweep(tmp_path_factory.mktemp("undisturbed"), small, GRID, **SETTINGS).run()


def begin(sweep, *more, ranks=None, trials=1):
    """Starts a job, and waits until it has begun so many trials."""
    before = sweep.begun().total()
    job = sweep.start(*more, ranks=ranks)
    until(lambda: sweep.begun().total() >= before + trials or job.poll() is not None)
    return job


def kill(sweep, job):
    for process in ranks_of("sweep", sweep.folder).values():
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
    job.communicate(timeout=60)


@pytest.mark.parametrize("kills", [3, pytest.param(40, marks=pytest.mark.full)])
def test_a_killed_sweep_resumes_on_other_ranks_and_repeats_no_finished_trial(small, tmp_path, undisturbed, kills):
    sweep = Sweep(tmp_path, small, GRID, **SETTINGS)
    chance = random.Random(kills)
    starts = {}
    for attempt in range(kills):
        job = begin(sweep, "--retry", "checkpoint.every=20ms", ranks=[None, 3, 2][attempt % 3])
        time.sleep(chance.uniform(0, 0.5 / kills**0.5))
        kill(sweep, job)
        starts = {name: sweep.begun()[name] for name in sweep.finished()} | starts
    # The last job may find a trial's third death, which only a later one can forgive.
    sweep.run(ranks=2).run("--retry")
    assert starts.items() <= sweep.begun().items()
    assert sweep.predictions() == undisturbed.predictions()
    assert sweep.rows() == undisturbed.rows()


@pytest.mark.full
def test_a_signal_to_one_rank_stops_all_groups(small, tmp_path, undisturbed):
    sweep = Sweep(tmp_path, small, GRID, **SETTINGS)
    job = begin(sweep, ranks=2, trials=3)
    os.kill(ranks_of("sweep", sweep.folder)[1], signal.SIGTERM)
    log = job.communicate(timeout=60)[1]
    assert job.returncode == 75 and "resumes the sweep" in log and len(sweep.finished()) < 24
    assert sweep.run().predictions() == undisturbed.predictions()
    assert not list(sweep.folder.glob("trials/*/trial.json"))


def test_a_trial_fails_when_its_third_job_dies(small, tmp_path):
    sweep = Sweep(tmp_path, small, {"train.epochs": [100_000, 1]})
    for _ in range(3):
        kill(sweep, begin(sweep))
    finished, failed = sweep.run().rows()
    assert (finished["status"], failed["status"], failed["train.epochs"]) == ("finished", "failed", "100000")
    assert "died 3 times" in failed["reason"]
    assert len(json.loads((sweep.trials(failed)[0] / "trial.json").read_text())["deaths"]) == 3


def test_a_job_makes_the_embedding_that_it_waits_for_when_its_maker_dies(small, tmp_path):
    sweep = Sweep(tmp_path, small, {"train.lr": [0.001, 0.002]}, **{"embed.walks_per_node": 1000})
    maker = sweep.start()
    until(lambda: sweep.made()["embedding"])
    maker.send_signal(signal.SIGSTOP)
    waiter = begin(sweep)
    time.sleep(0.3)
    assert sweep.made()["embedding"] == 1 and not sweep.finished()
    maker.kill()
    maker.communicate()
    log = waiter.communicate(timeout=60)[1]
    assert waiter.returncode == 0, log
    assert sweep.made()["embedding"] == 2 and len(sweep.finished()) == 2


def test_jobs_on_one_folder_halve_alike_and_repeat_nothing(small, tmp_path, undisturbed):
    sweep = Sweep(tmp_path, small, GRID, sweep={"halving": 2}, **SETTINGS)
    for job in [sweep.start(), sweep.start(ranks=2), sweep.start()]:
        log = job.communicate(timeout=120)[1]
        assert job.returncode == 0, log
    assert sweep.begun().total() == 24 + 12 + 6
    assert sweep.made() == undisturbed.made()
    assert len(sweep.finished()) == 6 and sweep.predictions().items() <= undisturbed.predictions().items()
