"""The loss that Hearsay trains by, for every PyTorch peer."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from peers.dumps import Dump


class Loss:
    def __init__(self, dump: Dump, classes: int, device: str = "cpu") -> None:
        self.labels = torch.from_numpy(dump["labels"]).long().to(device)
        self.smoothing = dump.real("train.label_smoothing")
        sizes = self.labels[dump.training_stories()].bincount(minlength=classes)
        balanced = dump.settings["train.balanced"] == "true"
        self.class_weights = sizes.sum() / len(sizes) / sizes.clamp(min=1) if balanced else torch.ones_like(sizes)

    def backward(self, logits: Tensor, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """Adds to the model's gradients, and returns the logits and the loss."""
        labels = self.labels[rows]
        losses = functional.cross_entropy(logits, labels, reduction="none", label_smoothing=self.smoothing)
        loss = (losses * self.class_weights[labels]).mean()
        loss.backward()
        return logits.detach(), loss.detach()
