#include "sweep/standings.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/format.h"
#include "metrics/bootstrap.h"

namespace hearsay::sweep {
namespace {

/// All that one trial's folder tells.
struct Account {
  Account(const base::Path& sweep, const std::string& trial)
      : name(trial), result(TrialFolder(sweep, trial).result()), state(TrialFolder(sweep, trial).state()) {}

  std::string name;
  std::optional<TrialResult> result;
  TrialState state;
};

std::vector<Account> accounts_of(const base::Path& folder, const Candidate& candidate) {
  std::vector<Account> accounts;
  accounts.reserve(candidate.trials.size());
  for (const std::string& trial : candidate.trials) accounts.emplace_back(folder, trial);
  return accounts;
}

/// A trial that did not pause at the rung counts with its final score.
Sample validation_at(const std::vector<Account>& accounts, std::optional<int64_t> rung) {
  Sample sample;
  for (const Account& account : accounts) {
    if (rung && account.state.rungs.contains(*rung)) {
      sample.trials.push_back(account.state.rungs.at(*rung));
    } else if (account.result) {
      sample.trials.push_back(account.result->validation);
    }
  }
  return sample;
}

Standing stand(const Candidate& candidate, const std::vector<Account>& accounts) {
  Standing standing{&candidate};
  std::optional<int64_t> first_rung;
  for (const Account& account : accounts) {
    const auto& rungs = account.state.rungs;
    if (!rungs.empty()) first_rung = std::min(first_rung.value_or(INT64_MAX), rungs.begin()->first);
    if (account.result) {
      if (standing.example.empty())
        std::tie(standing.example, standing.protocol) = std::tie(account.name, account.result->protocol);
    } else if (!account.state.failure.empty()) {
      standing.failures.emplace_back(account.name, account.state);
    } else if (!rungs.empty()) {
      standing.rung = std::min(standing.rung.value_or(INT64_MAX), rungs.rbegin()->first);
    } else {
      standing.status = Status::kWaiting;
    }
  }
  if (standing.rung && standing.status != Status::kWaiting) standing.status = Status::kStopped;
  if (!standing.failures.empty()) standing.status = Status::kFailed;
  standing.validation = validation_at(accounts, standing.rung);
  standing.first_validation = validation_at(accounts, first_rung);
  return standing;
}

void crown(Standing& winner, const std::vector<Account>& accounts) {
  for (const Account& account : accounts) {
    if (!account.result) continue;
    winner.test.trials.push_back(account.result->test);
    for (const auto& [name, scores] : account.result->baselines) winner.baselines[name].trials.push_back(scores);
  }
}

metrics::Spread spread_of(const Sample& sample, Metric metric) {
  if (sample.trials.empty()) return {NAN, NAN};
  std::vector<double> values;
  values.reserve(sample.trials.size());
  for (const Scores& scores : sample.trials) values.push_back(scores[static_cast<size_t>(metric)]);
  return metrics::Spread::of(values);
}

}  // namespace

double Sample::mean(Metric metric) const { return spread_of(*this, metric).mean; }

double Sample::deviation(Metric metric) const { return spread_of(*this, metric).deviation; }

std::string Sample::text(Metric metric) const {
  if (std::isnan(mean(metric))) return "n/a";
  return base::format("{:.3f}{}", mean(metric), trials.size() > 1 ? base::format(" ± {:.3f}", deviation(metric)) : "");
}

std::pair<double, double> merit(const Sample& sample, Metric metric) {
  const auto signed_mean = [&](Metric of) {
    const double mean = sample.mean(of);
    return std::isnan(mean) ? -HUGE_VAL : of == Metric::kLoss ? -mean : mean;
  };
  return {signed_mean(metric), signed_mean(Metric::kLoss)};
}

std::vector<Standing> rank_candidates(const base::Path& folder, const Outline& outline) {
  std::map<std::string, int64_t> contests;
  std::vector<Standing> standings;
  for (const Candidate& candidate : outline.candidates) {
    contests.try_emplace(candidate.contest, contests.size());
    standings.push_back(stand(candidate, accounts_of(folder, candidate)));
  }
  // The seeds that a candidate did not fail on are a flattering sample, so it ranks below those that never failed.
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
    crown(standing, accounts_of(folder, *standing.candidate));
  }
  return standings;
}

// It reads only what was fixed when the rung ended, so groups and jobs that come to it later choose the same.
std::vector<const Candidate*> survivors(const base::Path& folder, const std::vector<const Candidate*>& candidates,
                                        int64_t rung, Metric metric, int64_t factor) {
  using Entry = std::pair<std::pair<bool, std::pair<double, double>>, const Candidate*>;
  std::map<std::string, std::vector<Entry>> contests;
  for (const Candidate* candidate : candidates) {
    const auto accounts = accounts_of(folder, *candidate);
    if (std::ranges::none_of(accounts, [&](const Account& one) { return one.state.rungs.contains(rung); })) continue;
    const Sample sample = validation_at(accounts, rung);
    const bool is_whole = sample.trials.size() == accounts.size();
    contests[candidate->contest].push_back({{is_whole, merit(sample, metric)}, candidate});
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
