#include "sweep/results.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"
#include "base/text.h"
#include "run/integrity.h"
#include "run/upgrade.h"
#include "sweep/grid.h"
#include "sweep/page.h"

namespace hearsay::sweep {
namespace {

constexpr size_t kMostFailuresShown = 10;

std::string columns_after_keys() {
  std::string text = ",status,stopped_after,count";
  for (const char* part : {"validation", "test"}) {
    for (const std::string& metric : kMetrics) text += base::format(",{0}_{1},{0}_{1}_sd", part, metric);
  }
  return text + ",trials,reason";
}

/// Whether the header is `first`, then columns that are named after settings, and then `rest`.
bool has_only_keys_between(std::string_view header, std::string_view first, std::string_view rest) {
  if (header.size() < first.size() + rest.size() || !header.starts_with(first) || !header.ends_with(rest)) return false;
  const base::Document settings = run::Settings::from({}).resolved();
  const auto keys = base::split(header.substr(first.size(), header.size() - first.size() - rest.size()), ',');
  return std::ranges::all_of(keys, [&](std::string_view key) {
    return key.empty() || key == kBase || key.contains('.') || settings.contains(std::string(key));
  });
}

bool is_own_outline(const base::Path& file) {
  // A damaged one is still the sweep's if its trials lie beside it.
  const std::string line = io::first_line_of(file);
  return (line.contains("\"candidates\":[") && line.contains("\"averaged\":[")) ||
         std::filesystem::exists(file.parent_path() / "trials");
}

bool is_own_config(const base::Path& file) {
  if (io::has_signature(file)) return io::is_signed(file);
  // 0.2.0 signed nothing.
  return base::read_file(file).contains("\ncheckpoint:\n") && run::is_saved_config(base::load_document(file));
}

std::string leaderboard_csv(const Outline& outline, const std::vector<Standing>& standings) {
  std::string text = "rank";
  for (const std::string& key : outline.keys) text += "," + base::csv_field(key);
  text += columns_after_keys() + "\n";
  const auto number = [](double value) { return std::isnan(value) ? "" : base::format("{:.6f}", value); };
  for (const Standing& standing : standings) {
    text += std::to_string(standing.rank);
    for (const std::string& value : standing.candidate->values) text += "," + base::csv_field(value);
    text += base::format(",{},{},{}", kStatuses[static_cast<size_t>(standing.status)],
                         standing.rung ? std::to_string(*standing.rung) : "", standing.validation.trials.size());
    for (const Sample* sample : {&standing.validation, &standing.test}) {
      for (size_t m = 0; m < kMetrics.size(); ++m) {
        const auto metric = static_cast<Metric>(m);
        text += base::format(",{},{}", number(sample->mean(metric)), number(sample->deviation(metric)));
      }
    }
    // With its folder before it, a name that looks like a number stays text in a spreadsheet.
    text += base::format(",trials/{},{}\n", base::join(standing.candidate->trials, " trials/"),
                         standing.failures.empty() ? "" : base::csv_field(standing.failures[0].second.failure));
  }
  return text;
}

std::string config_of(const Standing& winner, const base::Path& folder, const Outline& outline) {
  run::require_intact(TrialFolder(folder, winner.example).path(), "config.yaml");
  base::Document config = base::load_document(TrialFolder(folder, winner.example).path() / "config.yaml");
  config.erase("out");
  if (std::ranges::count(outline.averaged, "split.fold") > 0) config.erase("split.fold");
  return io::sign("best.yaml", base::to_yaml(config));
}

std::string summary_of(const Standing& winner, const Outline& outline) {
  std::string text = base::format("best: {}\n", outline.describe(*winner.candidate));
  for (const auto& [part, sample] : {std::pair("validation", &winner.validation), {"test", &winner.test}}) {
    text += base::format("  {:<10}  accuracy {}  macro-F1 {}  AUC {}  ({} trial{})\n", part,
                         sample->text(Metric::kAccuracy), sample->text(Metric::kMacroF1), sample->text(Metric::kAuc),
                         sample->trials.size(), sample->trials.size() == 1 ? "" : "s");
  }
  for (const std::string& line : winner.protocol) text += "  " + line + "\n";
  return text;
}

}  // namespace

void require_usable_folder(const base::Path& folder, const io::OutputGuard& guard) {
  for (const char* name : {"trials", "shared", "logs", "leaderboard.csv", "best.yaml", "report.html", "config.yaml"}) {
    // In this order, because another job may be beginning the sweep, and writes the outline first.
    if (std::filesystem::exists(folder / name) && !is_sweep_folder(folder)) guard.require_unused(folder / name);
  }
  guard.require_replaceable(folder / "sweep.json", is_own_outline);
  guard.require_replaceable(folder / "best.yaml", is_own_config);
  guard.require_replaceable(folder / "report.html", run::is_own_page);
  guard.require_replaceable(folder / "leaderboard.csv", [](const base::Path& file) {
    return has_only_keys_between(io::first_line_of(file), "rank", columns_after_keys());
  });
}

bool is_report_header(std::string_view line) {
  const size_t scores = line.find(",Validation ");
  if (scores == std::string_view::npos || !line.ends_with(",Trials,Status")) return false;
  const auto rest = base::split(line.substr(scores + 1), ',');
  return std::ranges::all_of(std::span(rest).first(rest.size() - 2),
                             [](auto name) { return name.starts_with("Validation "); }) &&
         has_only_keys_between(line.substr(0, scores), "Rank", "");
}

std::string write_results(const base::Path& folder, const Outline& outline) {
  const std::vector<Standing> standings = rank_candidates(folder, outline);
  base::write_file(folder / "leaderboard.csv", leaderboard_csv(outline, standings));
  base::write_file(folder / "report.html", io::sign("report.html", page(outline, standings)));

  std::string summary;
  std::map<std::string, const TrialState*> failures;
  const Standing* best = nullptr;
  for (const Standing& standing : standings) {
    for (const auto& [name, state] : standing.failures) {
      if (failures.emplace(name, &state).second && failures.size() <= kMostFailuresShown) {
        base::note("trial {} ({}) failed: {}", name, outline.describe(*standing.candidate), state.failure);
      }
    }
    if (!standing.has_won()) continue;
    summary += summary_of(standing, outline);
    if (best == nullptr || merit(standing.validation, outline.metric) > merit(best->validation, outline.metric)) {
      best = &standing;
    }
  }
  if (best == nullptr) {
    std::filesystem::remove(folder / "best.yaml");
    if (failures.empty()) {
      throw InputError("{}: no candidate has a validation {}, so none can win", folder.string(),
                       title_of(outline.metric));
    }
    const TrialState& state = *failures.begin()->second;
    throw Error(state.status, base::format("no candidate has finished: {}", state.failure));
  }
  base::write_file(folder / "best.yaml", config_of(*best, folder, outline));
  if (!failures.empty()) summary += base::format("failed trials: {}; --retry runs them again\n", failures.size());
  return summary + base::format("results: {}\n", folder.string());
}

}  // namespace hearsay::sweep
