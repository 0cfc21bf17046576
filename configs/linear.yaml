# The linear SVM that every run is compared with, as a model of its own.
model:
  kind: linear
