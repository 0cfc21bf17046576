# SOMPS-Net's settings, one at a time around the paper's.
#   hearsay sweep somps-parameters corpus=healthstory.h5 text.vectors=glove.6B.100d.txt
base: somps-paper
grid.split.seed: [0, 1, 2]
grid:
  - model.max_sharers: [8, 16, 32, 64]
  - model.max_reposters: [4, 8, 16, 32]
  - model.max_tokens: [10, 20, 40]
  - model.graph_layers: [1, 2, 3, 4]
  - model.heads: [4, 8, 16]
  - train.optimiser: [adam, sgd]
