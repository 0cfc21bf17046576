#pragma once

#include <span>
#include <vector>

#include "models/estimator.h"
#include "models/linear/terms.h"
#include "models/linear/views.h"
#include "models/task.h"

namespace hearsay::models::linear {

/// A model that every rank holds whole, and that scores each thread by itself.
class SparseClassifier : public Estimator {
 public:
  /// `inverse_temperature` multiplies the logits until they are calibrated. The model gets views for stories that lack
  /// the evidence in `told_apart`.
  SparseClassifier(Task task, double inverse_temperature, corpus::EvidenceSet told_apart)
      : task_(std::move(task)),
        finder_(task_.corpus),
        told_apart_(told_apart),
        inverse_temperatures_{inverse_temperature} {}

  metrics::Probabilities predict(std::span<const corpus::Thread> threads) final;
  void expect_copies(corpus::EvidenceSet of_story) final { of_copies_ = of_story; }
  Tuned tuned() const override;
  checkpoint::StateDict state_dict() const override;
  /// A model calls it before it loads anything of its own, since it gives the views.
  virtual void load_state_dict(const checkpoint::StateDict& state);

 protected:
  /// Labelled stories, in the corpus's order.
  struct Examples {
    std::vector<corpus::Row> rows;
    std::vector<int32_t> labels;
    std::vector<StoryFeatures> features;
    std::vector<corpus::EvidenceSet> kinds;
  };

  // These three are called on any thread.
  virtual StoryFeatures extract(const corpus::Thread& thread) const = 0;
  /// Whatever the model needs to give a story's logits in any view.
  virtual std::vector<double> scores(StoryFeatures features) const = 0;
  /// One for each class; their softmax is the answer.
  virtual std::vector<double> logits(std::span<const double> scores, size_t view) const = 0;

  /// Collective. The training and the validation stories, on every rank. Of more than a `limit` it takes a fixed
  /// sample, in which small classes stay whole. It also chooses the views.
  std::pair<Examples, Examples> read(std::optional<int64_t> limit);
  /// Temperature scaling for each view, on stories that the scores were not fitted to. With few of them, the
  /// temperature stays near its first value.
  void calibrate(Examples validation);

  const Views& views() const { return views_; }
  const Task& task() const { return task_; }
  int64_t classes() const { return std::ssize(task_.split.classes); }

 private:
  Task task_;
  corpus::EvidenceFinder finder_;
  corpus::EvidenceSet told_apart_;
  std::optional<corpus::EvidenceSet> of_copies_;
  Views views_;
  /// By view.
  std::vector<double> inverse_temperatures_;
};

/// Turns scores into probabilities.
void softmax(std::span<double> scores, double inverse_temperature = 1);

}  // namespace hearsay::models::linear
