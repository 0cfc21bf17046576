#pragma once

#include <memory>
#include <string>
#include <vector>

#include "eval/familiarity.h"
#include "models/estimator.h"
#include "run/settings.h"

namespace hearsay::run {

/// What a finished run left to predict with: one model, or one for each fold.
struct Trained {
  /// Collective. `run` is a run's folder, or a `model` folder taken out of one. `overrides` may set only the `allowed`
  /// keys, and those of the hardware, which start from their defaults.
  static Trained open(const base::Path& run, const std::vector<std::string>& overrides,
                      std::vector<std::string> allowed, const dist::Group& group);

  /// The final fit's model. Without one, those of the folds.
  std::vector<base::Path> folders;
  /// Of the run; they name no fold if it has several.
  Settings settings;
};

/// The name, in a model's saved state, of learnt_stories().
constexpr const char* kLearntStories = "learnt_stories";
/// And of the hash of its config.yaml.
constexpr const char* kConfigHash = "config_hash";

/// The `--map` with which a model's corpus was imported.
std::vector<std::string> saved_column_map(const base::Path& model);

/// The models that a finished run's test stories were scored by: its own, or one for each fold.
std::vector<base::Path> tested_models(const base::Path& run);

/// Those that any of the models knows, in the order of Ensemble::classes().
std::vector<std::string> saved_classes(std::span<const base::Path> models);

/// The mean of some saved models, each shrunk toward its class shares for a story that it finds unfamiliar.
class Ensemble : public models::Predictor {
 public:
  /// Collective. They can then predict for the threads of this corpus.
  Ensemble(std::span<const base::Path> folders, const corpus::Corpus& corpus, const dist::Resources& resources);

  /// Those that any of the models knows.
  const std::vector<std::string>& classes() const { return classes_; }
  metrics::Probabilities predict(std::span<const corpus::Thread> threads) override;
  /// Copies are not shrunk: with few words left, all would count as unfamiliar.
  void expect_copies(corpus::EvidenceSet of_story) override;
  /// The first model's.
  double trust(std::string_view text) const { return members_[0]->familiarity.trust(text); }
  corpus::EvidenceSet usual_evidence() const { return members_[0]->familiarity.usual_evidence(); }

 private:
  struct Member {
    Settings settings;
    models::Task task;
    std::unique_ptr<models::Predictor> predictor;
    eval::Familiarity familiarity;
    /// For each of its classes, the place in classes().
    std::vector<int64_t> columns;
  };

  std::vector<std::unique_ptr<Member>> members_;
  std::vector<std::string> classes_;
  bool shrinks_ = true;
};

}  // namespace hearsay::run
