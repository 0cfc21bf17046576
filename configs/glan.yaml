# GLAN (Yuan et al. 2019), evaluated as its paper does. That split shares events between training and test stories;
# for a score that holds on new events, add split.kind=event graph.scope=train.
model:
  kind: glan
  graph_dropout: 0.6
  # From 0, about one seed in five settles on the replies, and scores far lower.
  gate_bias: 4
split:
  kind: given
graph:
  scope: all
# The papers' sizes, rate, batch and epochs are the defaults. The rest was chosen on validation stories.
train:
  select: loss
  patience: 8
  label_smoothing: 0.1
  weight_decay: 0.0005
