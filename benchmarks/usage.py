"""What a command takes. A child starts with its parent's peak memory, so a caller must stay small."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HEARSAY = Path(__file__).resolve().parents[1] / "launch" / "hearsay"


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: int
    output: str


def measure(command: Sequence[object], folder: Path | None = None, variables: Mapping[str, str] = {}) -> Usage:
    """Start-up included. Exits if the command fails."""
    words = list(map(str, command))
    os.sync()
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        with subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=log, text=True, cwd=folder, env={**os.environ, **variables}
        ) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            log.seek(0)
            sys.exit(f"{' '.join(words)} failed:\n{log.read()}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 // 10**6, output)
