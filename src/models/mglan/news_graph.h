#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "graph/edge.h"
#include "models/mglan/config.h"
#include "models/model.h"
#include "text/vocabulary.h"

namespace hearsay::models::mglan {

/// The source's text, then those of the replies that are read.
std::vector<std::string_view> texts_of(const corpus::Thread& thread, const Config& config);

/// A record's reals are the weights of its edges: the story's loop, then its spreaders. Its integers are those edges'
/// nodes, and then each text as its length and its words.
Record make_record(graph::Node story, std::span<const graph::Edge> spreaders,
                   const std::vector<std::string_view>& texts, const text::Vocabulary& vocabulary, const Config& config);

enum TableIndex : size_t { kWordTable, kNodeTable };
enum LookupIndex : size_t { kSourceWords, kReplyWords, kNodes };

/// A batch of B stories with R replies and N nodes, where a node is a story or one of its spreaders.
/// Keys are for dropout, and owners are stories' places in the batch.
enum InputIndex : size_t {
  kSourceTokens,  // [B, max_tokens]
  kStoryKeys,     // [B]
  kReplyTokens,   // [R, max_tokens]
  kReplyKeys,     // [R]
  kReplyOwners,   // [R]
  kReplySlots,    // [R]: places in kSlotTaken
  kSlotTaken,     // bool [B, most replies]
  kNodeKeys,      // [N]
  kNodeOwners,    // [N]
  kNodeWeights,   // [N, 1]
  kStoryNodes,    // [B]: places among the nodes
  kInputCount,
};

/// Dropped edges are left out here, so they cost nothing later.
Batch make_batch(std::span<const Example> examples, const Config& config);

}  // namespace hearsay::models::mglan
