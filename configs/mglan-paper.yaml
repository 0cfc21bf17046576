# MGLAN, scored as in its paper. That protocol leaks: the split shares events between training and test stories,
# and the graph holds both.
extends: mglan
split:
  kind: given
graph:
  scope: all
  tie_users: false
embed:
  init: random
  epochs: 6
model:
  thin_stories: false
train:
  drop_evidence: 0
