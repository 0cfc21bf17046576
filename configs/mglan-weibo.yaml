# MGLAN for Weibo, with every user kept.
extends: mglan
model:
  # On Weibo a repost's comment is the reply.
  replies: [repost, reply]
  gate_bias: 0
train:
  batch: 64
  weight_decay: 1e-5
  stop_after: 5
embed:
  # Finetuning would keep three more tables.
  coupling: frozen
