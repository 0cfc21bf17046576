// Adds `model.kind=bayes`: naive Bayes over the words of a story and of its posts.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "models/settings.h"

namespace {

using namespace hearsay;

/// Words are hashed into this many buckets, so there is no vocabulary to keep.
constexpr int64_t kBuckets = 1 << 14;

std::vector<int64_t> buckets_of(const corpus::Thread& thread) {
  std::string text = thread.story.text;
  for (const corpus::Post& post : thread.posts) text += " " + post.text;
  std::vector<int64_t> buckets;
  for (const std::string_view word : base::words(text)) buckets.push_back(base::hash(base::lower(word)) % kBuckets);
  return buckets;
}

/// It is so quick that each rank does all the work, and a stopped fit starts again.
class Bayes : public models::Estimator {
 public:
  Bayes(const models::Task& task, double smoothing) : task_(task), smoothing_(smoothing) {}

  void fit(const checkpoint::Hook&) override {
    weights_.assign(task_.split.learnable * kBuckets, smoothing_);
    for (const corpus::Row story : task_.split.rows(corpus::Part::kTrain)) {
      for (const int64_t bucket : buckets_of(thread(story))) ++weights_of(task_.split.labels[story])[bucket];
    }
    for (int64_t label = 0; label < task_.split.learnable; ++label) {
      const std::span<double> counts = weights_of(label);
      const double total = std::reduce(counts.begin(), counts.end());
      for (double& count : counts) count = std::log(count / total);
    }
  }

  metrics::Probabilities predict(std::span<const corpus::Thread> threads) override {
    metrics::Probabilities probabilities{.classes = task_.split.learnable};
    for (const corpus::Thread& thread : threads) add_prediction(thread, probabilities);
    return probabilities;
  }

  checkpoint::StateDict state_dict() const override { return {{"weights", weights_}}; }
  void load_state_dict(const checkpoint::StateDict& state) { weights_ = state.get<std::vector<double>>("weights"); }

 private:
  corpus::Thread thread(corpus::Row story) const {
    return task_.corpus.threads(story, story + 1, corpus::Detail::kAll).front();
  }

  std::span<double> weights_of(int64_t label) { return std::span(weights_).subspan(label * kBuckets, kBuckets); }

  void add_prediction(const corpus::Thread& thread, metrics::Probabilities& probabilities) {
    std::vector<double> scores(probabilities.classes);
    for (const int64_t bucket : buckets_of(thread)) {
      for (int64_t label = 0; label < probabilities.classes; ++label) scores[label] += weights_of(label)[bucket];
    }
    const double highest = std::ranges::max(scores);
    for (double& score : scores) score = std::exp(score - highest);
    const double total = std::reduce(scores.begin(), scores.end());
    for (const double score : scores) probabilities.values.push_back(score / total);
  }

  models::Task task_;
  double smoothing_;
  /// By class, then bucket: the logarithm of the bucket's share of the class's words.
  std::vector<double> weights_;
};

class BayesRecipe : public models::Recipe {
 public:
  void declare(base::Schema& schema) override {
    schema.add("model.smoothing", smoothing_, {1e-9}, "Is added to the count of every word");
  }

  models::Learner prepare(const models::Task& task, const models::Settings&) const override {
    return std::make_unique<Bayes>(task, smoothing_);
  }

  std::unique_ptr<models::Predictor> load(const models::Task& task, const models::Settings&,
                                          const checkpoint::StateDict& state) const override {
    auto model = std::make_unique<Bayes>(task, smoothing_);
    model->load_state_dict(state);
    return model;
  }

 private:
  double smoothing_ = 1;
};

const bool kAdded = models::add_kind("bayes", [] { return std::make_unique<BayesRecipe>(); });

}  // namespace
