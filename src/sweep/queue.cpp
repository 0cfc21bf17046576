#include "sweep/queue.h"

#include <algorithm>
#include <unordered_set>

#include "base/format.h"
#include "sweep/standings.h"

namespace hearsay::sweep {
namespace {

constexpr size_t kMostDeaths = 3;

}  // namespace

Queue::Queue(const Plan& plan, bool is_first) : plan_(plan), is_first_(is_first), rungs_(plan.rungs()) {
  // NFS would remember a folder that it once found absent, and so hide what another job then writes there.
  std::filesystem::create_directory(folder_of(0).path().parent_path());
  for (size_t trial = 0; trial < plan.trials().size(); ++trial)
    std::filesystem::create_directory(folder_of(trial).path());
  for (const Candidate& candidate : plan.outline().candidates) candidates_.push_back(&candidate);
  begin_rung();
}

void Queue::begin_rung() {
  std::unordered_set<std::string> wanted;
  std::unordered_set<std::string> contests;
  for (const Candidate* candidate : candidates_) {
    wanted.insert(candidate->trials.begin(), candidate->trials.end());
    contests.insert(candidate->contest);
  }
  // Once each contest has a single candidate, there is nothing left to compare, so its trials run to the end.
  if (contests.size() == candidates_.size()) rungs_.clear();

  // A trial that is the first to need a shared result comes early. The groups then compute different shared results at
  // once, instead of all waiting for the same one.
  std::unordered_set<std::string> stages;
  std::vector<size_t> others;
  for (size_t place = 0; place < plan_.trials().size(); ++place) {
    const Trial& trial = plan_.trials()[place];
    if (!wanted.contains(trial.name) || folder_of(place).has_reached(rung())) continue;
    const size_t known = stages.size();
    for (const auto& [stage, name] : trial.stages) stages.insert(name);
    stages.size() > known ? unseen_.push_back(place) : others.push_back(place);
  }
  unseen_.insert(unseen_.end(), others.begin(), others.end());

  total_ = std::ssize(wanted);
  const std::string task = rung() ? base::format("to epoch {}", *rung()) : "to the end";
  if (total_ > 0) base::note("{}: {} trials, of which {} are left", task, total_, unseen_.size());
  progress_.emplace(task, "trials", total_, total_ - std::ssize(unseen_));
}

void Queue::end_rung() {
  progress_.reset();
  if (rungs_.empty()) return;
  const Grid& grid = plan_.grid();
  candidates_ = survivors(grid.out, candidates_, rungs_.front(), grid.settings.metric, *grid.settings.halving);
  rungs_.erase(rungs_.begin());
  begin_rung();
}

std::optional<ClaimedTrial> Queue::next() {
  while (!is_done()) {
    progress_->reach(total_ - std::ssize(unseen_) - std::ssize(passed_over_));
    for (std::deque<size_t>* trials : {&unseen_, &passed_over_}) {
      for (size_t left = trials->size(); left > 0; --left) {
        const size_t trial = trials->front();
        trials->pop_front();
        if (auto claimed = take(trial, trials == &passed_over_)) return claimed;
      }
    }
    if (!passed_over_.empty()) break;
    end_rung();
  }
  return std::nullopt;
}

std::optional<ClaimedTrial> Queue::take(size_t trial, bool is_second_look) {
  const TrialFolder folder = folder_of(trial);
  if (folder.has_reached(rung())) return std::nullopt;
  auto claim = checkpoint::Claim::attempt(folder.path());
  if (claim) {
    // Its holder may have finished since the first look.
    if (folder.has_reached(rung())) return std::nullopt;
    TrialState state = folder.state();
    if (!claim->predecessor().empty()) {
      state.deaths.push_back(claim->predecessor());
      if (state.deaths.size() >= kMostDeaths) {
        state.failure = base::format("its job died {} times while it was running", state.deaths.size());
        state.status = 1;
      }
      folder.write(state);
      if (!state.failure.empty()) return std::nullopt;
    }
    // A trial's last attempt is left to the job's first group if possible. Trials that died in the same job then run
    // one at a time, so the one that kills its job does not make the others fail too.
    if (state.deaths.size() + 1 < kMostDeaths || is_first_ || is_second_look)
      return ClaimedTrial{trial, std::move(claim)};
  }
  passed_over_.push_back(trial);
  return std::nullopt;
}

}  // namespace hearsay::sweep
