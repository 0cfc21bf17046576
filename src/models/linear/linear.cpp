#include "models/linear/linear.h"

#include "base/parallel.h"
#include "models/linear/dictionary.h"
#include "models/linear/judge.h"
#include "models/linear/svm.h"
#include "models/model.h"
#include "models/settings.h"

namespace hearsay::models::linear {
namespace {

class Linear : public Judge {
 public:
  Linear(const Task& task, const Settings& settings) : Judge(task), settings_(settings), spreaders_(task.corpus) {
    sharpness_ = 3;
    weights_.resize(classes() == 2 ? 1 : classes());
  }

  void fit(const checkpoint::Pause& pause) override {
    auto [training, validation] = read(settings_.max_stories);
    pause();
    const int threads = task().resources.threads;
    base::parallel_for(std::ssize(blocks_), threads, [&](int64_t b, int) { blocks_[b].fit(training.evidence, b); });
    std::vector<Bag> rows(training.rows.size());
    base::parallel_for(std::ssize(rows), threads,
                       [&](int64_t i, int) { rows[i] = encode(std::move(training.evidence[i])); });
    base::parallel_for(std::ssize(weights_), threads,
                       [&](int64_t c, int) { weights_[c] = fit_svm(rows, costs(training.labels, c), columns()); });
    calibrate(std::move(validation));
  }

  // A fit takes seconds, so a stopped one starts again.
  void persist(checkpoint::Archive&) override {}

  void save(checkpoint::Archive& archive) override {
    for (size_t b = 0; b < blocks_.size(); ++b) blocks_[b].persist(archive, "block" + std::to_string(b));
    for (size_t c = 0; c < weights_.size(); ++c) persist_floats(archive, "weights" + std::to_string(c), weights_[c]);
    archive.number("sharpness", sharpness_);
  }

 private:
  Evidence observe(const corpus::Thread& thread) const override {
    Evidence evidence{character_grams(thread.story.text), word_grams(thread.story.text), reply_words(thread),
                      spreaders_.of(thread)};
    for (Bag& bag : evidence) merge(bag);
    evidence.push_back(Bag(evidence.back()));
    for (Term& term : evidence.back()) term.value = 1;
    return evidence;
  }

  std::vector<double> scores(Evidence evidence) const override {
    const Bag row = encode(std::move(evidence));
    std::vector<double> all;
    all.reserve(classes());
    for (const auto& weights : weights_) all.push_back(dot(row, weights));
    if (classes() == 2) all.push_back(-all[0]);
    return all;
  }

  /// The blocks side by side, after a constant.
  Bag encode(Evidence evidence) const {
    size_t size = 1;
    for (size_t b = 0; b < blocks_.size(); ++b) {
      blocks_[b].encode(evidence[b]);
      size += evidence[b].size();
    }
    Bag row{{0, 1}};
    row.reserve(size);
    uint32_t first = 1;
    for (size_t b = 0; b < blocks_.size(); first += blocks_[b++].size()) {
      for (const Term& term : evidence[b]) row.push_back({first + term.key, term.value});
    }
    return row;
  }

  int64_t columns() const {
    int64_t count = 1;
    for (const Dictionary& block : blocks_) count += block.size();
    return count;
  }

  /// Classes are balanced as in scikit-learn's LinearSVC: with more than two, "the rest" keeps the plain cost.
  std::vector<double> costs(std::span<const int32_t> labels, int64_t chosen) const {
    std::vector<double> counts(classes());
    for (const int32_t label : labels) ++counts[label];
    const double fair = static_cast<double>(labels.size()) / static_cast<double>(classes());
    std::vector<double> all;
    for (const int32_t label : labels) {
      const double balanced = fair / counts[label];
      all.push_back(settings_.cost * (label == chosen ? balanced : classes() == 2 ? -balanced : -1));
    }
    return all;
  }

  Settings settings_;
  Spreaders spreaders_;
  std::vector<Dictionary> blocks_{Dictionary(Dictionary::Rule{}), Dictionary(Dictionary::Rule{}),
                                  Dictionary({.min_stories = 2}), Dictionary({.tf_idf = false, .length = 0.7F}),
                                  Dictionary({.tf_idf = false, .length = 0.7F})};
  /// Each class against the rest; of two, only the first.
  std::vector<std::vector<float>> weights_;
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
