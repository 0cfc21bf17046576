#include "eval/baselines.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "eval/familiarity.h"
#include "eval/predict.h"
#include "models/linear/linear.h"

namespace hearsay::eval {
namespace {

using corpus::Row;
using corpus::Time;
using Counts = std::vector<double>;

void add_shares(metrics::Probabilities& answers, const Counts& counts) {
  const double total = std::reduce(counts.begin(), counts.end());
  for (const double count : counts) answers.values.push_back(count / total);
}

Counts count_classes(const split::Split& split) {
  Counts counts(split.learnable);
  for (const Row story : split.rows(corpus::Part::kTrain)) ++counts[split.labels[story]];
  return counts;
}

/// The classes' shares of the training stories.
metrics::Probabilities largest_class(const split::Split& split, int64_t stories) {
  const Counts counts = count_classes(split);
  metrics::Probabilities answers{.classes = split.learnable};
  while (stories-- > 0) add_shares(answers, counts);
  return answers;
}

/// The classes' shares of the training stories at the nearest moment, the earlier of two. A story with no time takes
/// their shares of all.
metrics::Probabilities nearest_in_time(const split::Split& split, const std::vector<Time>& times,
                                       std::span<const Row> stories) {
  std::map<Time, Counts> moments;
  for (const Row story : split.rows(corpus::Part::kTrain)) {
    if (times[story] == corpus::kNoTime) continue;
    ++moments.try_emplace(times[story], split.learnable).first->second[split.labels[story]];
  }
  const Counts overall = count_classes(split);
  const auto counts_near = [&](Time time) -> const Counts& {
    if (time == corpus::kNoTime || moments.empty()) return overall;
    const auto after = moments.lower_bound(time);
    if (after == moments.begin()) return after->second;
    const auto before = std::prev(after);
    return (after == moments.end() || time - before->first <= after->first - time ? before : after)->second;
  };
  metrics::Probabilities answers{.classes = split.learnable};
  for (const Row story : stories) add_shares(answers, counts_near(times[story]));
  return answers;
}

}  // namespace

Baselines Baselines::fit(const models::Task& task, std::span<const Row> stories) {
  Baselines baselines;
  baselines.answers["largest_class"] = largest_class(task.split, std::ssize(stories));
  const std::vector<Time> times = task.corpus.origins();
  if (std::ranges::count(times, corpus::kNoTime) < std::ssize(times)) {
    baselines.answers["nearest_in_time"] = nearest_in_time(task.split, times, stories);
  }
  const auto linear = models::linear::make(task);
  linear->fit([] {});
  baselines.answers["linear"] = predict(*linear, task, stories);
  Familiarity::fit(task).shrink(task.corpus, stories, baselines.answers["linear"]);
  return baselines;
}

checkpoint::StateDict Baselines::state_dict() const {
  checkpoint::StateDict state{{"baselines", answers | std::views::keys | std::ranges::to<std::vector>()}};
  for (const auto& [name, answer] : answers) state.add(probabilities_state(answer), name + "/");
  return state;
}

void Baselines::load_state_dict(const checkpoint::StateDict& state) {
  for (const std::string& name : state.get<checkpoint::StateDict::Texts>("baselines"))
    answers[name] = load_probabilities(state.under(name + "/"));
}

checkpoint::StateDict probabilities_state(const metrics::Probabilities& probabilities) {
  return {{"classes", probabilities.classes}, {"probabilities", probabilities.values}};
}

metrics::Probabilities load_probabilities(const checkpoint::StateDict& state) {
  return {state.get<int64_t>("classes"), state.get<checkpoint::StateDict::Reals>("probabilities")};
}

}  // namespace hearsay::eval
