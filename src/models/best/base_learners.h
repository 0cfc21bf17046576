#pragma once

#include <span>
#include <string>
#include <vector>

#include "checkpoint/manager.h"
#include "models/best/neighbours.h"
#include "models/best/fold_plan.h"
#include "models/linear/features.h"
#include "models/linear/svm.h"
#include "models/linear/views.h"

namespace hearsay::models::best {

/// The members of a panel, in the order of their opinions.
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

/// Learners that each give an opinion of a story from part of the evidence: a score for every class.
class BaseLearners {
 public:
  /// One that is not among the `members` has opinions of 0. With `by_block`, a story's scores also hold what each block
  /// adds to a learner's opinion, so that a view can leave the block out.
  BaseLearners(const Task& task, std::vector<Member> members, bool by_block);

  /// What each opinion is worth before anything is known of the corpus.
  std::vector<double> prior(Situation situation) const;

  /// Collective. Goes on from the last learner that persist() has.
  void fit(std::vector<linear::Evidence> stories, std::span<const int32_t> labels, const FoldPlan& rehearsal,
           const checkpoint::Hook& maybe_checkpoint);
  /// The scores of each training story in turn, from learners that were fitted without its fold.
  std::span<const double> rehearsed(Situation situation) const { return rehearsed_[situation]; }
  /// width() numbers, from which its opinions in any view follow.
  std::vector<double> scores(linear::Evidence story) const;
  /// By opinion, then by class.
  std::vector<double> opinions(std::span<const double> scores, const linear::Views& views, size_t view) const;
  /// From a story's opinions: its cosine with the nearest training story, by its source and by its whole subject.
  std::array<double, 2> nearness(std::span<const double> opinions) const;
  size_t width() const;

  void persist(checkpoint::Archive& archive);
  void save(checkpoint::Archive& archive);

 private:
  using Rehearsed = std::array<std::vector<double>, kSituations>;

  /// A block whose part in a learner's opinion is scored apart.
  struct Part {
    size_t learner;
    size_t block;
  };

  bool has(Member member) const;
  void score(size_t learner, const linear::Svm& svm, const linear::Evidence& story, const linear::Bag& row,
             std::span<double> scores) const;
  /// Collective. Each rank has found some opinions, and left the others 0.
  void keep(Rehearsed& found);
  void persist_learners(checkpoint::Archive& archive);
  void fit_learner(size_t learner, std::span<const linear::Evidence> stories, std::span<const int32_t> labels,
                   const FoldPlan& rehearsal);
  void rehearse_neighbours(std::span<const linear::Evidence> stories, const FoldPlan& rehearsal);
  /// The places, among a story's opinions, of an index's nearest stories and of its centroids.
  std::span<double> nearest_in(std::span<double> opinions, size_t index) const;
  void consult(const Centroids& centroids, const linear::Bag& bag, size_t index, std::span<double> opinions) const;
  void find_centroids();

  dist::Resources resources_;
  size_t classes_;
  std::vector<Member> members_;
  /// Their scores follow the opinions.
  std::vector<Part> parts_;
  linear::Features features_;
  std::vector<linear::Svm> learners_;
  std::vector<Neighbours> indexes_;
  std::vector<Centroids> centroids_;
  /// Of the training stories.
  std::vector<int64_t> labels_;
  std::vector<double> weights_;
  int64_t fitted_ = 0;
  Rehearsed rehearsed_;
};

}  // namespace hearsay::models::best
