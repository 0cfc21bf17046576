#pragma once

#include <string>
#include <vector>

namespace hearsay::graph {

enum class NodeType { kStory, kUser };
enum class Relation { kSpread, kFollow, kFollowed, kMention, kMentioned };

/// A cycle of relations, written `user -spread- story -spread- user`.
struct Metapath {
  struct Hop {
    NodeType from;
    Relation relation;
  };
  std::vector<Hop> hops;

  /// Throws an InputError that says what is wrong.
  static Metapath parse(const std::string& text);
  std::string text() const;
};

}  // namespace hearsay::graph
