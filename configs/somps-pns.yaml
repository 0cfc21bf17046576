# SOMPS-Net with only its publisher and news statistics.
extends: somps
model:
  variant: pns
