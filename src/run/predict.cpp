#include "run/predict.h"

#include <algorithm>
#include <fstream>
#include <numeric>

#include "base/format.h"
#include "base/progress.h"
#include "base/text.h"
#include "eval/explain.h"
#include "run/data.h"
#include "run/trained.h"
#include "sources/import.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using base::csv_field;
using corpus::Row;

/// A story's text in one line, with nothing that a terminal would obey.
std::string one_line(std::string text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](size_t place) { return static_cast<unsigned char>(text[place]); };
    if (byte(i) == 0xc2 && byte(i + 1) < 0xa0) text[i] = text[i + 1] = ' ';
    if (byte(i) < 0x20 || byte(i) == 0x7f) text[i] = ' ';
  }
  return base::join(base::words(text), " ");
}

void require_safe_output(const PredictOptions& options) {
  const base::Path output = fs::weakly_canonical(options.output);
  if (fs::is_directory(output)) throw InputError("{}: is a folder; expected the name of a CSV file", options.output);
  if (!fs::exists(output)) return;
  // Only an earlier result is replaced, so a slip cannot cost a table, a corpus or a run's own files.
  std::string header;
  std::getline(std::ifstream(output), header);
  if (fs::is_regular_file(output) && fs::file_size(output) > 0 && !header.starts_with("id,predicted,"))
    throw InputError("{}: is not a result of predict, and would be overwritten. Choose another -o", options.output);
}

/// The input as a corpus. Tables are imported beside the output, where every rank can read them, into `draft`.
std::string corpus_from(const PredictOptions& options, std::optional<base::Draft>& draft, const dist::Group& group) {
  const std::string extension = base::lower(base::Path(options.input).extension().string());
  if (extension == ".h5" || extension == ".hdf5") return options.input;
  return group.from_first([&] {
    draft.emplace(options.output.empty() ? fs::temp_directory_path() / "hearsay.h5"
                                         : base::Path(options.output + ".h5"));
    sources::import_corpus({.format = "tables",
                            .input = options.input,
                            .output = draft->path(),
                            .map = options.map,
                            .dates = options.dates});
    return draft->path().string();
  });
}

std::optional<int32_t> class_to_rank(const PredictOptions& options, const std::vector<std::string>& classes) {
  if (options.rank_by.empty()) return std::nullopt;
  auto found = std::ranges::find(classes, options.rank_by);
  if (found == classes.end()) found = std::ranges::find(classes, base::lower(options.rank_by), base::lower);
  if (found == classes.end())
    throw InputError("--rank-by: the model has no class \"{}\"; it has {}", options.rank_by, base::join(classes, ", "));
  return found - classes.begin();
}

