#include <cmath>

#include "base/parallel.h"
#include "base/random.h"
#include "models/best/stacker.h"
#include "models/best/evidence.h"
#include "models/best/base_learners.h"
#include "models/linear/classifier.h"
#include "models/model.h"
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

/// A panel's opinions, blended one way for stories on known events and another for those on new ones. A gate judges
/// which a story is. Each view has blends and a gate of its own, on the same panel.
class Best : public linear::SparseClassifier {
 public:
  Best(const Task& task, const Settings& settings, bool thin_stories)
      : SparseClassifier(task, 1, thin_stories ? corpus::kHasAll : 0),
        settings_(settings),
        observer_(task.corpus),
        panel_(task, settings.members, thin_stories) {}

  void fit(const checkpoint::Hook& maybe_checkpoint) override {
    auto [training, validation] = read(settings_.max_stories);
    const FoldPlan rehearsal(task(), training.rows, validation.rows);
    panel_.fit(std::move(training.evidence), training.labels, rehearsal, maybe_checkpoint);
    make_stackers();
    base::parallel_for(std::ssize(stackers_), task().resources.threads,
                       [&](int64_t view, int) { fit_stacker(view, training, rehearsal); });
    known_share_ = task().tuned_or("known_share", rehearsal.known_share());
    calibrate(std::move(validation));
  }

  Tuned tuned() const override {
    Tuned all = SparseClassifier::tuned();
    all["known_share"] = known_share_;
    return all;
  }

  void persist(checkpoint::Archive& archive) override { panel_.persist(archive); }

  void save(checkpoint::Archive& archive) override {
    SparseClassifier::save(archive);
    panel_.save(archive);
    make_stackers();
    for (size_t view = 0; view < stackers_.size(); ++view) {
      stackers_[view].blends[kKnownEvent].persist(archive, views().name_in(view, "blend/known"));
      stackers_[view].blends[kNewEvent].persist(archive, views().name_in(view, "blend/new"));
      stackers_[view].gate.persist(archive, views().name_in(view, "gate/parameters"));
    }
    archive.number("gate/known_share", known_share_);
  }

 private:
  struct ViewStackers {
    std::array<Stacker, kSituations> blends;
    Stacker gate{{2, 2}, kSituations};
  };

  linear::Evidence observe(const corpus::Thread& thread) const override { return observer_.observe(thread); }

  std::vector<double> scores(linear::Evidence evidence) const override { return panel_.scores(std::move(evidence)); }

  std::vector<double> logits(std::span<const double> scores, size_t view) const override {
    const auto& [blends, gate] = stackers_[view];
    const std::vector<double> opinions = panel_.opinions(scores, views(), view);
    std::vector<double> sums = blends[kKnownEvent].logits(opinions);
    if (!settings_.new_events) return sums;
    std::vector<double> chances = gate.logits(signs_of_acquaintance(opinions));
    chances[kKnownEvent] += std::log(known_share_ / (1 - known_share_));
    linear::softmax(chances);
    const std::vector<double> afresh = blends[kNewEvent].logits(opinions);
    for (size_t c = 0; c < sums.size(); ++c) sums[c] = std::lerp(sums[c], afresh[c], chances[kNewEvent]);
    return sums;
  }

  /// The gate's two opinions, whose classes are the situations.
  std::array<double, 4> signs_of_acquaintance(std::span<const double> opinions) const {
    const auto [source, subject] = panel_.nearness(opinions);
    const auto sign = [](double cosine) { return std::log((cosine + 0.02) / 0.25); };
    return {sign(source), 0, sign(subject), 0};
  }

  void make_stackers() {
    stackers_.resize(views().size(),
                     {{Stacker(panel_.prior(kKnownEvent), classes()), Stacker(panel_.prior(kNewEvent), classes())}});
  }

  void fit_stacker(size_t view, const Examples& training, const FoldPlan& rehearsal) {
    // A blend has few parameters, so for the thinner views a sample of a large corpus serves as well as all of it.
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
      const std::vector<double> all_weights = rehearsal.trial_weights(situation);
      std::vector<double> opinions;
      std::vector<int32_t> labels;
      std::vector<double> weights;
      for (const size_t i : stories) {
        const auto own =
            panel_.opinions(panel_.rehearsed(situation).subspan(i * panel_.width(), panel_.width()), views(), view);
        opinions.append_range(own);
        labels.push_back(training.labels[i]);
        weights.push_back(all_weights[i]);
        if (situation == kKnownEvent && !rehearsal.has_company(i)) continue;
        signs.append_range(signs_of_acquaintance(own));
        situations.push_back(situation);
      }
      stackers_[view].blends[situation].fit(opinions, labels, weights);
    }
    std::vector<double> weights(situations.size(), 1);
    linear::balance(weights, situations, kSituations);
    stackers_[view].gate.fit(signs, situations, weights);
  }

  Settings settings_;
  Observer observer_;
  BaseLearners panel_;
  /// By view.
  std::vector<ViewStackers> stackers_;
  double known_share_ = 0.5;
};

class BestRecipe : public Recipe {
 public:
  void declare(base::Schema& schema) override {
    schema.add("model.members", settings_.members, kMemberNames, "The learners whose opinions are blended");
    schema.add("model.new_events", settings_.new_events,
               "Blends in a second way for stories that resemble no training story");
    schema.add("model.max_stories", settings_.max_stories, {2}, "Of more training stories, a sample is fitted");
  }

  Learner prepare(const Task& task, const models::Settings& shared) const override {
    return std::make_unique<Best>(task, settings_, shared.thin_stories);
  }

  std::unique_ptr<Predictor> load(const Task& task, const models::Settings& shared,
                                  checkpoint::Archive& archive) const override {
    auto model = std::make_unique<Best>(task, settings_, shared.thin_stories);
    model->save(archive);
    return model;
  }

 private:
  Settings settings_;
};

const bool kBest = add_kind("best", [] { return std::make_unique<BestRecipe>(); });

}  // namespace
}  // namespace hearsay::models::best
