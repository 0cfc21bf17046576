# SOMPS-Net with only its social interaction graphs.
extends: somps
model:
  variant: sig
  dropout: 0.7
train:
  min_epochs: 12
  lr: 0.0005
  weight_decay: 0.001
