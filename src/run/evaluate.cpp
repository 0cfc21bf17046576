
#include <set>

#include "base/progress.h"
#include "base/text.h"
#include "eval/predict.h"
#include "io/json_file.h"
#include "io/output.h"
#include "run/data.h"
#include "run/folder/outputs.h"
#include "run/other_corpus.h"
#include "run/run.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using Cutoff = std::optional<base::Duration>;
using corpus::Part;
using eval::PartScores;
using eval::Predictions;

std::vector<Cutoff> parse_cutoffs(const std::string& list, Cutoff own) {
  std::set<base::Duration> cutoffs;
  for (const std::string_view text : base::split(list, ',')) {
    if (base::trim(text).empty()) continue;
    const Cutoff cutoff = base::parse_duration(text);
    if (!cutoff) throw InputError("--cutoffs: expected durations such as 0,30m,8h, not \"{}\"", text);
    if (own && *cutoff > *own)
      throw InputError("--cutoffs: {} is after the run's own cutoff, {}", text, base::format_duration(*own));
    if (cutoff != own) cutoffs.insert(*cutoff);
  }
  return {cutoffs.begin(), cutoffs.end()};
}

/// The stories to be scored, and the models that did not train on them.
struct EvalSet {
  std::vector<base::Path> models;
  /// Every other story counts as a training story.
  split::Split split;
};

std::vector<EvalSet> own_sets(const base::Path& run, const Settings& settings, const corpus::Corpus& corpus) {
  const std::vector<base::Path> models = tested_models(run);
  std::vector<EvalSet> sets;
  for (split::Split& split : make_splits(corpus, settings)) {
    std::ranges::replace_if(split.parts, [](Part part) { return part != Part::kTest; }, Part::kTrain);
    sets.push_back({{models.at(sets.size())}, std::move(split)});
  }
  return sets;
}

/// Calls `visit` with the structure of each story that any of the sets scores.
void for_each_scored(const corpus::Corpus& corpus, const std::vector<EvalSet>& sets, auto visit) {
  corpus.scan(0, corpus.counts().stories, corpus::Detail::kStructure, [&](corpus::Row row, const auto& threads) {
    for (const corpus::Thread& thread : threads) {
      if (std::ranges::any_of(sets, [&](const EvalSet& set) { return set.split.parts[row] == Part::kTest; }))
        visit(thread);
      ++row;
    }
  });
}

class Evaluation {
 public:
  Evaluation(const EvaluateOptions& options, const dist::Group& group)
      : options_(options),
        group_(group),
        trained_(Trained::open(options.run, options.overrides, {"corpus", "split.file", "split.merge", "text.vectors"},
                               group)),
        cutoffs_(parse_cutoffs(options.cutoffs, trained_.settings.cutoff)),
        corpus_(open_corpus(trained_.settings, group)),
        is_own_(has_own_inputs()) {
    if (is_own_ && is_overridden("split.merge"))
      throw InputError("split.merge: matches the classes of another corpus, so it needs corpus=OTHER.h5");
    if (is_own_) {
      sets_ = own_sets(options.run, trained_.settings, corpus_);
    } else {
      use_other_corpus();
    }
    if (is_own_ && !cutoffs_.empty()) require_replaceable_outputs();
    if (options.retrain && !is_own_) throw InputError("--retrain: needs the run's folder and its own corpus");
    if (options.retrain && cutoffs_.empty()) throw InputError("--retrain: needs --cutoffs");
  }

  eval::DetectionCurve curve() {
    std::vector<Cutoff> all = cutoffs_;
    all.push_back(trained_.settings.cutoff);
    std::vector<PartScores> scores = !is_own_ ? score(all) : options_.retrain ? retrain() : score_without_hindsight();
    eval::DetectionCurve curve{note_, is_own_};
    if (is_own_) {
      const auto own = eval::RunResult::read(base::Path(options_.run) / "metrics.json");
      scores.push_back(own.test);
      curve.protocol = own.protocol;
    }
    if (group_.rank() != 0) return curve;
    for (size_t i = 0; i < all.size(); ++i) {
      auto& point = curve.points.emplace_back(eval::DetectionCurve::Point{.cutoff = all[i], .test = scores[i]});
      for_each_scored(until(all[i]), sets_, [&](const corpus::Thread& thread) {
        point.posts += std::ssize(thread.posts);
        point.replies += std::ranges::count(thread.posts, corpus::Kind::kReply, &corpus::Post::kind);
        point.stories_without_posts += thread.posts.empty() ? 1 : 0;
      });
    }
    if (is_own_ && !cutoffs_.empty()) save(curve);
    return curve;
  }

 private:
  corpus::Corpus until(Cutoff cutoff) const { return corpus_.until(cutoff, trained_.settings.cutoff_from); }

  void save(const eval::DetectionCurve& curve) const {
    base::write_file(base::Path(options_.run) / "deadlines.json", curve.json());
    try {
      rewrite_report(options_.run, corpus_);
    } catch (const InputError& error) {
      base::note("the report was left as it was: {}", error.what());
    }
  }

  void require_replaceable_outputs() const {
    const base::Path run = options_.run;
    const io::OutputGuard guard("evaluate", {trained_.settings.corpus, trained_.settings.split.file}, options_.force);
    guard.require_replaceable(run / "report.html", is_own_page);
    guard.require_replaceable(run / "deadlines.json", [](const base::Path& file) {
      return base::read_file(file).contains("\"stories_without_posts\":");
    });
  }

