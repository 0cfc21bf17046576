#pragma once

#include <string>
#include <utility>
#include <vector>

#include "corpus/corpus.h"
#include "corpus/writer.h"

namespace hearsay {

constexpr corpus::Time kMinute = 60'000;

/// A story with no id is named `s` and its row.
inline corpus::Corpus small_corpus(const base::Path& path, std::vector<corpus::Thread> threads, int users = 0,
                                   const std::vector<std::pair<corpus::Row, corpus::Row>>& follows = {}) {
  corpus::Writer writer(path);
  for (int user = 0; user < users; ++user) writer.add(corpus::User{.id = "u" + std::to_string(user)});
  for (const auto& [follower, followee] : follows) writer.follow(follower, followee);
  for (size_t row = 0; row < threads.size(); ++row) {
    if (threads[row].story.id.empty()) threads[row].story.id = "s" + std::to_string(row);
    writer.add(std::move(threads[row]));
  }
  writer.finish();
  return corpus::Corpus(path);
}

}  // namespace hearsay
