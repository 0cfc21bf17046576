#include "run/evaluate.h"

#include <nlohmann/json.hpp>
#include <set>

#include "base/format.h"
#include "io/output.h"
#include "base/progress.h"
#include "base/text.h"
#include "eval/predict.h"
#include "report/results.h"
#include "run/data.h"
#include "run/finished.h"
#include "run/integrity.h"
#include "run/other_corpus.h"
#include "run/outputs.h"
#include "run/run.h"
#include "run/trained.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using Cutoff = std::optional<base::Duration>;
using corpus::Part;

/// It removes only what has no time.
constexpr base::Duration kCentury = std::chrono::days(36'500);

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

Json read_key(const base::Path& path, const char* key) {
  return reading(path, [&] { return Json(read_json(path).at(key)); });
}

/// The stories to be scored, and the models that may judge them.
struct EvalSet {
  std::vector<base::Path> models;
  /// Every other story counts as a training story.
  split::Split split;
};

std::vector<EvalSet> own_exams(const base::Path& run, const Settings& settings, const corpus::Corpus& corpus) {
  const std::vector<base::Path> models = tested_models(run);
  std::vector<EvalSet> exams;
  for (split::Split& split : make_splits(corpus, settings)) {
    std::ranges::replace_if(split.parts, [](Part part) { return part != Part::kTest; }, Part::kTrain);
    exams.push_back({{models.at(exams.size())}, std::move(split)});
  }
  return exams;
}

/// What a deadline keeps of the scored stories.
struct Kept {
  int64_t posts = 0;
  int64_t replies = 0;
  int64_t timed_replies = 0;
  int64_t bare_stories = 0;

  Kept(const corpus::Corpus& corpus, const std::vector<EvalSet>& exams) {
    corpus.scan(0, corpus.counts().stories, corpus::Detail::kStructure, [&](corpus::Row row, const auto& threads) {
      for (const corpus::Thread& thread : threads) {
        if (std::ranges::any_of(exams, [&](const EvalSet& exam) { return exam.split.parts[row] == Part::kTest; }))
          add(thread);
        ++row;
      }
    });
  }

  void add(const corpus::Thread& thread) {
    posts += std::ssize(thread.posts);
    bare_stories += thread.posts.empty() ? 1 : 0;
    for (const corpus::Post& post : thread.posts) {
      replies += post.kind == corpus::Kind::kReply ? 1 : 0;
      timed_replies += post.kind == corpus::Kind::kReply && post.time != corpus::kNoTime ? 1 : 0;
    }
  }
};

class Evaluation {
 public:
  Evaluation(const EvaluateOptions& options, const dist::Group& group)
      : options_(options),
        group_(group),
        trained_(Trained::open(options.run, options.overrides, {"corpus", "split.file", "split.merge", "text.vectors"},
                               group)),
        cutoffs_(parse_cutoffs(options.cutoffs, trained_.settings.cutoff)),
        corpus_(open_corpus(trained_.settings, group)),
        is_own_(find_own()) {
    if (is_own_ && is_overridden("split.merge"))
      throw InputError("split.merge: matches the classes of another corpus, so it needs corpus=OTHER.h5");
    if (is_own_) {
      exams_ = own_exams(options.run, trained_.settings, corpus_);
    } else {
      examine_other_corpus();
    }
    if (is_own_ && !cutoffs_.empty()) require_replaceable_outputs();
    if (options.retrain && !is_own_) throw InputError("--retrain: needs the run's folder and its own corpus");
    if (options.retrain && cutoffs_.empty()) throw InputError("--retrain: needs --cutoffs");
  }

  Json curve() {
    std::vector<Cutoff> all = cutoffs_;
    all.push_back(trained_.settings.cutoff);
    std::vector<Json> scores = !is_own_ ? apply(all) : options_.retrain ? retrain() : apply_without_hindsight();
    if (is_own_) scores.push_back(read_key(base::Path(options_.run) / "metrics.json", "test"));
    Json curve{{"note", note_}};
    if (is_own_) curve["protocol"] = report::at(read_json(base::Path(options_.run) / "metrics.json"), {"protocol"});
    for (size_t i = 0; i < all.size() && group_.rank() == 0; ++i) {
      const Cutoff cutoff = all[i];
      const Kept kept(until(cutoff), exams_);
      curve["points"].push_back({{"cutoff", cutoff ? Json(base::format_duration(*cutoff)) : Json()},
                                 {"milliseconds", cutoff ? Json(cutoff->count()) : Json()},
                                 {"posts", kept.posts},
                                 {"replies", kept.replies},
                                 {"stories_without_posts", kept.bare_stories},
                                 {"test", scores[i]}});
    }
    if (is_own_ && !cutoffs_.empty() && group_.rank() == 0) {
      base::write_file(base::Path(options_.run) / "deadlines.json", io::with_checksum(curve));
      try {
        rewrite_report(options_.run, corpus_);
      } catch (const InputError& error) {
        base::note("the report was left as it was: {}", error.what());
      }
    }
    return curve;
  }

 private:
  corpus::Corpus until(Cutoff cutoff) const { return corpus_.until(cutoff, trained_.settings.cutoff_from); }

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

  void examine_other_corpus() {
    const bool has_changed = !is_overridden("corpus=") && fs::exists(base::Path(options_.run) / "inputs.json");
    if (has_changed) {
      note_ = base::format("{} has changed since the run read it, so it is scored as another corpus. ",
                           trained_.settings.corpus);
      base::note("{}", base::trim(note_));
    }
    other_.emplace(trained_, corpus_, saved_classes(trained_.folders));
    exams_ = {{trained_.folders, other_->split}};
    if (other_->left_out > 0)
      base::note("leaving out {} that the model learnt from", base::counted(other_->left_out, "story", "stories"));
    note_ += base::format(
        "These are the labelled stories whose text the model did not learn from; {} left out. Some may still be on "
        "events that it knows.",
        base::counted(other_->left_out, "other was", "others were"));
  }

  /// Whether these are the very files that the run was trained on.
  bool find_own() const {
    const base::Path path = base::Path(options_.run) / "inputs.json";
    const auto is_same = [&](const char* key, const std::string& file) {
      return read_key(path, key) == group_.from_first([&] { return base::checksum(file); });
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

  std::vector<Json> retrain() {
    note_ = "Each deadline has a model of its own, trained on stories that were cut there too.";
    std::vector<Json> scores;
    for (const Cutoff cutoff : cutoffs_) {
      Settings settings = trained_.settings;
      settings.cutoff = cutoff;
      scores.push_back(
          read_key(train_again(settings, base::format_duration(cutoff.value_or(kCentury))) / "metrics.json", "test"));
    }
    return scores;
  }

  std::vector<Json> apply_without_hindsight() {
    if (cutoffs_.empty()) return {};
    note_ = "One model judges the test stories as they stood at each deadline.";
    Settings settings = trained_.settings;
    if (settings.model.graph.scope == graph::Scope::kAll) {
      settings.model.graph.scope = graph::Scope::kTrain;
      note_ += " It was trained with graph.scope=train, since the run's own graph holds the test stories' later posts.";
    }
    if (const Kept whole(corpus_, exams_); whole.replies > 0 && whole.timed_replies == 0) {
      settings.cutoff = kCentury;
      note_ += " No reply has a time, so it was trained without replies.";
    }
    if (settings.cutoff != trained_.settings.cutoff ||
        settings.model.graph.scope != trained_.settings.model.graph.scope) {
      note_ += " The last point is the run's own score.";
      const auto models = tested_models(train_again(settings, "one-model"));
      for (size_t i = 0; i < exams_.size(); ++i) exams_[i].models = {models.at(i)};
    }
    return apply(cutoffs_);
  }

  std::vector<Json> apply(const std::vector<Cutoff>& cutoffs) const {
    const auto resources = dist::Resources::acquire(trained_.settings.dist, group_);
    std::vector<std::vector<Predictions>> answers(cutoffs.size());
    for (const EvalSet& exam : exams_) {
      Ensemble committee(exam.models, corpus_, resources);
      for (size_t i = 0; i < cutoffs.size(); ++i) {
        const eval::DistributedPredictor judge(committee, until(cutoffs[i]), exam.split.rows(Part::kTest), group_);
        answers[i].push_back(
            Predictions::of(exam.split, other_ ? other_->matched(judge.probabilities()) : judge.probabilities()));
      }
    }
    std::vector<Json> scores;
    scores.reserve(answers.size());
    for (const auto& folds : answers)
      scores.push_back(describe(folds.size() == 1 ? folds[0] : Predictions::pool(folds), Part::kTest));
    return scores;
  }

  const EvaluateOptions& options_;
  dist::Group group_;
  Trained trained_;
  std::vector<Cutoff> cutoffs_;
  corpus::Corpus corpus_;
  bool is_own_;
  std::optional<OtherCorpus> other_;
  std::vector<EvalSet> exams_;
  std::string note_;
};

std::string table_of(const Json& curve) {
  const auto figure = [](const Json& value) {
    return value.is_number() ? base::format("{:.3f}", value.get<double>()) : "n/a";
  };
  constexpr std::string_view kLine = "{:<8} {:>8} {:>10} {:>9} {:>9} {:>9} {:>6}\n";
  std::string text = base::format(kLine, "cutoff", "stories", "posts", "replies", "accuracy", "macro-F1", "AUC");
  for (const Json& point : curve.at("points")) {
    const Json& test = point.at("test");
    text += base::format(kLine, point.at("cutoff").is_null() ? "none" : point.at("cutoff").get<std::string>(),
                         test.at("count").dump(), point.at("posts").dump(), point.at("replies").dump(),
                         figure(test.at("accuracy")), figure(test.at("macro_f1")), figure(test.at("auc")));
  }
  for (const std::string& line : report::protocol_lines(report::at(curve, {"protocol"}))) text += line + "\n";
  const std::string note = curve.at("note");
  return note.empty() ? text : text + note + "\n";
}

}  // namespace

std::string evaluate(const EvaluateOptions& options, const dist::Group& group) {
  const Json curve = Evaluation(options, group).curve();
  if (group.rank() != 0) return "";
  return options.json ? io::with_checksum(curve) : table_of(curve);
}

}  // namespace hearsay::run
