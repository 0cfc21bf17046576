#pragma once

#include <c10/util/flat_hash_map.h>

#include <span>
#include <string>

#include "checkpoint/state_dict.h"
#include "models/linear/terms.h"

namespace hearsay::models::linear {

enum class Weighting {
  // These three give a bag unit length.
  kPlain,
  /// 1 + log of a count.
  kTf,
  kTfIdf,
  /// Measurements become standard scores, whose squares add up to 1 on average. A missing one is 0.
  kStandard,
};

/// How a block's terms become features.
struct Rule {
  Weighting weighting;
  /// Leaves out terms of fewer training stories.
  int32_t min_stories = 1;
  /// Unknown terms add to a bag's length, so that a story on a new subject resembles no training story.
  bool counts_unknown = false;
};

/// A block that a row of features includes, and its scale there.
struct Share {
  size_t block;
  float scale;
};

/// The columns of each block, as the training stories fix them.
class Features {
 public:
  explicit Features(const std::vector<Rule>& rules);

  /// Bags must have been merged, here and in encode().
  void fit_and_encode(std::span<StoryFeatures> stories, int threads);
  /// Drops unknown terms, and turns the others into columns and weights.
  void encode(StoryFeatures& story) const;
  /// Encoded blocks side by side, after a constant.
  Bag join(const StoryFeatures& story, std::span<const Share> shares) const;
  int64_t columns(std::span<const Share> shares) const;
  int64_t columns(size_t block) const { return std::ssize(blocks_[block].keys); }
  checkpoint::StateDict state_dict() const;
  void load_state_dict(const checkpoint::StateDict& state);

 private:
  struct Block {
    Rule rule;
    std::vector<int64_t> keys;
    ska::flat_hash_map<uint32_t, uint32_t> columns;
    /// By column, for the weighings that need them: idf or 1 / deviation, and the mean.
    std::vector<float> scales;
    std::vector<float> means;
    /// The scale of an unknown term, or of every standard score.
    double overall = 1;

    void fit(std::span<const StoryFeatures> stories, size_t block);
    void standardise(std::span<const StoryFeatures> stories, size_t block, std::span<const int32_t> counts);
    void encode(Bag& bag) const;
  };

  std::vector<Block> blocks_;
};

/// A list of any length, under that name. The state refers to it, and does not copy it.
checkpoint::StateDict floats_state(const std::string& name, const std::vector<float>& values);
std::vector<float> load_floats(const checkpoint::StateDict& state, const std::string& name);

}  // namespace hearsay::models::linear
