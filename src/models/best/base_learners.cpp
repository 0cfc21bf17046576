#include "models/best/base_learners.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "base/progress.h"
#include "models/best/evidence.h"
#include "models/linear/classifier.h"

namespace hearsay::models::best {
namespace {

using linear::Evidence;

struct Learner {
  Member member;
  std::vector<linear::Share> shares;
  double cost;
  /// By situation.
  std::array<double, kSituations> prior;
};

std::vector<linear::Share> with_measures(std::vector<linear::Share> shares, float scale) {
  for (const linear::Share share : std::initializer_list<linear::Share>{{kStyle, 0.55F},
                                                                        {kStance, 0.7F},
                                                                        {kCascade, 0.9F},
                                                                        {kAuthorProfile, 0.45F},
                                                                        {kCrowdProfile, 0.7F},
                                                                        {kReplierProfile, 0.65F}}) {
    shares.push_back({share.block, scale * share.scale});
  }
  return shares;
}

// In the order of Member. The first is an SVM on everything. The others are ridge regressions, which give large events
// less weight.
const std::vector<Learner> kLearners{
    {Member::kJoint,
     with_measures({{kSourceCharacters, 1},
                    {kSourceWords, 1},
                    {kReplyWords, 1},
                    {kEarlySpreaders, 0.7F},
                    {kSpreaders, 0.7F},
                    {kReplyCharacters, 0.7F}},
                   0.5),
     1,
     {1.5, 0}},
    {Member::kSource, {{kSourceCharacters, 1}, {kSourceWords, 1}}, 0.5, {0.2, 0.75}},
    {Member::kForm, {{kSourceTokens, 1}, {kSourceOutline, 1}, {kStyle, 0.7F}}, 0.25, {0.2, 0.75}},
    {Member::kReplies, {{kReplyCharacters, 1}}, 0.5, {0.2, 0.75}},
    {Member::kSpreaders, {{kSpreaders, 1}}, 0.5, {0.2, 0.75}},
    {Member::kOrigin, {{kOrigin, 1}}, 0.25, {0, 0}},
    {Member::kMeasures, with_measures({}, 1), 0.03, {0.2, 1}},
};

// After the learners, each gives two opinions: a class's nearest story, and how near the class is on the whole.
constexpr std::array kIndexed{kSourceCharacters, kSubject, kSpreaders};
const size_t kOpinions = kLearners.size() + 2 * kIndexed.size();

}  // namespace

BaseLearners::BaseLearners(const Task& task, std::vector<Member> members, bool by_block)
    : resources_(task.resources),
      classes_(task.split.classes.size()),
      members_(std::move(members)),
      features_(block_rules()),
      learners_(kLearners.size(), linear::Svm(std::ssize(task.split.classes))),
      indexes_(kIndexed.size()) {
  for (size_t learner = 0; by_block && learner < kLearners.size(); ++learner) {
    for (const linear::Share& share : kLearners[learner].shares) {
      if (kLearners[learner].shares.size() > 1 && needed_by(share.block) != 0) parts_.push_back({learner, share.block});
    }
  }
}

bool BaseLearners::has(Member member) const { return std::ranges::count(members_, member) > 0; }

size_t BaseLearners::width() const { return (kOpinions + parts_.size()) * classes_; }

std::vector<double> BaseLearners::prior(Situation situation) const {
  std::vector<double> weights;
  weights.reserve(kOpinions);
  for (const Learner& learner : kLearners) weights.push_back(learner.prior[situation]);
  for (const Block block : kIndexed)
    weights.insert(weights.end(), {situation == kKnownEvent && block != kSpreaders ? 3.0 : 0.0, 0.0});
  return weights;
}

void BaseLearners::score(size_t learner, const linear::Svm& svm, const Evidence& story, const linear::Bag& row,
                  std::span<double> scores) const {
  std::ranges::copy(svm.scores(row), &scores[learner * classes_]);
  // The row is a constant, and then the blocks in turn.
  for (size_t first = 1; const auto [block, scale] : kLearners[learner].shares) {
    const auto terms = std::span(row).subspan(first, story[block].size());
    first += terms.size();
    const auto part =
        std::ranges::find_if(parts_, [&](Part own) { return own.learner == learner && own.block == block; });
    if (part != parts_.end())
      std::ranges::copy(svm.scores(terms), &scores[(kOpinions + (part - parts_.begin())) * classes_]);
  }
}

void BaseLearners::fit_learner(size_t learner, std::span<const Evidence> stories, std::span<const int32_t> labels,
                        const FoldPlan& rehearsal) {
  const Learner& own = kLearners[learner];
  std::vector<linear::Bag> rows;
  rows.reserve(stories.size());
  for (const Evidence& story : stories) rows.push_back(features_.join(story, own.shares));
  const auto fit = [&](linear::Svm& svm, Situation situation, int fold) {
    const bool is_joint = own.member == Member::kJoint;
    const auto weights = rehearsal.weights(situation, fold, !is_joint);
    const auto cost = [&](size_t story, int32_t) { return own.cost * weights[story]; };
    svm.fit({rows, labels, features_.columns(own.shares), cost, is_joint}, 1);
  };

  Rehearsed found;
  found.fill(std::vector<double>(stories.size() * width()));
  // Ranks divide the folds; each also fits the learner that is kept.
  const auto [begin, end] = resources_.group.share(int64_t{kSituations} * FoldPlan::kFolds);
  base::parallel_for(end - begin + 1, resources_.threads, [&](int64_t job, int) {
    if (job == 0) return fit(learners_[learner], kKnownEvent, FoldPlan::kNoFold);
    const auto situation = static_cast<Situation>((begin + job - 1) / FoldPlan::kFolds);
    const auto fold = static_cast<int>((begin + job - 1) % FoldPlan::kFolds);
    linear::Svm svm(static_cast<int64_t>(classes_));
    fit(svm, situation, fold);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rehearsal.fold_of(situation, i) != fold) continue;
      score(learner, svm, stories[i], rows[i], std::span(found[situation]).subspan(i * width(), width()));
    }
  });
  keep(found);
}

