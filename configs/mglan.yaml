# MGLAN: GLAN with node features from weighted MetaPath2Vec. mglan-paper is scored as in the paper.
extends: glan
model:
  kind: mglan
# Chosen on validation stories.
embed:
  coupling: finetune
