#include <cmath>

#include "base/parallel.h"
#include "base/random.h"
#include "models/best/base_learners.h"
#include "models/best/extractor.h"
#include "models/best/stacker.h"
#include "models/linear/classifier.h"
#include "models/settings.h"

namespace hearsay::models::best {
namespace {

struct Settings {
  std::vector<Member> members{Member::kJoint,    Member::kSource,    Member::kForm,
                              Member::kReplies,  Member::kSpreaders, Member::kOrigin,
                              Member::kMeasures, Member::kNearest,   Member::kCredibility};
  bool new_events = true;
  std::optional<int64_t> max_stories;
};

/// Stacks the base learners' scores in one way for stories on known events, and in another for those on new ones. A
/// gate predicts which a story is. Each view has stackers and a gate of its own, on the same base learners.
class Best : public linear::SparseClassifier {
 public:
  Best(const Task& task, const Settings& settings, bool thin_stories)
      : SparseClassifier(task, 1, thin_stories ? corpus::kHasAll : 0),
        settings_(settings),
        extractor_(task.corpus),
        learners_(task, settings.members, thin_stories) {}

  void fit(const checkpoint::Hook& maybe_checkpoint) override {
    auto [training, validation] = read(settings_.max_stories);
    const FoldPlan plan(task(), training.rows, validation.rows);
    learners_.fit(std::move(training.features), training.labels, plan, maybe_checkpoint);
    make_stackers();
    base::parallel_for(std::ssize(stackers_), task().resources.threads,
                       [&](int64_t view, int) { fit_stacker(view, training, plan); });
    known_share_ = task().tuned_or("known_share", plan.known_share());
    calibrate(std::move(validation));
  }

  Tuned tuned() const override {
    Tuned all = SparseClassifier::tuned();
    all["known_share"] = known_share_;
    return all;
  }

  checkpoint::StateDict training_state() const override { return learners_.training_state(); }
  void load_training_state(const checkpoint::StateDict& state) override { learners_.load_training_state(state); }

  checkpoint::StateDict state_dict() const override {
    checkpoint::StateDict state = SparseClassifier::state_dict();
    state.add(learners_.state_dict());
    for_each_stacker([&](const std::string& name, const Stacker& stacker) { state.set(name, stacker.parameters); });
    state.set("gate/known_share", known_share_);
    return state;
  }

  void load_state_dict(const checkpoint::StateDict& state) override {
    SparseClassifier::load_state_dict(state);
    learners_.load_state_dict(state);
    make_stackers();
    for_each_stacker([&](const std::string& name, Stacker& stacker) {
      stacker.parameters = state.get<checkpoint::StateDict::Reals>(name);
    });
    known_share_ = state.get<double>("gate/known_share");
  }

 private:
  struct ViewStackers {
    std::array<Stacker, kSituations> by_situation;
    Stacker gate{{2, 2}, kSituations};
  };

  template <class Self, class Visit>
  void for_each_stacker(this Self& self, Visit visit) {
    for (size_t view = 0; auto& [by_situation, gate] : self.stackers_) {
      visit(self.views().name_in(view, "blend/known"), by_situation[kKnownEvent]);
      visit(self.views().name_in(view, "blend/new"), by_situation[kNewEvent]);
      visit(self.views().name_in(view++, "gate/parameters"), gate);
    }
  }

  linear::StoryFeatures extract(const corpus::Thread& thread) const override { return extractor_.extract(thread); }

  std::vector<double> scores(linear::StoryFeatures features) const override {
    return learners_.scores(std::move(features));
  }

