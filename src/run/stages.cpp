#include "run/stages.h"

#include <algorithm>

#include "base/built_in.h"
#include "base/format.h"

namespace hearsay::run {

using base::Stage;

Fingerprints::Fingerprints(const Settings& settings, const Inputs& inputs) {
  std::string whole;
  std::map<Stage, std::string> texts{{Stage::kBaselines, ""}};
  for (const Stage stage : settings.model.recipe->stages(settings.model)) texts[stage];
  for (const auto& [key, setting] : settings.described()) {
    if (setting.is_incidental && !inputs.contains(key)) continue;
    std::string line = key;
    for (const std::string& item : setting.is_file ? std::span(&inputs.at(key), 1) : std::span(setting.entry.items))
      line += base::format(" {}:{}", item.size(), item);
    whole += line += '\n';
    for (auto& [stage, text] : texts) text += std::ranges::contains(setting.stages, stage) ? line : "";
  }
  run = base::format("{:016x}", base::hash(whole));
  // Another build may compute a stage differently.
  for (const auto& [stage, text] : texts) {
    stages[stage] = base::format("{}-{:016x}", base::kStageNames[static_cast<size_t>(stage)],
                                 base::hash(base::version() + base::commit() + text));
  }
}

checkpoint::Shared share_stages(const base::Path& folder, const Settings& settings, const Inputs& inputs,
                                const dist::Resources& resources) {
  std::map<Stage, base::Path> folders;
  for (const auto& [stage, name] : Fingerprints(settings, inputs).stages) folders[stage] = folder / name;
  // On one thread a run repeats bit for bit, and the bits of its embedding depend on the number of ranks.
  if (folders.contains(Stage::kEmbedding) && resources.group.max(resources.threads) == 1 && resources.device.is_cpu()) {
    folders[Stage::kEmbedding] += base::format("-on-{}", resources.group.size());
  }
  return {std::move(folders), resources.group};
}

}  // namespace hearsay::run
