#include "models/linear/linear.h"

#include <array>

#include "models/linear/features.h"
#include "models/linear/judge.h"
#include "models/linear/svm.h"
#include "models/model.h"
#include "models/settings.h"

namespace hearsay::models::linear {
namespace {

constexpr std::array<Share, 5> kShares{{{0, 1}, {1, 1}, {2, 1}, {3, 0.7F}, {4, 0.7F}}};

class Linear : public Judge {
 public:
  Linear(const Task& task, const Settings& settings) : Judge(task, 3), settings_(settings), spreaders_(task.corpus) {}

  void fit(const checkpoint::Pause& pause) override {
    auto [training, validation] = read(settings_.max_stories);
    pause();
    const int threads = task().resources.threads;
    features_.fit_and_encode(training.evidence, threads);
    std::vector<Bag> rows;
    rows.reserve(training.rows.size());
    for (Evidence& story : training.evidence) rows.push_back(features_.join(std::exchange(story, {}), kShares));

    // Classes are balanced as in scikit-learn's LinearSVC: with more than two, "the rest" keeps the plain cost.
    const std::vector<int32_t>& labels = training.labels;
    std::vector<double> weights(labels.size(), 1);
    balance(weights, labels, classes());
    const auto cost = [&](size_t story, int32_t chosen) {
      return settings_.cost * (labels[story] == chosen || classes() == 2 ? weights[story] : 1);
    };
    svm_.fit({rows, labels, features_.columns(kShares), cost}, threads);
    calibrate(std::move(validation));
  }

  // A fit takes seconds, so a stopped one starts again.
  void persist(checkpoint::Archive&) override {}

  void save(checkpoint::Archive& archive) override {
    features_.persist(archive);
    svm_.persist(archive, "svm");
    Judge::save(archive);
  }

 private:
  Evidence observe(const corpus::Thread& thread) const override { return evidence_of(thread, spreaders_); }

  std::vector<double> scores(Evidence evidence) const override {
    features_.encode(evidence);
    return svm_.scores(features_.join(evidence, kShares));
  }

  Settings settings_;
  Spreaders spreaders_;
  Features features_{{{.weighing = Weighing::kTfIdf},
                      {.weighing = Weighing::kTfIdf},
                      {.weighing = Weighing::kTfIdf, .min_stories = 2},
                      {.weighing = Weighing::kPlain},
                      {.weighing = Weighing::kPlain}}};
  Svm svm_{classes()};
};

class LinearRecipe : public Recipe {
 public:
  void declare(base::Schema& schema) override {
    schema.add("model.cost", settings_.cost, {1e-6, 1e6}, "The SVM's C; less regularises more");
    schema.add("model.max_stories", settings_.max_stories, {2}, "Of more training stories, a sample is fitted");
  }

  Learner prepare(const Task& task, const models::Settings&) const override { return make(task, settings_); }

  std::unique_ptr<Predictor> load(const Task& task, const models::Settings&,
                                  checkpoint::Archive& archive) const override {
    auto model = std::make_unique<Linear>(task, settings_);
    model->save(archive);
    return model;
  }

 private:
  Settings settings_;
};

const bool kLinear = add_kind("linear", [] { return std::make_unique<LinearRecipe>(); });

}  // namespace

std::unique_ptr<Estimator> make(const Task& task, const Settings& settings) {
  return std::make_unique<Linear>(task, settings);
}

}  // namespace hearsay::models::linear
