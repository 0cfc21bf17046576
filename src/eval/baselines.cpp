#include "eval/baselines.h"

namespace hearsay::eval {
namespace {

/// The classes' shares of the training stories.
metrics::Probabilities largest_class(const split::Split& split, int64_t stories) {
  const auto training = split.rows(corpus::Part::kTrain);
  std::vector<double> shares(split.learnable);
  for (const corpus::Row story : training) ++shares[split.labels[story]];
  for (double& share : shares) share /= static_cast<double>(training.size());
  metrics::Probabilities answers{.classes = split.learnable};
  while (stories-- > 0) answers.values.insert(answers.values.end(), shares.begin(), shares.end());
  return answers;
}

}  // namespace

Baselines Baselines::fit(const models::Task& task, std::span<const corpus::Row> stories) {
  return {{{"largest_class", largest_class(task.split, std::ssize(stories))}}};
}

void Baselines::persist(checkpoint::Archive& archive) {
  std::vector<std::string> names;
  for (const auto& [name, answer] : answers) names.push_back(name);
  archive.texts("baselines", names);
  for (const std::string& name : names) {
    archive.number(name + "/classes", answers[name].classes);
    archive.reals(name + "/probabilities", answers[name].values);
  }
}

}  // namespace hearsay::eval
