#pragma once

#include <span>
#include <string>
#include <vector>

#include "checkpoint/manager.h"
#include "models/best/fold_plan.h"
#include "models/best/neighbours.h"
#include "models/linear/features.h"
#include "models/linear/svm.h"
#include "models/linear/views.h"

namespace hearsay::models::best {

/// The base learners, in the order of their scores.
enum class Member : uint8_t {
  kJoint,
  kSource,
  kForm,
  kReplies,
  kSpreaders,
  kOrigin,
  kMeasures,
  kNearest,
  kCredibility
};
inline const std::vector<std::string> kMemberNames{"joint",  "source",   "form",    "replies",    "spreaders",
                                                   "origin", "measures", "nearest", "credibility"};

/// The first level of the stack. Each learner reads part of a story's features, and gives a base score: a number for
/// every class.
class BaseLearners {
 public:
  /// A learner that is not among the `members` scores 0. With `by_block`, scores() also holds what each block of
  /// features adds to a learner's score, so that a view can leave the block out.
  BaseLearners(const Task& task, std::vector<Member> members, bool by_block);

  /// The prior of each base score's weight in the stacker.
  std::vector<double> prior(Situation situation) const;

  /// Collective. Goes on from the last learner that load_training_state() gave.
  void fit(std::vector<linear::StoryFeatures> stories, std::span<const int32_t> labels, const FoldPlan& plan,
           const checkpoint::Hook& maybe_checkpoint);
  /// The scores of each training story in turn, from learners that were fitted without its fold.
  std::span<const double> out_of_fold(Situation situation) const { return out_of_fold_[situation]; }
  /// width() numbers, from which its base scores in any view follow.
  std::vector<double> scores(linear::StoryFeatures story) const;
  /// [base scores, classes].
  std::vector<double> base_scores(std::span<const double> scores, const linear::Views& views, size_t view) const;
  /// From a story's base scores: its cosine with the nearest training story, by its source and by its whole subject.
  std::array<double, 2> nearness(std::span<const double> base_scores) const;
  size_t width() const;

  checkpoint::StateDict training_state() const;
  void load_training_state(const checkpoint::StateDict& state);
  checkpoint::StateDict state_dict() const;
  void load_state_dict(const checkpoint::StateDict& state);

 private:
  using OutOfFold = std::array<std::vector<double>, kSituations>;

  /// A block whose part in a learner's score is kept apart.
  struct Part {
    size_t learner;
    size_t block;
  };

  bool has(Member member) const;
  void score(size_t learner, const linear::Svm& svm, const linear::StoryFeatures& story, const linear::Bag& row,
             std::span<double> scores) const;
  /// Collective. Each rank has found some scores, and left the others 0.
  void keep(OutOfFold& found);
  checkpoint::StateDict learners_state() const;
  void load_learners(const checkpoint::StateDict& state);
  void fit_learner(size_t learner, std::span<const linear::StoryFeatures> stories, std::span<const int32_t> labels,
                   const FoldPlan& plan);
  void score_neighbours_out_of_fold(std::span<const linear::StoryFeatures> stories, const FoldPlan& plan);
  /// The places, among a story's base scores, of an index's nearest stories and of its centroids.
  std::span<double> nearest_in(std::span<double> base_scores, size_t index) const;
  void score_centroids(const Centroids& centroids, const linear::Bag& bag, size_t index,
                       std::span<double> base_scores) const;
  void find_centroids();

  dist::Resources resources_;
  size_t classes_;
  std::vector<Member> members_;
  /// Their scores follow the base scores.
  std::vector<Part> parts_;
  linear::Features features_;
  std::vector<linear::Svm> learners_;
  std::vector<Neighbours> indexes_;
  std::vector<Centroids> centroids_;
  /// Of the training stories.
  std::vector<int64_t> labels_;
  std::vector<double> weights_;
  int64_t fitted_ = 0;
  OutOfFold out_of_fold_;
};

}  // namespace hearsay::models::best
