#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/schema.h"
#include "corpus/corpus.h"
#include "dist/group.h"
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
/// Under `graph.scope=train`, validation and test stories are held-out nodes. They have edges into the graph, but no
/// edge leads to them, and they add no users. All the unseen users of a held-out story share one node.
struct Graph {
  /// Each story's users, earliest first.
  Csr spreaders;
  std::vector<bool> is_held_out;
  /// The corpus row of each user who has a node.
  std::vector<corpus::Row> user_rows;
  /// Each corpus row's node, or kNoNode.
  std::vector<Node> node_of;
  /// Edges between users. They are empty unless Extras asks for them.
  Csr follows;
  Csr mentions;
  Node user_nodes = 0;
  /// How many of those are tied: see tie_users().
  Node tied_nodes = 0;
  /// The weight of an edge that has no time.
  float untimed_weight = 1;
  bool has_held_out = false;
  /// If false, users who have no node are dropped, and not mapped to a node for unseen users.
  bool has_unseen_users = true;

  Node stories() const { return static_cast<Node>(spreaders.size()); }
  bool is_tied(Node user) const { return user >= stories() + user_nodes - tied_nodes; }
  Node nodes() const { return unseen_users(has_held_out ? stories() : 0); }
  Node unseen_users(Node story) const { return stories() + user_nodes + story; }

  /// Converts edges to corpus rows into edges to nodes. An edge to a user who has no node leads to `unseen`.
  std::vector<Edge> resolve(std::span<const Edge> to_rows, Node unseen) const;
};

/// The relations besides spread that a graph should hold.
struct Extras {
  bool follows = false;
  bool mentions = false;
};

/// A thread's users by their rows in the corpus, earliest first, for Graph::resolve().
std::vector<Edge> spread_of(const corpus::Thread& thread, const Settings& settings);

/// Builds a graph between stories and any `items` things, such as publishers, which take the place of users.
Graph link(const Csr& to_items, int64_t items, std::span<const corpus::Part> parts, const Settings& settings);

/// Collective: each rank reads a share of the stories. `parts` has an entry for each story. Users are numbered as they
/// first appear, so that users who are left out do not shift the others' numbers.
Graph build(const corpus::Corpus& corpus, std::span<const corpus::Part> parts, const Settings& settings,
            Extras extras = {}, const dist::Group& group = {});

/// Gives one node to all the users of a story who have no other edge. A walk from any of them can only go to that
/// story, so skip-gram would give them the same vector. Each keeps their own edge, with its weight.
void tie_users(Graph& graph);

}  // namespace hearsay::graph
