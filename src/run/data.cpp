#include "run/data.h"

#include <algorithm>

#include "base/progress.h"
#include "sources/dates.h"
#include "sources/split_file.h"

namespace hearsay::run {

corpus::Corpus open_corpus(const Settings& settings, const dist::Group& group) {
  corpus::Corpus corpus = corpus::Corpus(settings.corpus).until(settings.cutoff, settings.cutoff_from);
  if (!settings.cutoff || group.rank() != 0) return corpus;
  int64_t posts = 0;
  int64_t replies = 0;
  int64_t bare = 0;
  corpus.scan(0, corpus.counts().stories, corpus::Detail::kStructure, [&](corpus::Row, const auto& threads) {
    for (const corpus::Thread& thread : threads) {
      posts += std::ssize(thread.posts);
      replies += std::ranges::count(thread.posts, corpus::Kind::kReply, &corpus::Post::kind);
      bare += thread.posts.empty() ? 1 : 0;
    }
  });
  base::note("cutoff {} keeps {} of {} posts, {} of them replies; {} of {} stories have none",
             base::format_duration(*settings.cutoff), posts, corpus.counts().posts, replies, bare,
             corpus.counts().stories);
  return corpus;
}

std::vector<split::Split> make_splits(const corpus::Corpus& corpus, const Settings& settings) {
  split::Boundaries boundaries;
  if (!settings.split.file.empty()) boundaries.listed = sources::read_split_file(settings.split.file);
  try {
    if (!settings.split.at.empty()) boundaries.at = sources::parse_date(settings.split.at);
  } catch (const InputError& error) {
    throw InputError("split.at: {}", error.what());
  }
  return split::make(corpus, settings.split, boundaries);
}

}  // namespace hearsay::run
