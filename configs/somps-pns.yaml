# SOMPS-Net with only its publisher and news statistics.
extends: somps
model:
  variant: pns
train:
  epochs: 60
  lr: 0.003
  weight_decay: 0.03
