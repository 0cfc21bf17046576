#include "eval/predictions.h"

#include <algorithm>
#include <numeric>

#include "eval/classes.h"

namespace hearsay::eval {
namespace {

using corpus::Part;

Predictions of_classes(const std::vector<std::string>& classes) {
  return {.classes = classes, .probabilities = {.classes = std::ssize(classes)}};
}

}  // namespace

std::vector<corpus::Row> Predictions::wanted(const split::Split& split) {
  // Unlabelled stories come last, so that the batches of the scored stories do not depend on them.
  std::vector<corpus::Row> rows;
  for (const Part part : {Part::kValidation, Part::kTest, Part::kNone}) rows.append_range(split.rows(part));
  return rows;
}

Predictions Predictions::of(const split::Split& split, const metrics::Probabilities& probabilities) {
  Predictions made = of_classes(split.classes);
  made.grouping = split.grouping;
  for (const corpus::Row story : wanted(split)) {
    made.probabilities.values.append_range(probabilities.of(std::ssize(made.ids)));
    made.ids.push_back(split.ids[story]);
    made.parts.push_back(split.parts[story]);
    made.labels.push_back(split.labels[story]);
    if (!split.groups.empty()) made.groups.push_back(split.groups[story]);
    made.probabilities.values.resize(made.ids.size() * made.classes.size());
  }
  return made;
}

void Predictions::add(const Predictions& from, size_t row) {
  const auto own_class = [&](size_t c) { return find_class(classes, from.classes[c]); };
  const size_t first = probabilities.values.size();
  probabilities.values.resize(first + classes.size());
  for (size_t c = 0; c < from.classes.size(); ++c)
    probabilities.values[first + own_class(c)] = from.probabilities.of(row)[c];
  ids.push_back(from.ids[row]);
  parts.push_back(from.parts[row]);
  labels.push_back(from.labels[row] == split::kNoLabel ? split::kNoLabel : own_class(from.labels[row]));
  if (!from.groups.empty()) groups.push_back(from.groups[row]);
  if (!from.folds.empty()) folds.push_back(from.folds[row]);
  if (!grouping) grouping = from.grouping;
}

Predictions Predictions::pool(const std::vector<Predictions>& folds) {
  std::vector<std::string> names;
  for (const Predictions& fold : folds) merge_classes(names, fold.classes);
  std::ranges::sort(names);
  Predictions pooled = of_classes(names);
  Predictions unlabelled;
  std::vector<double> means;
  for (const Predictions& fold : folds) {
    unlabelled = of_classes(pooled.classes);
    for (size_t row = 0; row < fold.ids.size(); ++row)
      (fold.parts[row] == Part::kNone ? unlabelled : pooled).add(fold, row);
    pooled.folds.resize(pooled.ids.size(), &fold - folds.data());
    means.resize(unlabelled.probabilities.values.size());
    for (size_t i = 0; i < means.size(); ++i)
      means[i] += unlabelled.probabilities.values[i] / static_cast<double>(folds.size());
  }
  unlabelled.probabilities.values = std::move(means);
  for (size_t row = 0; row < unlabelled.ids.size(); ++row) pooled.add(unlabelled, row);
  pooled.folds.resize(pooled.ids.size());
  return pooled;
}

Predictions Predictions::without(Part part) const {
  Predictions kept = of_classes(classes);
  for (size_t row = 0; row < ids.size(); ++row) {
    if (parts[row] != part) kept.add(*this, row);
  }
  return kept;
}

Predictions Predictions::only(Part part) const {
  return without(Part::kNone).without(part == Part::kTest ? Part::kValidation : Part::kTest);
}

Predictions Predictions::sorted() const {
  std::vector<size_t> rows(ids.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, [&](size_t row) -> const std::string& { return ids[row]; });
  Predictions ordered = of_classes(classes);
  for (const size_t row : rows) ordered.add(*this, row);
  return ordered;
}

std::string Predictions::unit_noun() const {
  return groups.empty() ? "stories" : grouping ? grouping->noun() : "events";
}

metrics::Scores Predictions::score(Part part) const { return only(part).scorer().all(); }

}  // namespace hearsay::eval
