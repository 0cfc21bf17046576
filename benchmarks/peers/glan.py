"""GLAN and MGLAN in plain PyTorch: padded texts, masked attention, and graph attention edge by edge."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from peers.dumps import Dump


class Batch(NamedTuple):
    sources: Tensor  # [stories, tokens]
    replies: Tensor  # [stories, replies, tokens]
    present: Tensor  # [stories, replies]
    nodes: Tensor  # the distinct nodes of the batch's news graphs
    stories: Tensor  # places in `nodes`
    edges: Tensor  # [2, edges]: places in `nodes`, from user to story
    weights: Tensor  # [edges]


class TextConvolution(nn.Module):
    def __init__(self, word_width: int, windows: list[int], filters: int, dropout: float) -> None:
        super().__init__()
        self.windows = nn.ModuleList(nn.Conv1d(word_width, filters, window) for window in windows)
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Tensor) -> Tensor:
        channels = words.transpose(1, 2)
        return self.dropout(torch.cat([window(channels).relu().max(2).values for window in self.windows], 1))


class ReplyAttention(nn.Module):
    def __init__(self, width: int, heads: int, head_width: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * heads * head_width, bias=False)
        self.attended = nn.Linear(heads * head_width, width, bias=False)
        self.feed_in = nn.Linear(width, width)
        self.feed_out = nn.Linear(width, width)
        self.out = nn.Linear(width, width)

    def forward(self, replies: Tensor, present: Tensor) -> Tensor:
        queries, keys, values = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in self.qkv(replies).chunk(3, 2)
        )
        scores = queries @ keys.transpose(2, 3) / keys.size(3) ** 0.5
        weights = scores.masked_fill(~present[:, None, None, :], -1e30).softmax(3)
        replies = replies + self.attended((weights @ values).transpose(1, 2).flatten(2))
        return self.out(replies + self.feed_out(self.feed_in(replies).relu()))


class CrossAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * width, width)
        self.score = nn.Linear(width, 1, bias=False)
        self.gate = nn.Linear(4 * width, 1)

    def forward(self, source: Tensor, replies: Tensor, present: Tensor) -> Tensor:
        pairs = torch.cat([source[:, None].expand_as(replies), replies], 2)
        weights = self.score(self.hidden(pairs).relu()).masked_fill(~present[:, :, None], -1e30).softmax(1)
        return self.mix(source, (weights * replies).sum(1), present)

    def mix(self, source: Tensor, summary: Tensor, present: Tensor) -> Tensor:
        gate = self.gate(torch.cat([source, summary, source * summary, source - summary], 1)).sigmoid()
        return torch.where(present.any(1, keepdim=True), gate * source + (1 - gate) * summary, source)


class GraphAttention(nn.Module):
    def __init__(self, width: int, heads: int, head_width: int, slope: float, dropout: float) -> None:
        super().__init__()
        self.slope = slope
        self.dropout = nn.Dropout(dropout)
        self.project = nn.Linear(width, heads * head_width, bias=False)
        self.sender = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, head_width)))
        self.receiver = nn.Parameter(nn.init.xavier_uniform_(torch.empty(heads, head_width)))
        self.bias = nn.Parameter(torch.zeros(heads * head_width))

    def forward(self, features: Tensor, edges: Tensor, weights: Tensor) -> Tensor:
        senders, receivers = edges
        nodes = self.project(self.dropout(features)).unflatten(1, self.sender.shape)
        logits = (nodes * self.sender).sum(2)[senders] + (nodes * self.receiver).sum(2)[receivers]
        logits = functional.leaky_relu(logits * weights[:, None], self.slope)
        zeros = logits.new_zeros(nodes.shape[:2])
        peaks = zeros.scatter_reduce(
            0, receivers[:, None].expand_as(logits), logits.detach(), "amax", include_self=False
        )
        powers = (logits - peaks[receivers]).exp()
        attention = self.dropout(powers / zeros.index_add(0, receivers, powers)[receivers])
        messages = attention[:, :, None] * nodes.index_select(0, senders)
        return torch.zeros_like(nodes).index_add(0, receivers, messages).flatten(1) + self.bias


class Glan(nn.Module):
    """Shaped like the dump's model. The last word is the padding."""

    def __init__(self, dump: Dump) -> None:
        super().__init__()
        words, word_width = dump["tables/words/values"].shape
        nodes, node_width = dump["tables/nodes/values"].shape
        windows = [int(window) for window in dump.settings["model.windows"].split(",")]
        filters, dropout = dump.integer("model.filters"), dump.real("model.dropout")
        width = len(windows) * filters
        heads, head_width = dump.integer("model.graph_heads"), dump.integer("model.graph_head_width")
        graph_width, hidden = dump.integer("model.graph_width"), dump.integer("model.hidden")
        graph_options = dump.real("model.graph_slope"), dump.real("model.graph_dropout")

        self.edge_dropout = dump.real("model.edge_dropout")
        self.words = nn.Embedding(words + 1, word_width, padding_idx=words, sparse=True)
        self.nodes = nn.Embedding(nodes, node_width, sparse=True).requires_grad_("tables/nodes/touched" in dump.arrays)
        self.source = TextConvolution(word_width, windows, filters, dropout)
        self.reply = TextConvolution(word_width, windows, filters, dropout)
        self.relate = ReplyAttention(width, dump.integer("model.reply_heads"), dump.integer("model.reply_head_width"))
        self.cross = CrossAttention(width)
        self.graph1 = GraphAttention(node_width, heads, head_width, *graph_options)
        self.graph2 = GraphAttention(heads * head_width, 1, graph_width, *graph_options)
        self.dropout = nn.Dropout(dropout)
        self.hidden = nn.Linear(width + graph_width, hidden) if hidden else None
        self.out = nn.Linear(hidden or width + graph_width, len(dump["parameters/out.bias"]))

    def read_texts(self, batch: Batch) -> Tensor:
        source = self.source(self.words(batch.sources))
        replies = self.reply(self.words(batch.replies.flatten(0, 1))).unflatten(0, batch.present.shape)
        return self.cross(source, self.relate(replies, batch.present), batch.present)

    def read_graph(self, batch: Batch) -> Tensor:
        kept = torch.rand_like(batch.weights) >= (self.edge_dropout if self.training else 0)
        loops = torch.arange(len(batch.nodes), device=kept.device)
        edges = torch.cat([batch.edges[:, kept], loops.expand(2, -1)], 1)
        weights = torch.cat([batch.weights[kept], batch.weights.new_ones(len(loops))])
        hidden = functional.elu(self.graph1(self.nodes(batch.nodes), edges, weights))
        return self.graph2(hidden, edges, weights)[batch.stories]

    def forward(self, batch: Batch) -> Tensor:
        both = self.dropout(torch.cat([self.read_texts(batch), self.read_graph(batch)], 1))
        return self.out(self.dropout(self.hidden(both).relu()) if self.hidden else both)
