#include "run/stages.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <span>

#include "base/built_in.h"
#include "base/format.h"
#include "base/text.h"

namespace hearsay::run {
namespace {

using checkpoint::Stage;

/// A stage depends on every setting and input file but those listed, so a new key costs time until it is listed, and
/// never gives a stale result. A word that ends in a dot stands for a section.
struct Rule {
  Rule() = default;
  Rule(Stage of, std::string_view called, std::initializer_list<std::string_view> lists) : stage(of), name(called) {
    for (const std::string_view list : lists) std::ranges::copy(base::words(list), std::back_inserter(irrelevant));
  }

  bool depends_on(std::string_view key) const {
    if (stage == Stage::kRecords && key == "train.drop_evidence") return true;
    return std::ranges::none_of(
        irrelevant, [&](std::string_view word) { return word.ends_with('.') ? key.starts_with(word) : key == word; });
  }

  Stage stage{};
  std::string_view name;
  std::vector<std::string_view> irrelevant;
};

// A network's keys, by what they shape: its layers, the words that it reads, and what else it reads.
constexpr std::string_view kLayers =
    "model.thin_stories model.dropout model.word_dimensions model.windows model.filters model.reply_heads "
    "model.reply_head_width "
    "model.gate_bias model.node_dimensions model.graph_heads model.graph_head_width model.graph_width "
    "model.graph_slope model.graph_dropout model.edge_dropout model.hidden model.lstm_units model.graph_layers "
    "model.heads model.key_width model.value_width model.branch_width model.statistics_width";
constexpr std::string_view kWords = "text. model.max_tokens model.replies model.max_replies";
constexpr std::string_view kFeatures =
    "model.max_spreaders model.max_sharers model.max_reposters model.max_tags model.max_publishers model.min_stories "
    "model.shrinkage";

const std::array<Rule, 4> kRules{
    {{Stage::kVocabulary, "vocabulary", {"seed train. embed. graph.", kLayers, kFeatures}},
     {Stage::kRecords, "records", {"seed train. embed.", kLayers}},
     {Stage::kEmbedding, "embedding", {"train. embed.coupling", kLayers, kWords, kFeatures}},
     {Stage::kBaselines, "baselines", {"seed train. embed. graph. text. model."}}}};

bool has_stage(const base::Document& resolved, Stage stage) {
  const std::string& kind = resolved.at("model.kind").items[0];
  if (stage == Stage::kEmbedding) return kind == "mglan" && resolved.at("embed.coupling").items[0] != "alternate";
  return stage == Stage::kBaselines || (kind != "linear" && kind != "best");
}

std::string digest(const base::Document& resolved, const Inputs& inputs, const Rule& rule, std::string text = "") {
  for (const auto& [key, entry] : resolved) {
    if (!rule.depends_on(key) || (is_incidental(key) && !inputs.contains(key))) continue;
    text += key;
    const auto input = inputs.find(key);
    for (const std::string& item : input != inputs.end() ? std::span(&input->second, 1) : std::span(entry.items)) {
      text += base::format(" {}:{}", item.size(), item);
    }
    text += '\n';
  }
  return base::format("{:016x}", base::hash(text));
}

}  // namespace

std::string fingerprint(const base::Document& resolved, const Inputs& inputs) { return digest(resolved, inputs, {}); }

std::map<Stage, std::string> name_stages(const base::Document& resolved, const Inputs& inputs) {
  std::map<Stage, std::string> names;
  for (const Rule& rule : kRules) {
    if (!has_stage(resolved, rule.stage)) continue;
    // Another build may compute a stage differently.
    names[rule.stage] =
        base::format("{}-{}", rule.name, digest(resolved, inputs, rule, base::version() + base::commit()));
  }
  return names;
}

checkpoint::Shared share_stages(const base::Path& folder, const Settings& settings, const Inputs& inputs,
                                const dist::Resources& resources) {
  std::map<Stage, base::Path> folders;
  for (const auto& [stage, name] : name_stages(settings.resolved(), inputs)) folders[stage] = folder / name;
  // An embedding on one thread must be the very one that a run alone would make, and that depends on the ranks.
  if (folders.contains(Stage::kEmbedding) && resources.group.max(resources.threads) == 1 && resources.device.is_cpu()) {
    folders[Stage::kEmbedding] += base::format("-on-{}", resources.group.size());
  }
  return {std::move(folders), resources.group};
}

}  // namespace hearsay::run
