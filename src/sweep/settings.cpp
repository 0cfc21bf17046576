#include "sweep/settings.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"

namespace hearsay::sweep {

Metric ranking_metric(const std::string& key) {
  const auto keys = kRankingMetrics | std::views::transform(&Metric::key) | std::ranges::to<std::vector<std::string>>();
  return kRankingMetrics[base::Schema::choose(key, keys)];
}

Settings Settings::from(const base::Document& document) {
  Settings settings;
  base::Schema schema;
  const auto same = [](const std::string& key) { return key; };
  schema.add("sweep.ranks", settings.ranks, {1, 1e6}, "Ranks that work on one trial");
  schema.add("sweep.samples", settings.samples, {1, 1e6}, "Draws so many candidates at random");
  schema.add("sweep.seed", settings.seed, {0, 1e15}, "Seeds those draws");
  schema.add_scalar(
      "sweep.metric", "The validation score that ranks candidates",
      [&](const std::string& key) { settings.metric = ranking_metric(key); }, [&] { return settings.metric.key; });
  schema.add_list("sweep.over", "Keys that a candidate's score is averaged over", settings.over, same, same);
  schema.add_list("sweep.per", "More keys whose values are ranked apart", settings.per, same, same);
  schema.add("sweep.halving", settings.halving, {2, 1000}, "One candidate in so many survives each rung");
  schema.add("sweep.min_epochs", settings.min_epochs, {1, 1e5}, "Epochs of the first rung");
  schema.add("sweep.keep", settings.keep,
             {"all", "model", "embeddings", "split", "report", "tensorboard", "checkpoints"},
             "Larger files that each trial keeps");
  schema.read(document);
  if (settings.halving && settings.metric == metrics::kAuc) {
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
  // These keys change the task. Ranking their values together would pick the easiest task, not the best settings.
  const bool changes_task = key == "corpus" || key.starts_with("cutoff") || key.starts_with("split.");
  return std::ranges::count(per, key) > 0 || (changes_task && !averages(key));
}

}  // namespace hearsay::sweep
