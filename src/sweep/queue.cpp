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
  // With no rivals left, there is nothing to pause for.
  if (contests.size() == candidates_.size()) rungs_.clear();

  // The first trial to need a shared result goes ahead, so that groups make different ones instead of waiting.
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

std::optional<Turn> Queue::next() {
  while (!is_done()) {
    progress_->reach(total_ - std::ssize(unseen_) - std::ssize(passed_over_));
    for (std::deque<size_t>* trials : {&unseen_, &passed_over_}) {
      for (size_t left = trials->size(); left > 0; --left) {
        const size_t trial = trials->front();
        trials->pop_front();
        if (auto turn = take(trial, trials == &passed_over_)) return turn;
      }
    }
    if (!passed_over_.empty()) break;
    end_rung();
  }
  return std::nullopt;
}

std::optional<Turn> Queue::take(size_t trial, bool is_second_look) {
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
    // Trials that died together are kept apart on their last chance, so that one does not take the others with it.
    if (state.deaths.size() + 1 < kMostDeaths || is_first_ || is_second_look) return Turn{trial, std::move(claim)};
  }
  passed_over_.push_back(trial);
  return std::nullopt;
}

}  // namespace hearsay::sweep
