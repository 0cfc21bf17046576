#include "eval/predict.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/progress.h"
#include "base/tensors.h"

namespace hearsay::eval {

using corpus::Row;
using corpus::Thread;

DistributedPredictor::DistributedPredictor(models::Predictor& predictor, corpus::Corpus corpus, std::vector<Row> stories, dist::Group group)
    : predictor_(predictor), corpus_(std::move(corpus)), stories_(std::move(stories)), group_(std::move(group)) {}

void DistributedPredictor::for_each_block(const std::function<void(std::vector<Thread>&, const Ask&)>& visit) const {
  // Reading over a shorter gap costs less than reading twice.
  constexpr Row kGap = 64;
  // The model may need rows from any rank, so a rank that has finished goes on answering until all have.
  const Ask ask = [&](std::span<const Thread> threads) {
    group_.max(1);
    return predictor_.predict(threads);
  };
  const auto [begin, end] = group_.share(std::ssize(stories_));
  base::Progress progress("judging", "stories", end - begin);
  for (int64_t next = begin; next < end;) {
    int64_t last = next;
    while (last + 1 < end && stories_[last + 1] - stories_[last] <= kGap) ++last;
    corpus_.scan(stories_[next], stories_[last] + 1, corpus::Detail::kAll, [&](Row first, std::vector<Thread>& block) {
      std::vector<Thread> wanted;
      while (next <= last && stories_[next] < first + std::ssize(block))
        wanted.push_back(std::move(block[stories_[next++] - first]));
      visit(wanted, ask);
      progress.reach(next - begin);
    });
  }
  while (group_.max(0) > 0) predictor_.predict({});
}

metrics::Probabilities DistributedPredictor::probabilities(const std::function<void(const Thread&)>& observe) const {
  std::vector<double> own;
  for_each_block([&](const std::vector<Thread>& threads, const Ask& ask) {
    std::ranges::copy(ask(threads).values, std::back_inserter(own));
    std::ranges::for_each(threads, observe);
  });
  if (std::ranges::any_of(own, [](double value) { return std::isnan(value); }))
    throw Error("the model's outputs are NaN");
  auto all = base::to_vector<double>(group_.all_gather(base::to_tensor(own)));
  return {.classes = stories_.empty() ? 1 : std::ssize(all) / std::ssize(stories_), .values = std::move(all)};
}

}  // namespace hearsay::eval
