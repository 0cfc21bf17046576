# MGLAN: GLAN with node features from weighted MetaPath2Vec, evaluated as its paper does.
extends: glan
model:
  kind: mglan
# Chosen on validation stories.
embed:
  coupling: finetune
  epochs: 6
