# GLAN (Yuan et al. 2019), evaluated as its paper does. That split shares events between training and test stories;
# for a score that holds on new events, add split.kind=event graph.scope=train.
model:
  kind: glan
split:
  kind: given
graph:
  scope: all
train:
  select: accuracy
