#include <algorithm>
#include <ranges>

#include "base/format.h"
#include "base/text.h"
#include "report/pages.h"
#include "report/summary.h"

namespace hearsay::report {
namespace {

using eval::ComparedModel;
using eval::Comparison;
using metrics::kHeadlines;
using metrics::kTested;

bool is_baseline(const Comparison& comparison, const Comparison::Row& row) {
  return &row - comparison.rows.data() >= std::ssize(comparison.models);
}

std::string name_of(const Comparison& comparison, const Comparison::Row& row) {
  return is_baseline(comparison, row) ? "baseline: " + baseline_name(row.name) : row.name;
}

std::string describe_test(const std::vector<ComparedModel>& models, const eval::Pairing& pairing) {
  const int32_t units = pairing.test_sets[0].count;
  std::string text = base::format(
      "Each gain has a 95% interval, from a paired bootstrap over the {} test {} and over each model's runs, and a "
      "two-sided p-value from a paired permutation test.{}",
      units, pairing.over, few_units_caveat(units, pairing.over));
  if (models.size() > 2)
    text += base::format(" The p-values are corrected for {} comparisons, by Holm's method.", models.size() - 1);
  if (std::ranges::any_of(models, [](const ComparedModel& model) { return model.runs.size() == 1; }))
    text += " For a model with one run, they leave out the luck of its seed.";
  return text;
}

/// Says what the scores measure, once for each protocol.
std::string describe_protocols(const std::vector<ComparedModel>& models) {
  std::map<std::string, std::vector<std::string>> names_by_protocol;
  for (const ComparedModel& model : models) {
    if (model.protocol) names_by_protocol[base::join(protocol_lines(model.protocol), " ")].push_back(model.name);
  }
  std::string text;
  for (const auto& [sentences, names] : names_by_protocol)
    text += names.size() == models.size() ? " " + sentences
                                          : base::format(" For {}: {}", base::join(names, ", "), sentences);
  return text;
}

Table differing_settings(const std::vector<ComparedModel>& models) {
  Table table{"Settings that differ", {"Key"}};
  std::map<std::string, std::vector<Cell>> by_key;
  for (const ComparedModel& model : models) {
    if (model.settings.empty()) continue;
    table.header.push_back(model.name);
    for (const auto& [key, value] : model.settings) {
      by_key[key].resize(table.header.size());
      by_key[key].back() = value;
    }
  }
  for (auto& [key, row] : by_key) {
    row.resize(table.header.size());
    row[0] = key;
    if (std::any_of(row.begin() + 1, row.end(), [&](const Cell& cell) { return cell.text != row[1].text; }))
      table.rows.push_back(row);
  }
  return table;
}

Plot bars(const Comparison& comparison, size_t headline) {
  Plot plot{.kind = Plot::Kind::kBars,
            .title = kHeadlines[headline].title,
            .y_label = "Mean and standard deviation over runs",
            .series = {{"models"}}};
  if (comparison.rows.size() > comparison.models.size()) plot.series.push_back({"baselines", {}, true});
  for (const Comparison::Row& row : comparison.rows) {
    plot.series[is_baseline(comparison, row) ? 1 : 0].points.push_back(
        Point::of(plot.categories.size(), row.scores[headline]));
    plot.categories.push_back(name_of(comparison, row));
  }
  return plot;
}

std::vector<std::string> csv_header(const std::vector<std::string>& classes) {
  std::vector<std::string> header{"model", "runs"};
  const auto add = [&](const std::string& key, std::initializer_list<const char*> suffixes) {
    for (const char* suffix : suffixes) header.push_back(key + suffix);
  };
  for (const auto& metric : kHeadlines) add(metric.key, {"", "_sd"});
  for (const std::string& name : classes) add("f1_" + name, {"", "_sd"});
  for (const auto& metric : kTested) add(metric.key, {"_gain", "_gain_low", "_gain_high", "_p"});
  for (const auto& metric : kTested) add(metric.key, {"_p_uncorrected"});
  return header;
}

}  // namespace

std::vector<Table> comparison_tables(const Comparison& comparison) {
  const auto& rows = comparison.rows;
  Table scores{"Test scores", {"Model", "Runs"}, {}, "Mean ± standard deviation over runs, with the best in bold."};
  if (!comparison.baselines_of.empty()) scores.note += " The baselines are those of " + comparison.baselines_of + ".";
  scores.note += describe_protocols(comparison.models);
  for (const std::string& caveat : comparison.caveats) scores.note += " " + caveat;
  for (const auto& metric : kHeadlines) scores.header.emplace_back(metric.title);
  Table by_class{"F1 by class", {"Model"}};
  by_class.header.append_range(comparison.classes);
  Table gains{"Gain over " + rows[0].name, {"Model", "Accuracy", "p", "Macro-F1", "p"}};
  if (comparison.pairing) gains.note = describe_test(comparison.models, *comparison.pairing);
  for (const Comparison::Row& row : rows) {
    scores.rows.push_back({name_of(comparison, row), Cell::number(row.runs, 0)});
    by_class.rows.push_back({name_of(comparison, row)});
    for (size_t c = 0; c < row.scores.size(); ++c) {
      const double mean = row.scores[c].mean;
      Cell cell = Cell::spread(row.scores[c]);
      cell.strong = rows.size() > 1 && !std::isnan(mean) &&
                    std::ranges::none_of(rows, [&](const auto& other) { return other.scores[c].mean > mean + 1e-12; });
      (c < kHeadlines.size() ? scores : by_class).rows.back().push_back(std::move(cell));
    }
    if (!row.gains.empty()) gains.rows.push_back({row.name});
    for (const auto [gain, p] : std::views::zip(row.gains, row.corrected_p))
      gains.rows.back().append_range(std::array{Cell::estimate(gain), Cell::number(p)});
  }
  return gains.rows.empty() ? std::vector{scores, by_class} : std::vector{scores, gains, by_class};
}

std::string comparison_page(const Comparison& comparison) {
  std::vector<ModelCurves> curves;
  Table paths{"Runs", {"Model", "Path"}};
  for (const ComparedModel& model : comparison.models) {
    curves.push_back({model.name, model.curves});
    for (const std::string& path : model.paths) paths.rows.push_back({model.name, path});
  }
  Page page("Comparison", base::format("models: {} · runs: {}", comparison.models.size(), paths.rows.size()));
  for (const std::string& caveat : comparison.caveats) page.warning(caveat);
  page.section("Scores");
  page.plots({bars(comparison, 0), bars(comparison, 1)});
  for (const Table& table : comparison_tables(comparison)) page.table(table);
  add_deadlines(page, curves, "RUN");
  page.section("What was compared");
  if (const Table settings = differing_settings(comparison.models); !settings.rows.empty()) page.table(settings);
  page.table(paths, true);
  return page.html();
}

Table comparison_csv_table(const Comparison& comparison) {
  Table table{.header = csv_header(comparison.classes)};
  for (const Comparison::Row& row : comparison.rows) {
    std::vector<double> figures{static_cast<double>(row.runs)};
    for (const auto& [mean, deviation] : row.scores) figures.insert(figures.end(), {mean, deviation});
    for (const auto [gain, p] : std::views::zip(row.gains, row.corrected_p))
      figures.insert(figures.end(), {gain.value, gain.low, gain.high, p});
    for (const eval::Gain& gain : row.gains) figures.push_back(gain.p);
    table.rows.push_back({name_of(comparison, row)});
    for (const double figure : figures) table.rows.back().push_back(Cell::number(figure));
  }
  return table;
}

bool is_comparison_header(std::string_view line) {
  auto names = base::split(line, ',');
  std::erase_if(names, [](std::string_view name) { return name.starts_with("f1_"); });
  return std::ranges::equal(names, csv_header({}));
}

}  // namespace hearsay::report
