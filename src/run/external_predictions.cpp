#include <algorithm>
#include <numeric>
#include <set>

#include "base/format.h"
#include "base/progress.h"
#include "base/text.h"
#include "corpus/labels.h"
#include "run/compare.h"
#include "sources/tables/table_reader.h"

namespace hearsay::run {
namespace {

using eval::Predictions;
using io::in_quotes;
using sources::TableRow;

/// The name of a class's probability column, as the table reader normalises headers.
std::string column_of(const std::string& name) {
  std::string column = "p_" + base::lower(name);
  std::ranges::replace_if(column, [](char c) { return c == ' ' || c == '-'; }, '_');
  return column;
}

sources::TableReader open_table(const base::Path& path, const std::vector<std::string>& probability_columns) {
  // The layout is named "split" so that errors do not suggest --map, which `report` does not have.
  sources::Layout layout{"split", {"id"}, {"split", "label", "predicted"}};
  layout.optional.insert(layout.optional.end(), probability_columns.begin(), probability_columns.end());
  sources::ColumnMap no_renaming;
  io::ReadReport unread;
  return {io::File(path), layout, no_renaming, unread};
}

bool is_for_test(const sources::TableReader& table, const TableRow& record) {
  return !table.has("split") || record.part("split") == corpus::Part::kTest;
}

/// Finds the test set that the file covers. Without a `split` column, the file may have other stories too.
int64_t choose_test_set(const base::Path& path, const std::vector<Predictions>& test_sets) {
  const sources::TableReader table = open_table(path, {});
  std::set<std::string> ids;
  table.for_each([&](const TableRow& record) {
    if (is_for_test(table, record)) ids.emplace(record.id("id"));
  });
  std::vector<std::vector<std::string>> missing(test_sets.size());
  std::vector<int64_t> fitting;
  for (size_t set = 0; set < test_sets.size(); ++set) {
    std::ranges::set_difference(test_sets[set].ids, ids, std::back_inserter(missing[set]));
    if (!missing[set].empty()) continue;
    if (ids.size() == test_sets[set].ids.size()) return set;
    fitting.push_back(set);
  }
  if (fitting.empty()) {
    const auto& fewest = *std::ranges::min_element(missing, {}, &std::vector<std::string>::size);
    throw InputError("{}: has no test row for {} of the runs' test stories, such as {}; train on a run's split.csv",
                     path.string(), fewest.size(), in_quotes(fewest[0]));
  }
  const size_t others = ids.size() - test_sets[fitting[0]].ids.size();
  if (table.has("split"))
    throw InputError("{}: tests {} stories that the runs do not; train on a run's split.csv", path.string(), others);
  if (fitting.size() > 1)
    throw InputError("{}: holds the test stories of several splits; add a column \"split\" to say which it tested",
                     path.string());
  base::note("{}: {} stories are not test stories, and are left out", path.string(), others);
  return fitting[0];
}

/// A spreadsheet writes the label true as TRUE, and a data frame writes 1 as 1.0.
int32_t class_in(const TableRow& record, const char* column, const std::vector<std::string>& classes) {
  const std::string name = record.name(column);
  const auto is_alike = [&](const std::string& own) { return corpus::label_key(own) == corpus::label_key(name); };
  auto found = std::ranges::find(classes, name);
  if (found == classes.end() && std::ranges::count_if(classes, is_alike) == 1)
    found = std::ranges::find_if(classes, is_alike);
  if (found == classes.end())
    record.place().refuse("{} {} is not one of the classes: {}", column, in_quotes(name), base::join(classes, ", "));
  return found - classes.begin();
}

double probability_in(const TableRow& record, const std::string& column) {
  std::string cell = record.name(column);
  std::ranges::replace(cell, ',', '.');
  const bool is_percent = cell.ends_with('%');
  const double value = base::parse_number<double>(base::trim(cell.substr(0, cell.size() - is_percent))).value_or(-1) /
                       (is_percent ? 100 : 1);
  if (!(value >= 0 && value <= 1.001))
    record.place().refuse("{} {} is not a probability from 0 to 1", column, in_quotes(record.text(column)));
  return value;
}

/// With two classes, one column is enough. Otherwise a class without a column has probability 0.
std::vector<double> probabilities_in(const sources::TableReader& table, const TableRow& record,
                                     const std::vector<std::string>& columns) {
  std::vector<double> row;
  row.reserve(columns.size());
  for (const std::string& column : columns) row.push_back(table.has(column) ? probability_in(record, column) : 0);
  for (size_t c = 0; c < 2 && row.size() == 2; ++c) {
    if (!table.has(columns[c])) row[c] = 1 - row[1 - c];
  }
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  // The tolerance allows for probabilities that were rounded to two decimals.
  if (std::abs(sum - 1) > 0.006 * row.size())
    record.place().refuse("{} sum to {:.4g}, not to 1", base::join(columns, ", "), sum);
  return row;
}

}  // namespace

eval::TestPredictions read_external_predictions(const base::Path& path, const std::vector<Predictions>& test_sets) {
  const int64_t set = choose_test_set(path, test_sets);
  const Predictions& test = test_sets[set];
  std::vector<std::string> columns;
  std::ranges::transform(test.classes, std::back_inserter(columns), column_of);
  const sources::TableReader table = open_table(path, columns);
  const bool has_probabilities = std::ranges::any_of(columns, [&](const auto& column) { return table.has(column); });
  if (!has_probabilities && !table.has("predicted")) {
    throw InputError("{}: needs a column \"predicted\", or the columns {}", path.string(), base::join(columns, ", "));
  }
  if (!has_probabilities)
    base::note("{}: has none of {}, so its rankings are not scored", path.string(), base::join(columns, ", "));

  const int64_t width = std::ssize(columns);
  metrics::Probabilities probabilities{width, std::vector<double>(test.ids.size() * width)};
  std::vector<int32_t> predicted(test.ids.size(), -1);
  table.for_each([&](const TableRow& record) {
    const std::string_view id = record.id("id");
    const int64_t row = std::ranges::lower_bound(test.ids, id, std::less()) - test.ids.begin();
    if (!is_for_test(table, record) || row == std::ssize(test.ids) || test.ids[row] != id) return;
    if (!record.optional_name("label").empty() && class_in(record, "label", test.classes) != test.labels[row]) {
      record.place().refuse("story {} has the label {} here, but {} in the runs", in_quotes(id),
                            in_quotes(record.name("label")), in_quotes(test.classes[test.labels[row]]));
    }
    if (predicted[row] >= 0)
      record.place().refuse("story {} is on an earlier line too; give each seed a file of its own", in_quotes(id));
    if (has_probabilities)
      std::ranges::copy(probabilities_in(table, record, columns), &probabilities.values[row * width]);
    // A tool may decide by a threshold of its own.
    predicted[row] =
        table.has("predicted") ? class_in(record, "predicted", test.classes) : probabilities.predicted(row);
  });
  return {test.classes, {probabilities, test.labels, test.folds, predicted}, has_probabilities, set};
}

}  // namespace hearsay::run
