"""Runs in the background, and what can happen to them."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from runs import settings
from support import command

# Many short rounds and steps, so that a stop can fall in the embedding or within an epoch.
SLOW = ("train.epochs=3", "embed.epochs=2", "embed.round=500", "embed.coupling=finetune")


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.002)
    return result


def checkpoints(out):
    """The complete ones, oldest first."""
    return sorted(marker.parent for marker in Path(out).glob("checkpoints/*/complete.json"))


def latest(out):
    return max((int(folder.name) for folder in checkpoints(out)), default=0)


def ranks_of(subcommand, out):
    """The process of each rank."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = (folder / "cmdline").read_text(errors="replace").split("\0")
            if f"out={out}" in words and (folder / "comm").read_text() == "hearsay\n" and words[1] == subcommand:
                lines = (folder / "environ").read_text(errors="replace").split("\0")
                rank = next((line.split("=")[1] for line in lines if line.startswith("PMIX_RANK=")), 0)
                found[int(rank)] = int(folder.name)
    return found


class Job:
    """A run that saves at every step."""

    def __init__(self, corpus, out, *overrides, config="demo", ranks=None):
        self.out, self.before = Path(out), latest(out)
        words = command(
            "train", *settings(corpus, out, *SLOW, "checkpoint.every=0", *overrides, config=config), ranks=ranks
        )
        self.process = subprocess.Popen(
            words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True
        )

    def advance(self, steps):
        until(lambda: latest(self.out) >= self.before + steps or self.process.poll() is not None)
        return self

    def ranks(self):
        return ranks_of("train", self.out)

    def kill(self):
        for process in self.ranks().values():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        return self.end()

    def end(self, seconds=120):
        """The exit status and the log."""
        log = self.process.communicate(timeout=seconds)[1]
        return self.process.returncode, log

    def stop(self):
        self.process.terminate()
        status, log = self.end()
        assert status == 75, log
        return log
