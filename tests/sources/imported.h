#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/format.h"
#include "corpus/corpus.h"
#include "io/dates.h"
#include "sources/import.h"
#include "support/support.h"

namespace hearsay::sources {

using io::File;
using io::parse_date;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// A test writes files, imports them, and looks at the corpus.
class Imported : public testing::Test {
 protected:
  base::Path write(const std::string& name, std::string_view contents) { return scratch.write("in/" + name, contents); }

  /// Returns the corpus's checksum.
  std::string import(ImportOptions options) {
    if (options.input.empty()) options.input = scratch / "in";
    options.output = scratch / "corpus.h5";
    report = import_corpus(options);
    const corpus::Corpus corpus(options.output);
    counts = corpus.counts();
    threads = corpus.threads(0, counts.stories, corpus::Detail::kAll);
    users = corpus.users(0, counts.users);
    const auto lists = corpus.followees(0, counts.users);
    follows.clear();
    for (corpus::Row row = 0; row < counts.users; ++row) {
      for (const corpus::Row other : lists.of(row)) follows.push_back(user_id(row) + ">" + user_id(other));
    }
    return base::checksum(options.output);
  }
  auto importing(const ImportOptions& options) {
    return [this, options] { import(options); };
  }

  std::string user_id(corpus::Row row) const { return row == corpus::kNoRow ? "-" : users.at(row).id; }

  /// Each post as `kind user seconds parent text`, with seconds since the story and the parent's user.
  std::vector<std::string> posts(size_t story) const {
    const corpus::Thread& thread = threads.at(story);
    std::vector<std::string> lines;
    for (const corpus::Post& post : thread.posts) {
      const std::string delay =
          post.time == corpus::kNoTime ? "-" : std::to_string((post.time - thread.origin()) / 1000);
      lines.push_back(base::format("{} {} {} {}{}{}", corpus::kKindNames.at(static_cast<size_t>(post.kind)),
                                   user_id(post.user), delay,
                                   post.parent == corpus::kNoRow ? "-" : user_id(thread.posts.at(post.parent).user),
                                   post.text.empty() ? "" : " ", post.text));
    }
    return lines;
  }

  template <class T>
  std::vector<T> of_stories(T corpus::Story::* field) const {
    std::vector<T> found;
    found.reserve(threads.size());
    for (const corpus::Thread& thread : threads) found.push_back(thread.story.*field);
    return found;
  }
  std::vector<std::string> labels() const { return of_stories(&corpus::Story::label); }
  std::vector<std::string> ids() const { return of_stories(&corpus::Story::id); }
  std::vector<std::string> texts() const { return of_stories(&corpus::Story::text); }
  const corpus::User& user(std::string_view id) const {
    return users.at(std::ranges::find(users, id, &corpus::User::id) - users.begin());
  }

  Scratch scratch;
  std::string report;
  corpus::Counts counts;
  std::vector<corpus::Thread> threads;
  std::vector<corpus::User> users;
  std::vector<std::string> follows;
};

}  // namespace hearsay::sources
