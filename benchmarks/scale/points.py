"""Points of a scaling curve, and their projection to more ranks."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Point:
    """One run. Seconds, messages and bytes are means over its ranks."""

    task: str
    scaling: str
    ranks: int
    source: str
    work: float
    compute_seconds: float
    communication_seconds: float
    waiting_seconds: float
    messages: float
    message_bytes: float

    @property
    def seconds(self) -> float:
        return self.compute_seconds + self.communication_seconds + self.waiting_seconds

    def speedup_over(self, base: "Point") -> float:
        return self.work / self.seconds / (base.work / base.seconds)


@dataclass(frozen=True)
class Network:
    latency_seconds: float
    bytes_a_second: float


def project(last: Point, ranks: int, network: Network) -> Point:
    """From the largest measured run: compute divides evenly, waiting keeps its share of compute, and every message is
    a tree all-reduce in latency and a ring all-reduce in bytes."""
    growth = ranks / last.ranks
    work = growth if last.scaling == "weak" else 1
    # An embedding merges once for so many walks. The classifier's weak scaling grows the batch, not the steps.
    traffic = work if last.task == "embedding" else 1
    messages, size = last.messages * traffic, last.message_bytes * traffic
    return replace(
        last,
        ranks=ranks,
        source="projection",
        work=last.work * work,
        compute_seconds=last.compute_seconds * work / growth,
        waiting_seconds=last.waiting_seconds * work / growth,
        communication_seconds=messages * 2 * math.log2(ranks) * network.latency_seconds
        + size * 2 * (ranks - 1) / ranks / network.bytes_a_second,
        messages=messages,
        message_bytes=size,
    )
