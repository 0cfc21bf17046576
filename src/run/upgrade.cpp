#include "run/upgrade.h"

#include <algorithm>
#include <array>

#include "base/progress.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<const char*, const char*>, 3> kAddedKeys{
    {{"split.groups", "duplicates"}, models::kAddedKey, {"train.drop_evidence", "0"}}};
constexpr std::array<std::pair<const char*, const char*>, 2> kEmbeddingKeys{
    {{"embed.init", "random"}, {"graph.tie_users", "false"}}};
constexpr std::array kChangedDefaults{
    "split.kind", "split.folds", "split.test", "embed.epochs", "embed.shared_negatives", "embed.lr"};

bool has_value(const base::Document& document, const std::string& key, const std::string& value) {
  return document.contains(key) && document.at(key).items == std::vector{value};
}

}  // namespace

// Nobody writes both by hand, as they exclude each other.
bool is_saved_config(const base::Document& document) {
  return document.contains("split.at") && document.contains("split.file");
}

base::Document upgraded(base::Document document) {
  if (!is_saved_config(document)) return document;
  for (const auto& [key, value] : kEmbeddingKeys) document.try_emplace(key, base::Entry{.items = {value}});
  if (document.contains("split.groups")) return document;
  for (const auto& [key, value] : kAddedKeys) document.try_emplace(key, base::Entry{.items = {value}});
  if (has_value(document, "split.kind", "time") && document["split.kind"].origin != "command line")
    document["split.kind"].items = {"time_by_class"};
  return document;
}

Settings continuing_older_run(const Settings& settings) {
  const base::Path folder = settings.out;
  // A run that takes another's splits has that one's settings already.
  if (settings.force || !settings.splits_from.empty() || !fs::exists(folder / "inputs.json") ||
      !fs::exists(folder / "config.yaml") || fs::exists(folder / "metrics.json"))
    return settings;
  const base::Document stored = upgraded(base::load_document(folder / "config.yaml"));
  if (!has_value(stored, "split.groups", "duplicates") || !has_value(stored, models::kKindKey, settings.model.kind))
    return settings;

  base::Document document = settings.document;
  const auto restore = [&](const std::string& key) {
    const bool is_default = !document.contains(key) || document[key].origin.starts_with("preset ");
    if (is_default && stored.contains(key)) document[key] = stored.at(key);
  };
  std::ranges::for_each(kChangedDefaults, restore);
  std::ranges::for_each(models::kChangedDefaults, restore);
  for (const auto& [key, value] : kAddedKeys) restore(key);
  for (const auto& [key, value] : kEmbeddingKeys) restore(key);
  if (has_value(document, "split.kind", "time") && has_value(stored, "split.kind", "time_by_class"))
    document["split.kind"] = stored.at("split.kind");
  Settings continued = Settings::from(document);
  continued.out = settings.out;
  continued.outputs = settings.outputs;
  continued.config = settings.config;
  const auto values = [](const Settings& of) { return base::to_yaml(of.resolved()); };
  if (values(continued) == values(settings)) return settings;
  base::note("{}: was begun under the defaults of 0.2.0, and keeps them", settings.out);
  return continued;
}

}  // namespace hearsay::run
