# SOMPS-Net, with settings that work. Give it text.vectors=GLOVE_FILE, or it trains word vectors of its own.
cutoff_from: first_share
model:
  kind: somps
  # In a thread, such as PHEME's, the source and its replies stand in for shares.
  shares: [share, reply]
  # The rest was chosen on validation stories of PHEME, where the paper's 100 units score the same.
  lstm_units: 32
  max_reposters: 32
train:
  drop_evidence: 0.15
  batch: 32
  epochs: 40
  min_epochs: 20
  balanced: true
  weight_decay: 0.01
  select: loss
  patience: 8
