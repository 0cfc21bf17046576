# The SOMPS-Net paper's table of results: the whole model, and each of its two parts alone.
#   hearsay sweep somps-table corpus=healthstory.h5 text.vectors=glove.twitter.27B.100d.txt
base: [somps, somps-sig, somps-pns]
split: {kind: random, require: [shares, reposts]}
sweep:
  per: [base]
grid:
  split.seed: [0, 1, 2, 3, 4]
