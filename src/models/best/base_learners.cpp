#include "models/best/base_learners.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "base/progress.h"
#include "models/best/extractor.h"
#include "models/linear/classifier.h"

namespace hearsay::models::best {
namespace {

using linear::StoryFeatures;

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

// After the learners, each of these blocks gives two base scores: the cosines with each class's nearest story, and with
// its centroid.
constexpr std::array kIndexed{kSourceCharacters, kSubject, kSpreaders};
const size_t kBaseScores = kLearners.size() + 2 * kIndexed.size();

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

size_t BaseLearners::width() const { return (kBaseScores + parts_.size()) * classes_; }

std::vector<double> BaseLearners::prior(Situation situation) const {
  std::vector<double> weights;
  weights.reserve(kBaseScores);
  for (const Learner& learner : kLearners) weights.push_back(learner.prior[situation]);
  for (const Block block : kIndexed)
    weights.insert(weights.end(), {situation == kKnownEvent && block != kSpreaders ? 3.0 : 0.0, 0.0});
  return weights;
}

void BaseLearners::score(size_t learner, const linear::Svm& svm, const StoryFeatures& story, const linear::Bag& row,
                         std::span<double> scores) const {
  std::ranges::copy(svm.scores(row), &scores[learner * classes_]);
  // The row is a constant, and then the blocks in turn.
  for (size_t first = 1; const auto [block, scale] : kLearners[learner].shares) {
    const auto terms = std::span(row).subspan(first, story[block].size());
    first += terms.size();
    const auto part =
        std::ranges::find_if(parts_, [&](Part own) { return own.learner == learner && own.block == block; });
    if (part != parts_.end())
      std::ranges::copy(svm.scores(terms), &scores[(kBaseScores + (part - parts_.begin())) * classes_]);
  }
}

void BaseLearners::fit_learner(size_t learner, std::span<const StoryFeatures> stories, std::span<const int32_t> labels,
                               const FoldPlan& plan) {
  const Learner& own = kLearners[learner];
  const bool is_joint = own.member == Member::kJoint;
  std::vector<linear::Bag> rows(stories.size());
  base::parallel_for(std::ssize(rows), resources_.threads,
                     [&](int64_t i, int) { rows[i] = features_.join(stories[i], own.shares); });
  const linear::Svm::Data data{rows, labels, features_.columns(own.shares), is_joint};
  const auto cost_in = [&](Situation situation, int fold) {
    return [&own, weights = plan.weights(situation, fold, !is_joint)](size_t story, int32_t) {
      return own.cost * weights[story];
    };
  };

  OutOfFold found;
  found.fill(std::vector<double>(stories.size() * width()));
  // Ranks divide the folds; each also fits the learner that is kept. With many classes a fold's weights are large, so
  // only as many folds are fitted at once as keep the threads' vectors full.
  const auto [begin, end] = resources_.group.share(int64_t{kSituations} * FoldPlan::kFolds);
  const auto classes = static_cast<int64_t>(classes_);
  const int64_t at_once = std::max<int64_t>(1, int64_t{48} * resources_.threads / classes);
  std::vector<std::pair<linear::Svm*, linear::Svm::Cost>> fits{
      {&learners_[learner], cost_in(kKnownEvent, FoldPlan::kNoFold)}};
  for (int64_t first = begin; first < end || !fits.empty(); first += at_once) {
    std::vector svms(std::min(at_once, end - first), linear::Svm(classes));
    for (int64_t job = first; linear::Svm& svm : svms) {
      fits.emplace_back(
          &svm, cost_in(static_cast<Situation>(job / FoldPlan::kFolds), static_cast<int>(job % FoldPlan::kFolds)));
      ++job;
    }
    linear::Svm::fit(std::exchange(fits, {}), data, resources_.threads);
    base::parallel_for(std::ssize(svms), resources_.threads, [&](int64_t job, int) {
      const auto situation = static_cast<Situation>((first + job) / FoldPlan::kFolds);
      for (size_t i = 0; i < rows.size(); ++i) {
        if (plan.fold_of(situation, i) != (first + job) % FoldPlan::kFolds) continue;
        score(learner, svms[job], stories[i], rows[i], std::span(found[situation]).subspan(i * width(), width()));
      }
    });
  }
  keep(found);
}

void BaseLearners::keep(OutOfFold& found) {
  for (const Situation situation : {kKnownEvent, kNewEvent}) {
    // The sums are exact, since all ranks but one have 0 in each place.
    found[situation] = resources_.group.sum(found[situation]);
    out_of_fold_[situation].resize(found[situation].size());
    std::ranges::transform(out_of_fold_[situation], found[situation], out_of_fold_[situation].begin(), std::plus());
  }
}

std::span<double> BaseLearners::nearest_in(std::span<double> base_scores, size_t index) const {
  return base_scores.subspan((kLearners.size() + 2 * index) * classes_, classes_);
}

void BaseLearners::score_centroids(const Centroids& centroids, const linear::Bag& bag, size_t index,
                                   std::span<double> base_scores) const {
  const auto sums = base_scores.subspan((kLearners.size() + 2 * index + 1) * classes_, classes_);
  centroids.cosines(bag, sums);
  for (double& sum : sums) sum = std::log1p(sum * static_cast<double>(classes_));
}

void BaseLearners::find_centroids() {
  centroids_.resize(indexes_.size());
  base::parallel_for(std::ssize(indexes_), resources_.threads,
                     [&](int64_t i, int) { centroids_[i] = indexes_[i].centroids(labels_, weights_, classes_); });
}

void BaseLearners::score_neighbours_out_of_fold(std::span<const StoryFeatures> stories, const FoldPlan& plan) {
  std::array<std::array<std::vector<double>, FoldPlan::kFolds>, kSituations> weights;
  for (const Situation situation : {kKnownEvent, kNewEvent}) {
    for (int fold = 0; fold < FoldPlan::kFolds; ++fold) weights[situation][fold] = plan.weights(situation, fold, true);
  }
  OutOfFold found;
  found.fill(std::vector<double>(stories.size() * width()));
  const auto scores_of = [&](Situation situation, size_t story) {
    return std::span(found[situation]).subspan(story * width(), width());
  };
  for (size_t index = 0; index < indexes_.size(); ++index) {
    const auto [begin, end] = resources_.group.share(has(Member::kNearest) ? std::ssize(stories) : 0);
    base::parallel_for(end - begin, resources_.threads, [&](int64_t i, int) {
      const size_t story = begin + i;
      const auto query = [&](Situation situation) {
        return Neighbours::Query{weights[situation][plan.fold_of(situation, story)],
                                 nearest_in(scores_of(situation, story), index)};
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
        if (plan.fold_of(situation, story) == fold)
          score_centroids(centroids, stories[story][kIndexed[index]], index, scores_of(situation, story));
      }
    });
  }
  keep(found);
}

void BaseLearners::fit(std::vector<StoryFeatures> stories, std::span<const int32_t> labels, const FoldPlan& plan,
                       const checkpoint::Hook& maybe_checkpoint) {
  features_.fit_and_encode(stories, resources_.threads);
  labels_.assign(labels.begin(), labels.end());
  weights_ = plan.weights(kKnownEvent, FoldPlan::kNoFold, true);
  base::parallel_for(std::ssize(indexes_), resources_.threads,
                     [&](int64_t i, int) { indexes_[i].fit(stories, kIndexed[i], features_.columns(kIndexed[i])); });
  find_centroids();
  const int64_t steps = std::ssize(kLearners) + 1;
  base::Progress progress("fitting", "models", steps, fitted_);
  while (fitted_ < steps) {
    if (fitted_ == std::ssize(kLearners)) {
      score_neighbours_out_of_fold(stories, plan);
    } else if (has(kLearners[fitted_].member)) {
      fit_learner(fitted_, stories, labels, plan);
    }
    progress.reach(++fitted_);
    maybe_checkpoint();
  }
}

std::vector<double> BaseLearners::scores(StoryFeatures story) const {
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
    if (has(Member::kCredibility)) score_centroids(centroids_[i], bag, i, all);
  }
  return all;
}

std::vector<double> BaseLearners::base_scores(std::span<const double> scores, const linear::Views& views,
                                              size_t view) const {
  std::vector<double> all(std::from_range, scores.first(kBaseScores * classes_));
  const auto is_missing = [&](size_t block) { return !views.reads(view, needed_by(block)); };
  for (size_t p = 0; p < parts_.size(); ++p) {
    if (!is_missing(parts_[p].block)) continue;
    for (size_t c = 0; c < classes_; ++c)
      all[parts_[p].learner * classes_ + c] -= scores[(kBaseScores + p) * classes_ + c];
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

std::array<double, 2> BaseLearners::nearness(std::span<const double> base_scores) const {
  const auto nearest = [&](size_t index) {
    return std::ranges::max(base_scores.subspan((kLearners.size() + 2 * index) * classes_, classes_));
  };
  return {nearest(0), nearest(1)};
}

checkpoint::StateDict BaseLearners::learners_state() const {
  checkpoint::StateDict state;
  for (size_t i = 0; i < learners_.size(); ++i) state.add(learners_[i].state_dict(), kMemberNames[i] + "/");
  return state;
}

void BaseLearners::load_learners(const checkpoint::StateDict& state) {
  for (size_t i = 0; i < learners_.size(); ++i) learners_[i].load_state_dict(state.under(kMemberNames[i] + "/"));
}

checkpoint::StateDict BaseLearners::training_state() const {
  checkpoint::StateDict state{
      {"fitted", fitted_}, {"rehearsed/known", out_of_fold_[kKnownEvent]}, {"rehearsed/new", out_of_fold_[kNewEvent]}};
  state.add(learners_state());
  return state;
}

void BaseLearners::load_training_state(const checkpoint::StateDict& state) {
  using Reals = checkpoint::StateDict::Reals;
  fitted_ = state.get<int64_t>("fitted");
  out_of_fold_ = {state.get<Reals>("rehearsed/known"), state.get<Reals>("rehearsed/new")};
  load_learners(state);
}

checkpoint::StateDict BaseLearners::state_dict() const {
  checkpoint::StateDict state{{"training/labels", labels_}, {"training/weights", weights_}};
  state.add(features_.state_dict());
  state.add(learners_state());
  for (size_t i = 0; i < indexes_.size(); ++i) state.add(indexes_[i].state_dict(), "index" + std::to_string(i) + "/");
  return state;
}

void BaseLearners::load_state_dict(const checkpoint::StateDict& state) {
  labels_ = state.get<checkpoint::StateDict::Integers>("training/labels");
  weights_ = state.get<checkpoint::StateDict::Reals>("training/weights");
  features_.load_state_dict(state);
  load_learners(state);
  for (size_t i = 0; i < indexes_.size(); ++i)
    indexes_[i].load_state_dict(state.under("index" + std::to_string(i) + "/"), labels_.size());
  find_centroids();
}

}  // namespace hearsay::models::best
