# SOMPS-Net with only its social interaction graphs.
extends: somps
model:
  variant: sig
