# The MGLAN paper's table IV: GLAN beside MGLAN on Weibo.
#   hearsay sweep mglan-weibo-table corpus=weibo.h5
base: mglan-weibo-paper
sweep:
  per: [model.kind]
grid:
  model.kind: [glan, mglan]
  seed: [0, 1, 2, 3, 4]
