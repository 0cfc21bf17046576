# The SOMPS-Net paper's figure 2: scores by deadline, with a model trained for each.
#   hearsay sweep somps-early corpus=healthstory.h5 text.vectors=glove.6B.100d.txt
base: somps-paper
grid:
  cutoff: [4h, 8h, 12h, 16h, 20h, 24h]
  split.seed: [0, 1, 2, 3, 4]
