"""Trains the packed peer from a dump of `hearsay-dump step`, and prints the seconds of each epoch as JSON."""

import json
import sys
from pathlib import Path

from peers.classifier import epoch_seconds
from peers.dumps import Dump
from peers.packed import PackedGlan

if __name__ == "__main__":
    print(json.dumps({"epoch_seconds": epoch_seconds(Dump(Path(sys.argv[1])), "cpu", PackedGlan)}))
