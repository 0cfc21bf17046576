"""Translates Hearsay's weights, or their gradients, into the names and layouts of the PyTorch model."""

import numpy as np
import torch
from torch import Tensor

from peers.dumps import Dump
from peers.glan import Glan

RENAMED = {
    "qkv": "relate.qkv",
    "attended": "relate.attended",
    "feed_in": "relate.feed_in",
    "feed_out": "relate.feed_out",
    "reply_out": "relate.out",
    "score_source": "cross.hidden",
    "score": "cross.score",
    "gate": "cross.gate",
}


def translate(arrays: dict[str, np.ndarray], model: Glan) -> dict[str, Tensor]:
    left = {name: torch.from_numpy(array) for name, array in arrays.items()}
    state = {}
    for text in ("source", "reply"):
        windows = [window.kernel_size[0] for window in model.get_submodule(text).windows]
        taps = left.pop(f"{text}.taps").unflatten(0, (sum(windows), -1)).split(windows)
        for i, bias in enumerate(left.pop(f"{text}.bias").chunk(len(windows))):
            state[f"{text}.windows.{i}.weight"] = taps[i].permute(1, 2, 0)
            state[f"{text}.windows.{i}.bias"] = bias
    for layer in ("graph1", "graph2"):
        state[f"{layer}.project.weight"] = left.pop(f"{layer}.weight").T
    state["graph2.sender"], state["graph2.receiver"] = left.pop("graph2.sender_receiver").T.chunk(2)
    left["score_source.weight"] = torch.cat([left["score_source.weight"], left.pop("score_reply.weight")])
    for name, value in left.items():
        layer, kind = name.split(".")
        state[f"{RENAMED.get(layer, layer)}.{kind}"] = value.T if kind == "weight" else value
    return state


def state_of(dump: Dump, model: Glan) -> dict[str, Tensor]:
    return translate(dump.group("parameters"), model) | {
        "words.weight": torch.from_numpy(np.pad(dump["tables/words/values"], ((0, 1), (0, 0)))),
        "nodes.weight": torch.from_numpy(dump["tables/nodes/values"]),
    }


def load(dump: Dump, kind: type[Glan] = Glan) -> Glan:
    model = kind(dump)
    model.load_state_dict(state_of(dump, model))
    return model
