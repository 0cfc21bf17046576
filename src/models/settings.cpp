#include "models/settings.h"

#include <functional>
#include <map>
#include <ranges>

#include "models/mglan/recipe.h"

namespace hearsay::models {
namespace {

/// A new model adds its line here.
const std::map<std::string, std::function<std::unique_ptr<Recipe>()>> kRecipes{
    {"glan", mglan::glan_recipe},
    {"mglan", mglan::mglan_recipe},
};

}  // namespace

void Settings::declare(base::Schema& schema, const base::Document& document) {
  const auto kinds = kRecipes | std::views::keys;
  const auto parse = [this, names = std::vector(kinds.begin(), kinds.end())](const std::string& name) {
    kind = names[base::Schema::choose(name, names)];
  };
  schema.add_scalar("model.kind", "The model; the other `model` keys depend on it", parse, [this] { return kind; });
  if (const auto given = document.find("model.kind"); given != document.end()) schema.read({*given});
  if (!recipe) recipe = kRecipes.at(kind)();
  recipe->declare(schema);

  schema.add_path("text.vectors", text.vectors,
                  "A GloVe or word2vec file to start the word vectors; it sets their width");
  schema.add("text.min_count", text.min_count, {1}, "Leaves out words seen fewer times in training stories");
  graph.declare(schema);
  embed.declare(schema);
}

}  // namespace hearsay::models
