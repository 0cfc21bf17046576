#include "models/linear/features.h"

#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "base/parallel.h"

namespace hearsay::models::linear {

void Features::Block::fit(std::span<const StoryFeatures> stories, size_t block) {
  // Columns in order of first appearance keep a story's rare terms together in memory.
  std::vector<int32_t> counts;
  for (const StoryFeatures& story : stories) {
    for (const Term& term : story[block]) {
      const auto [entry, is_new] = columns.emplace(term.key, keys.size());
      if (is_new) {
        keys.push_back(term.key);
        counts.push_back(0);
      }
      ++counts[entry->second];
    }
  }
  if (rule.min_stories > 1) {
    columns = {};
    for (size_t i = 0; i < keys.size(); ++i) {
      if (counts[i] < rule.min_stories) continue;
      keys[columns.size()] = keys[i];
      counts[columns.size()] = counts[i];
      columns.emplace(keys[i], columns.size());
    }
    keys.resize(columns.size());
    counts.resize(columns.size());
  }
  if (rule.weighting == Weighting::kStandard) standardise(stories, block, counts);
  if (rule.weighting != Weighting::kTfIdf) return;
  const auto idf = [&](int32_t count) { return 1 + std::log((1.0F + stories.size()) / (1.0F + count)); };
  std::ranges::transform(counts, std::back_inserter(scales), idf);
  overall = idf(1);
}

void Features::Block::standardise(std::span<const StoryFeatures> stories, size_t block,
                                  std::span<const int32_t> counts) {
  std::vector<double> sums(keys.size());
  std::vector<double> squares(keys.size());
  for (const StoryFeatures& story : stories) {
    for (const auto [key, value] : story[block]) {
      const uint32_t column = columns.at(key);
      sums[column] += value;
      squares[column] += static_cast<double>(value) * value;
    }
  }
  int varying = 0;
  for (size_t column = 0; column < keys.size(); ++column) {
    const double mean = sums[column] / counts[column];
    const double variance = squares[column] / counts[column] - mean * mean;
    const bool varies = variance > 1e-9;
    means.push_back(static_cast<float>(mean));
    scales.push_back(varies ? static_cast<float>(1 / std::sqrt(variance)) : 0);
    varying += varies ? 1 : 0;
  }
  overall = 1 / std::sqrt(std::max(1, varying));
}

void Features::Block::encode(Bag& bag) const {
  constexpr float kFarthest = 3;
  const bool is_count = rule.weighting == Weighting::kTf || rule.weighting == Weighting::kTfIdf;
  size_t kept = 0;
  double squares = 0;
  for (auto [key, value] : bag) {
    if (is_count && value != 1) value = 1 + std::log(value);
    const auto found = columns.find(key);
    if (found == columns.end()) {
      if (rule.counts_unknown) squares += value * overall * value * overall;
      continue;
    }
    const uint32_t column = found->second;
    if (rule.weighting == Weighting::kTfIdf) value *= scales[column];
    if (rule.weighting == Weighting::kStandard)
      value = std::clamp((value - means[column]) * scales[column], -kFarthest, kFarthest);
    bag[kept++] = {column, value};
    squares += value * value;
  }
  bag.resize(kept);
  if (squares == 0) return;
  const auto scale = static_cast<float>(rule.weighting == Weighting::kStandard ? overall : 1 / std::sqrt(squares));
  for (Term& term : bag) term.value *= scale;
}

Features::Features(const std::vector<Rule>& rules) {
  for (const Rule& rule : rules) blocks_.push_back({rule});
}

void Features::fit_and_encode(std::span<StoryFeatures> stories, int threads) {
  base::parallel_for(std::ssize(blocks_), threads, [&](int64_t b, int) {
    blocks_[b].fit(stories, b);
    for (StoryFeatures& story : stories) blocks_[b].encode(story[b]);
  });
}

void Features::encode(StoryFeatures& story) const {
  for (size_t b = 0; b < blocks_.size(); ++b) blocks_[b].encode(story[b]);
}

Bag Features::join(const StoryFeatures& story, std::span<const Share> shares) const {
  size_t size = 1;
  for (const Share& share : shares) size += story[share.block].size();
  Bag row{{0, 1}};
  row.reserve(size);
  uint32_t first = 1;
  for (const auto [block, scale] : shares) {
    for (const Term& term : story[block]) row.push_back({first + term.key, scale * term.value});
    first += columns(block);
  }
  return row;
}

int64_t Features::columns(std::span<const Share> shares) const {
  int64_t count = 1;
  for (const Share& share : shares) count += columns(share.block);
  return count;
}

checkpoint::StateDict Features::state_dict() const {
  checkpoint::StateDict state;
  for (size_t b = 0; const Block& block : blocks_) {
    const std::string prefix = base::format("block{}/", b++);
    state.add({{"keys", block.keys}, {"overall", block.overall}}, prefix);
    state.add(floats_state("scales", block.scales), prefix);
    state.add(floats_state("means", block.means), prefix);
  }
  return state;
}

void Features::load_state_dict(const checkpoint::StateDict& state) {
  for (size_t b = 0; Block& block : blocks_) {
    const checkpoint::StateDict own = state.under(base::format("block{}/", b++));
    block = {block.rule,
             own.get<checkpoint::StateDict::Integers>("keys"),
             {},
             load_floats(own, "scales"),
             load_floats(own, "means"),
             own.get<double>("overall")};
    block.columns.reserve(block.keys.size());
    for (const int64_t key : block.keys) block.columns.emplace(key, block.columns.size());
  }
}

checkpoint::StateDict floats_state(const std::string& name, const std::vector<float>& values) {
  checkpoint::StateDict state{{name + "_size", std::ssize(values)}};
  if (!values.empty()) state.set(name, at::from_blob(const_cast<float*>(values.data()), {std::ssize(values)}));
  return state;
}

std::vector<float> load_floats(const checkpoint::StateDict& state, const std::string& name) {
  std::vector<float> values(state.get<int64_t>(name + "_size"));
  if (!values.empty()) state.copy_to(name, at::from_blob(values.data(), {std::ssize(values)}));
  return values;
}

}  // namespace hearsay::models::linear
