"""Times work on any device."""

import time
from collections.abc import Callable

import torch


def timed(work: Callable[[], object], device: str = "cpu") -> float:
    synchronise = torch.get_device_module(device).synchronize
    synchronise()
    start = time.perf_counter()
    work()
    synchronise()
    return time.perf_counter() - start
