# The MGLAN paper's figure 5: accuracy by deadline, with a model trained for each.
#   hearsay sweep mglan-early corpus=twitter15.h5
base: [glan-paper, mglan-paper]
sweep:
  per: [base]
  metric: accuracy
grid:
  cutoff: [0, 1h, 2h, 4h, 8h, 12h, 24h, 36h]
  seed: [0, 1, 2, 3, 4]
