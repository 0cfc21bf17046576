#include "sweep/settings.h"

#include <algorithm>

#include "base/error.h"

namespace hearsay::sweep {

std::string title_of(Metric metric) {
  return metric == Metric::kMacroF1 ? "macro-F1"
         : metric == Metric::kAuc   ? "AUC"
                                    : kMetrics[static_cast<size_t>(metric)];
}

Settings Settings::from(const base::Document& document) {
  Settings settings;
  base::Schema schema;
  const auto same = [](const std::string& key) { return key; };
  schema.add("sweep.ranks", settings.ranks, {1, 1e6}, "Ranks that work on one trial");
  schema.add("sweep.samples", settings.samples, {1, 1e6}, "Draws so many candidates at random");
  schema.add("sweep.seed", settings.seed, {0, 1e15}, "Seeds those draws");
  schema.add("sweep.metric", settings.metric, kMetrics, "The validation score that ranks candidates");
  schema.add_list("sweep.over", "Keys that a candidate's score is averaged over", settings.over, same, same);
  schema.add_list("sweep.per", "More keys whose values are ranked apart", settings.per, same, same);
  schema.add("sweep.halving", settings.halving, {2, 1000}, "One candidate in so many survives each rung");
  schema.add("sweep.min_epochs", settings.min_epochs, {1, 1e5}, "Epochs of the first rung");
  schema.add("sweep.keep", settings.keep,
             {"all", "model", "embeddings", "split", "report", "tensorboard", "checkpoints"},
             "Larger files that each trial keeps");
  schema.read(document);
  if (settings.halving && settings.metric == Metric::kAuc) {
    throw InputError("{}: sweep.metric: halving compares epochs, which have no auc; choose macro_f1, accuracy or loss",
                     document.at("sweep.metric").origin);
  }
  return settings;
}

bool Settings::keeps(Keep files) const {
  return std::ranges::count(keep, files) + std::ranges::count(keep, Keep::kAll) > 0;
}

bool Settings::averages(const std::string& key) const {
  return std::ranges::count(over, key) > 0 && std::ranges::count(per, key) == 0;
}

bool Settings::separates(const std::string& key) const {
  // Otherwise the winner would be the easiest question, not the best answer.
  const bool is_question = key == "corpus" || key.starts_with("cutoff") || key.starts_with("split.");
  return std::ranges::count(per, key) > 0 || (is_question && !averages(key));
}

}  // namespace hearsay::sweep
