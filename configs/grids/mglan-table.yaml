# The MGLAN paper's tables II and III: GLAN beside MGLAN.
#   hearsay sweep mglan-table 'grid.corpus=[twitter15.h5,twitter16.h5]'
base: [glan-paper, mglan-paper]
sweep:
  per: [base]
grid:
  seed: [0, 1, 2, 3, 4]
