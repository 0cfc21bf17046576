#include <algorithm>
#include <numeric>

#include "base/format.h"
#include "base/progress.h"
#include "base/tensors.h"
#include "base/text.h"
#include "corpus/labels.h"
#include "eval/classes.h"
#include "eval/explain.h"
#include "io/output.h"
#include "io/rows.h"
#include "run/data.h"
#include "run/run.h"
#include "run/trained.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using corpus::Row;
using report::Listing;

/// The stories to predict, as a corpus. Any other input is imported into a temporary corpus beside the output, where
/// every rank can read it.
class Input {
 public:
  Input(const PredictOptions& options, const Trained& trained, const dist::Group& group) {
    const std::string extension = base::lower(base::Path(options.input).extension().string());
    const bool is_corpus = extension == ".h5" || extension == ".hdf5";
    path = is_corpus ? options.input : group.from_first([&] { return import(options, trained); });
  }

  std::string path;
  /// Only rank 0 has these, and only for a ranked listing.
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

/// Whether `predict` wrote this table, and it has no column that writing it again would lose.
bool is_listing(const base::Path& file, const sources::OtherColumns& others) {
  const std::string header = io::first_line_of(file);
  if (!header.starts_with("id,predicted,") || !header.ends_with(",caution")) return false;
  bool is_known = true;
  const io::File named(file);
  io::scan_delimited(header, ',', {&named, 1}, [&](io::Cells names, const io::Place&) {
    is_known = std::ranges::all_of(names, std::bind_back(report::is_listing_column, others.names));
  });
  return is_known;
}

void require_replaceable_output(const PredictOptions& options, const sources::OtherColumns& others) {
  sources::ImportOptions reading = options.reading;
  reading.input = options.input;
  std::vector<base::Path> inputs = sources::input_paths(reading);
  inputs.emplace_back(options.run);
  io::OutputGuard("predict", std::move(inputs), options.force)
      .require_replaceable(options.output, [&](const base::Path& file) { return is_listing(file, others); });
}

std::optional<int32_t> class_to_rank(const PredictOptions& options, const std::vector<std::string>& classes) {
  if (options.rank_by.empty()) return std::nullopt;
  const int32_t found = eval::find_class(classes, options.rank_by, corpus::label_key);
  if (found == std::ssize(classes))
    throw InputError("--rank-by: the model has no class \"{}\"; it has {}", options.rank_by, base::join(classes, ", "));
  return found;
}

Listing predict_all(Ensemble& ensemble, const corpus::Corpus& corpus, const dist::Group& group) {
  std::vector<Row> rows(corpus.counts().stories);
  std::ranges::iota(rows, 0);
  const corpus::EvidenceFinder finder(corpus);
  std::vector<int64_t> own;
  const base::Stopwatch clock;
  auto probabilities =
      eval::DistributedPredictor(ensemble, corpus, rows, group).probabilities([&](const corpus::Thread& thread) {
        const bool is_unfamiliar = ensemble.trust(thread.story.text) < 1;
        own.push_back((ensemble.usual_evidence() & ~finder.of(thread)) | (is_unfamiliar ? report::kUnfamiliar : 0));
      });
  base::note("predicted {} in {:.3f} s", base::counted(std::ssize(rows), "story", "stories"), clock.seconds());
  const auto cautions = base::to_vector<int64_t>(group.all_gather(base::to_tensor(own)));
  return {corpus, ensemble.classes(), std::move(probabilities), {cautions.begin(), cautions.end()}};
}

/// A line for each kind of reason, for each of these stories.
std::vector<std::string> explain_all(Ensemble& ensemble, std::vector<Row> stories, std::optional<int32_t> target,
                                     const corpus::Corpus& corpus, const dist::Group& group) {
  const corpus::EvidenceFinder finder(corpus);
  const eval::DistributedPredictor predictor(ensemble, corpus, std::move(stories), group);
  std::string own;
  predictor.for_each_block([&](const std::vector<corpus::Thread>& threads, const eval::DistributedPredictor::Ask& ask) {
    for (const corpus::Thread& thread : threads) {
      ensemble.expect_copies(finder.of(thread));
      for (const auto& reasons : eval::explain(thread, target, corpus, ask)) {
        for (const eval::Reason& reason : reasons)
          own += base::format("{}{} ({:+.2f})", &reason == reasons.data() ? "" : " | ", report::one_line(reason.name),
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
std::optional<eval::TrackRecord> find_track_record(const base::Path& run) {
  for (const char* name : {"model/scores.json", "scores.json", "metrics.json"}) {
    if (fs::exists(run / name)) return eval::TrackRecord::read(run / name);
  }
  return std::nullopt;
}

}  // namespace

PredictResult predict(const PredictOptions& options, const dist::Group& group) {
  if (options.top < 0) throw InputError("--top: expected at least 1, not {}", options.top);
  if (options.top > 0 && options.rank_by.empty()) throw InputError("--top: needs --rank-by CLASS");
  Trained trained = Trained::open(options.run, options.overrides, {"cutoff"}, group);
  auto track_record = find_track_record(options.run);
  Input input(options, trained, group);
  if (group.rank() == 0 && !options.output.empty()) require_replaceable_output(options, input.other_columns);
  trained.settings.corpus = input.path;
  const corpus::Corpus corpus = open_corpus(trained.settings, group);
  Ensemble ensemble(trained.folders, corpus, dist::Resources::acquire(trained.settings.dist, group));
  const auto ranked = class_to_rank(options, ensemble.classes());

  Listing listing = predict_all(ensemble, corpus, group);
  if (ranked) listing.rank(corpus, *ranked, options.top);
  if (options.explain) listing.add_reasons(explain_all(ensemble, listing.rows(), ranked, corpus, group));
  listing.add_columns(std::move(input.other_columns.names), std::move(input.other_columns.rows));
  if (group.rank() == 0 && !options.output.empty()) base::write_file(options.output, listing.csv());
  return {std::move(listing), std::move(track_record)};
}

}  // namespace hearsay::run
