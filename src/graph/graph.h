#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/schema.h"
#include "corpus/corpus.h"
#include "graph/edge.h"

namespace hearsay::graph {

enum class Scope { kAll, kTrain };

struct Settings {
  Scope scope = Scope::kTrain;
  int64_t min_user_degree = 1;
  std::vector<corpus::Kind> spread{corpus::Kind::kShare, corpus::Kind::kRepost, corpus::Kind::kReply};

  void declare(base::Schema& schema);
};

/// Who spread which story, and how soon.
///
/// Under `graph.scope=train`, validation and test stories are *guests*: they lead into the graph, but nothing leads to
/// them and they add no users. A guest's users who are new to the graph share its one node of *newcomers*.
struct Graph {
  /// Each story's users, earliest first.
  Csr spreaders;
  std::vector<bool> is_guest;
  /// Each user's row in the corpus.
  std::vector<corpus::Row> user_rows;
  /// From user to user; empty unless asked for.
  Csr follows;
  Csr mentions;
  /// The weight of an edge that has no time.
  float untimed_weight = 1;
  bool has_guests = false;

  Node stories() const { return static_cast<Node>(spreaders.size()); }
  Node users() const { return static_cast<Node>(user_rows.size()); }
  Node nodes() const { return newcomers(has_guests ? stories() : 0); }
  Node newcomers(Node story) const { return stories() + users() + story; }
};

/// The relations besides spread that a graph should hold.
struct Extras {
  bool follows = false;
  bool mentions = false;
};

/// `parts` has an entry for each story. Users are numbered as they first appear, so that users whom the graph
/// leaves out change nothing.
Graph build(const corpus::Corpus& corpus, std::span<const corpus::Part> parts, const Settings& settings,
            Extras extras = {});

}  // namespace hearsay::graph
