# The most accurate model here, on known events and on new ones. Its settings are the same for every corpus.
model:
  kind: best
