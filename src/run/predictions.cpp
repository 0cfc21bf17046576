#include "run/predictions.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/format.h"
#include "base/text.h"
#include "io/rows.h"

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
  made.grouping = split.grouping;
  for (const corpus::Row story : wanted(split)) {
    std::ranges::copy(probabilities.of(std::ssize(made.ids)), std::back_inserter(made.probabilities.values));
    made.ids.push_back(split.ids[story]);
    made.parts.push_back(split.parts[story]);
    made.labels.push_back(split.labels[story]);
    if (!split.groups.empty()) made.groups.push_back(split.groups[story]);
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
  if (!from.groups.empty()) groups.push_back(from.groups[row]);
  if (!from.folds.empty()) folds.push_back(from.folds[row]);
  if (!grouping) grouping = from.grouping;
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

std::string Predictions::csv() const {
  std::string text = "id,split,label,predicted";
  for (const std::string& name : classes) text += "," + csv_field("p_" + name);
  text += '\n';
  for (int64_t row = 0; row < std::ssize(ids); ++row) {
    text += base::format("{},{},{},{},{}\n", csv_field(ids[row]), name_of(parts[row]),
                         labels[row] == split::kNoLabel ? "" : csv_field(classes[labels[row]]),
                         csv_field(classes[probabilities.predicted(row)]), base::join(probabilities.of(row), ","));
  }
  return text;
}

Predictions Predictions::read(const base::Path& path) {
  constexpr size_t kFirstClass = 4;
  const io::File file(path);
  const io::Mapping mapping = file.map();
  Predictions read;
  io::scan_delimited(mapping.bytes, ',', {&file, 1}, [&](io::Cells cells, const io::Place& place) {
    const auto require = [&](bool holds) {
      if (!holds) place.refuse("is not as the run wrote it; name a file that was edited on its own, not by its folder");
    };
    require(cells.size() > kFirstClass);
    if (read.classes.empty()) {
      for (const std::string_view name : cells.subspan(kFirstClass)) {
        require(name.starts_with("p_"));
        read.classes.emplace_back(name.substr(2));
      }
      read.probabilities.classes = std::ssize(read.classes);
      return;
    }
    const Part part = cells[1] == "test" ? Part::kTest : cells[1] == "validation" ? Part::kValidation : Part::kNone;
    const auto label = std::ranges::find(read.classes, base::unguard(cells[2]));
    require(cells.size() == kFirstClass + read.classes.size() && cells[1] == name_of(part) &&
            (part == Part::kNone || label != read.classes.end()));
    read.ids.emplace_back(base::unguard(cells[0]));
    read.parts.push_back(part);
    read.labels.push_back(part == Part::kNone ? split::kNoLabel : label - read.classes.begin());
    for (const std::string_view cell : cells.subspan(kFirstClass)) {
      read.probabilities.values.push_back(base::parse_number<double>(cell).value_or(-1));
      require(read.probabilities.values.back() >= 0);
    }
  });
  if (read.classes.empty()) throw InputError("{}: is empty", path.string());
  return read;
}

std::string split_csv(const split::Split& split) {
  std::string text = "id,split\n";
  for (size_t row = 0; row < split.ids.size(); ++row) {
    text += base::format("{},{}\n", csv_field(split.ids[row]), name_of(split.parts[row]));
  }
  return text;
}

std::string split_csv(const std::vector<split::Split>& folds) {
  std::string text = "id,split,fold\n";
  for (size_t row = 0; row < folds[0].ids.size(); ++row) {
    const auto fold = std::ranges::find(folds, Part::kTest, [&](const split::Split& of) { return of.parts[row]; });
    text += base::format("{},{}\n", csv_field(folds[0].ids[row]),
                         fold == folds.end() ? "unlabelled," : base::format("train,{}", fold - folds.begin()));
  }
  return text;
}

}  // namespace hearsay::run
