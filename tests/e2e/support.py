"""Runs the program as its users do."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("HEARSAY_DATA", ROOT.parent / "shared" / "data"))


def command(*args, ranks=None):
    return [str(part) for part in (ROOT / "launch" / "hearsay", *(["-n", ranks] if ranks else []), *args)]


def hearsay(*args, ranks=None, status=0, timeout=600, **options):
    done = subprocess.run(command(*args, ranks=ranks), capture_output=True, text=True, timeout=timeout, **options)
    assert done.returncode == status, done.stderr
    return done
