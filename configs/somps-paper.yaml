# SOMPS-Net with its paper's settings, for HealthStory. Give it text.vectors=glove.6B.100d.txt.
# The paper's sizes and dropout are the defaults. It gives no momentum, batch size or number of epochs.
cutoff_from: first_share
model:
  kind: somps
  thin_stories: false
split:
  kind: random
  require: [shares, reposts]
train:
  optimiser: sgd
  lr: 0.001
  batch: 32
  epochs: 100
  # The rate stays as it is.
  patience: 100
