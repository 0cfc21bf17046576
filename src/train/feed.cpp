#include "train/feed.h"

#include <algorithm>
#include <numeric>

namespace hearsay::train {
namespace {

/// The dearest story goes first, to the rank with the least so far.
std::vector<int64_t> own_places(const RecordStore& store, std::span<const corpus::Row> stories,
                                const dist::Group& group) {
  std::vector<int64_t> order(stories.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t place) { return store.cost(stories[place]); });
  std::vector<int64_t> loads(group.size());
  std::vector<int64_t> own;
  for (const int64_t place : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += store.cost(stories[place]);
    if (lightest - loads.begin() == group.rank()) own.push_back(place);
  }
  std::ranges::sort(own);
  return own;
}

}  // namespace

Feed::Feed(RecordStore& store, const models::Model& model, const dist::Resources& resources,
           std::span<const corpus::Row> stories, int64_t batch, std::optional<base::Random> noise, int64_t first_step)
    : store_(store),
      model_(model),
      resources_(resources),
      stories_(stories),
      batch_(batch),
      noise_(noise),
      step_(first_step) {
  look_ahead();
}

void Feed::look_ahead() {
  if (step_ < steps()) coming_ = std::async(std::launch::async, &Feed::prepare, this, step_++);
}

std::optional<Portion> Feed::next() {
  if (!coming_.valid()) return std::nullopt;
  Portion portion = coming_.get();
  look_ahead();
  for (at::Tensor& input : portion.batch.inputs) input = input.to(resources_.device);
  return portion;
}

Portion Feed::prepare(int64_t step) const {
  const auto stories = stories_.subspan(step * batch_, std::min(batch_, std::ssize(stories_) - step * batch_));
  Portion portion{stories, own_places(store_, stories, resources_.group)};
  std::vector<std::shared_ptr<const models::Record>> records;
  std::vector<models::Example> examples;
  for (const int64_t place : portion.own) {
    records.push_back(store_.read(stories[place]));
    examples.push_back({records.back().get()});
    if (noise_) examples.back().noise = noise_->keyed(step).keyed(stories[place]);
  }
  portion.batch = model_.batch(examples);
  return portion;
}

}  // namespace hearsay::train
