# The SOMPS-Net paper's table: the whole model and each of its two parts, with the paper's settings and with tuned ones.
#   hearsay sweep somps-table corpus=healthstory.h5 text.vectors=glove.6B.100d.txt
split: {kind: random, require: [shares, reposts]}
sweep:
  per: [base, model.variant]
grid.split.seed: [0, 1, 2, 3, 4]
grid:
  - {base: somps-paper, model.variant: [full, sig, pns]}
  - base: [somps, somps-sig, somps-pns]
