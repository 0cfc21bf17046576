#include <c10/util/flat_hash_map.h>

#include "base/tensors.h"
#include "models/layers/pool_windows.h"
#include "models/mglan/featuriser.h"

namespace hearsay::models::mglan {
namespace {

/// Collects texts in the form of Texts.
class TextPacker {
 public:
  explicit TextPacker(int64_t length) : length_(length) {}

  /// Returns the text's row.
  int64_t add(std::span<const int32_t> words) {
    tokens_.insert(tokens_.end(), length_ - std::ssize(words), Texts::kPadding);
    for (const int32_t word : words) {
      const auto [place, is_new] = places_.emplace(word, words_.size());
      if (is_new) words_.push_back(word);
      tokens_.push_back(place->second);
    }
    return size() - 1;
  }

  /// The same, but a text that it was given before keeps its row. The words must outlive the packer.
  int64_t add_once(std::span<const int32_t> words) {
    const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    const auto [row, is_new] = rows_.emplace(bytes, size());
    return is_new ? add(words) : row->second;
  }

  int64_t size() const { return std::ssize(tokens_) / length_; }

  at::Tensor words() const { return base::to_tensor(words_); }
  at::Tensor tokens() const { return base::to_tensor(tokens_).view({size(), length_}); }

 private:
  int64_t length_;
  ska::flat_hash_map<int32_t, int32_t> places_;
  ska::flat_hash_map<std::string_view, int64_t> rows_;
  std::vector<int64_t> words_;
  std::vector<int32_t> tokens_;
};

/// Gives each story's replies its first slots.
void assign_slots(Batch& batch, int64_t stories, int64_t slots) {
  const at::Tensor taken = at::empty({stories, slots}, at::kBool).zero_();
  std::vector<int64_t> places;
  for (const int64_t story : base::elements<const int64_t>(batch.at("reply_owners"))) {
    places.push_back(places.empty() ? story * slots : std::max(story * slots, places.back() + 1));
    taken.data_ptr<bool>()[places.back()] = true;
  }
  batch["reply_slots"] = base::to_tensor(places);
  batch["slot_taken"] = taken;
}

bool have_same_texts(const Record& a, const Record& b) {
  return std::ranges::all_of(std::array{"source", "reply_lengths", "replies"}, [&](const char* name) {
    return std::ranges::equal(base::elements<const int32_t>(a.at(name)), base::elements<const int32_t>(b.at(name)));
  });
}

}  // namespace

Batch collate(std::span<const Example> examples, const Config& config) {
  TextPacker sources(config.max_tokens);
  TextPacker replies(config.max_tokens);
  std::vector<int64_t> story_keys, story_nodes, nodes, node_owners, node_keys, reply_owners, reply_keys, story_texts,
      reply_texts;
  std::vector<float> node_weights;
  int64_t most_replies = 0;
  for (int64_t story = 0; story < std::ssize(examples); ++story) {
    const auto& [record, noise] = examples[story];
    base::Random random = noise.value_or(base::Random());
    const auto key = [&] { return static_cast<int64_t>(random.next()); };
    story_keys.push_back(key());
    story_nodes.push_back(std::ssize(nodes));
    const auto ends = base::elements<const int32_t>(record->at("nodes"));
    const auto weights = base::elements<const float>(record->at("weights"));
    for (size_t edge = 0; edge < ends.size(); ++edge) {
      if (noise && edge > 0 && random.uniform() < config.edge_dropout) continue;
      nodes.push_back(ends[edge]);
      node_weights.push_back(weights[edge]);
      node_owners.push_back(story);
      node_keys.push_back(key());
    }
    if (!noise && story > 0 && have_same_texts(*record, *examples[story - 1].record)) {
      story_texts.push_back(story_texts.back());
      continue;
    }
    story_texts.push_back(sources.size());
    sources.add(base::elements<const int32_t>(record->at("source")));
    auto words = base::elements<const int32_t>(record->at("replies"));
    const auto lengths = base::elements<const int32_t>(record->at("reply_lengths"));
    for (const int32_t length : lengths) {
      const auto reply = std::exchange(words, words.subspan(length)).first(length);
      reply_texts.push_back(noise ? replies.add(reply) : replies.add_once(reply));
      reply_owners.push_back(story_texts.back());
      reply_keys.push_back(key());
    }
    most_replies = std::max(most_replies, std::ssize(lengths));
  }
  Batch batch{{"source_words", sources.words()},
              {"source_tokens", sources.tokens()},
              {"story_keys", base::to_tensor(story_keys)},
              {"story_nodes", base::to_tensor(story_nodes)},
              {"reply_words", replies.words()},
              {"reply_tokens", replies.tokens()},
              {"reply_keys", base::to_tensor(reply_keys)},
              {"reply_owners", base::to_tensor(reply_owners)},
              {"nodes", base::to_tensor(nodes)},
              {"node_weights", base::to_tensor(node_weights).unsqueeze(1)},
              {"node_keys", base::to_tensor(node_keys)},
              {"node_owners", base::to_tensor(node_owners)}};
  assign_slots(batch, sources.size(), most_replies);
  if (sources.size() < std::ssize(examples)) batch["story_texts"] = base::to_tensor(story_texts);
  if (replies.size() < std::ssize(reply_texts)) batch["reply_texts"] = base::to_tensor(reply_texts);
  return batch;
}

void pad(Batch& batch, PaddedShape& shape) {
  for (const char* words : {"source_words", "reply_words"}) shape.fit(words, batch[words].size(0));
  const int64_t stories = shape.stories = std::max(shape.stories, batch["story_keys"].size(0) + 1);
  const int64_t nodes = shape.fit("nodes", batch["nodes"].size(0) + 1);
  const int64_t replies = shape.fit("replies", batch["reply_keys"].size(0));
  const int64_t slots = shape.fit("slots", batch["slot_taken"].size(1));
  assign_slots(batch, stories, slots);
  extend(batch["source_tokens"], stories, Texts::kPadding);
  extend(batch["story_keys"], stories);
  extend(batch["story_nodes"], stories, nodes - 1);
  extend(batch["reply_tokens"], replies, Texts::kPadding);
  extend(batch["reply_keys"], replies);
  extend(batch["reply_owners"], replies, stories - 1);
  extend(batch["reply_slots"], replies, (stories - 1) * slots);
  extend(batch["node_keys"], nodes);
  extend(batch["node_owners"], nodes, stories - 1);
  extend(batch["node_weights"], nodes);
}

}  // namespace hearsay::models::mglan
