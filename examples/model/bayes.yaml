model:
  kind: bayes
  smoothing: 0.5
