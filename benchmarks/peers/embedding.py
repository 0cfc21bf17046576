"""Embeds the graph of a dump of `hearsay-dump walks` with a peer, and prints its speed as JSON."""

import argparse
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from peers.clock import timed
from peers.dumps import Dump
from peers.probe import probe

# Start nodes in a step of PyTorch Geometric, and the steps of a sample.
CPU_BATCH, GPU_BATCH = 8, 128
SAMPLE_STEPS = 16


@dataclass
class Embedding:
    walk_steps: int
    seconds: float
    # None if only a sample of the walks was trained.
    stories: np.ndarray | None

    @property
    def rate(self) -> float:
        return self.walk_steps / self.seconds


def with_gensim(dump: Dump, threads: int = 1) -> Embedding:
    """On Hearsay's own walks, from a file, which is gensim's fastest input. Only its training is timed."""
    from gensim.models import Word2Vec

    model = Word2Vec(
        vector_size=dump.integer("embed.dimensions"),
        window=dump.integer("embed.context") - 1,
        negative=dump.integer("embed.negatives"),
        sg=1,
        sample=0,
        min_count=1,
        workers=threads,
        seed=dump.integer("seed"),
    )
    steps = int((dump["walks"] >= 0).sum())
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(" ".join(map(str, walk[walk >= 0].tolist())) + "\n" for walk in dump["walks"])
        file.flush()
        model.build_vocab(corpus_file=file.name)
        seconds = timed(lambda: model.train(corpus_file=file.name, total_words=steps, epochs=1))
    stories = np.zeros((dump.attributes["stories"], model.vector_size), np.float32)
    for story in range(len(stories)):
        if str(story) in model.wv:
            stories[story] = model.wv[str(story)]
    return Embedding(steps, seconds, stories)


def with_geometric(dump: Dump, device: str = "cpu", whole: bool = False) -> Embedding:
    """It makes its own walks, which are uniform and start only from users. `whole` trains as many as Hearsay did."""
    from torch_geometric.nn import MetaPath2Vec

    stories, users = int(dump.attributes["stories"]), int(dump.attributes["users"])
    edges = torch.from_numpy(dump["edges"]).long().T - torch.tensor([[0], [stories]])
    # A held-out story's edges may lead to newcomers, who are not in the graph.
    edges = edges[:, edges[1] < users]
    outward, inward = ("user", "spread", "story"), ("story", "spread", "user")
    length, walks_per_node = dump.integer("embed.walk_length"), dump.integer("embed.walks_per_node")
    model = MetaPath2Vec(
        {outward: edges.flip(0), inward: edges},
        embedding_dim=dump.integer("embed.dimensions"),
        metapath=[outward, inward],
        walk_length=length - 1,
        context_size=dump.integer("embed.context"),
        walks_per_node=walks_per_node,
        num_negative_samples=dump.integer("embed.negatives"),
        num_nodes_dict={"story": stories, "user": users},
        sparse=True,
    ).to(device)
    optimiser = torch.optim.SparseAdam(model.parameters(), lr=0.01)
    batch = min(CPU_BATCH if device == "cpu" else GPU_BATCH, users)

    def train(steps: int) -> None:
        order = torch.utils.data.RandomSampler(range(users), num_samples=steps * batch)
        for positive, negative in model.loader(batch_size=batch, sampler=order):
            optimiser.zero_grad()
            model.loss(positive.to(device), negative.to(device)).backward()
            optimiser.step()

    train(1)
    steps = -(-len(dump["walks"]) // (batch * walks_per_node)) if whole else SAMPLE_STEPS
    seconds = timed(lambda: train(steps), device)
    vectors = model("story").detach().cpu().numpy() if whole else None
    return Embedding(steps * batch * walks_per_node * length, seconds, vectors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["gensim", "geometric"])
    parser.add_argument("dump", type=Path)
    parser.add_argument("--device", default="cpu", help="of PyTorch Geometric; gensim runs only on the CPU")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--probe", action="store_true", help="trains on every walk and scores it; needs scikit-learn")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    dump = Dump(arguments.dump)
    if arguments.peer == "gensim":
        made = with_gensim(dump, arguments.threads)
    else:
        made = with_geometric(dump, arguments.device, arguments.probe)
    score = probe(made.stories, dump["labels"]) if arguments.probe and made.stories is not None else None
    print(json.dumps({"walk_steps": made.walk_steps, "seconds": made.seconds, "rate": made.rate, "probe": score}))


if __name__ == "__main__":
    main()
