#include "metrics/scorer.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace hearsay::metrics {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

double ratio(double part, double whole, double otherwise = kUndefined) { return whole > 0 ? part / whole : otherwise; }

double mean_over(const std::vector<ClassScores>& classes, double ClassScores::* score) {
  double sum = 0;
  double defined = 0;
  for (const ClassScores& own : classes) {
    if (std::isnan(own.*score)) continue;
    sum += own.*score;
    ++defined;
  }
  return ratio(sum, defined);
}

}  // namespace

int32_t Probabilities::predicted(int64_t story) const {
  const auto row = of(story);
  return static_cast<int32_t>(std::ranges::max_element(row) - row.begin());
}

Scores score(const Probabilities& probabilities, std::span<const int32_t> labels) {
  return Scorer(probabilities, labels).all();
}

Scorer::Scorer(const Probabilities& probabilities, std::span<const int32_t> labels, std::span<const int32_t> folds,
               std::span<const int32_t> predicted)
    : orders_(probabilities.classes), fold_sizes_(1 + (folds.empty() ? 0 : std::ranges::max(folds))) {
  const auto fold_of = [&](int32_t story) { return folds.empty() ? 0 : folds[story]; };
  for (int32_t i = 0; i < std::ssize(labels); ++i) {
    const auto row = probabilities.of(i);
    Story story{.label = labels[i], .predicted = predicted.empty() ? probabilities.predicted(i) : predicted[i]};
    story.confidence = row[story.predicted];
    story.bin = story.confidence > 0 ? std::min(std::ceil(10 * story.confidence), 10.0) - 1 : 0;
    story.loss = -std::log(std::max(row[story.label], 1e-15));
    for (int32_t c = 0; c < probabilities.classes; ++c) {
      story.brier += std::pow(row[c] - (c == story.label ? 1 : 0), 2);
      orders_[c].push_back({i, c == story.label, true});
    }
    stories_.push_back(story);
    ++fold_sizes_[fold_of(i)];
  }
  for (int32_t c = 0; c < probabilities.classes; ++c) {
    std::vector<Ranked>& order = orders_[c];
    const auto chance = [&](const Ranked& entry) {
      return std::pair(-fold_of(entry.story), probabilities.of(entry.story)[c]);
    };
    std::ranges::stable_sort(order, std::greater(), chance);
    for (size_t i = 1; i < order.size(); ++i) order[i - 1].ends_tie = chance(order[i - 1]) != chance(order[i]);
  }
}

int64_t Scorer::rank(std::span<const Ranked> order, std::span<const int32_t> times, ClassScores& scores) {
  scores.precision_at.fill(kUndefined);
  size_t depth = 0;
  // These count the stories seen so far, and those that rank above the current group of ties.
  int64_t all = 0;
  int64_t positives = 0;
  int64_t all_above = 0;
  int64_t positives_above = 0;
  int64_t twice_wins = 0;
  double precisions = 0;
  for (const Ranked& entry : order) {
    all += times[entry.story];
    positives += entry.is_positive ? times[entry.story] : 0;
    if (!entry.ends_tie) continue;
    const int64_t tied = all - all_above;
    const int64_t tied_positives = positives - positives_above;
    // For the AUC, each negative counts the positives that rank above it, and half of those that tie with it.
    twice_wins += (tied - tied_positives) * (positives_above + positives);
    precisions += static_cast<double>(tied_positives * positives) / std::max<int64_t>(all, 1);
    for (; depth < kDepths.size() && kDepths[depth] <= all; ++depth) {
      const double from_tie = static_cast<double>(tied_positives * (kDepths[depth] - all_above)) / tied;
      scores.precision_at[depth] = (positives_above + from_tie) / kDepths[depth];
    }
    all_above = all;
    positives_above = positives;
  }
  scores.auc = ratio(twice_wins, 2 * positives * (all - positives));
  scores.average_precision = ratio(precisions, positives);
  scores.count = positives;
  return all;
}

ClassScores Scorer::rank_within_folds(std::span<const Ranked> order, std::span<const int32_t> times) const {
  ClassScores mean;
  if (fold_sizes_.size() == 1) {
    rank(order, times, mean);
    return mean;
  }
  const auto figures = [](ClassScores& of) {
    return std::array{&of.auc, &of.average_precision, &of.precision_at[0], &of.precision_at[1], &of.precision_at[2]};
  };
  std::array<double, 2 + kDepths.size()> weights{};
  for (const size_t size : fold_sizes_) {
    ClassScores own;
    const auto weight = static_cast<double>(rank(order.first(size), times, own));
    order = order.subspan(size);
    mean.count += own.count;
    for (const auto [sum, total, figure] : std::views::zip(figures(mean), weights, figures(own))) {
      if (std::isnan(*figure)) continue;
      *sum += weight * *figure;
      total += weight;
    }
  }
  for (const auto [sum, total] : std::views::zip(figures(mean), weights)) *sum = ratio(*sum, total);
  return mean;
}

Scores Scorer::weighted(std::span<const int32_t> times) const {
  Scores scores{.classes = std::vector<ClassScores>(orders_.size())};
  std::vector<int64_t> predicted(orders_.size());
  std::vector<int64_t> right(orders_.size());
  for (size_t i = 0; i < stories_.size(); ++i) {
    const Story& story = stories_[i];
    const int32_t hits = story.label == story.predicted ? times[i] : 0;
    scores.count += times[i];
    scores.loss += times[i] * story.loss;
    scores.brier += times[i] * story.brier;
    predicted[story.predicted] += times[i];
    right[story.predicted] += hits;
    Bin& bin = scores.calibration[story.bin];
    bin = {bin.confidence + times[i] * story.confidence, bin.accuracy + hits, bin.count + times[i]};
  }
  double present = 0;
  for (size_t c = 0; c < orders_.size(); ++c) {
    ClassScores& own = scores.classes[c] = rank_within_folds(orders_[c], times);
    own.precision = ratio(right[c], predicted[c], 0);
    own.recall = ratio(right[c], own.count, 0);
    own.f1 = ratio(2 * right[c], own.count + predicted[c], 0);
    scores.accuracy += right[c];
    scores.macro_f1 += own.f1;
    present += own.count + predicted[c] > 0 ? 1 : 0;
  }
  for (Bin& bin : scores.calibration) {
    scores.calibration_error += std::abs(bin.confidence - bin.accuracy);
    bin = {ratio(bin.confidence, bin.count), ratio(bin.accuracy, bin.count), bin.count};
  }
  for (double* sum : {&scores.accuracy, &scores.loss, &scores.brier, &scores.calibration_error}) {
    *sum = ratio(*sum, scores.count);
  }
  scores.macro_f1 = ratio(scores.macro_f1, present);
  scores.auc = mean_over(scores.classes, &ClassScores::auc);
  scores.average_precision = mean_over(scores.classes, &ClassScores::average_precision);
  return scores;
}

Scores Scorer::all() const {
  Scores scores = weighted(std::vector(stories_.size(), 1));
  scores.confusion.assign(orders_.size(), std::vector<int64_t>(orders_.size()));
  for (const Story& story : stories_) ++scores.confusion[story.label][story.predicted];
  return scores;
}

}  // namespace hearsay::metrics