  bool is_overridden(const std::string& key) const {
    return std::ranges::any_of(options_.overrides, [&](const std::string& text) { return text.starts_with(key); });
  }

  void use_other_corpus() {
    const bool has_changed = !is_overridden("corpus=") && fs::exists(base::Path(options_.run) / "inputs.json");
    if (has_changed) {
      note_ = base::format("{} has changed since the run read it, so it is scored as another corpus. ",
                           trained_.settings.corpus);
      base::note("{}", base::trim(note_));
    }
    other_.emplace(trained_, corpus_, saved_classes(trained_.folders));
    sets_ = {{trained_.folders, other_->split}};
    if (other_->left_out > 0)
      base::note("leaving out {} that the model learnt from", base::counted(other_->left_out, "story", "stories"));
    note_ += base::format(
        "These are the labelled stories whose text the model did not learn from; {} left out. Some may still be on "
        "events that it knows.",
        base::counted(other_->left_out, "other was", "others were"));
  }

  /// Whether these are the very files that the run was trained on.
  bool has_own_inputs() const {
    const base::Path path = base::Path(options_.run) / "inputs.json";
    const auto is_same = [&](const char* key, const std::string& file) {
      return io::read_json_as<Inputs>(path)[key] == group_.from_first([&] { return base::checksum(file); });
    };
    const Settings& settings = trained_.settings;
    require_intact(options_.run, "inputs.json");
    if (!fs::exists(path) || !is_same("corpus", settings.corpus)) return false;
    if (!settings.split.file.empty() && !is_same("split.file", settings.split.file))
      throw InputError("{}: has changed since the run read it", settings.split.file);
    return true;
  }

  /// Trains the run again with other settings, unless that has been done.
  base::Path train_again(Settings settings, const std::string& name) const {
    settings.out = base::Path(options_.run) / "deadlines" / name;
    settings.force = options_.force;
    settings.outputs = {.model = !options_.retrain,
                        .final_fit = false,
                        .embeddings = false,
                        .split = false,
                        .report = false,
                        .tensorboard = false};
    base::note("training {}", settings.out);
    train(settings, group_);
    return settings.out;
  }

  std::vector<PartScores> retrain() {
    note_ = "Each deadline has a model of its own, trained on stories that were cut there too.";
    std::vector<PartScores> scores;
    for (const Cutoff cutoff : cutoffs_) {
      Settings settings = trained_.settings;
      settings.cutoff = cutoff;
      scores.push_back(
          eval::RunResult::read(train_again(settings, base::format_duration(*cutoff)) / "metrics.json").test);
    }
    return scores;
  }

  bool has_only_untimed_replies() const {
    std::set<bool> is_timed;
    for_each_scored(corpus_, sets_, [&](const corpus::Thread& thread) {
      for (const corpus::Post& post : thread.posts) {
        if (post.kind == corpus::Kind::kReply) is_timed.insert(post.time != corpus::kNoTime);
      }
    });
    return is_timed == std::set{false};
  }

  /// If the run's own model learnt from something that no deadline would have shown it, another is trained first.
  std::vector<PartScores> score_without_hindsight() {
    if (cutoffs_.empty()) return {};
    note_ = "One model predicts the test stories as they stood at each deadline.";
    Settings settings = trained_.settings;
    if (settings.model.graph.scope == graph::Scope::kAll) {
      settings.model.graph.scope = graph::Scope::kTrain;
      note_ += " It was trained with graph.scope=train, since the run's own graph holds the test stories' later posts.";
    }
    if (has_only_untimed_replies()) {
      settings.cutoff = kTimedPostsOnly;
      note_ += " No reply has a time, so it was trained without replies.";
    }
    if (settings.cutoff != trained_.settings.cutoff ||
        settings.model.graph.scope != trained_.settings.model.graph.scope) {
      note_ += " The last point is the run's own score.";
      const auto models = tested_models(train_again(settings, "one-model"));
      for (size_t i = 0; i < sets_.size(); ++i) sets_[i].models = {models.at(i)};
    }
    return score(cutoffs_);
  }

  std::vector<PartScores> score(const std::vector<Cutoff>& cutoffs) const {
    const auto resources = dist::Resources::acquire(trained_.settings.dist, group_);
    std::vector<std::vector<Predictions>> predictions(cutoffs.size());
    for (const EvalSet& set : sets_) {
      Ensemble ensemble(set.models, corpus_, resources);
      for (size_t i = 0; i < cutoffs.size(); ++i) {
        const eval::DistributedPredictor predictor(ensemble, until(cutoffs[i]), set.split.rows(Part::kTest), group_);
        predictions[i].push_back(Predictions::of(
            set.split, other_ ? other_->matched(predictor.probabilities()) : predictor.probabilities()));
      }
    }
    std::vector<PartScores> scores;
    scores.reserve(predictions.size());
    for (const auto& folds : predictions)
      scores.push_back(eval::assess(folds.size() == 1 ? folds[0] : Predictions::pool(folds), Part::kTest));
    return scores;
  }

  const EvaluateOptions& options_;
  dist::Group group_;
  Trained trained_;
  std::vector<Cutoff> cutoffs_;
  corpus::Corpus corpus_;
  bool is_own_;
  std::optional<OtherCorpus> other_;
  std::vector<EvalSet> sets_;
  std::string note_;
};

}  // namespace

eval::DetectionCurve evaluate(const EvaluateOptions& options, const dist::Group& group) {
  return Evaluation(options, group).curve();
}

}  // namespace hearsay::run
