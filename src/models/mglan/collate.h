#pragma once

#include <span>

#include "models/batch.h"
#include "models/mglan/config.h"

namespace hearsay::models::mglan {

/// Packs B stories with R replies and N nodes, where a node is a story or one of its spreaders. Edges that dropout
/// removes are left out here, so they cost nothing later.
///
/// | Tensor                      | Shape                | Holds                                              |
/// |-----------------------------|----------------------|----------------------------------------------------|
/// | source_words, reply_words   | [distinct words]     | ids in the word table                              |
/// | source_tokens, reply_tokens | [B or R, max_tokens] | places among those words, as in Texts              |
/// | story_keys, reply_keys      | [B], [R]             | keys for dropout, as is node_keys of [N]           |
/// | reply_owners, node_owners   | [R], [N]             | the place of the story in the batch                |
/// | slot_taken                  | [B, most replies]    | which slots of the padded attention hold a reply   |
/// | reply_slots                 | [R]                  | places in the flattened slot_taken                 |
/// | nodes, node_weights         | [N], [N, 1]          | ids in the node table, and weights of their edges  |
/// | story_nodes                 | [B]                  | each story's own place among the nodes             |
Batch collate(std::span<const Example> examples, const Config& config);

/// Featuriser::pad() for such a batch. A last, dummy story owns all the dummy replies and nodes.
void pad(Batch& batch, PaddedShape& shape);

}  // namespace hearsay::models::mglan
