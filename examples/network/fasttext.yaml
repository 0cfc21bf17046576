model:
  kind: fasttext
train:
  optimiser: adamw
  lr: 0.02
  epochs: 15
