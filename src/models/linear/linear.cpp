#include "models/linear/linear.h"

#include <array>

#include "base/parallel.h"
#include "models/linear/classifier.h"
#include "models/linear/features.h"
#include "models/linear/svm.h"
#include "models/settings.h"

namespace hearsay::models::linear {
namespace {

/// Each block's share of a row, and the evidence that it needs.
constexpr std::array<std::pair<Share, corpus::EvidenceSet>, 5> kBlocks{{{{0, 1}, 0},
                                                                        {{1, 1}, 0},
                                                                        {{2, 1}, corpus::kHasReplies},
                                                                        {{3, 0.7F}, corpus::kHasSpreaders},
                                                                        {{4, 0.7F}, corpus::kHasSpreaders}}};

/// An SVM for each view: with replies or without, and with spreaders or without.
class Linear : public SparseClassifier {
 public:
  Linear(const Task& task, const Settings& settings)
      : SparseClassifier(task, 3, settings.thin_stories ? corpus::kHasReplies | corpus::kHasSpreaders : 0),
        settings_(settings),
        spreaders_(task.corpus) {}

  void fit(const checkpoint::Hook& maybe_checkpoint) override {
    auto [training, validation] = read(settings_.max_stories);
    maybe_checkpoint();
    const int threads = task().resources.threads;
    features_.fit_and_encode(training.features, threads);

    // Classes are balanced as in scikit-learn's LinearSVC: with more than two, "the rest" keeps the plain cost.
    const std::vector<int32_t>& labels = training.labels;
    std::vector<double> weights(labels.size(), 1);
    balance(weights, labels, classes());
    const auto cost = [&](size_t story, int32_t chosen) {
      return settings_.cost * (labels[story] == chosen || classes() == 2 ? weights[story] : 1);
    };
    svms_.resize(views().size(), Svm(classes()));
    // A few classes take one thread, so the threads divide the views first.
    const auto workers = static_cast<int>(std::min<size_t>(threads, svms_.size()));
    base::parallel_for(std::ssize(svms_), workers, [&](int64_t view, int) {
      const std::vector<Share> shares = shares_in(view);
      std::vector<Bag> rows(labels.size());
      base::parallel_for(std::ssize(rows), threads / workers,
                         [&](int64_t i, int) { rows[i] = features_.join(training.features[i], shares); });
      Svm::fit({{{&svms_[view], cost}}}, {rows, labels, features_.columns(shares)}, threads / workers);
    });
    calibrate(std::move(validation));
  }

  checkpoint::StateDict state_dict() const override {
    checkpoint::StateDict state = SparseClassifier::state_dict();
    state.add(features_.state_dict());
    for (size_t view = 0; view < svms_.size(); ++view)
      state.add(svms_[view].state_dict(), views().name_in(view, "svm/"));
    return state;
  }

  void load_state_dict(const checkpoint::StateDict& state) override {
    SparseClassifier::load_state_dict(state);
    features_.load_state_dict(state);
    svms_.resize(views().size(), Svm(classes()));
    for (size_t view = 0; view < svms_.size(); ++view)
      svms_[view].load_state_dict(state.under(views().name_in(view, "svm/")));
  }

 private:
  StoryFeatures extract(const corpus::Thread& thread) const override { return features_of(thread, spreaders_); }

  std::vector<double> scores(StoryFeatures features) const override {
    features_.encode(features);
    std::vector<double> all;
    for (size_t view = 0; view < svms_.size(); ++view)
      all.append_range(svms_[view].scores(features_.join(features, shares_in(view))));
    return all;
  }

  std::vector<double> logits(std::span<const double> scores, size_t view) const override {
    return {std::from_range, scores.subspan(view * classes(), classes())};
  }

  std::vector<Share> shares_in(size_t view) const {
    std::vector<Share> shares;
    for (const auto& [share, needed] : kBlocks) {
      if (views().reads(view, needed)) shares.push_back(share);
    }
    return shares;
  }

  Settings settings_;
  Spreaders spreaders_;
  Features features_{{{.weighting = Weighting::kTfIdf},
                      {.weighting = Weighting::kTfIdf},
                      {.weighting = Weighting::kTfIdf, .min_stories = 2},
                      {.weighting = Weighting::kPlain},
                      {.weighting = Weighting::kPlain}}};
  std::vector<Svm> svms_;
};

class LinearRecipe : public Recipe {
 public:
  void declare(base::Schema& schema) override {
    schema.add("model.cost", settings_.cost, {1e-6, 1e6}, "The SVM's C; less regularises more");
    schema.add("model.max_stories", settings_.max_stories, {2}, "Of more training stories, a sample is fitted");
  }

  Learner prepare(const Task& task, const models::Settings& shared) const override {
    return make(task, {settings_.cost, settings_.max_stories, shared.thin_stories});
  }

  std::unique_ptr<Predictor> load(const Task& task, const models::Settings&,
                                  const checkpoint::StateDict& state) const override {
    auto model = std::make_unique<Linear>(task, settings_);
    model->load_state_dict(state);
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
