#include "models/linear/classifier.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/tensors.h"
#include "corpus/corpus.h"

namespace hearsay::models::linear {
namespace {

using corpus::Part;
using corpus::Row;

std::vector<Row> sample(const split::Split& split, Part part, int64_t limit) {
  std::vector<Row> rows = split.rows(part);
  if (std::ssize(rows) <= limit) return rows;
  base::note("fitting to {} of the {} {} stories", limit, rows.size(), corpus::kPartNames[static_cast<size_t>(part)]);
  base::Random(0, base::Purpose::kSplit).shuffle(rows);
  // The first few of each class go to the front, so that no class is lost.
  const int64_t reserved = std::max<int64_t>(1, limit / 10 / std::ssize(split.classes));
  std::vector<int64_t> taken(split.classes.size());
  std::vector<bool> is_reserved(split.labels.size());
  for (const Row row : rows) is_reserved[row] = taken[split.labels[row]]++ < reserved;
  std::ranges::stable_partition(rows, [&](Row row) { return is_reserved[row]; });
  rows.resize(limit);
  std::ranges::sort(rows);
  return rows;
}

/// An all-gather of features. Before it, a story that another rank read has no bags.
void share(std::vector<StoryFeatures>& stories, const dist::Group& group) {
  if (group.size() == 1) return;
  constexpr size_t kRound = 1024;
  for (size_t first = 0; first < stories.size(); first += kRound) {
    // A bag is sent as 64-bit words: its story, its length, and then its terms.
    std::vector<int64_t> own;
    for (size_t i = first; i < std::min(first + kRound, stories.size()); ++i) {
      for (const Bag& bag : std::exchange(stories[i], {})) {
        own.insert(own.end(), {static_cast<int64_t>(i), std::ssize(bag)});
        for (const Term& term : bag) own.push_back(std::bit_cast<int64_t>(term));
      }
    }
    const at::Tensor gathered = group.all_gather(base::to_tensor(own));
    for (auto all = base::elements<const int64_t>(gathered); !all.empty(); all = all.subspan(2 + all[1])) {
      Bag& bag = stories[all[0]].emplace_back(all[1]);
      std::ranges::transform(all.subspan(2, all[1]), bag.begin(), std::bit_cast<Term, int64_t>);
    }
  }
}

/// Temperature scaling, from logits and their labels.
double fit_inverse_temperature(std::span<const std::pair<std::vector<double>, int32_t>> trials, double first) {
  // Bisection on the slope of the cross-entropy in the logarithm of the inverse temperature. That has a normal prior,
  // because with perfect scores there would be no optimum.
  constexpr double kPrecision = 4;
  std::vector<double> probabilities;
  const auto slope = [&](double shift) {
    const double inverse_temperature = first * std::exp(shift);
    double sum = kPrecision * shift;
    for (const auto& [logits, label] : trials) {
      softmax(probabilities = logits, inverse_temperature);
      probabilities[label] -= 1;
      sum += inverse_temperature * std::inner_product(probabilities.begin(), probabilities.end(), logits.begin(), 0.0);
    }
    return sum;
  };
  double shift = 0;
  for (int halvings = 0; halvings < 20 && !trials.empty(); ++halvings)
    shift -= std::copysign(std::ldexp(2, -halvings), slope(shift));
  return first * std::exp(shift);
}

}  // namespace

void softmax(std::span<double> scores, double inverse_temperature) {
  const double top = std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores) sum += score = std::exp(inverse_temperature * (score - top));
  for (double& score : scores) score /= sum;
}

