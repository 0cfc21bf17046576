#include <algorithm>

#include "base/text.h"
#include "io/csv_writer.h"
#include "io/rows.h"
#include "run/folder/outputs.h"

namespace hearsay::run {
namespace {

using corpus::Part;
using eval::Predictions;

std::string_view name_of(Part part) {
  return part == Part::kNone ? "unlabelled" : corpus::kPartNames[static_cast<size_t>(part)];
}

}  // namespace

std::string predictions_csv(const Predictions& predictions) {
  const std::vector<std::string>& classes = predictions.classes;
  io::CsvWriter csv;
  csv.add("id", "split", "label", "predicted");
  for (const std::string& name : classes) csv.add("p_" + name);
  csv.end_row();
  for (const auto [row, label] : std::views::enumerate(predictions.labels)) {
    csv.end_row(predictions.ids[row], name_of(predictions.parts[row]), label == split::kNoLabel ? "" : classes[label],
                classes[predictions.probabilities.predicted(row)], predictions.probabilities.of(row));
  }
  return csv.finish();
}

Predictions read_predictions(const base::Path& path) {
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
    const auto label = std::ranges::find(read.classes, io::unguard(cells[2]));
    require(cells.size() == kFirstClass + read.classes.size() && cells[1] == name_of(part) &&
            (part == Part::kNone || label != read.classes.end()));
    read.ids.emplace_back(io::unguard(cells[0]));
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
  io::CsvWriter csv;
  csv.end_row("id", "split");
  for (const auto [id, part] : std::views::zip(split.ids, split.parts)) csv.end_row(id, name_of(part));
  return csv.finish();
}

std::string split_csv(const std::vector<split::Split>& folds) {
  io::CsvWriter csv;
  csv.end_row("id", "split", "fold");
  for (const auto [row, id] : std::views::enumerate(folds[0].ids)) {
    const auto fold = std::ranges::find(folds, Part::kTest, [&](const split::Split& of) { return of.parts[row]; });
    fold == folds.end() ? csv.end_row(id, "unlabelled", "") : csv.end_row(id, "train", fold - folds.begin());
  }
  return csv.finish();
}

}  // namespace hearsay::run
