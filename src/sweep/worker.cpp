#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>

#include "base/error.h"
#include "base/format.h"
#include "base/gpu.h"
#include "base/progress.h"
#include "base/system.h"
#include "base/text.h"
#include "checkpoint/manager.h"
#include "run/run.h"
#include "sweep/queue.h"
#include "sweep/sweep.h"

namespace hearsay::sweep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void stop() {
  throw Error(checkpoint::kStoppedStatus, "stopped by a signal; the same command resumes the sweep");
}

/// What the whole job found before it was divided, since one group does not know of the others on its host or its GPU.
struct Allowance {
  int threads;
  bool has_gpu;
  int64_t memory;
};

/// A group of ranks that runs one trial at a time. Its first rank claims the trials, and writes their state.
class Worker {
 public:
  Worker(const Plan& plan, dist::Group group, int number, Allowance allowance, const base::Path& job, base::Path halt)
      : plan_(plan), group_(std::move(group)), allowance_(allowance), halt_(std::move(halt)) {
    if (group_.rank() != 0) return;
    journal_.emplace(base::format("{}-group-{}.log", job.string(), number));
    queue_.emplace(plan, number == 0);
  }

  /// Returns false if it stopped early because another group of the job has failed or been stopped.
  bool work() {
    constexpr int64_t kWait = -3;
    constexpr int64_t kHalt = -2;
    constexpr int64_t kDone = -1;
    for (base::Stopwatch idle;;) {
      if (group_.any(checkpoint::stop_requested())) stop();
      std::optional<ClaimedTrial> claimed;
      int64_t order = queue_ && base::is_listed(halt_) ? kHalt : kWait;
      if (queue_ && order != kHalt) {
        claimed = queue_->next();
        order = claimed ? static_cast<int64_t>(claimed->trial) : queue_->is_done() ? kDone : kWait;
      }
      order = group_.max(order);
      if (order == kHalt || order == kDone) return order == kDone;
      if (order == kWait) {
        checkpoint::rest(idle);
        continue;
      }
      const auto attempt = [&] { run_trial(plan_.trials()[order], claimed ? claimed->claim.get() : nullptr); };
      journal_ ? journal_->record(attempt) : attempt();
      idle = {};
    }
  }

 private:
  void run_trial(const Trial& trial, const checkpoint::Claim* claim) const {
    const base::Stopwatch clock;
    const TrialFolder folder(plan_.grid().out, trial.name);
    run::Settings settings;
    run::Trial context{.shared = base::Path(plan_.grid().out) / "shared", .claim = claim};
    if (const int64_t rung = group_.max(queue_ ? queue_->rung().value_or(0) : 0); rung > 0) context.pause_after = rung;
    if (trial.refusal.empty()) {
      settings = plan_.settings_of(trial);
      settings.out = folder.path();
      settings.dist.threads = settings.dist.threads.value_or(allowance_.threads);
      // A trial must not move to the CPU because the GPU has failed since the job began.
      if (allowance_.has_gpu && settings.dist.device == dist::DeviceChoice::kAuto)
        settings.dist.device = dist::DeviceChoice::kCuda;
      if (allowance_.has_gpu == (settings.dist.device == dist::DeviceChoice::kCuda))
        context.memory_budget = allowance_.memory;
      context.inputs = plan_.inputs_of(settings);
    }

    base::note("trial {} begins: {}", trial.name, describe(trial.point));
    std::optional<train::Epoch> paused;
    std::optional<Error> failure;
    try {
      group_.together([&] {
        if (!trial.refusal.empty()) throw InputError("{}", trial.refusal);
        paused = run::train_trial(settings, context, group_);
      });
    } catch (const Error& error) {
      if (error.status() == checkpoint::kStoppedStatus) stop();
      failure = error;
    }
    // After a device error every call to the GPU fails. That ends this job, and leaves the trial to another.
    if (failure && allowance_.has_gpu) group_.together(base::gpu::synchronise);
    // A job that was frozen may find that another has taken the trial over.
    if (claim == nullptr || !claim->is_held()) return;
    if (failure || paused) {
      TrialState state = folder.state();
      if (failure) {
        state.failure = failure->what();
        state.status = failure->status();
      } else {
        state.rungs[*context.pause_after] = {.accuracy = paused->validation_accuracy,
                                             .macro_f1 = paused->validation_macro_f1,
                                             .auc = NAN,
                                             .loss = paused->validation_loss};
      }
      folder.write(state);
    } else {
      folder.remove_resume_files(plan_.grid().settings);
    }
    base::note("trial {} {} after {:.3f} s{}", trial.name,
               failure  ? "failed"
               : paused ? "paused"
                        : "finished",
               clock.seconds(), failure ? base::format(": {}", failure->what()) : "");
  }

  const Plan& plan_;
  dist::Group group_;
  Allowance allowance_;
  base::Path halt_;
  std::optional<base::Journal> journal_;
  std::optional<Queue> queue_;
};

}  // namespace

void work_through(const Plan& plan, const dist::Group& world) {
  const Trial& first = *std::ranges::find_if(plan.trials(), &std::string::empty, &Trial::refusal);
  const auto resources = dist::Resources::acquire(plan.settings_of(first).dist, world);
  const Allowance allowance{resources.threads, resources.device.is_cuda(), resources.free_memory()};
  const auto size = static_cast<int>(std::min<int64_t>(plan.grid().settings.ranks, world.size()));
  base::note("groups: {} of {}{}", world.size() / size, base::counted(size, "rank", "ranks"),
             world.size() % size > 0 ? base::format(", and one of {}", world.size() % size) : "");
  const dist::Group group = world.split(world.rank() / size);
  const base::Path job = base::Path(plan.grid().out) / "logs" / world.from_first([] {
    return base::format("{}-{}-{}", std::time(nullptr), base::host_name(), ::getpid());
  });
  // Groups do not talk to each other while they work, so one that must end leaves this file for the others.
  const base::Path halt = job.string() + ".halt";
  const auto wait_for_their_trials = [&] { world.set_time_limit(base::Duration::max()); };
  try {
    world.together([&] {
      try {
        group.together([&] {
          if (!Worker(plan, group, world.rank() / size, allowance, job, halt).work()) wait_for_their_trials();
        });
      } catch (const Error&) {
        const std::ofstream mark(halt);
        wait_for_their_trials();
        throw;
      }
    });
  } catch (const Error&) {
    std::error_code ignored;
    fs::remove(halt, ignored);
    throw;
  }
}

}  // namespace hearsay::sweep
