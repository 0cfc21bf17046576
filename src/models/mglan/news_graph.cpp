#include "models/mglan/news_graph.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/tensors.h"
#include "base/text.h"
#include "models/layers/text_convolution.h"
#include "text/tokeniser.h"

namespace hearsay::models::mglan {
namespace {

/// Collects texts as Texts wants them.
class TextPacker {
 public:
  explicit TextPacker(int64_t length) : length_(length) {}

  /// Takes one text off the front of a record's integers.
  void take(std::span<const int32_t>& rest) {
    tokens_.insert(tokens_.end(), length_ - rest[0], Texts::kPadding);
    for (const int32_t word : rest.subspan(1, rest[0])) {
      const auto [place, is_new] = places_.try_emplace(word, words_.size());
      if (is_new) words_.push_back(word);
      tokens_.push_back(place->second);
    }
    rest = rest.subspan(1 + rest[0]);
  }

  at::Tensor words() const { return base::to_tensor(words_); }
  at::Tensor tokens() const { return base::to_tensor(tokens_).view({std::ssize(tokens_) / length_, length_}); }

 private:
  int64_t length_;
  std::unordered_map<int32_t, int32_t> places_;
  std::vector<int64_t> words_;
  std::vector<int32_t> tokens_;
};

}  // namespace

std::vector<std::string_view> texts_of(const corpus::Thread& thread, const Config& config) {
  std::vector<std::string_view> texts{thread.story.text};
  for (const corpus::Post& post : thread.posts) {
    if (std::ssize(texts) > config.max_replies) break;
    if (std::ranges::count(config.replies, post.kind) > 0 && !base::trim(post.text).empty())
      texts.emplace_back(post.text);
  }
  return texts;
}

Record make_record(graph::Node story, std::span<const graph::Edge> spreaders,
                   const std::vector<std::string_view>& texts, const text::Vocabulary& vocabulary, const Config& config) {
  Record record{.integers = {story}, .reals = {1}};
  for (const graph::Edge& edge : spreaders.first(std::min(std::ssize(spreaders), config.max_spreaders))) {
    record.integers.push_back(edge.node);
    record.reals.push_back(edge.weight);
  }
  // In rough proportion to the arithmetic of a node, a text and a word.
  record.cost = 2 * std::ssize(record.reals);
  for (const std::string_view text : texts) {
    const auto words = vocabulary.encode(text::tokenise(text, config.max_tokens));
    record.integers.push_back(static_cast<int32_t>(words.size()));
    record.integers.insert(record.integers.end(), words.begin(), words.end());
    record.cost += 16 + std::ssize(words);
  }
  return record;
}

Batch make_batch(std::span<const Example> examples, const Config& config) {
  TextPacker sources(config.max_tokens);
  TextPacker replies(config.max_tokens);
  std::array<std::vector<int64_t>, kInputCount> lists;
  std::vector<int64_t> nodes;
  std::vector<float> weights;
  int64_t most_replies = 0;
  for (int64_t story = 0; story < std::ssize(examples); ++story) {
    const auto& [record, noise] = examples[story];
    base::Random random = noise.value_or(base::Random());
    lists[kStoryKeys].push_back(static_cast<int64_t>(random.next()));
    lists[kStoryNodes].push_back(std::ssize(nodes));
    for (size_t edge = 0; edge < record->reals.size(); ++edge) {
      if (noise && edge > 0 && random.uniform() < config.edge_dropout) continue;
      nodes.push_back(record->integers[edge]);
      weights.push_back(record->reals[edge]);
      lists[kNodeOwners].push_back(story);
      lists[kNodeKeys].push_back(static_cast<int64_t>(random.next()));
    }
    auto rest = std::span(record->integers).subspan(record->reals.size());
    sources.take(rest);
    for (int64_t slot = 0; !rest.empty(); most_replies = std::max(most_replies, ++slot)) {
      replies.take(rest);
      lists[kReplyOwners].push_back(story);
      lists[kReplySlots].push_back(slot);
      lists[kReplyKeys].push_back(static_cast<int64_t>(random.next()));
    }
  }
  const at::Tensor taken = at::empty({std::ssize(examples), most_replies}, at::kBool).zero_();
  for (size_t reply = 0; reply < lists[kReplySlots].size(); ++reply) {
    taken.data_ptr<bool>()[lists[kReplySlots][reply] += lists[kReplyOwners][reply] * most_replies] = true;
  }

  Batch batch{
      .lookups = {{kWordTable, sources.words()}, {kWordTable, replies.words()}, {kNodeTable, base::to_tensor(nodes)}},
      .training = !examples.empty() && examples[0].noise};
  for (const auto& list : lists) batch.inputs.push_back(base::to_tensor(list));
  batch.inputs[kSourceTokens] = sources.tokens();
  batch.inputs[kReplyTokens] = replies.tokens();
  batch.inputs[kSlotTaken] = taken;
  batch.inputs[kNodeWeights] = base::to_tensor(weights).unsqueeze(1);
  return batch;
}

}  // namespace hearsay::models::mglan
