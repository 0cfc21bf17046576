#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/estimator.h"
#include "models/linear/terms.h"
#include "models/task.h"

namespace hearsay::models::linear {

/// A model that every rank holds whole, and that scores each thread by itself.
class Judge : public Estimator, public Predictor {
 public:
  /// `sharpness` multiplies the scores until they are calibrated.
  Judge(Task task, double sharpness) : task_(std::move(task)), sharpness_(task_.tuned_or("sharpness", sharpness)) {}

  metrics::Probabilities predict(std::span<const corpus::Row> stories) final;
  metrics::Probabilities predict(std::span<const corpus::Thread> threads) final;
  Tuned tuned() const override { return {{"sharpness", sharpness_}}; }
  void save(checkpoint::Archive& archive) override { archive.number("sharpness", sharpness_); }

 protected:
  /// Labelled stories, in the corpus's order.
  struct Examples {
    std::vector<corpus::Row> rows;
    std::vector<int32_t> labels;
    std::vector<Evidence> evidence;
  };

  // These two are called on any thread.
  virtual Evidence observe(const corpus::Thread& thread) const = 0;
  /// A score for each class; their softmax is the answer.
  virtual std::vector<double> scores(Evidence evidence) const = 0;

  /// Collective. The training and the validation stories, on every rank. Of more than a `limit` it takes a fixed
  /// sample, in which small classes stay whole.
  std::pair<Examples, Examples> read(std::optional<int64_t> limit) const;
  /// Finds how sharp the softmax should be, on stories that the scores were not fitted to. With few of
  /// them it stays near its first value.
  void calibrate(Examples validation);

  const Task& task() const { return task_; }
  int64_t classes() const { return std::ssize(task_.split.classes); }

 private:
  void visit_own(std::span<const corpus::Row> stories,
                 const std::function<void(size_t, const corpus::Thread&)>& visit) const;
  void answer(const corpus::Thread& thread, size_t row, metrics::Probabilities& answers) const;

  Task task_;
  double sharpness_;
};

/// Collective. Adds up the ranks' values; exactly, where all but one are 0.
void add_up(std::vector<double>& values, const dist::Group& group);

/// Turns scores into probabilities.
void softmax(std::span<double> scores, double sharpness = 1);

}  // namespace hearsay::models::linear