void BaseLearners::keep(Rehearsed& found) {
  for (const Situation situation : {kKnownEvent, kNewEvent}) {
    linear::add_up(found[situation], resources_.group);
    rehearsed_[situation].resize(found[situation].size());
    std::ranges::transform(rehearsed_[situation], found[situation], rehearsed_[situation].begin(), std::plus());
  }
}

std::span<double> BaseLearners::nearest_in(std::span<double> opinions, size_t index) const {
  return opinions.subspan((kLearners.size() + 2 * index) * classes_, classes_);
}

void BaseLearners::consult(const Centroids& centroids, const linear::Bag& bag, size_t index,
                    std::span<double> opinions) const {
  const auto sums = opinions.subspan((kLearners.size() + 2 * index + 1) * classes_, classes_);
  centroids.cosines(bag, sums);
  for (double& sum : sums) sum = std::log1p(sum * static_cast<double>(classes_));
}

void BaseLearners::find_centroids() {
  centroids_.resize(indexes_.size());
  base::parallel_for(std::ssize(indexes_), resources_.threads,
                     [&](int64_t i, int) { centroids_[i] = indexes_[i].centroids(labels_, weights_, classes_); });
}

void BaseLearners::rehearse_neighbours(std::span<const Evidence> stories, const FoldPlan& rehearsal) {
  std::array<std::array<std::vector<double>, FoldPlan::kFolds>, kSituations> weights;
  for (const Situation situation : {kKnownEvent, kNewEvent}) {
    for (int fold = 0; fold < FoldPlan::kFolds; ++fold)
      weights[situation][fold] = rehearsal.weights(situation, fold, true);
  }
  Rehearsed found;
  found.fill(std::vector<double>(stories.size() * width()));
  const auto opinions_of = [&](Situation situation, size_t story) {
    return std::span(found[situation]).subspan(story * width(), width());
  };
  for (size_t index = 0; index < indexes_.size(); ++index) {
    const auto [begin, end] = resources_.group.share(has(Member::kNearest) ? std::ssize(stories) : 0);
    base::parallel_for(end - begin, resources_.threads, [&](int64_t i, int) {
      const size_t story = begin + i;
      const auto query = [&](Situation situation) {
        return Neighbours::Query{weights[situation][rehearsal.fold_of(situation, story)],
                                 nearest_in(opinions_of(situation, story), index)};
      };
      indexes_[index].search(stories[story][kIndexed[index]], labels_,
                             std::array{query(kKnownEvent), query(kNewEvent)});
    });
    const auto [first, last] = resources_.group.share(has(Member::kCredibility) ? kSituations * FoldPlan::kFolds : 0);
    base::parallel_for(last - first, resources_.threads, [&](int64_t job, int) {
      const auto situation = static_cast<Situation>((first + job) / FoldPlan::kFolds);
      const auto fold = static_cast<int>((first + job) % FoldPlan::kFolds);
      const Centroids centroids = indexes_[index].centroids(labels_, weights[situation][fold], classes_);
      for (size_t story = 0; story < stories.size(); ++story) {
        if (rehearsal.fold_of(situation, story) == fold)
          consult(centroids, stories[story][kIndexed[index]], index, opinions_of(situation, story));
      }
    });
  }
  keep(found);
}

