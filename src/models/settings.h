#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/schema.h"
#include "embed/settings.h"
#include "embed/stage.h"
#include "graph/graph.h"
#include "models/estimator.h"
#include "models/featuriser.h"
#include "models/task.h"

namespace hearsay::models {

class Network;

/// What the common training loop fits.
struct Model {
  std::shared_ptr<Featuriser> featuriser;
  std::shared_ptr<Network> network;
  /// The stages that train those of the featuriser's tables that are graph embeddings.
  std::vector<std::shared_ptr<embed::Stage>> embeddings;
};

struct Settings;

/// A network, which the training loop fits, or an estimator that fits itself.
using Learner = std::variant<Model, std::unique_ptr<Estimator>>;

/// A kind of model: its `model.*` settings, and how to make one. For a network, see NetworkRecipe.
class Recipe {
 public:
  virtual ~Recipe() = default;
  virtual void declare(base::Schema& schema) = 0;
  /// The stages of this model that a sweep's trials can share.
  virtual base::Stages stages(const Settings& /*shared*/) const { return {}; }
  /// Whether `graph.scope` decides which stories the model's graph holds. A run's protocol reports it.
  virtual bool uses_graph() const { return false; }
  /// Collective. Fits the vocabulary and the like on training stories, and returns an untrained model.
  virtual Learner prepare(const Task& task, const Settings& shared) const = 0;
  /// Collective. Reads what a finished run saved. The task has the corpus to predict for, the run's seed, and a split
  /// with the model's classes but no stories. No other file of the run, such as `text.vectors`, need exist.
  virtual std::unique_ptr<Predictor> load(const Task& task, const Settings& shared,
                                          const checkpoint::StateDict& state) const = 0;
};

/// Adds a value of `model.kind`. A model's own folder calls it as the program starts.
bool add_kind(const std::string& kind, std::function<std::unique_ptr<Recipe>()> make);

/// Declares that a model's vocabulary and records depend neither on the seed nor on how anything is trained, so that a
/// sweep's trials can share them across those settings. The vocabulary must not depend on `graph.*` either.
void declare_seedless_features(base::Schema& schema);

/// The key that chooses the model, and so decides which other keys there are.
constexpr const char* kKindKey = "model.kind";
/// For runs that 0.2.0 saved: a key that it lacked, with the value that gives its behaviour, and the keys whose
/// defaults have changed since.
constexpr std::pair kAddedKey{"model.thin_stories", "false"};
constexpr std::array kChangedDefaults{"graph.scope", "model.max_stories"};

struct TextSettings {
  std::string vectors;
  int64_t min_count = 2;
};

struct Settings {
  std::string kind = "mglan";
  std::shared_ptr<Recipe> recipe;
  bool thin_stories = true;
  TextSettings text;
  graph::Settings graph;
  embed::Settings embed;

  /// The other `model.*` keys depend on `model.kind`, so that is read from the document first.
  void declare(base::Schema& schema, const base::Document& document);
};

}  // namespace hearsay::models
