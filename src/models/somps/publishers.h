#pragma once

#include <span>
#include <vector>

#include "checkpoint/state_dict.h"
#include "corpus/schema.h"
#include "text/vocabulary.h"

namespace hearsay::models::somps {

/// Publishers' average ratings over training stories, or their shares of each label where most have no rating.
class Publishers {
 public:
  Publishers() = default;
  /// `labels` are those of the `training` stories.
  Publishers(std::span<const corpus::Story> training, std::span<const int32_t> labels, int64_t classes);

  /// Shrunk toward the mean of all stories, as if the publisher had `shrinkage` more stories; NaN for an unseen
  /// publisher. It reads neither the story's rating nor its label. A training story sees only the other folds: an
  /// average that left out the story alone would still move with its label.
  std::vector<float> standing(const corpus::Story& story, bool is_training, double shrinkage) const;

  int64_t width() const { return width_; }
  checkpoint::StateDict state_dict() const {
    return {{"width", width_}, {"publishers", names_.words()}, {"sums", sums_}};
  }
  void load_state_dict(const checkpoint::StateDict& state);

 private:
  static constexpr int64_t kFolds = 5;
  static int64_t fold_of(const corpus::Story& story);
  int64_t place(int64_t row, int64_t fold) const { return (row * kFolds + fold) * (width_ + 1); }

  int64_t width_ = 1;
  text::Vocabulary names_;
  /// [1 + publishers, kFolds, width + 1]: sums and their count. The first row has all stories.
  std::vector<double> sums_;
};

/// The `most` commonest names among those with at least `least` stories.
text::Vocabulary commonest(const text::WordCounts& stories, int64_t least, int64_t most);

}  // namespace hearsay::models::somps
