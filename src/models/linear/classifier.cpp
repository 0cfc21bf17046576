#include "models/linear/classifier.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/tensors.h"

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

/// Gives every rank the evidence that the others have. A story that a rank lacks has no bags.
void share(std::vector<Evidence>& stories, const dist::Group& group) {
  if (group.size() == 1) return;
  constexpr size_t kRound = 1024;
  for (size_t first = 0; first < stories.size(); first += kRound) {
    // Each bag follows a head of its story and its length. Both travel as 64-bit words, as does a term.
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

/// From logits and their labels.
double fit_sharpness(std::span<const std::pair<std::vector<double>, int32_t>> trials, double first) {
  // The slope of the cross-entropy in log sharpness, with a normal prior: perfect scores would have no optimum.
  constexpr double kPrecision = 4;
  std::vector<double> chances;
  const auto slope = [&](double shift) {
    const double sharpness = first * std::exp(shift);
    double sum = kPrecision * shift;
    for (const auto& [logits, label] : trials) {
      softmax(chances = logits, sharpness);
      chances[label] -= 1;
      sum += sharpness * std::inner_product(chances.begin(), chances.end(), logits.begin(), 0.0);
    }
    return sum;
  };
  double shift = 0;
  for (int halvings = 0; halvings < 20 && !trials.empty(); ++halvings)
    shift -= std::copysign(std::ldexp(2, -halvings), slope(shift));
  return first * std::exp(shift);
}

}  // namespace

void add_up(std::vector<double>& values, const dist::Group& group) {
  if (values.empty()) return;
  const at::Tensor sum = base::to_tensor(values);
  group.all_reduce(sum);
  values = base::to_vector<double>(sum);
}

void softmax(std::span<double> scores, double sharpness) {
  const double top = std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores) sum += score = std::exp(sharpness * (score - top));
  for (double& score : scores) score /= sum;
}

void SparseClassifier::visit_own(std::span<const Row> stories,
                      const std::function<void(size_t, const corpus::Thread&)>& visit) const {
  std::vector<size_t> order(stories.size());
  std::iota(order.begin(), order.end(), 0);
  const auto row_of = [&](size_t i) { return stories[i]; };
  std::ranges::sort(order, {}, row_of);
  const auto [begin, end] = task_.resources.group.share(std::ssize(order));
  auto own = std::span(order).subspan(begin, end - begin);
  if (own.empty()) return;
  const auto visit_block = [&](Row first, const std::vector<corpus::Thread>& threads) {
    const int64_t count = std::ranges::lower_bound(own, first + std::ssize(threads), {}, row_of) - own.begin();
    base::parallel_for(count, task_.resources.threads,
                       [&](int64_t i, int) { visit(own[i], threads[row_of(own[i]) - first]); });
    own = own.subspan(count);
  };
  task_.corpus.scan(row_of(own.front()), row_of(own.back()) + 1, corpus::Detail::kAll, visit_block);
}

std::pair<SparseClassifier::Examples, SparseClassifier::Examples> SparseClassifier::read(std::optional<int64_t> limit) {
  Examples training{sample(task_.split, Part::kTrain, limit.value_or(INT64_MAX))};
  Examples validation{sample(task_.split, Part::kValidation, limit.value_or(INT64_MAX))};
  std::vector<Row> rows = training.rows;
  rows.insert(rows.end(), validation.rows.begin(), validation.rows.end());
  std::vector<Evidence> evidence(rows.size());
  std::vector<double> kinds(rows.size());
  visit_own(rows, [&](size_t i, const corpus::Thread& thread) {
    evidence[i] = observe(thread);
    kinds[i] = finder_.of(thread);
  });
  add_up(kinds, task_.resources.group);
  share(evidence, task_.resources.group);
  for (size_t i = 0; i < rows.size(); ++i) {
    Examples& examples = i < training.rows.size() ? training : validation;
    examples.labels.push_back(task_.split.labels[rows[i]]);
    examples.evidence.push_back(std::move(evidence[i]));
    examples.kinds.push_back(static_cast<corpus::EvidenceSet>(kinds[i]));
  }
  views_ = Views(training.kinds, told_apart_);
  return {std::move(training), std::move(validation)};
}

void SparseClassifier::calibrate(Examples validation) {
  std::vector<std::vector<double>> all(validation.rows.size());
  base::parallel_for(std::ssize(all), task_.resources.threads,
                     [&](int64_t i, int) { all[i] = scores(std::move(validation.evidence[i])); });
  sharpness_.resize(views_.size(), sharpness_[0]);
  base::parallel_for(std::ssize(sharpness_), task_.resources.threads, [&](int64_t view, int) {
    std::vector<std::pair<std::vector<double>, int32_t>> trials;
    for (size_t i = 0; i < all.size(); ++i) {
      if (views_.covers(validation.kinds[i], view)) trials.emplace_back(logits(all[i], view), validation.labels[i]);
    }
    sharpness_[view] = fit_sharpness(trials, task_.tuned_or(views_.name_in(view, "sharpness"), sharpness_[view]));
  });
}

Tuned SparseClassifier::tuned() const {
  Tuned all;
  for (size_t view = 0; view < views_.size(); ++view) all[views_.name_in(view, "sharpness")] = sharpness_[view];
  return all;
}

void SparseClassifier::save(checkpoint::Archive& archive) {
  views_.persist(archive);
  sharpness_.resize(views_.size());
  for (size_t view = 0; view < views_.size(); ++view)
    archive.number(views_.name_in(view, "sharpness"), sharpness_[view]);
}

void SparseClassifier::answer(const corpus::Thread& thread, size_t row, metrics::Probabilities& answers) const {
  const size_t view = views_.richest_for(of_copies_ ? *of_copies_ : finder_.of(thread));
  std::vector<double> chances = logits(scores(observe(thread)), view);
  softmax(chances, sharpness_[view]);
  std::ranges::copy(chances, &answers.values[row * classes()]);
}

metrics::Probabilities SparseClassifier::predict(std::span<const Row> stories) {
  metrics::Probabilities answers{.classes = classes(), .values = std::vector<double>(stories.size() * classes())};
  visit_own(stories, [&](size_t i, const corpus::Thread& thread) { answer(thread, i, answers); });
  add_up(answers.values, task_.resources.group);
  return answers;
}

metrics::Probabilities SparseClassifier::predict(std::span<const corpus::Thread> threads) {
  metrics::Probabilities answers{.classes = classes(), .values = std::vector<double>(threads.size() * classes())};
  base::parallel_for(std::ssize(threads), task_.resources.threads,
                     [&](int64_t i, int) { answer(threads[i], i, answers); });
  return answers;
}

}  // namespace hearsay::models::linear
