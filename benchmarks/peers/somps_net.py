"""SOMPS-Net in plain PyTorch, on the records and weights of `hearsay-dump step`. It is the tests' oracle too."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from peers.dumps import Dump
from peers.loss import Loss
from peers.somps_features import Features

BRANCHES = ("shares", "reposts")
COUNTS = 7


class Records:
    """The names are those of src/models/somps/featuriser.h."""

    def __init__(self, dump: Dump) -> None:
        stories = len(dump["labels"])

        def has(name: str) -> bool:
            return f"records/{name}/values" in dump.arrays

        def stack(name: str, *shape: int) -> Tensor:
            return torch.from_numpy(dump[f"records/{name}/values"]).view(stories, *shape)

        def by_story(field: str) -> list[tuple[np.ndarray, ...]]:
            return list(zip(*(dump.records(f"{name}.{field}") for name in BRANCHES), strict=True))

        self.length = dump.integer("model.max_tokens")
        self.statistics = stack("statistics", -1) if has("statistics") else torch.zeros(stories, 0)
        self.taken = torch.zeros(stories, 2, dtype=torch.long)
        self.links, self.activity, self.text = [], [], []
        if not has("shares.users"):
            return
        self.taken = torch.stack([stack(f"{name}.users") for name in BRANCHES], 1)
        for name, key in zip(BRANCHES, ("model.max_sharers", "model.max_reposters"), strict=True):
            self.links.append(stack(f"{name}.links", dump.integer(key), -1))
            self.activity.append(stack(f"{name}.activity", dump.integer(key), -1))
            if has(f"{name}.text"):
                self.text.append(stack(f"{name}.text", self.length, -1))
        if not self.text:
            self.words = [torch.from_numpy(np.concatenate(both)) for both in by_story("words")]
            self.weights = [torch.from_numpy(np.concatenate(both)) for both in by_story("weights")]
            self.sizes = [
                torch.from_numpy(np.concatenate([np.bincount(one, minlength=self.length) for one in both]))
                for both in by_story("positions")
            ]

    def bags(self, rows: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        words, sizes, weights = (torch.cat([part[r] for r in rows]) for part in (self.words, self.sizes, self.weights))
        return words, (sizes.cumsum(0) - sizes).int(), weights

    def difference(self, peer: Features) -> float:
        """The largest, in all but publishers' standing, for which the peer draws other folds."""
        numbers, names = self.statistics.split([2 * (COUNTS + 1), peer.names.shape[1]], 1)
        ours = [numbers.unflatten(1, (2, -1))[..., :COUNTS].flatten(1), names, *self.links, *self.activity, *self.text]
        theirs = [peer.counts, peer.names, *peer.links, *peer.activity, *peer.text]
        return float(np.max([np.abs(a.numpy() - b).max(initial=0) for a, b in zip(ours, theirs, strict=True)]))


def dense(shape: tuple[int, ...], bias: bool = True) -> nn.Linear:
    return nn.Linear(shape[0], shape[1], bias)


class Interaction(nn.Module):
    def __init__(self, dump: Dump, name: str) -> None:
        super().__init__()
        shapes = {key.removeprefix(f"{name}."): value.shape for key, value in dump.group("parameters").items()}
        units, self.heads = dump.integer("model.lstm_units"), dump.integer("model.heads")
        self.lstm = nn.LSTM(shapes["lstm.forward"][0] - units - 1, units, batch_first=True, bidirectional=True)
        # PyTorch has each bias twice.
        for bias in (self.lstm.bias_hh_l0, self.lstm.bias_hh_l0_reverse):
            bias.requires_grad_(False).zero_()
        self.layers = [f"graph{number}" for number in range(dump.integer("model.graph_layers"))]
        for layer in [*self.layers, "keys_values"]:
            self.add_module(layer, dense(shapes[f"{layer}.weight"], False))
        self.queries, self.out = dense(shapes["queries.weight"]), dense(shapes["out.weight"])

    def by_head(self, rows: Tensor) -> Tensor:
        return rows.unflatten(2, (-1, self.heads)).permute(0, 3, 1, 2)

    def forward(self, text: Tensor, links: Tensor, users: Tensor, taken: Tensor) -> Tensor:
        for layer in self.layers:
            users = (links @ self.get_submodule(layer)(users)).relu()
        queries = self.by_head(self.queries(self.lstm(text)[0]))
        keys, values = self.by_head(self.keys_values(users)).tensor_split([queries.shape[3]], 3)
        present = torch.arange(users.shape[1]) < taken[:, None, None, None]
        attended = functional.scaled_dot_product_attention(queries, keys, values, present)
        return self.out(attended.permute(0, 2, 3, 1).flatten(2)).mean(1)


