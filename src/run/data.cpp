#include "run/data.h"

#include <algorithm>

#include "base/progress.h"
#include "base/text.h"
#include "io/dates.h"
#include "run/folder/folder.h"
#include "run/folder/outputs.h"
#include "sources/tables/split_file.h"
#include "sources/tables/table_reader.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;

/// The split of a finished run, or of one that 0.2.0 began. Any other is drawn again, and comes out the same.
std::optional<split::Listing> split_in(const base::Path& folder, const corpus::Corpus& corpus,
                                       const Settings& settings) {
  if (!fs::exists(folder / "metrics.json") && settings.split.groups != split::GroupMethod::kDuplicates)
    return std::nullopt;
  for (const char* name : {"split.csv", "predictions.csv"}) require_intact(folder, name);
  if (fs::exists(folder / "split.csv")) {
    sources::SplitFile file = sources::read_split_file(folder / "split.csv");
    if (std::ssize(file.parts) != corpus.counts().stories) {
      throw InputError("{}: is damaged: it has {} of the corpus's {} stories", (folder / "split.csv").string(),
                       file.parts.size(), corpus.counts().stories);
    }
    return file.folds.empty() ? std::optional(std::move(file.parts)) : std::nullopt;
  }
  // A sweep's trial may have no split.csv, but its predictions name all but the training stories.
  if (!fs::exists(folder / "predictions.csv")) return std::nullopt;
  split::Listing parts;
  for (corpus::Story& story : corpus.stories(0, corpus.counts().stories, corpus::Detail::kStructure))
    parts.emplace(std::move(story.id), corpus::Part::kTrain);
  const eval::Predictions predictions = read_predictions(folder / "predictions.csv");
  for (size_t row = 0; row < predictions.ids.size(); ++row) parts[predictions.ids[row]] = predictions.parts[row];
  return parts;
}

std::map<int64_t, split::Listing> used_splits(const corpus::Corpus& corpus, const Settings& settings) {
  const base::Path run = settings.splits_from.empty() ? settings.out : settings.splits_from;
  std::map<int64_t, base::Path> folders;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(run / "folds", absent)) {
    if (const auto fold = base::parse_number<int64_t>(entry.path().filename().string())) folders[*fold] = entry.path();
  }
  if (folders.empty() && (settings.split.fold || settings.split.effective_folds() == 0))
    folders[settings.split.fold.value_or(0)] = run;
  std::map<int64_t, split::Listing> used;
  for (const auto& [fold, folder] : folders) {
    if (auto parts = split_in(folder, corpus, settings)) used[fold] = std::move(*parts);
  }
  return used;
}

}  // namespace

corpus::Corpus open_corpus(const Settings& settings, const dist::Group& group) {
  settings.dist.apply_timeout(group);
  if (fs::is_directory(settings.corpus) ||
      (fs::exists(settings.corpus) && sources::TableReader::is_table(io::File(settings.corpus)))) {
    throw InputError(
        "{}: is not a corpus file. Import it first, as in `hearsay import tables {} -o corpus.h5`, and then set "
        "corpus=corpus.h5",
        settings.corpus, base::shell_word(settings.corpus));
  }
  corpus::Corpus corpus = corpus::Corpus(settings.corpus).until(settings.cutoff, settings.cutoff_from);
  if (!settings.cutoff || group.rank() != 0) return corpus;
  int64_t posts = 0;
  int64_t replies = 0;
  int64_t bare = 0;
  corpus.scan_cascades(0, corpus.counts().stories, [&](const corpus::Cascade& cascade) {
    posts += std::ssize(cascade.posts);
    replies += std::ranges::count(cascade.posts, corpus::Kind::kReply, &corpus::Cascade::Post::kind);
    bare += cascade.posts.empty() ? 1 : 0;
  });
  base::note("{} keeps {} of {} posts, {} of them replies; {} of {} stories have none",
             settings.cutoff == kTimedPostsOnly ? "no cutoff; dropping untimed posts"
                                                : "cutoff " + base::format_duration(*settings.cutoff),
             posts, corpus.counts().posts, replies, bare, corpus.counts().stories);
  return corpus;
}

std::vector<split::Split> make_splits(const corpus::Corpus& corpus, const Settings& settings) {
  split::Boundaries boundaries{.used = used_splits(corpus, settings)};
  if (!settings.split.file.empty()) {
    sources::SplitFile file = sources::read_split_file(settings.split.file);
    boundaries.listed = std::move(file.parts);
    boundaries.listed_folds = std::move(file.folds);
  }
  try {
    if (!settings.split.at.empty()) boundaries.at = io::parse_date(settings.split.at);
  } catch (const InputError& error) {
    throw InputError("split.at: {}", error.what());
  }
  return split::make(corpus, settings.split, boundaries);
}

}  // namespace hearsay::run
