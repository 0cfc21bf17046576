# MGLAN: GLAN with node features from weighted MetaPath2Vec, evaluated as its paper does.
extends: glan
model:
  kind: mglan
embed:
  # Chosen on validation stories, over `frozen` and `alternate`.
  coupling: finetune
