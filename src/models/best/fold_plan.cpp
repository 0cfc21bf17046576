#include "models/best/fold_plan.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "models/linear/svm.h"
#include "split/grouping.h"
#include "split/partition.h"

namespace hearsay::models::best {
namespace {

using corpus::Row;

/// Each story's event, named by its first member. A split by event has its own.
std::vector<int64_t> events_of(const Task& task, std::span<const Row> rows) {
  std::vector<int64_t> events(rows.size());
  if (!task.split.groups.empty()) {
    std::map<int64_t, int64_t> firsts;
    for (size_t i = 0; i < rows.size(); ++i) events[i] = firsts.emplace(task.split.groups[rows[i]], i).first->second;
    return events;
  }
  auto stories = task.corpus.stories(0, task.corpus.counts().stories, corpus::Detail::kAll);
  std::vector<std::string> texts;
  for (const Row row : rows) texts.push_back(stories[row].event.empty() ? std::move(stories[row].text) : "");
  events = split::near_duplicate_groups(texts);
  std::map<std::string, int64_t> named;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (const std::string& name = stories[rows[i]].event; !name.empty())
      events[i] = named.emplace(name, i).first->second;
  }
  return events;
}

}  // namespace

FoldPlan::FoldPlan(const Task& task, std::span<const Row> training, std::span<const Row> validation)
    : classes_(std::ssize(task.split.classes)), sizes_(training.size()) {
  const int64_t count = std::ssize(training);
  std::vector rows(training.begin(), training.end());
  rows.insert(rows.end(), validation.begin(), validation.end());
  events_ = events_of(task, rows);
  const auto known =
      std::count_if(events_.begin() + count, events_.end(), [&](int64_t event) { return event < count; });
  const double share = (static_cast<double>(known) + 1) / (static_cast<double>(validation.size()) + 2);
  // The margins keep a model useful in the situation that its validation stories lack.
  known_share_ = std::clamp(share, 0.05, 0.9);

  for (int64_t i = 0; i < count; ++i) {
    labels_.push_back(task.split.labels[training[i]]);
    ++sizes_[events_[i]];
  }
  for (const Situation situation : {kKnownEvent, kNewEvent}) {
    std::vector<split::Item> items;
    items.reserve(count);
    for (int64_t i = 0; i < count; ++i) items.push_back({i, labels_[i], situation == kNewEvent ? events_[i] : i});
    const split::Partitions folds = split::partition_groups(items, std::vector(kFolds, 1.0 / kFolds),
                                                            base::Random(task.seed, base::Purpose::kBatchOrder));
    folds_[situation].resize(count);
    spread_[situation].resize(classes_);
    for (int fold = 0; fold < kFolds; ++fold) {
      std::set<int32_t> present;
      for (const split::Item& item : folds[fold]) {
        folds_[situation][item.row] = fold;
        spread_[situation][item.label] += present.insert(item.label).second ? 1 : 0;
      }
    }
  }
}

double FoldPlan::damping(size_t story) const { return 1 / std::sqrt(sizes_[events_[story]]); }

std::vector<double> FoldPlan::weights(Situation situation, int fold, bool damped) const {
  std::vector<double> all(labels_.size());
  double sum = 0;
  double count = 0;
  for (size_t i = 0; i < all.size(); ++i) {
    if (folds_[situation][i] == fold) continue;
    sum += all[i] = damped ? damping(i) : 1;
    ++count;
  }
  for (double& weight : all) weight *= count == 0 ? 0 : count / sum;
  linear::balance(all, labels_, classes_);
  return all;
}

std::vector<double> FoldPlan::stacking_weights(Situation situation) const {
  std::vector<double> all(labels_.size());
  for (size_t i = 0; i < all.size(); ++i) {
    // A story whose class is in no other fold could not have been predicted correctly.
    if (spread_[situation][labels_[i]] > 1) all[i] = situation == kNewEvent ? damping(i) : 1;
  }
  // New events may bring any mix of classes. On known ones, balancing them halfway serves both accuracy and macro-F1.
  linear::balance(all, labels_, classes_, situation == kNewEvent ? 1 : 0.5);
  return all;
}

}  // namespace hearsay::models::best
