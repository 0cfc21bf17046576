#include "sweep/sweep.h"

#include <algorithm>

#include "base/format.h"
#include "base/process_hooks.h"
#include "base/progress.h"
#include "sweep/results.h"
#include "sweep/trial_folder.h"

namespace hearsay::sweep {
namespace {

std::string describe_plan(const Plan& plan) {
  std::string text = base::format("trials: {}; candidates: {}", plan.trials().size(), plan.outline().candidates.size());
  if (plan.repeats() > 0) text += base::format("; combinations that are the same run as another: {}", plan.repeats());
  const auto is_refused = [](const Trial& trial) { return !trial.refusal.empty(); };
  const auto first = std::ranges::find_if(plan.trials(), is_refused);
  if (first == plan.trials().end()) return text;
  return text + base::format("\ntrials that cannot begin: {}. {}", std::ranges::count_if(plan.trials(), is_refused),
                             first->refusal);
}

/// Calls `change` on the folder of each trial that is `chosen`, unless another job is at work on it.
template <class Chosen, class Change>
void change_trials(const Plan& plan, Chosen chosen, Change change) {
  for (const Trial& trial : plan.trials()) {
    const TrialFolder folder(plan.grid().out, trial.name);
    if (!chosen(folder)) continue;
    if (const auto claim = checkpoint::Claim::attempt(folder.path())) change(folder);
  }
}

}  // namespace

std::string run_grid(const Grid& grid, bool retry, bool force, const dist::Group& world) {
  base::process_hooks.before_resumable_work();
  const Plan plan(grid, world);
  base::note("{}", describe_plan(plan));
  std::vector<base::Path> inputs = plan.input_files();
  inputs.emplace_back(grid.name);
  const io::OutputGuard guard("sweep", std::move(inputs), force);
  if (world.rank() == 0) {
    require_usable_folder(grid.out, guard);
    plan.outline().write(grid.out);
  }
  if (world.rank() == 0 && retry) {
    change_trials(
        plan, [](const TrialFolder& folder) { return !folder.state().failure.empty(); },
        [](const TrialFolder& folder) { folder.write({.rungs = folder.state().rungs}); });
  }
  work_through(plan, world);

  world.set_time_limit(base::Duration::max());
  if (world.rank() != 0) return "";
  // The trials that halving has stopped still have checkpoints to remove. A failed trial keeps its own, for a retry.
  change_trials(
      plan,
      [&](const TrialFolder& folder) {
        return !folder.resume_files(grid.settings).empty() && folder.state().failure.empty();
      },
      [&](const TrialFolder& folder) { folder.remove_resume_files(grid.settings); });
  // Check again, since files may have appeared in the days that a sweep can take.
  require_usable_folder(grid.out, guard);
  return write_results(grid.out, plan.outline());
}

std::string list_trials(const Grid& grid, const dist::Group& world) {
  const Plan plan(grid, world);
  if (world.rank() != 0) return "";
  // Each shared result is given a small number, which is easier to compare than its hash.
  std::map<std::string, std::map<std::string, size_t>> numbers;
  std::string text;
  for (const Trial& trial : plan.trials()) {
    std::vector<std::string> uses;
    for (const auto& [stage, name] : trial.stages) {
      auto& [kind, known] = *numbers.try_emplace(name.substr(0, name.find('-'))).first;
      uses.push_back(base::format("{} {}", kind, known.try_emplace(name, known.size() + 1).first->second));
    }
    const TrialFolder folder(grid.out, trial.name);
    const TrialState state = folder.state();
    const char* status = folder.is_finished()                               ? "finished"
                         : !trial.refusal.empty() || !state.failure.empty() ? "failed"
                         : !state.rungs.empty()                             ? "paused"
                                                                            : "new";
    text += base::format("{}  {:<8}  {}  ({})\n", trial.name, status, describe(trial.point),
                         trial.refusal.empty() ? base::join(uses, ", ") : trial.refusal);
  }
  std::vector<std::string> counts;
  counts.reserve(numbers.size());
  for (const auto& [kind, known] : numbers) counts.push_back(base::format("{} {}", kind, known.size()));
  text += base::format("{}\nshared results: {}\n", describe_plan(plan), base::join(counts, ", "));
  if (const auto rungs = plan.rungs(); !rungs.empty()) {
    text += base::format("halving keeps one candidate in {} after epochs {}\n", *grid.settings.halving,
                         base::join(rungs, ", "));
  }
  return text;
}

}  // namespace hearsay::sweep
