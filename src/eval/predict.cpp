#include "eval/predict.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "corpus/corpus.h"

namespace hearsay::eval {

using corpus::Row;
using corpus::Thread;

DistributedPredictor::DistributedPredictor(models::Predictor& predictor, corpus::Corpus corpus,
                                           std::vector<Row> stories, dist::Group group)
    : predictor_(predictor),
      corpus_(std::move(corpus)),
      stories_(std::move(stories)),
      sorted_(stories_),
      group_(std::move(group)) {
  std::ranges::sort(sorted_);
}

std::span<const Row> DistributedPredictor::own_stories() const {
  const auto [begin, end] = group_.share(std::ssize(sorted_));
  return std::span(sorted_).subspan(begin, end - begin);
}

void DistributedPredictor::for_each_block(const std::function<void(std::vector<Thread>&, const Ask&)>& visit) const {
  // A model may need table rows from any rank, so a rank that has finished goes on calling it until all have.
  const Ask ask = [&](std::span<const Thread> threads) {
    group_.any(true);
    return predictor_.predict(threads);
  };
  base::Progress progress("predicting", "stories", std::ssize(own_stories()));
  corpus_.scan(own_stories(), [&](size_t first, std::vector<Thread>& threads) {
    visit(threads, ask);
    progress.reach(static_cast<int64_t>(first + threads.size()));
  });
  while (group_.any(false)) predictor_.predict({});
}

metrics::Probabilities DistributedPredictor::probabilities(const std::function<void(const Thread&)>& observe) const {
  std::vector<double> own;
  if (auto encoded = observe ? std::nullopt : predictor_.predict_encoded(own_stories())) {
    own = std::move(encoded->values);
  } else {
    for_each_block([&](const std::vector<Thread>& threads, const Ask& ask) {
      own.append_range(ask(threads).values);
      if (observe) std::ranges::for_each(threads, observe);
    });
  }
  if (std::ranges::any_of(own, [](double value) { return std::isnan(value); }))
    throw Error("the model's outputs are NaN; if its training diverged, lower train.lr");
  const auto all = base::to_vector<double>(group_.all_gather(base::to_tensor(own)));
  metrics::Probabilities result{.classes = stories_.empty() ? 1 : std::ssize(all) / std::ssize(stories_)};
  for (const Row story : stories_) {
    const int64_t place = std::ranges::lower_bound(sorted_, story) - sorted_.begin();
    result.values.append_range(std::span(all).subspan(place * result.classes, result.classes));
  }
  return result;
}

metrics::Probabilities predict(models::Predictor& predictor, const models::Task& task, std::span<const Row> stories) {
  metrics::Probabilities result =
      DistributedPredictor(predictor, task.corpus, {std::from_range, stories}, task.resources.group).probabilities();
  if (stories.empty()) result.classes = task.split.learnable;
  return result;
}

}  // namespace hearsay::eval