  std::vector<double> logits(std::span<const double> scores, size_t view) const override {
    const auto& [by_situation, gate] = stackers_[view];
    const std::vector<double> base_scores = learners_.base_scores(scores, views(), view);
    std::vector<double> sums = by_situation[kKnownEvent].logits(base_scores);
    if (!settings_.new_events) return sums;
    std::vector<double> probabilities = gate.logits(gate_inputs(base_scores));
    probabilities[kKnownEvent] += std::log(known_share_ / (1 - known_share_));
    linear::softmax(probabilities);
    const std::vector<double> afresh = by_situation[kNewEvent].logits(base_scores);
    for (size_t c = 0; c < sums.size(); ++c) sums[c] = std::lerp(sums[c], afresh[c], probabilities[kNewEvent]);
    return sums;
  }

  /// The gate's two base scores, whose classes are the situations.
  std::array<double, 4> gate_inputs(std::span<const double> base_scores) const {
    const auto [source, subject] = learners_.nearness(base_scores);
    const auto sign = [](double cosine) { return std::log((cosine + 0.02) / 0.25); };
    return {sign(source), 0, sign(subject), 0};
  }

  void make_stackers() {
    stackers_.resize(views().size(), {{Stacker(learners_.prior(kKnownEvent), classes()),
                                       Stacker(learners_.prior(kNewEvent), classes())}});
  }

  void fit_stacker(size_t view, const Examples& training, const FoldPlan& plan) {
    // A stacker has few parameters, so for the thinner views a sample of a large corpus serves as well as all of it.
    constexpr size_t kMostInThinView = 10'000;
    std::vector<size_t> stories;
    for (size_t i = 0; i < training.rows.size(); ++i) {
      // The richest view is the model as it would be without the others.
      if (view == 0 || views().covers(training.kinds[i], view)) stories.push_back(i);
    }
    if (view > 0 && stories.size() > kMostInThinView) {
      base::Random().shuffle(stories);
      stories.resize(kMostInThinView);
    }
    std::vector<double> signs;
    std::vector<int32_t> situations;
    for (const Situation situation : {kKnownEvent, kNewEvent}) {
      const std::vector<double> all_weights = plan.stacking_weights(situation);
      std::vector<double> base_scores;
      std::vector<int32_t> labels;
      std::vector<double> weights;
      for (const size_t i : stories) {
        const auto own = learners_.base_scores(
            learners_.out_of_fold(situation).subspan(i * learners_.width(), learners_.width()), views(), view);
        base_scores.append_range(own);
        labels.push_back(training.labels[i]);
        weights.push_back(all_weights[i]);
        if (situation == kKnownEvent && !plan.shares_its_event(i)) continue;
        signs.append_range(gate_inputs(own));
        situations.push_back(situation);
      }
      stackers_[view].by_situation[situation].fit(base_scores, labels, weights);
    }
    std::vector<double> weights(situations.size(), 1);
    linear::balance(weights, situations, kSituations);
    stackers_[view].gate.fit(signs, situations, weights);
  }

  Settings settings_;
  FeatureExtractor extractor_;
  BaseLearners learners_;
  /// By view.
  std::vector<ViewStackers> stackers_;
  double known_share_ = 0.5;
};

class BestRecipe : public Recipe {
 public:
  void declare(base::Schema& schema) override {
    schema.add("model.members", settings_.members, kMemberNames, "The base learners whose scores are stacked");
    schema.add("model.new_events", settings_.new_events,
               "Stacks in a second way for stories that resemble no training story");
    schema.add("model.max_stories", settings_.max_stories, {2}, "Of more training stories, a sample is fitted");
  }

  Learner prepare(const Task& task, const models::Settings& shared) const override {
    return std::make_unique<Best>(task, settings_, shared.thin_stories);
  }

  std::unique_ptr<Predictor> load(const Task& task, const models::Settings& shared,
                                  const checkpoint::StateDict& state) const override {
    auto model = std::make_unique<Best>(task, settings_, shared.thin_stories);
    model->load_state_dict(state);
    return model;
  }

 private:
  Settings settings_;
};

const bool kBest = add_kind("best", [] { return std::make_unique<BestRecipe>(); });

}  // namespace
}  // namespace hearsay::models::best
