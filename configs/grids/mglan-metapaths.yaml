# What further metapaths add to MGLAN, on events that it has not seen. One that the corpus lacks is left out.
base: mglan
embed.init: random
embed.epochs: 1
graph.tie_users: false
train.stop_after: 8
grid:
  model.metapaths: [[], [follows, mentions, publishers, words]]
  split.fold: [0, 1, 2, 3, 4]
