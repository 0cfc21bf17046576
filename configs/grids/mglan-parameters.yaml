# MetaPath2Vec's settings, one at a time around the MGLAN paper's.
#   hearsay sweep mglan-parameters corpus=twitter15.h5
base: mglan-paper
grid.seed: [0, 1, 2]
grid:
  - embed.dimensions: [32, 64, 128, 256, 512]
  - embed.walk_length: [20, 50, 100, 200]
  - embed.walks_per_node: [1, 5, 10]
  - embed.context: [3, 5, 7, 11]
  - embed.negatives: [1, 3, 5, 10]
