#include "sweep/standings.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace hearsay::sweep {
namespace {

/// The contents of one trial's folder.
struct TrialFiles {
  std::string name;
  std::optional<eval::RunResult> result;
  TrialState state;
};

std::vector<TrialFiles> read_trials(const base::Path& folder, const Candidate& candidate) {
  std::vector<TrialFiles> trials;
  trials.reserve(candidate.trials.size());
  for (const std::string& name : candidate.trials) {
    const TrialFolder trial(folder, name);
    trials.push_back({name, trial.result(), trial.state()});
  }
  return trials;
}

/// A trial that did not pause at the rung counts with its final score.
TrialScores validation_at(const std::vector<TrialFiles>& trials, std::optional<int64_t> rung) {
  TrialScores scores;
  for (const TrialFiles& trial : trials) {
    if (rung && trial.state.rungs.contains(*rung)) {
      scores.trials.push_back(trial.state.rungs.at(*rung));
    } else if (trial.result) {
      scores.trials.push_back(trial.result->validation);
    }
  }
  return scores;
}

Standing standing_of(const Candidate& candidate, const std::vector<TrialFiles>& trials) {
  Standing standing{&candidate};
  std::optional<int64_t> first_rung;
  for (const TrialFiles& trial : trials) {
    const auto& rungs = trial.state.rungs;
    if (!rungs.empty()) first_rung = std::min(first_rung.value_or(INT64_MAX), rungs.begin()->first);
    if (trial.result) {
      if (standing.example.empty())
        std::tie(standing.example, standing.protocol) = std::tie(trial.name, trial.result->protocol);
    } else if (!trial.state.failure.empty()) {
      standing.failures.emplace_back(trial.name, trial.state);
    } else if (!rungs.empty()) {
      standing.rung = std::min(standing.rung.value_or(INT64_MAX), rungs.rbegin()->first);
    } else {
      standing.status = Status::kWaiting;
    }
  }
  if (standing.rung && standing.status != Status::kWaiting) standing.status = Status::kStopped;
  if (!standing.failures.empty()) standing.status = Status::kFailed;
  standing.validation = validation_at(trials, standing.rung);
  standing.first_validation = validation_at(trials, first_rung);
  return standing;
}

void add_test_scores(Standing& winner, const std::vector<TrialFiles>& trials) {
  for (const TrialFiles& trial : trials) {
    if (!trial.result) continue;
    winner.test.trials.push_back(trial.result->test);
    for (const auto& [name, scores] : trial.result->baselines) winner.baselines[name].trials.push_back(scores.test);
  }
}

}  // namespace

metrics::Spread TrialScores::spread(const Metric& metric) const {
  return metrics::Spread::of(metrics::figures(trials, metric));
}

std::pair<double, double> merit(const TrialScores& scores, const Metric& metric) {
  const auto signed_mean = [&](const Metric& of) {
    const double mean = scores.mean(of);
    return std::isnan(mean) ? -HUGE_VAL : of == metrics::kLoss ? -mean : mean;
  };
  return {signed_mean(metric), signed_mean(metrics::kLoss)};
}

std::vector<Standing> rank_candidates(const base::Path& folder, const Outline& outline) {
  std::map<std::string, int64_t> contests;
  std::vector<Standing> standings;
  for (const Candidate& candidate : outline.candidates) {
    contests.try_emplace(candidate.contest, contests.size());
    standings.push_back(standing_of(candidate, read_trials(folder, candidate)));
  }
  // A candidate with failed trials ranks below those with none, since the seeds that did finish may flatter it.
  std::ranges::stable_sort(standings, std::greater(), [&](const Standing& one) {
    return std::tuple(-contests[one.candidate->contest], one.status, !one.validation.trials.empty(),
                      one.rung.value_or(INT64_MAX), merit(one.validation, outline.metric));
  });
  // Test scores stay hidden while the winner may still change.
  std::set<std::string> open;
  for (const Standing& standing : standings) {
    if (standing.status == Status::kWaiting) open.insert(standing.candidate->contest);
  }
  std::map<std::string, int64_t> ranked;
  for (Standing& standing : standings) {
    standing.rank = ++ranked[standing.candidate->contest];
    const bool has_ended = !open.contains(standing.candidate->contest) && !standing.rung;
    if (standing.rank > 1 || !has_ended || std::isnan(standing.validation.mean(outline.metric))) continue;
    add_test_scores(standing, read_trials(folder, *standing.candidate));
  }
  return standings;
}

// This reads only what was fixed when the rung ended, so every group and every later job keeps the same candidates.
std::vector<const Candidate*> survivors(const base::Path& folder, const std::vector<const Candidate*>& candidates,
                                        int64_t rung, const Metric& metric, int64_t factor) {
  using Entry = std::pair<std::pair<bool, std::pair<double, double>>, const Candidate*>;
  std::map<std::string, std::vector<Entry>> contests;
  for (const Candidate* candidate : candidates) {
    const auto trials = read_trials(folder, *candidate);
    if (std::ranges::none_of(trials, [&](const TrialFiles& one) { return one.state.rungs.contains(rung); })) continue;
    const TrialScores scores = validation_at(trials, rung);
    const bool is_whole = scores.trials.size() == trials.size();
    contests[candidate->contest].push_back({{is_whole, merit(scores, metric)}, candidate});
  }
  std::vector<const Candidate*> kept;
  for (auto& [contest, entries] : contests) {
    std::ranges::stable_sort(entries, std::greater(), &Entry::first);
    entries.resize((entries.size() + factor - 1) / factor);
    for (const Entry& entry : entries) kept.push_back(entry.second);
  }
  return kept;
}

}  // namespace hearsay::sweep
