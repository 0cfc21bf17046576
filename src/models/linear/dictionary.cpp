#include "models/linear/dictionary.h"

#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cmath>

namespace hearsay::models::linear {

void merge(Bag& bag) {
  std::ranges::sort(bag, {}, &Term::key);
  Bag merged;
  for (const Term& term : bag) {
    if (merged.empty() || merged.back().key != term.key) merged.push_back({term.key, 0});
    merged.back().value += term.value;
  }
  bag = Bag(merged.begin(), merged.end());
}

void Dictionary::fit(std::span<const Evidence> stories, size_t block) {
  // Columns in order of first appearance keep a story's rare terms together in memory.
  std::vector<int32_t> counts;
  for (const Evidence& story : stories) {
    for (const Term& term : story[block]) {
      const auto [entry, is_new] = columns_.emplace(term.key, keys_.size());
      if (is_new) {
        keys_.push_back(term.key);
        counts.push_back(0);
      }
      ++counts[entry->second];
    }
  }
  const auto total = static_cast<float>(stories.size());
  for (size_t i = 0; i < counts.size(); ++i) {
    if (rule_.min_stories > 1) {
      const auto key = static_cast<uint32_t>(keys_[i]);
      if (counts[i] < rule_.min_stories) {
        columns_.erase(key);
        continue;
      }
      keys_[columns_[key] = rarity_.size()] = key;
    }
    rarity_.push_back(rule_.tf_idf ? 1 + std::log((1 + total) / static_cast<float>(1 + counts[i])) : 1);
  }
  keys_.resize(rarity_.size());
}

void Dictionary::encode(Bag& bag) const {
  size_t kept = 0;
  double squares = 0;
  for (const auto [key, value] : bag) {
    const auto found = columns_.find(key);
    if (found == columns_.end()) continue;
    const float weight = rule_.tf_idf ? (value == 1 ? 1 : 1 + std::log(value)) * rarity_[found->second] : value;
    bag[kept++] = {found->second, weight};
    squares += weight * weight;
  }
  bag.resize(kept);
  const auto scale = static_cast<float>(rule_.length / std::sqrt(squares));
  for (Term& term : bag) term.value *= scale;
}

void Dictionary::persist(checkpoint::Archive& archive, const std::string& name) {
  archive.integers(name + "/keys", keys_);
  persist_floats(archive, name + "/rarity", rarity_);
  if (!columns_.empty()) return;
  columns_.reserve(keys_.size());
  for (size_t column = 0; column < keys_.size(); ++column) columns_.emplace(keys_[column], column);
}

void persist_floats(checkpoint::Archive& archive, const std::string& name, std::vector<float>& values) {
  int64_t size = std::ssize(values);
  archive.number(name + "_size", size);
  values.resize(size);
  if (size > 0) archive.tensor(name, at::from_blob(values.data(), {size}));
}

}  // namespace hearsay::models::linear