void BaseLearners::fit(std::vector<Evidence> stories, std::span<const int32_t> labels, const FoldPlan& rehearsal,
                const checkpoint::Hook& maybe_checkpoint) {
  features_.fit_and_encode(stories, resources_.threads);
  labels_.assign(labels.begin(), labels.end());
  weights_ = rehearsal.weights(kKnownEvent, FoldPlan::kNoFold, true);
  base::parallel_for(std::ssize(indexes_), resources_.threads,
                     [&](int64_t i, int) { indexes_[i].fit(stories, kIndexed[i], features_.columns(kIndexed[i])); });
  find_centroids();
  const int64_t steps = std::ssize(kLearners) + 1;
  base::Progress progress("fitting", "learners", steps, fitted_);
  while (fitted_ < steps) {
    if (fitted_ == std::ssize(kLearners)) {
      rehearse_neighbours(stories, rehearsal);
    } else if (has(kLearners[fitted_].member)) {
      fit_learner(fitted_, stories, labels, rehearsal);
    }
    progress.reach(++fitted_);
    maybe_checkpoint();
  }
}

std::vector<double> BaseLearners::scores(Evidence story) const {
  features_.encode(story);
  std::vector<double> all(width());
  for (size_t i = 0; i < kLearners.size(); ++i) {
    if (!has(kLearners[i].member)) continue;
    score(i, learners_[i], story, features_.join(story, kLearners[i].shares), all);
  }
  for (size_t i = 0; i < indexes_.size(); ++i) {
    const linear::Bag& bag = story[kIndexed[i]];
    if (has(Member::kNearest))
      indexes_[i].search(bag, labels_, std::array{Neighbours::Query{weights_, nearest_in(all, i)}});
    if (has(Member::kCredibility)) consult(centroids_[i], bag, i, all);
  }
  return all;
}

std::vector<double> BaseLearners::opinions(std::span<const double> scores, const linear::Views& views, size_t view) const {
  std::vector<double> all(std::from_range, scores.first(kOpinions * classes_));
  const auto is_missing = [&](size_t block) { return !views.reads(view, needed_by(block)); };
  for (size_t p = 0; p < parts_.size(); ++p) {
    if (!is_missing(parts_[p].block)) continue;
    for (size_t c = 0; c < classes_; ++c)
      all[parts_[p].learner * classes_ + c] -= scores[(kOpinions + p) * classes_ + c];
  }
  for (size_t i = 0; i < kLearners.size(); ++i) {
    if (std::ranges::all_of(kLearners[i].shares, is_missing, &linear::Share::block))
      std::fill_n(&all[i * classes_], classes_, 0);
  }
  for (size_t i = 0; i < kIndexed.size(); ++i) {
    if (is_missing(kIndexed[i])) std::fill_n(nearest_in(all, i).begin(), 2 * classes_, 0);
  }
  return all;
}

std::array<double, 2> BaseLearners::nearness(std::span<const double> opinions) const {
  const auto nearest = [&](size_t index) {
    return std::ranges::max(opinions.subspan((kLearners.size() + 2 * index) * classes_, classes_));
  };
  return {nearest(0), nearest(1)};
}

void BaseLearners::persist_learners(checkpoint::Archive& archive) {
  for (size_t i = 0; i < learners_.size(); ++i) learners_[i].persist(archive, kMemberNames[i]);
}

void BaseLearners::persist(checkpoint::Archive& archive) {
  archive.number("fitted", fitted_);
  archive.reals("rehearsed/known", rehearsed_[kKnownEvent]);
  archive.reals("rehearsed/new", rehearsed_[kNewEvent]);
  persist_learners(archive);
}

void BaseLearners::save(checkpoint::Archive& archive) {
  features_.persist(archive);
  persist_learners(archive);
  archive.integers("training/labels", labels_);
  archive.reals("training/weights", weights_);
  for (size_t i = 0; i < indexes_.size(); ++i)
    indexes_[i].persist(archive, "index" + std::to_string(i), labels_.size());
  if (centroids_.empty()) find_centroids();
}

}  // namespace hearsay::models::best
