#include "models/somps/publishers.h"

#include <algorithm>
#include <cmath>

#include "base/files.h"

namespace hearsay::models::somps {

Publishers::Publishers(std::span<const corpus::Story> training, std::span<const int32_t> labels, int64_t classes) {
  const auto is_rated = [](const corpus::Story& story) { return std::isfinite(story.rating); };
  const bool by_rating = 2 * std::ranges::count_if(training, is_rated) > std::ssize(training);
  width_ = by_rating ? 1 : classes;
  text::WordCounts stories;
  for (const corpus::Story& story : training) ++stories[story.publisher];
  names_ = commonest(stories, 1, std::ssize(stories));
  sums_.resize(place(1 + std::ssize(names_.words()), 0));
  for (size_t i = 0; i < training.size(); ++i) {
    if (by_rating && !is_rated(training[i])) continue;
    const auto add = [&](int64_t row) {
      double* sums = &sums_[place(row, fold_of(training[i]))];
      sums[by_rating ? 0 : labels[i]] += by_rating ? training[i].rating : 1;
      ++sums[width_];
    };
    add(0);
    if (const auto own = names_.find(training[i].publisher)) add(1 + *own);
  }
}

// Not by the seed, so that runs with different seeds can share their records.
int64_t Publishers::fold_of(const corpus::Story& story) { return static_cast<int64_t>(base::hash(story.id) % kFolds); }

std::vector<float> Publishers::standing(const corpus::Story& story, bool is_training, double shrinkage) const {
  const int64_t left_out = is_training ? fold_of(story) : kFolds;
  const auto total = [&](int64_t row, int64_t column) {
    double sum = 0;
    for (int64_t fold = 0; fold < kFolds; ++fold) sum += fold == left_out ? 0 : sums_.at(place(row, fold) + column);
    return sum;
  };
  std::vector<float> averages(width_, NAN);
  const auto own = names_.find(story.publisher);
  if (!own || total(1 + *own, width_) == 0) return averages;
  for (int64_t column = 0; column < width_; ++column) {
    const double overall = total(0, column) / total(0, width_);
    averages[column] =
        static_cast<float>((total(1 + *own, column) + shrinkage * overall) / (total(1 + *own, width_) + shrinkage));
  }
  return averages;
}

void Publishers::load_state_dict(const checkpoint::StateDict& state) {
  width_ = state.get<int64_t>("width");
  names_ = text::Vocabulary(state.get<checkpoint::StateDict::Texts>("publishers"));
  sums_ = state.get<checkpoint::StateDict::Reals>("sums");
}

text::Vocabulary commonest(const text::WordCounts& stories, int64_t least, int64_t most) {
  std::vector<std::pair<int64_t, std::string>> ranked;
  for (const auto& [name, count] : stories) {
    if (count >= least && !name.empty()) ranked.emplace_back(-count, name);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> names(std::min(most, std::ssize(ranked)));
  for (size_t i = 0; i < names.size(); ++i) names[i] = std::move(ranked[i].second);
  return text::Vocabulary(std::move(names));
}

}  // namespace hearsay::models::somps