class Somps(nn.Module):
    def __init__(self, dump: Dump) -> None:
        super().__init__()
        self.records, weights = Records(dump), dump.group("parameters")
        self.branches = BRANCHES[: len(self.records.links)]
        for name in self.branches:
            self.add_module(name, Interaction(dump, name))
        self.statistics = dense(weights["statistics.weight"].shape) if "statistics.weight" in weights else None
        self.words = None
        if "tables/words/values" in dump.arrays:
            self.words = nn.EmbeddingBag(*dump["tables/words/values"].shape, mode="sum")
        self.dropout, self.out = nn.Dropout(dump.real("model.dropout")), dense(weights["out.weight"].shape)
        missing, unexpected = self.load_state_dict(self.state_of(dump), strict=False)
        assert not unexpected and all("bias_hh" in name for name in missing)

    def translate(self, arrays: dict[str, np.ndarray]) -> dict[str, Tensor]:
        """Hearsay's weights, or their gradients, in this model's names and layouts."""
        state = {}
        for name, array in arrays.items():
            layer, kind = name.rsplit(".", 1)
            value = torch.from_numpy(array)
            if kind in ("weight", "bias"):
                state[name] = value.t()
                continue
            suffix = "l0" if kind == "forward" else "l0_reverse"
            inputs, states = value[:-1].T.tensor_split([self.get_submodule(layer).input_size], 1)
            parts = {"weight_ih": inputs, "weight_hh": states, "bias_ih": value[-1]}
            state |= {f"{layer}.{part}_{suffix}": tensor for part, tensor in parts.items()}
        return state

    def state_of(self, dump: Dump) -> dict[str, Tensor]:
        words = {"words.weight": torch.from_numpy(dump["tables/words/values"])} if self.words else {}
        return self.translate(dump.group("parameters")) | words

    def forward(self, rows: np.ndarray) -> Tensor:
        records = self.records
        texts = [text[rows] for text in records.text]
        if self.words:
            texts = self.words(*records.bags(rows)).unflatten(0, (len(rows), 2, -1)).unbind(1)
        parts = [
            self.get_submodule(name)(
                texts[i], records.links[i][rows], records.activity[i][rows], records.taken[rows, i]
            )
            for i, name in enumerate(self.branches)
        ]
        if self.statistics:
            parts.append(self.statistics(records.statistics[rows]).relu())
        return self.out(self.dropout(torch.cat(parts, 1)))


class Trainer:
    """Its optimiser moves every word vector at each step, where Hearsay's moves those that the batch has."""

    def __init__(self, dump: Dump) -> None:
        self.model, self.batch_size = Somps(dump), dump.integer("train.batch")
        self.loss = Loss(dump, self.model.out.out_features)
        trained = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        common = {"lr": dump.real("train.lr"), "weight_decay": dump.real("train.weight_decay"), "fused": True}
        if dump.settings["train.optimiser"] == "sgd":
            self.optimiser = torch.optim.SGD(trained, momentum=dump.real("train.momentum"), **common)
        else:
            self.optimiser = torch.optim.Adam(trained, betas=(dump.real("train.momentum"), 0.999), **common)

    def backward(self, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """Leaves the gradients in the model, and returns the logits and the loss."""
        self.model.zero_grad()
        return self.loss.backward(self.model(rows), rows)

    def epoch(self, rows: np.ndarray) -> None:
        for first in range(0, len(rows), self.batch_size):
            self.backward(rows[first : first + self.batch_size])
            self.optimiser.step()
