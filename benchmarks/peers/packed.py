"""GLAN and MGLAN in PyTorch as one would write them for speed: the same model, with no work spent on padding."""

import torch
from torch import Tensor
from torch.nn import functional

from peers.glan import Batch, Glan, TextConvolution


class PackedGlan(Glan):
    def convolve(self, layer: TextConvolution, tokens: Tensor) -> Tensor:
        """Projects each distinct word once. A window then adds its words' projections."""
        distinct, places = tokens.unique(return_inverse=True)
        words = self.words(distinct)
        padding = (tokens == self.words.padding_idx).sum(1, keepdim=True)
        maxima = []
        for window in layer.windows:
            width = window.kernel_size[0]
            projected = words @ window.weight.permute(1, 2, 0).flatten(1)
            # Windows of padding alone are all alike, so the last stands for them all.
            kept = torch.arange(tokens.size(1) - width + 1, device=tokens.device) >= padding - width
            rows = places.unfold(1, width, 1)[kept] * width + torch.arange(width, device=tokens.device)
            sums = functional.embedding_bag(rows, projected.view(-1, window.out_channels), mode="sum")
            counts = kept.sum(1)
            every = torch.arange(len(sums), device=tokens.device)
            maxima.append(functional.embedding_bag(every, sums, counts.cumsum(0) - counts, mode="max") + window.bias)
        return layer.dropout(torch.cat(maxima, 1).relu())

    def read_texts(self, batch: Batch) -> Tensor:
        source = self.convolve(self.source, batch.sources)
        if not batch.present.any():
            return source
        present = batch.present[:, : int(batch.present.sum(1).max())]
        seats = present.flatten().nonzero().squeeze(1)

        def seated(rows: Tensor) -> Tensor:
            return rows.new_zeros(present.numel(), rows.size(1)).index_add(0, seats, rows).unflatten(0, present.shape)

        relate, cross = self.relate, self.cross
        replies = self.convolve(self.reply, batch.replies[batch.present])
        queries, keys, values = seated(relate.qkv(replies)).unflatten(2, (3, relate.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(queries, keys, values, present[:, None, None, :])
        replies = replies + relate.attended(mixed.transpose(1, 2).reshape(present.numel(), -1).index_select(0, seats))
        replies = relate.out(replies + relate.feed_out(relate.feed_in(replies).relu()))

        of_source, of_reply = cross.hidden.weight.chunk(2, 1)
        owners = seats // present.size(1)
        hidden = functional.linear(source, of_source, cross.hidden.bias).index_select(0, owners) + replies @ of_reply.T
        weights = seated(cross.score(hidden.relu())).masked_fill(~present[:, :, None], -1e30).softmax(1)
        summary = torch.zeros_like(source).index_add(0, owners, weights.flatten(0, 1)[seats] * replies)
        return cross.mix(source, summary, present)
