#pragma once

#include <ATen/Context.h>

#include "models/network.h"
#include "models/network_predictor.h"
#include "models/settings.h"

namespace hearsay::models {

/// The recipe of a network that the common loop trains.
///
/// - `Config` holds its settings, and has `void declare(base::Schema&)`.
/// - `Features` is a Featuriser, made from `(const Config&, const Task&, const Settings&)`.
/// - `Net` is a Network, made from `(const Config&, const Features&, const Task&)`.
template <class Config, class Features, class Net>
class NetworkRecipe : public Recipe {
 public:
  explicit NetworkRecipe(Config defaults = {}) : config_(std::move(defaults)) {}

  void declare(base::Schema& schema) override { config_.declare(schema); }
  base::Stages stages(const Settings& /*shared*/) const override {
    return {base::Stage::kVocabulary, base::Stage::kRecords};
  }

  Learner prepare(const Task& task, const Settings& shared) const override {
    const auto features = std::make_shared<Features>(config_, task, shared);
    features->fit();
    Model model = assemble(features, task);
    if constexpr (requires { features->embedding_stages(); }) model.embeddings = features->embedding_stages();
    return model;
  }

  std::unique_ptr<Predictor> load(const Task& task, const Settings& shared,
                                  const checkpoint::StateDict& state) const override {
    const auto features = std::make_shared<Features>(config_, task, shared);
    features->load_state_dict(state);
    const Model model = assemble(features, task);
    model.network->load_state_dict(state);
    return std::make_unique<NetworkPredictor>(model, task);
  }

 protected:
  Config config_;

 private:
  Model assemble(const std::shared_ptr<Features>& features, const Task& task) const {
    // So every rank starts from the same weights.
    at::manual_seed(task.seed);
    const auto network = std::make_shared<Net>(config_, *features, task);
    network->to(task.resources.device);
    return {features, network};
  }
};

/// Adds a value of `model.kind` that is such a network.
template <class Config, class Features, class Net>
bool add_network(const std::string& kind) {
  return add_kind(kind, [] { return std::make_unique<NetworkRecipe<Config, Features, Net>>(); });
}

}  // namespace hearsay::models
