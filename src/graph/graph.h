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
  std::vector<bool> is_held_out;
  /// Each user's row in the corpus.
  std::vector<corpus::Row> user_rows;
  /// Each corpus row's node, or kNoNode.
  std::vector<Node> node_of;
  /// From user to user; empty unless asked for.
  Csr follows;
  Csr mentions;
  /// The weight of an edge that has no time.
  float untimed_weight = 1;
  bool has_held_out = false;
  /// Otherwise users without a node are left out.
  bool has_unseen_users = true;

  Node stories() const { return static_cast<Node>(spreaders.size()); }
  Node users() const { return static_cast<Node>(user_rows.size()); }
  Node nodes() const { return unseen_users(has_held_out ? stories() : 0); }
  Node unseen_users(Node story) const { return stories() + users() + story; }

  /// Turns edges to corpus rows into edges to nodes. Those to users who have none lead to `newcomer`.
  std::vector<Edge> resolve(std::span<const Edge> to_rows, Node unseen) const;
};

/// The relations besides spread that a graph should hold.
struct Extras {
  bool follows = false;
  bool mentions = false;
};

/// A thread's users by their rows in the corpus, earliest first, for Graph::resolve().
std::vector<Edge> spread_of(const corpus::Thread& thread, const Settings& settings);

/// Joins stories to any `items` things, such as publishers, which then stand in the place of users.
Graph link(const Csr& to_items, int64_t items, std::span<const corpus::Part> parts, const Settings& settings);

/// `parts` has an entry for each story. Users are numbered as they first appear, so that users whom the graph
/// leaves out change nothing.
Graph build(const corpus::Corpus& corpus, std::span<const corpus::Part> parts, const Settings& settings,
            Extras extras = {});

}  // namespace hearsay::graph
