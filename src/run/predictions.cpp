#include "run/predictions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text.h"

namespace hearsay::run {
namespace {

using base::csv_field;
using corpus::Part;

std::string_view name_of(Part part) {
  return part == Part::kNone ? "unlabelled" : corpus::kPartNames[static_cast<size_t>(part)];
}

Predictions of_classes(const std::vector<std::string>& classes) {
  return {.classes = classes, .probabilities = {.classes = std::ssize(classes)}};
}

}  // namespace

std::vector<corpus::Row> Predictions::wanted(const split::Split& split) {
  // Part by part, so that the batches of scored stories do not depend on how many are unlabelled.
  std::vector<corpus::Row> rows;
  for (const Part part : {Part::kValidation, Part::kTest, Part::kNone}) {
    std::ranges::copy(split.rows(part), std::back_inserter(rows));
  }
  return rows;
}

Predictions Predictions::of(const split::Split& split, const metrics::Probabilities& probabilities) {
  Predictions made = of_classes(split.classes);
  for (const corpus::Row story : wanted(split)) {
    std::ranges::copy(probabilities.of(std::ssize(made.ids)), std::back_inserter(made.probabilities.values));
    made.ids.push_back(split.ids[story]);
    made.parts.push_back(split.parts[story]);
    made.labels.push_back(split.labels[story]);
    made.probabilities.values.resize(made.ids.size() * made.classes.size());
  }
  return made;
}

void Predictions::add(const Predictions& from, size_t row) {
  const auto own_class = [&](size_t c) { return std::ranges::find(classes, from.classes[c]) - classes.begin(); };
  const size_t first = probabilities.values.size();
  probabilities.values.resize(first + classes.size());
  for (size_t c = 0; c < from.classes.size(); ++c)
    probabilities.values[first + own_class(c)] = from.probabilities.of(row)[c];
  ids.push_back(from.ids[row]);
  parts.push_back(from.parts[row]);
  labels.push_back(from.labels[row] == split::kNoLabel ? split::kNoLabel : own_class(from.labels[row]));
}

Predictions Predictions::pool(const std::vector<Predictions>& folds) {
  std::set<std::string> names;
  for (const Predictions& fold : folds) names.insert(fold.classes.begin(), fold.classes.end());
  Predictions pooled = of_classes({names.begin(), names.end()});
  Predictions unlabelled;
  std::vector<double> means;
  for (const Predictions& fold : folds) {
    unlabelled = of_classes(pooled.classes);
    for (size_t row = 0; row < fold.ids.size(); ++row)
      (fold.parts[row] == Part::kNone ? unlabelled : pooled).add(fold, row);
    means.resize(unlabelled.probabilities.values.size());
    for (size_t i = 0; i < means.size(); ++i)
      means[i] += unlabelled.probabilities.values[i] / static_cast<double>(folds.size());
  }
  unlabelled.probabilities.values = std::move(means);
  for (size_t row = 0; row < unlabelled.ids.size(); ++row) pooled.add(unlabelled, row);
  return pooled;
}

Predictions Predictions::without(Part part) const {
  Predictions kept = of_classes(classes);
  for (size_t row = 0; row < ids.size(); ++row) {
    if (parts[row] != part) kept.add(*this, row);
  }
  return kept;
}

metrics::Scores Predictions::score(Part part) const {
  const Predictions chosen = without(Part::kNone).without(part == Part::kTest ? Part::kValidation : Part::kTest);
  return metrics::score(chosen.probabilities, chosen.labels);
}

std::string Predictions::csv() const {
  std::string text = "id,split,label,predicted";
  for (const std::string& name : classes) text += "," + csv_field("p_" + name);
  text += '\n';
  for (int64_t row = 0; row < std::ssize(ids); ++row) {
    text += fmt::format("{},{},{},{},{}\n", csv_field(ids[row]), name_of(parts[row]),
                        labels[row] == split::kNoLabel ? "" : csv_field(classes[labels[row]]),
                        csv_field(classes[probabilities.predicted(row)]), fmt::join(probabilities.of(row), ","));
  }
  return text;
}

std::string split_csv(const split::Split& split) {
  std::string text = "id,split\n";
  for (size_t row = 0; row < split.ids.size(); ++row) {
    text += fmt::format("{},{}\n", csv_field(split.ids[row]), name_of(split.parts[row]));
  }
  return text;
}

}  // namespace hearsay::run
