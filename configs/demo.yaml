# A small MGLAN for the corpus of `hearsay synth demo`.
model:
  kind: mglan
  word_dimensions: 32
  filters: 16
  reply_heads: 2
  graph_heads: 2
  graph_head_width: 16
  graph_width: 32
  dropout: 0.2
  graph_dropout: 0.2
embed:
  dimensions: 32
  walk_length: 40
train:
  epochs: 30
  select: loss
  # At 0.005 the gate between source and replies often saturates, and the replies are never learnt.
  lr: 0.002
