# A random search with successive halving, judged on events that training never saw.
#   hearsay sweep mglan-search corpus=twitter15.h5
base: mglan
# One hold-out for each of three split seeds costs less than five folds.
split.test: 0.15
sweep:
  samples: 81
  halving: 3
grid:
  train.lr: {log_uniform: [0.0001, 0.01]}
  train.weight_decay: {log_uniform: [0.000001, 0.01]}
  model.dropout: {uniform: [0.1, 0.7]}
  model.filters: {int_log_uniform: [25, 200]}
  embed.coupling: [frozen, finetune]
  split.seed: [0, 1, 2]
