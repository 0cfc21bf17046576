# 48 trials of a narrow MGLAN, for benchmarks/sweep.
base: mglan-paper
model: {word_dimensions: 32, reply_heads: 2, graph_heads: 2, graph_head_width: 16, graph_width: 32}
embed: {dimensions: 32, epochs: 2}
grid:
  train.lr: [0.0003, 0.001, 0.003, 0.01]
  model.dropout: [0.2, 0.5]
  model.filters: [32, 16]
  seed: [0, 1, 2]
