#include "report/comparison.h"

#include <cmath>
#include <ranges>
#include <set>

#include "base/format.h"
#include "base/random.h"
#include "base/text.h"
#include "metrics/permutation.h"
#include "report/deadlines.h"

namespace hearsay::report {
namespace {

using metrics::Scores;
using metrics::Spread;

/// The first two are also tested.
constexpr std::array kScores{kAccuracy, kMacroF1, kAuc, kAveragePrecision};
constexpr std::array kTested{&Scores::accuracy, &Scores::macro_f1};

/// From a row of figures for each run.
std::vector<Spread> spreads_of(const std::vector<std::vector<double>>& runs) {
  std::vector<Spread> spreads;
  for (size_t column = 0; column < runs[0].size(); ++column) {
    std::vector<double> values;
    values.reserve(runs.size());
    for (const std::vector<double>& run : runs) values.push_back(run[column]);
    spreads.push_back(Spread::of(values));
  }
  return spreads;
}

/// A mean over test sets, of the mean over seeds.
struct Estimate {
  double mean = 0;
  std::vector<double> resampled = std::vector<double>(metrics::kResamples);
};

/// Each resample draws the seeds anew too, so a gain must outlast both kinds of luck.
std::array<Estimate, kTested.size()> estimate(const Contender& contender, const Pairing& pairing, base::Random random) {
  std::array<Estimate, kTested.size()> estimates;
  for (int64_t set = 0; set < std::ssize(pairing.test_sets); ++set) {
    std::vector<Scores> seeds;
    std::vector<std::vector<Scores>> resamples;
    for (const Answers& answers : contender.answers) {
      if (answers.test_set != set) continue;
      seeds.push_back(answers.scorer.all());
      resamples.push_back(metrics::resample(answers.scorer, pairing.test_sets[set]));
    }
    const double share = 1.0 / (seeds.size() * pairing.test_sets.size());
    for (const Scores& seed : seeds) {
      for (size_t s = 0; s < kTested.size(); ++s) estimates[s].mean += share * (seed.*kTested[s]);
      for (int64_t r = 0; r < metrics::kResamples; ++r) {
        const Scores& drawn = resamples[random.below(seeds.size())].at(r);
        for (size_t s = 0; s < kTested.size(); ++s) estimates[s].resampled[r] += share * (drawn.*kTested[s]);
      }
    }
  }
  return estimates;
}

/// Every test set weighs the same, and so does each of its runs.
metrics::UnitCounts count_answers(const Contender& contender, const Pairing& pairing,
                                  const std::vector<std::string>& classes) {
  metrics::UnitCounts counts(pairing.test_sets[0].count, std::ssize(classes));
  for (const Answers& answers : contender.answers) {
    std::vector<size_t> columns;
    columns.reserve(answers.classes.size());
    for (const std::string& name : answers.classes)
      columns.push_back(std::ranges::find(classes, name) - classes.begin());
    const metrics::Units& units = pairing.test_sets[answers.test_set];
    const auto runs = std::ranges::count(contender.answers, answers.test_set, &Answers::test_set);
    const double size = static_cast<double>(units.of_story.size()) / pairing.test_sets[0].of_story.size();
    counts.add(answers.scorer, units, columns, 1 / (size * static_cast<double>(runs)));
  }
  return counts;
}

std::vector<std::string> csv_header(const std::vector<std::string>& classes) {
  std::vector<std::string> header{"model", "runs"};
  for (size_t c = 0; c < kScores.size() + classes.size(); ++c) {
    const std::string key = c < kScores.size() ? kScores[c].key : "f1_" + classes[c - kScores.size()];
    header.insert(header.end(), {key, key + "_sd"});
  }
  for (size_t s = 0; s < kTested.size(); ++s) {
    for (const char* suffix : {"_gain", "_gain_low", "_gain_high", "_p"})
      header.push_back(std::string(kScores[s].key) + suffix);
  }
  for (size_t s = 0; s < kTested.size(); ++s) header.push_back(std::string(kScores[s].key) + "_p_uncorrected");
  return header;
}

}  // namespace

Comparison::Comparison(std::vector<Contender> contenders, const std::optional<Pairing>& pairing,
                       std::vector<std::string> caveats)
    : contenders_(std::move(contenders)), caveats_(std::move(caveats)) {
  std::set<std::string> classes;
  for (const Contender& contender : contenders_) {
    for (const Answers& answers : contender.answers) classes.insert(answers.classes.begin(), answers.classes.end());
  }
  classes_.assign(classes.begin(), classes.end());
  add_scores();
  add_baselines();
  if (pairing) add_gains(*pairing);
}

void Comparison::add_scores() {
  for (const Contender& contender : contenders_) {
    std::vector<std::vector<double>> runs;
    for (const Answers& answers : contender.answers) {
      const Scores scores = answers.scorer.all();
      auto& run = runs.emplace_back(std::vector{scores.accuracy, scores.macro_f1,
                                                answers.has_probabilities ? scores.auc : kAbsent,
                                                answers.has_probabilities ? scores.average_precision : kAbsent});
      for (const std::string& name : classes_) {
        const size_t c = std::ranges::find(answers.classes, name) - answers.classes.begin();
        run.push_back(c < scores.classes.size() ? scores.classes[c].f1 : kAbsent);
      }
    }
    rows_.push_back({contender.name, std::ssize(runs), spreads_of(runs)});
  }
}

void Comparison::add_baselines() {
  const auto owner =
      std::ranges::find_if(contenders_, [](const Contender& one) { return !one.answers[0].baselines.is_null(); });
  if (owner == contenders_.end()) return;
  baselines_of_ = owner->name;
  for (const auto& [baseline, first] : owner->answers[0].baselines.items()) {
    // They depend on the split, but not on the seed.
    std::map<int64_t, std::vector<double>> by_test_set;
    for (const Answers& answers : owner->answers) {
      const Json& test = at(answers.baselines, {baseline, "test"});
      if (test.is_null()) continue;
      std::vector<double>& run = by_test_set[answers.test_set] = {};
      for (const Score& score : kScores) run.push_back(number_at(test, {score.key}));
      for (const std::string& name : classes_) run.push_back(number_at(test, {"classes", name, "f1"}));
    }
    std::vector<std::vector<double>> runs;
    runs.reserve(by_test_set.size());
    for (auto& [set, run] : by_test_set) runs.push_back(std::move(run));
    if (!runs.empty()) rows_.push_back({"baseline: " + spoken(baseline), std::ssize(runs), spreads_of(runs)});
  }
}

void Comparison::add_gains(const Pairing& pairing) {
  const auto reference = estimate(contenders_[0], pairing, base::Random().keyed(0));
  const auto reference_counts = count_answers(contenders_[0], pairing, classes_);
  const auto has_seeds = [&](const Contender& one) { return one.answers.size() > pairing.test_sets.size(); };
  std::array<std::vector<double>, kTested.size()> p_values;
  for (size_t i = 1; i < contenders_.size(); ++i) {
    const auto own = estimate(contenders_[i], pairing, base::Random().keyed(1));
    const auto swapped = paired_permutation_test(count_answers(contenders_[i], pairing, classes_), reference_counts);
    for (size_t s = 0; s < kTested.size(); ++s) {
      // Swapping answers leaves out the luck of the seeds, which the bootstrap draws too. A gain must outlast both.
      const auto [interval, resampled] = metrics::Gain::of(own[s].resampled, reference[s].resampled);
      const double p =
          has_seeds(contenders_[0]) || has_seeds(contenders_[i]) ? std::max(swapped[s], resampled) : swapped[s];
      rows_[i].gains.push_back({own[s].mean - reference[s].mean, interval, p});
      p_values[s].push_back(p);
    }
  }
  for (size_t s = 0; s < kTested.size(); ++s) {
    for (const auto [i, p] : std::views::enumerate(metrics::holm(p_values[s]))) rows_[i + 1].gains[s].corrected_p = p;
  }
  describe_test(pairing);
}

void Comparison::describe_test(const Pairing& pairing) {
  const int32_t units = pairing.test_sets[0].count;
  method_ = base::format(
      "Each gain has a 95% interval, from a paired bootstrap over the {} test {} and over each model's runs, and a "
      "two-sided p-value from a paired permutation test.{}",
      units, pairing.over, limits_of_few(units, pairing.over));
  if (contenders_.size() > 2)
    method_ +=
        base::format(" The p-values are corrected for {} comparisons, by Holm's method.", contenders_.size() - 1);
  if (std::ranges::any_of(contenders_, [](const Contender& one) { return one.answers.size() == 1; })) {
    method_ += " For a model with one run, they leave out the luck of its seed.";
  }
}

std::string Comparison::protocols() const {
  std::map<std::string, std::vector<std::string>> models;
  for (const Contender& contender : contenders_) {
    if (!contender.protocol.is_null())
      models[base::join(protocol_lines(contender.protocol), " ")].push_back(contender.name);
  }
  std::string text;
  for (const auto& [sentences, names] : models) {
    text += names.size() == contenders_.size() ? " " + sentences
                                               : base::format(" For {}: {}", base::join(names, ", "), sentences);
  }
  return text;
}

std::vector<Table> Comparison::tables() const {
  Table scores{"Test scores", {"Model", "Runs"}, {}, "Mean ± standard deviation over runs, with the best in bold."};
  if (!baselines_of_.empty()) scores.note += base::format(" The baselines are those of {}.", baselines_of_);
  scores.note += protocols();
  for (const Score& score : kScores) scores.header.emplace_back(score.name);
  Table by_class{"F1 by class", {"Model"}};
  by_class.header.insert(by_class.header.end(), classes_.begin(), classes_.end());
  Table gains{"Gain over " + rows_[0].name, {"Model", "Accuracy", "p", "Macro-F1", "p"}, {}, method_};
  for (const Row& row : rows_) {
    scores.rows.push_back({row.name, Cell::number(row.runs, 0)});
    by_class.rows.push_back({row.name});
    for (size_t c = 0; c < row.scores.size(); ++c) {
      const double mean = row.scores[c].mean;
      Cell cell = Cell::spread(mean, row.scores[c].deviation);
      cell.strong = rows_.size() > 1 && !std::isnan(mean) &&
                    std::ranges::none_of(rows_, [&](const Row& other) { return other.scores[c].mean > mean + 1e-12; });
      (c < kScores.size() ? scores : by_class).rows.back().push_back(std::move(cell));
    }
    if (!row.gains.empty()) gains.rows.push_back({row.name});
    for (const Gain& gain : row.gains) {
      gains.rows.back().push_back(Cell::number(gain.mean).between(gain.interval[0], gain.interval[1]));
      gains.rows.back().push_back(Cell::number(gain.corrected_p));
    }
  }
  for (const std::string& caveat : caveats_) scores.note += " " + caveat;
  return gains.rows.empty() ? std::vector{scores, by_class} : std::vector{scores, gains, by_class};
}

Table Comparison::differing_settings() const {
  Table table{"Settings that differ", {"Key"}};
  std::map<std::string, std::vector<Cell>> by_key;
  for (const Contender& contender : contenders_) {
    if (contender.settings.empty()) continue;
    table.header.push_back(contender.name);
    for (const auto& [key, value] : contender.settings) {
      by_key[key].resize(table.header.size());
      by_key[key].back() = value;
    }
  }
  for (auto& [key, row] : by_key) {
    row.resize(table.header.size());
    row[0] = key;
    if (std::count_if(row.begin() + 1, row.end(), [&](const Cell& cell) { return cell.text != row[1].text; }) > 0)
      table.rows.push_back(row);
  }
  return table;
}

std::string Comparison::html() const {
  size_t runs = 0;
  for (const Contender& contender : contenders_) runs += contender.paths.size();
  Page page("Comparison", base::format("models: {} · runs: {}", contenders_.size(), runs));
  for (const std::string& caveat : caveats_) page.warning(caveat);
  page.section("Scores");
  std::vector<Plot> plots;
  for (size_t s = 0; s < kTested.size(); ++s) {
    Plot& plot = plots.emplace_back(Plot{.kind = Plot::Kind::kBars,
                                         .title = kScores[s].name,
                                         .y_label = "Mean and standard deviation over runs",
                                         .series = {{"models"}}});
    if (rows_.size() > contenders_.size()) plot.series.push_back({"baselines", {}, true});
    for (size_t r = 0; r < rows_.size(); ++r) {
      const auto [mean, deviation] = rows_[r].scores[s];
      plot.series[r < contenders_.size() ? 0 : 1].points.push_back(
          {static_cast<double>(r), mean, mean - deviation, mean + deviation});
      plot.categories.push_back(rows_[r].name);
    }
  }
  page.plots(plots);
  for (const Table& table : tables()) page.table(table);

  std::vector<Deadlines> deadlines;
  Table paths{"Runs", {"Model", "Path"}};
  for (const Contender& contender : contenders_) {
    deadlines.push_back({contender.name, contender.deadlines});
    for (const std::string& path : contender.paths) paths.rows.push_back({contender.name, path});
  }
  add_deadlines(page, deadlines, "RUN");
  page.section("What was compared");
  if (const Table settings = differing_settings(); !settings.rows.empty()) page.table(settings);
  page.table(paths, true);
  return page.html();
}

std::string Comparison::markdown() const {
  std::string text;
  for (const Table& table : tables()) text += (text.empty() ? "" : "\n") + table.markdown();
  return text;
}

std::string Comparison::latex() const {
  std::string text;
  for (const Table& table : tables()) text += (text.empty() ? "" : "\n") + table.latex();
  return text;
}

bool Comparison::is_csv_header(std::string_view line) {
  auto names = base::split(line, ',');
  std::erase_if(names, [](std::string_view name) { return name.starts_with("f1_"); });
  return std::ranges::equal(names, csv_header({}));
}

std::string Comparison::csv() const {
  Table table{.header = csv_header(classes_)};
  for (const Row& row : rows_) {
    std::vector<double> figures{static_cast<double>(row.runs)};
    for (const auto& [mean, deviation] : row.scores) figures.insert(figures.end(), {mean, deviation});
    for (const Gain& gain : row.gains)
      figures.insert(figures.end(), {gain.mean, gain.interval[0], gain.interval[1], gain.corrected_p});
    for (const Gain& gain : row.gains) figures.push_back(gain.p);
    table.rows.push_back({row.name});
    for (const double figure : figures) table.rows.back().push_back(Cell::number(figure));
  }
  return table.csv();
}

}  // namespace hearsay::report
