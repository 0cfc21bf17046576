#include "run/predict.h"

#include <algorithm>
#include <numeric>

#include "base/format.h"
#include "io/json_file.h"
#include "io/output.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "base/text.h"
#include "corpus/labels.h"
#include "eval/explain.h"
#include "report/results.h"
#include "run/data.h"
#include "run/listing.h"
#include "run/trained.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using corpus::Row;

/// The stories to predict, as a corpus. Anything else is imported beside the output, where every rank can read it.
class Input {
 public:
  Input(const PredictOptions& options, const Trained& trained, const dist::Group& group) {
    const std::string extension = base::lower(base::Path(options.input).extension().string());
    const bool is_corpus = extension == ".h5" || extension == ".hdf5";
    path = is_corpus ? options.input : group.from_first([&] { return import(options, trained); });
  }

  std::string path;
  /// On rank 0, for a ranked listing.
  sources::OtherColumns other_columns;

 private:
  std::string import(const PredictOptions& options, const Trained& trained) {
    draft_.emplace(options.output.empty() ? fs::temp_directory_path() / "hearsay.h5"
                                          : base::Path(options.output + ".h5"));
    sources::ImportOptions reading = options.reading;
    reading.input = options.input;
    reading.output = draft_->path();
    reading.prediction = {saved_column_map(trained.folders[0]), options.rank_by.empty() ? nullptr : &other_columns};
    base::note("{}", base::trim(sources::import_corpus(reading)));
    return draft_->path();
  }

  std::optional<base::Draft> draft_;
};

void require_replaceable_output(const PredictOptions& options, const sources::OtherColumns& others) {
  std::vector<base::Path> inputs{options.run, options.input, options.reading.labels};
  if (options.reading.events) inputs.emplace_back(options.reading.events->path());
  io::OutputGuard("predict", std::move(inputs), options.force)
      .require_replaceable(options.output, [&](const base::Path& file) { return is_listing(file, others); });
}

std::optional<int32_t> class_to_rank(const PredictOptions& options, const std::vector<std::string>& classes) {
  if (options.rank_by.empty()) return std::nullopt;
  auto found = std::ranges::find(classes, options.rank_by);
  if (found == classes.end()) found = std::ranges::find(classes, corpus::label_key(options.rank_by), corpus::label_key);
  if (found == classes.end())
    throw InputError("--rank-by: the model has no class \"{}\"; it has {}", options.rank_by, base::join(classes, ", "));
  return found - classes.begin();
}

Listing predict_all(Ensemble& committee, const corpus::Corpus& corpus, const dist::Group& group) {
  std::vector<Row> rows(corpus.counts().stories);
  std::ranges::iota(rows, 0);
  const corpus::EvidenceFinder finder(corpus);
  std::vector<int64_t> own;
  const base::Stopwatch clock;
  auto probabilities = eval::DistributedPredictor(committee, corpus, rows, group).probabilities([&](const corpus::Thread& thread) {
    const bool is_unfamiliar = committee.trust(thread.story.text) < 1;
    own.push_back((committee.usual_evidence() & ~finder.of(thread)) | (is_unfamiliar ? kUnfamiliar : 0));
  });
  base::note("predicted {} in {:.3f} s", base::counted(std::ssize(rows), "story", "stories"), clock.seconds());
  const auto cautions = base::to_vector<int64_t>(group.all_gather(base::to_tensor(own)));
  return {corpus, committee.classes(), std::move(probabilities), {cautions.begin(), cautions.end()}};
}

/// A line for each kind of reason, for each of these stories.
std::vector<std::string> explain_all(Ensemble& committee, std::vector<Row> stories, std::optional<int32_t> target,
                                     const corpus::Corpus& corpus, const dist::Group& group) {
  const corpus::EvidenceFinder finder(corpus);
  const eval::DistributedPredictor judge(committee, corpus, std::move(stories), group);
  std::string own;
  judge.for_each_block([&](const std::vector<corpus::Thread>& threads, const eval::DistributedPredictor::Ask& ask) {
    for (const corpus::Thread& thread : threads) {
      committee.expect_copies(finder.of(thread));
      for (const auto& reasons : eval::explain(thread, target, corpus, ask)) {
        for (const eval::Reason& reason : reasons)
          own += base::format("{}{} ({:+.2f})", &reason == reasons.data() ? "" : " | ", one_line(reason.name),
                              reason.effect);
        own += '\n';
      }
    }
  });
  const std::string all = base::join(group.all_gather(own), "");
  const auto lines = base::split(all, '\n');
  return {lines.begin(), lines.end() - 1};
}

/// A model of 0.2.0 keeps no scores of its own, but its run has them.
std::string track_record(const base::Path& run) {
  for (const char* name : {"model/scores.json", "scores.json", "metrics.json"}) {
    if (fs::exists(run / name))
      return io::reading(run / name, [&] { return report::track_record(io::read_json(run / name)); });
  }
  return "The model's test scores are not known, since its run's metrics.json is not at hand.\n";
}

}  // namespace

std::string predict(const PredictOptions& options, const dist::Group& group) {
  if (options.top < 0) throw InputError("--top: expected at least 1, not {}", options.top);
  if (options.top > 0 && options.rank_by.empty()) throw InputError("--top: needs --rank-by CLASS");
  Trained trained = Trained::open(options.run, options.overrides, {"cutoff"}, group);
  const std::string record = track_record(options.run);
  const Input input(options, trained, group);
  if (group.rank() == 0 && !options.output.empty()) require_replaceable_output(options, input.other_columns);
  trained.settings.corpus = input.path;
  const corpus::Corpus corpus = open_corpus(trained.settings, group);
  Ensemble committee(trained.folders, corpus, dist::Resources::acquire(trained.settings.dist, group));
  const auto ranked = class_to_rank(options, committee.classes());

  Listing listing = predict_all(committee, corpus, group);
  if (ranked) listing.rank(*ranked, options.top);
  if (options.explain) listing.add_reasons(explain_all(committee, listing.rows(), ranked, corpus, group));
  if (group.rank() != 0) return "";

  const std::string summary = listing.tally() + record;
  if (options.output.empty()) {
    base::note("{}", base::trim(summary));
    return ranked ? listing.reading_list() : listing.csv(input.other_columns);
  }
  base::write_file(options.output, listing.csv(input.other_columns));
  return base::format("{}{}results: {}\n", options.top > 0 ? listing.reading_list() : "", summary, options.output);
}

}  // namespace hearsay::run
