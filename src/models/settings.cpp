#include "models/settings.h"

#include <functional>
#include <map>
#include <ranges>

namespace hearsay::models {
namespace {

auto& recipes() {
  static std::map<std::string, std::function<std::unique_ptr<Recipe>()>> by_kind;
  return by_kind;
}

}  // namespace

bool add_kind(const std::string& kind, std::function<std::unique_ptr<Recipe>()> make) {
  return recipes().emplace(kind, std::move(make)).second;
}

void Settings::declare(base::Schema& schema, const base::Document& document) {
  using enum base::Stage;
  const auto kinds = recipes() | std::views::keys;
  const auto parse = [this, names = std::vector(kinds.begin(), kinds.end())](const std::string& name) {
    kind = names[base::Schema::choose(name, names)];
  };
  schema.affecting({kVocabulary, kRecords, kEmbedding}, [&] {
    schema.add_scalar(kKindKey, "The model; the other `model` keys depend on it", parse, [this] { return kind; });
    if (const auto given = document.find(kKindKey); given != document.end()) schema.read({*given});
    if (!recipe) recipe = recipes().at(kind)();
    recipe->declare(schema);
    schema.add("model.thin_stories", thin_stories,
               "`linear` and `best` learn to score stories that lack evidence, and any model's test answers on "
               "unfamiliar ones are shrunk");
    schema.add_file("text.vectors", text.vectors,
                    "A GloVe or word2vec file to start the word vectors; it sets their width");
    schema.add("text.min_count", text.min_count, {1}, "Leaves out words seen fewer times in training stories");
    graph.declare(schema);
    embed.declare(schema);
  });
  schema.exempt(kEmbedding, {"text.", "model.thin_stories"});
}

void declare_seedless_features(base::Schema& schema) {
  for (const base::Stage stage : {base::Stage::kVocabulary, base::Stage::kRecords})
    schema.exempt(stage, {"seed", "train.epochs", "embed.", "model.thin_stories"});
  schema.exempt(base::Stage::kVocabulary, {"graph."});
}

}  // namespace hearsay::models
