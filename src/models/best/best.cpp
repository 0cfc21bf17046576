#include <cmath>

#include "models/best/blend.h"
#include "models/best/evidence.h"
#include "models/best/panel.h"
#include "models/linear/judge.h"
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
/// which a story is.
class Best : public linear::Judge {
 public:
  Best(const Task& task, const Settings& settings)
      : Judge(task, 1), settings_(settings), observer_(task.corpus), panel_(task, settings.members) {}

  void fit(const checkpoint::Pause& pause) override {
    auto [training, validation] = read(settings_.max_stories);
    const Rehearsal rehearsal(task(), training.rows, validation.rows);
    panel_.fit(std::move(training.evidence), training.labels, rehearsal, pause);
    for (const Situation situation : {kKnownEvent, kNewEvent}) {
      blends_[situation].fit(panel_.rehearsed(situation), training.labels, rehearsal.trial_weights(situation));
    }
    fit_gate(rehearsal, training.rows.size());
    calibrate(std::move(validation));
  }

  Tuned tuned() const override {
    Tuned all = Judge::tuned();
    all["known_share"] = known_share_;
    return all;
  }

  void persist(checkpoint::Archive& archive) override { panel_.persist(archive); }

  void save(checkpoint::Archive& archive) override {
    panel_.save(archive);
    blends_[kKnownEvent].persist(archive, "blend/known");
    blends_[kNewEvent].persist(archive, "blend/new");
    gate_.persist(archive, "gate/parameters");
    archive.number("gate/known_share", known_share_);
    Judge::save(archive);
  }

 private:
  linear::Evidence observe(const corpus::Thread& thread) const override { return observer_.observe(thread); }

  std::vector<double> scores(linear::Evidence evidence) const override {
    const std::vector<double> opinions = panel_.opinions(std::move(evidence));
    std::vector<double> logits = blends_[kKnownEvent].logits(opinions);
    if (!settings_.new_events) return logits;
    std::vector<double> chances = gate_.logits(signs_of_acquaintance(opinions));
    chances[kKnownEvent] += std::log(known_share_ / (1 - known_share_));
    linear::softmax(chances);
    const std::vector<double> afresh = blends_[kNewEvent].logits(opinions);
    for (size_t c = 0; c < logits.size(); ++c) logits[c] = std::lerp(logits[c], afresh[c], chances[kNewEvent]);
    return logits;
  }

  /// The gate's two opinions, whose classes are the situations.
  std::array<double, 4> signs_of_acquaintance(std::span<const double> opinions) const {
    const auto [source, subject] = panel_.nearness(opinions);
    const auto sign = [](double cosine) { return std::log((cosine + 0.02) / 0.25); };
    return {sign(source), 0, sign(subject), 0};
  }

  void fit_gate(const Rehearsal& rehearsal, size_t stories) {
    std::vector<double> signs;
    std::vector<int32_t> situations;
    for (const Situation situation : {kKnownEvent, kNewEvent}) {
      for (size_t i = 0; i < stories; ++i) {
        if (situation == kKnownEvent && !rehearsal.has_company(i)) continue;
        const auto opinions = panel_.rehearsed(situation).subspan(i * panel_.width(), panel_.width());
        std::ranges::copy(signs_of_acquaintance(opinions), std::back_inserter(signs));
        situations.push_back(situation);
      }
    }
    std::vector<double> weights(situations.size(), 1);
    linear::balance(weights, situations, kSituations);
    gate_.fit(signs, situations, weights);
    known_share_ = task().tuned_or("known_share", rehearsal.known_share());
  }

  Settings settings_;
  Observer observer_;
  Panel panel_;
  std::array<Blend, kSituations> blends_{Blend(panel_.prior(kKnownEvent), classes()),
                                         Blend(panel_.prior(kNewEvent), classes())};
  Blend gate_{{2, 2}, kSituations};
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

  Learner prepare(const Task& task, const models::Settings&) const override {
    return std::make_unique<Best>(task, settings_);
  }

  std::unique_ptr<Predictor> load(const Task& task, const models::Settings&,
                                  checkpoint::Archive& archive) const override {
    auto model = std::make_unique<Best>(task, settings_);
    model->save(archive);
    return model;
  }

 private:
  Settings settings_;
};

const bool kBest = add_kind("best", [] { return std::make_unique<BestRecipe>(); });

}  // namespace
}  // namespace hearsay::models::best
