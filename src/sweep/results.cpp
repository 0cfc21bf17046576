#include "sweep/results.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"
#include "base/text.h"
#include "io/csv_writer.h"
#include "report/summary.h"
#include "run/folder/folder.h"
#include "run/upgrade.h"
#include "sweep/grid.h"

namespace hearsay::sweep {
namespace {

constexpr size_t kMostFailuresShown = 10;

std::vector<std::string> columns_after_keys() {
  std::vector<std::string> names{"status", "stopped_after", "count"};
  for (const char* part : {"validation", "test"}) {
    for (const Metric& metric : kRankingMetrics)
      names.insert(names.end(), {base::format("{}_{}", part, metric.key), base::format("{}_{}_sd", part, metric.key)});
  }
  names.insert(names.end(), {"trials", "reason"});
  return names;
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
  // Even a damaged sweep.json is recognised by the trials/ beside it.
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
  const auto number = [](double value) { return std::isnan(value) ? "" : base::format("{:.6f}", value); };
  io::CsvWriter csv;
  csv.end_row("rank", outline.keys, columns_after_keys());
  for (const Standing& standing : standings) {
    csv.add(standing.rank, standing.candidate->values, kStatuses[static_cast<size_t>(standing.status)],
            standing.rung ? std::to_string(*standing.rung) : "", standing.validation.trials.size());
    for (const TrialScores* scores : {&standing.validation, &standing.test}) {
      for (const Metric& metric : kRankingMetrics)
        csv.add(number(scores->mean(metric)), number(scores->spread(metric).deviation));
    }
    // The prefix stops a spreadsheet from taking a trial's hexadecimal name for a number.
    csv.end_row("trials/" + base::join(standing.candidate->trials, " trials/"),
                standing.failures.empty() ? "" : standing.failures[0].second.failure);
  }
  return csv.finish();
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
  for (const auto& [part, scores] : {std::pair("validation", &winner.validation), {"test", &winner.test}}) {
    const auto figure = [&](const Metric& metric) { return report::Cell::spread(scores->spread(metric)).text; };
    text += base::format("  {:<10}  accuracy {}  macro-F1 {}  AUC {}  ({})\n", part, figure(metrics::kAccuracy),
                         figure(metrics::kMacroF1), figure(metrics::kAuc),
                         base::counted(std::ssize(scores->trials), "trial", "trials"));
  }
  for (const std::string& line : report::protocol_lines(winner.protocol)) text += "  " + line + "\n";
  return text;
}

}  // namespace

void require_usable_folder(const base::Path& folder, const io::OutputGuard& guard) {
  for (const char* name : {"trials", "shared", "logs", "leaderboard.csv", "best.yaml", "report.html", "config.yaml"}) {
    // Look for sweep.json last: another job may be starting this sweep, and it writes that file before any other.
    if (std::filesystem::exists(folder / name) && !is_sweep_folder(folder)) guard.require_unused(folder / name);
  }
  guard.require_replaceable(folder / "sweep.json", is_own_outline);
  guard.require_replaceable(folder / "best.yaml", is_own_config);
  guard.require_replaceable(folder / "report.html", run::is_own_page);
  guard.require_replaceable(folder / "leaderboard.csv", [](const base::Path& file) {
    return has_only_keys_between(io::first_line_of(file), "rank", "," + base::join(columns_after_keys(), ","));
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
      throw InputError("{}: no candidate has a validation {}, so none can win", folder.string(), outline.metric.name);
    }
    const TrialState& state = *failures.begin()->second;
    throw Error(state.status, base::format("no candidate has finished: {}", state.failure));
  }
  base::write_file(folder / "best.yaml", config_of(*best, folder, outline));
  if (!failures.empty()) summary += base::format("failed trials: {}; --retry runs them again\n", failures.size());
  return summary + base::format("results: {}\n", folder.string());
}

}  // namespace hearsay::sweep
