# MGLAN whole, and with one part changed or taken out. Each row is tested.
#   hearsay sweep mglan-ablation corpus=twitter15.h5
base: mglan-paper
sweep:
  per: [model.kind, embed.weighted, embed.coupling, embed.epochs, model.max_replies, model.max_spreaders]
grid.seed: [0, 1, 2, 3, 4]
grid:
  - {}
  - model.kind: glan
  - embed.weighted: false
  - embed.coupling: [frozen, alternate]
  - embed.epochs: 0
  - model.max_replies: 0
  - model.max_spreaders: 0
