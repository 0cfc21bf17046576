#pragma once

#include <span>
#include <vector>

#include "checkpoint/state_dict.h"
#include "models/linear/terms.h"

namespace hearsay::models::best {

/// Each class's weighted sum of some stories' vectors, in one block of features.
class Centroids {
 public:
  Centroids() = default;
  Centroids(size_t columns, size_t classes) : classes_(classes), sums_(columns * classes) {}

  void add(std::span<const linear::Term> story, int64_t label, double weight);
  /// Sets, for each class, the weighted sum of the bag's cosines with its stories.
  void cosines(const linear::Bag& bag, std::span<double> sums) const;

 private:
  size_t classes_ = 0;
  /// By column, then by class.
  std::vector<float> sums_;
};

/// Finds the training stories that are nearest to a story, in one block of features.
class Neighbours {
 public:
  /// Of the stories whose weight is not 0, each class's highest cosine goes into `nearest`.
  struct Query {
    std::span<const double> weights;
    std::span<double> nearest;
  };

  /// The stories are encoded.
  void fit(std::span<const linear::StoryFeatures> stories, size_t block, int64_t columns);

  /// Its cost does not grow with the training stories: the bag's rarest terms propose candidates, and only the most
  /// promising are compared in full. Safe on any thread.
  void search(const linear::Bag& bag, std::span<const int64_t> labels, std::span<const Query> queries) const;
  Centroids centroids(std::span<const int64_t> labels, std::span<const double> weights, size_t classes) const;

  checkpoint::StateDict state_dict() const {
    return {{"offsets", offsets_}, {"entries", entries_}, {"budget", budget_}};
  }
  void load_state_dict(const checkpoint::StateDict& state, size_t stories);

 private:
  void index_by_story(size_t stories);
  std::span<const linear::Term> terms_of(size_t story) const;

  /// Where each column's entries begin.
  std::vector<int64_t> offsets_;
  /// The inverted index: terms whose key is a story, each packed into 64 bits.
  std::vector<int64_t> entries_;
  /// The most entries that a search reads. Models of 0.2.0 have no limit.
  int64_t budget_ = 2048;
  // The same entries, by story.
  std::vector<int64_t> story_offsets_;
  std::vector<linear::Term> terms_;
};

}  // namespace hearsay::models::best
