"""Stopping, killing and resuming runs."""

import os
import random
import resource
import shutil
import signal
import time

import numpy as np
import pytest
from jobs import SLOW, Job, checkpoints, latest, until
from peers.somps_features import write_vectors
from runs import settings, train
from support import hearsay


@pytest.fixture(scope="module")
def undisturbed(demo, tmp_path_factory):
    return train(demo, tmp_path_factory.mktemp("undisturbed"), *SLOW, ranks=2)


@pytest.fixture(scope="module")
def stopped(demo, tmp_path_factory):
    """A run of two ranks that was stopped within its first epoch."""
    out = tmp_path_factory.mktemp("stopped")
    Job(demo, out, ranks=2).advance(28).stop()
    return out


@pytest.fixture
def copy(stopped, tmp_path):
    return shutil.copytree(stopped, tmp_path / "run")


def assert_same(run, expected):
    assert run.rows() == expected.rows()
    assert (run.folder / "embeddings.h5").read_bytes() == (expected.folder / "embeddings.h5").read_bytes()


@pytest.mark.parametrize("kills", [8, pytest.param(50, marks=pytest.mark.full)])
def test_kills_at_random_moments_change_no_bit(demo, undisturbed, tmp_path, kills):
    generator = random.Random(kills)
    during_a_save = 0
    for _ in range(kills):
        job = Job(demo, tmp_path, ranks=2).advance(generator.randint(0, 80 // kills))
        until(job.ranks)
        time.sleep(generator.random() * 0.01)
        assert job.kill()[0] != 0
        during_a_save += len(list(tmp_path.glob("checkpoints/*"))) > len(checkpoints(tmp_path))
    assert during_a_save > 0
    resumed = train(demo, tmp_path, *SLOW, ranks=2)
    assert "resuming from" in resumed.done.stderr
    assert_same(resumed, undisturbed)


@pytest.mark.parametrize(("number", "whole_group"), [(signal.SIGTERM, True), (signal.SIGUSR1, False)])
def test_a_signal_saves_and_exits_75(demo, tmp_path, number, whole_group):
    job = Job(demo, tmp_path, "checkpoint.every=1h", "train.epochs=1000", ranks=2)
    until((tmp_path / "log.jsonl").exists)
    (os.killpg if whole_group else os.kill)(job.process.pid, number)
    status, log = job.end()
    assert status == 75, log
    assert log.count("stopped by a signal") == 1
    assert len(checkpoints(tmp_path)) == 1


def test_a_signal_to_one_rank_stops_all(demo, tmp_path):
    job = Job(demo, tmp_path, "train.epochs=1000", ranks=3).advance(1)
    os.kill(job.ranks()[2], signal.SIGTERM)
    assert job.end()[0] == 75


def test_one_process_resumes_an_alternating_run_exactly(demo, tmp_path):
    alternate = "embed.coupling=alternate"
    Job(demo, tmp_path / "a", alternate).advance(42).stop()
    assert_same(train(demo, tmp_path / "a", *SLOW, alternate), train(demo, tmp_path / "b", *SLOW, alternate))


@pytest.mark.parametrize("optimiser", [pytest.param("adam", marks=pytest.mark.full), "sgd"])
def test_somps_resumes_exactly_after_a_stop_and_a_kill(health, tmp_path, optimiser):
    """Adam trains word vectors too, and SGD has frozen ones."""
    vectors = write_vectors(health, tmp_path / "vectors.txt", 8) if optimiser == "sgd" else ""
    own = "split.kind=given", "train.batch=2", f"train.optimiser={optimiser}", f"text.vectors={vectors}"
    Job(health, tmp_path / "a", *own, config="somps", ranks=2).advance(3).stop()
    assert Job(health, tmp_path / "a", *own, config="somps", ranks=2).advance(15).kill()[0] != 0
    resumed, whole = (train(health, tmp_path / name, *SLOW, *own, config="somps", ranks=2) for name in "ab")
    assert "resuming from" in resumed.done.stderr
    assert resumed.rows() == whole.rows()


def test_the_last_two_checkpoints_are_kept(stopped):
    assert [int(folder.name) for folder in sorted(stopped.glob("checkpoints/*"))] == [
        latest(stopped) - 1,
        latest(stopped),
    ]


@pytest.mark.parametrize("ranks", [1, 3])
def test_any_number_of_ranks_finishes_the_run(demo, copy, undisturbed, ranks):
    resumed = train(demo, copy, *SLOW, ranks=ranks)
    assert "resuming from" in resumed.done.stderr
    assert np.abs(resumed.probabilities() - undisturbed.probabilities()).max() < 0.02


def test_other_ranks_take_over_within_the_embedding(demo, undisturbed, tmp_path):
    Job(demo, tmp_path, ranks=2).advance(3).stop()
    assert not (tmp_path / "log.jsonl").exists()
    resumed = train(demo, tmp_path, *SLOW, ranks=3)
    assert resumed.metrics["timing"]["walk_steps"] == pytest.approx(
        undisturbed.metrics["timing"]["walk_steps"], rel=1e-3
    )


def test_a_damaged_checkpoint_gives_way_to_the_one_before(demo, copy, undisturbed):
    older, newer = checkpoints(copy)
    contents = bytearray((newer / "shard-1.h5").read_bytes())
    contents[len(contents) // 2] ^= 1
    (newer / "shard-1.h5").write_bytes(contents)
    resumed = train(demo, copy, *SLOW, ranks=2)
    assert f"{newer}/shard-1.h5: is damaged" in resumed.done.stderr
    assert f"resuming from {older}" in resumed.done.stderr
    assert_same(resumed, undisturbed)


def test_a_save_that_finds_no_room_keeps_the_last_checkpoint(demo, copy, undisturbed):
    before = checkpoints(copy)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    done = hearsay("train", *settings(demo, copy, *SLOW, "checkpoint.every=0"), status=1, preexec_fn=limit)
    assert "cannot write" in done.stderr
    assert f"resumes from {before[-1]}" in done.stderr
    assert sorted(copy.glob("checkpoints/*")) == before
    assert_same(train(demo, copy, *SLOW, ranks=2), undisturbed)


def test_a_resume_with_other_settings_or_data_is_refused(demo, copy, tmp_path):
    hearsay("synth", "demo", "--seed", 1, "-o", tmp_path / "other.h5")
    before = checkpoints(copy)
    message = hearsay("train", *settings(tmp_path / "other.h5", copy, *SLOW, "train.batch=8"), status=2).stderr
    assert 'train.batch is "16" there and "8" here' in message
    assert "corpus is a file of checksum" in message
    assert checkpoints(copy) == before


def test_two_jobs_cannot_write_one_folder(demo, tmp_path):
    first = Job(demo, tmp_path, "train.epochs=1000").advance(1)
    os.kill(first.process.pid, signal.SIGSTOP)
    second = hearsay("train", *settings(demo, tmp_path, *SLOW, "train.epochs=1000"), status=2)
    os.kill(first.process.pid, signal.SIGCONT)
    assert "another job is writing this folder" in second.stderr
    assert str(first.process.pid) in second.stderr
    first.stop()


@pytest.mark.parametrize(("number", "message"), [(signal.SIGSTOP, "rank 1 did not answer"), (signal.SIGKILL, "rank 1")])
def test_a_frozen_or_dead_rank_ends_the_others(demo, tmp_path, number, message):
    job = Job(demo, tmp_path, "train.epochs=1000", "timeout=3s", ranks=3).advance(2)
    os.kill(job.ranks()[1], number)
    status, log = job.end(seconds=30)
    assert status not in (0, 75)
    assert message in log
    until(lambda: not job.ranks(), seconds=10)


def test_ranks_do_not_outlive_a_killed_launcher(demo, tmp_path):
    job = Job(demo, tmp_path, "train.epochs=1000", ranks=2).advance(1)
    assert len(job.ranks()) == 2
    os.killpg(job.process.pid, signal.SIGKILL)
    job.end(seconds=30)
    until(lambda: not job.ranks(), seconds=10)
