# GLAN (Yuan et al. 2019), scored on events that it has not seen. glan-paper is scored as in the paper.
model:
  kind: glan
  graph_dropout: 0.6
  # From 0, about one seed in five settles on the replies, and scores far lower.
  gate_bias: 4
# The papers' sizes, rate, batch and epochs are the defaults. The rest was chosen on validation stories.
train:
  drop_evidence: 0.15
  select: loss
  patience: 8
  label_smoothing: 0.1
  weight_decay: 0.0005