/// A line for each kind of reason, for each of the judge's stories.
std::vector<std::string> explain_all(const eval::Judge& judge, std::optional<int32_t> target,
                                     const corpus::Corpus& corpus, const dist::Group& group) {
  std::string own;
  judge.for_each_block([&](const std::vector<corpus::Thread>& threads, const eval::Judge::Ask& ask) {
    for (const corpus::Thread& thread : threads) {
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

/// The stories to list, in the order of the corpus, and what is said of them.
struct Listing {
  std::vector<std::string> classes;
  metrics::Probabilities probabilities;
  std::optional<int32_t> ranked;
  std::vector<Row> rows;
  std::vector<corpus::Story> stories;
  std::vector<std::string> reasons;

  /// Keeps the `top` likeliest, if there is a class to rank by.
  void choose(int64_t top) {
    std::vector<Row> chosen;
    for (const size_t place : order()) chosen.push_back(rows[place]);
    if (top > 0 && top < std::ssize(chosen)) chosen.resize(top);
    std::ranges::sort(chosen);
    rows = std::move(chosen);
  }

  void read_stories(const corpus::Corpus& corpus) {
    constexpr Row kBlock = 4096;
    while (stories.size() < rows.size()) {
      const Row first = rows[stories.size()];
      const Row end = std::min(first + kBlock, corpus.counts().stories);
      auto block = corpus.stories(first, end, ranked ? corpus::Detail::kAll : corpus::Detail::kStructure);
      while (stories.size() < rows.size() && rows[stories.size()] < end)
        stories.push_back(std::move(block[rows[stories.size()] - first]));
    }
  }

  /// Places in `rows`.
  std::vector<size_t> order() const {
    std::vector<size_t> places(rows.size());
    std::iota(places.begin(), places.end(), 0);
    if (const auto c = ranked)
      std::ranges::stable_sort(places, std::greater(), [&](size_t place) { return probabilities.of(rows[place])[*c]; });
    return places;
  }

  std::span<const std::string> reasons_of(size_t place) const {
    const size_t count = reasons.empty() ? 0 : eval::kReasonKinds.size();
    return std::span(reasons).subspan(place * count, count);
  }

  std::string csv() const {
    std::string text = "id,predicted";
    for (const std::string& name : classes) text += "," + csv_field("p_" + name);
    if (ranked) text += ",text";
    if (!reasons.empty()) text += base::format(",{}", base::join(eval::kReasonKinds, ","));
    for (const size_t place : order()) {
      text += base::format("\n{},{},{}", csv_field(stories[place].id),
                           csv_field(classes[probabilities.predicted(rows[place])]),
                           base::join(probabilities.of(rows[place]), ","));
      if (ranked) text += "," + csv_field(stories[place].text);
      for (const std::string& line : reasons_of(place)) text += "," + csv_field(line);
    }
    return text + '\n';
  }

  std::string reading_list(int32_t c) const {
    std::string text;
    for (const size_t place : order()) {
      text += base::format("{:.3f}  {}  {}\n", probabilities.of(rows[place])[c], one_line(stories[place].id),
                           one_line(stories[place].text));
      for (size_t kind = 0; const std::string& line : reasons_of(place)) {
        if (!line.empty()) text += base::format("       {}: {}\n", eval::kReasonKinds[kind], line);
        ++kind;
      }
    }
    return text;
  }

  std::string tally() const {
    std::vector<int64_t> counts(classes.size());
    for (int64_t row = 0; row < probabilities.size(); ++row) ++counts[probabilities.predicted(row)];
    std::string text = base::format("{} stories", probabilities.size());
    for (size_t c = 0; c < classes.size(); ++c)
      text += base::format("{} {} {}", c == 0 ? ":" : ",", counts[c], one_line(classes[c]));
    return text + '\n';
  }
};

}  // namespace

std::string predict(const PredictOptions& options, const dist::Group& group) {
  if (options.top < 0) throw InputError("--top: expected at least 1, not {}", options.top);
  if (options.top > 0 && options.rank_by.empty()) throw InputError("--top: needs --rank-by CLASS");
  Trained trained = Trained::open(options.run, options.overrides, {"cutoff"});
  std::optional<base::Draft> imported;
  if (group.rank() == 0 && !options.output.empty()) require_safe_output(options);
  trained.settings.corpus = corpus_from(options, imported, group);
  const corpus::Corpus corpus = open_corpus(trained.settings, group);
  Committee committee(trained.folders, corpus, dist::Resources::acquire(trained.settings.dist, group));

  Listing listing{.classes = committee.classes(), .ranked = class_to_rank(options, committee.classes())};
  listing.rows.resize(corpus.counts().stories);
  std::iota(listing.rows.begin(), listing.rows.end(), 0);
  const base::Stopwatch clock;
  listing.probabilities = eval::Judge(committee, corpus, listing.rows, group).probabilities();
  base::note("judged {} stories in {:.3f} s", listing.rows.size(), clock.seconds());
  listing.choose(options.top);
  if (options.explain)
    listing.reasons = explain_all({committee, corpus, listing.rows, group}, listing.ranked, corpus, group);
  if (group.rank() != 0) return "";

  listing.read_stories(corpus);
  const std::string list = listing.ranked ? listing.reading_list(*listing.ranked) : "";
  if (options.output.empty()) return listing.ranked ? list : listing.csv();
  base::write_file(options.output, listing.csv());
  return base::format("{}{}results: {}\n", options.top > 0 ? list : "", listing.tally(), options.output);
}

}  // namespace hearsay::run