std::pair<SparseClassifier::Examples, SparseClassifier::Examples> SparseClassifier::read(std::optional<int64_t> limit) {
  Examples training{sample(task_.split, Part::kTrain, limit.value_or(INT64_MAX))};
  Examples validation{sample(task_.split, Part::kValidation, limit.value_or(INT64_MAX))};
  std::vector<Row> rows = training.rows;
  rows.insert(rows.end(), validation.rows.begin(), validation.rows.end());
  std::vector<StoryFeatures> features(rows.size());
  std::vector<double> kinds(rows.size());
  std::vector<Row> sorted = rows;
  std::ranges::inplace_merge(sorted, sorted.begin() + std::ssize(training.rows));
  const auto [begin, end] = task_.resources.group.share(std::ssize(rows));
  const auto own = std::span(sorted).subspan(begin, end - begin);
  task_.corpus.scan(own, [&](size_t first, const std::vector<corpus::Thread>& threads) {
    base::parallel_for(std::ssize(threads), task_.resources.threads, [&](int64_t i, int) {
      const Row row = own[first + i];
      const auto training_end = rows.begin() + std::ssize(training.rows);
      const auto found = task_.split.parts[row] == Part::kTrain ? std::lower_bound(rows.begin(), training_end, row)
                                                                : std::lower_bound(training_end, rows.end(), row);
      features[found - rows.begin()] = extract(threads[i]);
      kinds[found - rows.begin()] = finder_.of(threads[i]);
    });
  });
  kinds = task_.resources.group.sum(kinds);
  share(features, task_.resources.group);
  for (size_t i = 0; i < rows.size(); ++i) {
    Examples& examples = i < training.rows.size() ? training : validation;
    examples.labels.push_back(task_.split.labels[rows[i]]);
    examples.features.push_back(std::move(features[i]));
    examples.kinds.push_back(static_cast<corpus::EvidenceSet>(kinds[i]));
  }
  views_ = Views(training.kinds, told_apart_);
  return {std::move(training), std::move(validation)};
}

void SparseClassifier::calibrate(Examples validation) {
  std::vector<std::vector<double>> all(validation.rows.size());
  base::parallel_for(std::ssize(all), task_.resources.threads,
                     [&](int64_t i, int) { all[i] = scores(std::move(validation.features[i])); });
  inverse_temperatures_.resize(views_.size(), inverse_temperatures_[0]);
  base::parallel_for(std::ssize(inverse_temperatures_), task_.resources.threads, [&](int64_t view, int) {
    std::vector<std::pair<std::vector<double>, int32_t>> trials;
    for (size_t i = 0; i < all.size(); ++i) {
      if (views_.covers(validation.kinds[i], view)) trials.emplace_back(logits(all[i], view), validation.labels[i]);
    }
    inverse_temperatures_[view] =
        fit_inverse_temperature(trials, task_.tuned_or(views_.name_in(view, "sharpness"), inverse_temperatures_[view]));
  });
}

Tuned SparseClassifier::tuned() const {
  Tuned all;
  for (size_t view = 0; view < views_.size(); ++view)
    all[views_.name_in(view, "sharpness")] = inverse_temperatures_[view];
  return all;
}

checkpoint::StateDict SparseClassifier::state_dict() const {
  checkpoint::StateDict state;
  state.add(views_.state_dict(), "views/");
  for (const auto& [name, value] : SparseClassifier::tuned()) state.set(name, value);
  return state;
}

void SparseClassifier::load_state_dict(const checkpoint::StateDict& state) {
  views_.load_state_dict(state.under("views/"));
  inverse_temperatures_.resize(views_.size());
  for (size_t view = 0; view < views_.size(); ++view)
    inverse_temperatures_[view] = state.get<double>(views_.name_in(view, "sharpness"));
}

metrics::Probabilities SparseClassifier::predict(std::span<const corpus::Thread> threads) {
  metrics::Probabilities answers{.classes = classes(), .values = std::vector<double>(threads.size() * classes())};
  base::parallel_for(std::ssize(threads), task_.resources.threads, [&](int64_t i, int) {
    const size_t view = views_.richest_for(of_copies_ ? *of_copies_ : finder_.of(threads[i]));
    std::vector<double> probabilities = logits(scores(extract(threads[i])), view);
    softmax(probabilities, inverse_temperatures_[view]);
    std::ranges::copy(probabilities, &answers.values[i * classes()]);
  });
  return answers;
}

}  // namespace hearsay::models::linear
