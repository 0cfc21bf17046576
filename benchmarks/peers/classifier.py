"""Trains the padded model from a dump of `hearsay-dump step`, and prints the seconds of each epoch as JSON."""

import argparse
import json
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from peers import weights
from peers.clock import timed
from peers.dumps import Dump, read_stories
from peers.glan import Batch, Glan
from peers.loss import Loss


class Stories:
    """Every story, padded once."""

    def __init__(self, dump: Dump) -> None:
        self.stories = read_stories(dump)
        padding = len(dump["tables/words/values"])
        length, replies = dump.integer("model.max_tokens"), max(dump.integer("model.max_replies"), 1)
        self.texts = np.full((len(self.stories), 1 + replies, length), padding)
        self.present: np.ndarray = np.zeros((len(self.stories), replies), bool)
        for row, story in enumerate(self.stories):
            self.present[row, : len(story.replies)] = True
            for place, text in enumerate([story.source, *story.replies]):
                self.texts[row, place, length - len(text) :] = text

    def batch(self, rows: np.ndarray, device: str) -> Batch:
        stories = [self.stories[row] for row in rows]
        centres = np.array([story.node for story in stories])
        senders = np.concatenate([story.spreaders for story in stories])
        receivers: np.ndarray = np.repeat(centres, [len(story.spreaders) for story in stories])
        nodes = np.union1d(centres, senders)
        arrays = (
            self.texts[rows, 0],
            self.texts[rows, 1:],
            self.present[rows],
            nodes,
            nodes.searchsorted(centres),
            nodes.searchsorted(np.stack([senders, receivers])),
            np.concatenate([story.weights for story in stories]),
        )
        return Batch(*(torch.from_numpy(array).to(device) for array in arrays))


class LazyAdam:
    """Adam on the rows that have a gradient. SparseAdam has no weight decay, and adds its epsilon elsewhere."""

    def __init__(self, table: Tensor, rate: float, decay: float) -> None:
        self.table, self.rate, self.decay = table, rate, decay
        self.first, self.second = torch.zeros_like(table), torch.zeros_like(table)
        self.steps = 0

    def step(self) -> None:
        self.steps += 1
        sparse = self.table.grad.coalesce()
        rows, values = sparse.indices()[0], self.table.detach()
        gradient = sparse.values() + self.decay * values[rows]
        self.first[rows] = first = self.first[rows].lerp(gradient, 0.1)
        self.second[rows] = second = self.second[rows].lerp(gradient.square(), 0.001)
        values[rows] -= self.rate * first / (1 - 0.9**self.steps) / ((second / (1 - 0.999**self.steps)).sqrt() + 1e-8)


class Trainer:
    def __init__(self, dump: Dump, device: str = "cpu", kind: type[Glan] = Glan) -> None:
        self.device = device
        self.model = weights.load(dump, kind).to(device)
        self.stories = Stories(dump)
        self.batch_size = dump.integer("train.batch")
        self.loss = Loss(dump, self.model.out.out_features, device)

        rate, decay = dump.real("train.lr"), dump.real("train.weight_decay")
        tables = {self.model.words.weight, self.model.nodes.weight}
        dense = [parameter for parameter in self.model.parameters() if parameter not in tables]
        self.optimisers = [torch.optim.Adam(dense, rate, weight_decay=decay, fused=True)]
        self.optimisers += [LazyAdam(table, rate, decay) for table in tables if table.requires_grad]

    def backward(self, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """Leaves the gradients in the model, and returns the logits and the loss."""
        self.model.zero_grad()
        return self.loss.backward(self.model(self.stories.batch(rows, self.device)), rows)

    def epoch(self, rows: np.ndarray) -> None:
        for first in range(0, len(rows), self.batch_size):
            self.backward(rows[first : first + self.batch_size])
            for optimiser in self.optimisers:
                optimiser.step()


def epoch_seconds(dump: Dump, device: str, kind: type[Glan] = Glan) -> list[float]:
    trainer = Trainer(dump, device, kind)
    random = np.random.default_rng(0)
    return [
        timed(lambda: trainer.epoch(random.permutation(dump.training_stories())), device)
        for _ in range(dump.integer("train.epochs"))
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    print(json.dumps({"epoch_seconds": epoch_seconds(Dump(arguments.dump), arguments.device)}))
