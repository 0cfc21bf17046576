#pragma once

#include <memory>
#include <string>
#include <vector>

#include "embed/embedding.h"
#include "models/mglan/config.h"
#include "models/settings.h"
#include "text/vocabulary.h"

namespace hearsay::models::mglan {

/// A further embedding of the stories, for one of `model.metapaths`.
class Metapath {
 public:
  /// `spread` is the graph of who spread which story.
  static Metapath fit(Through through, const Task& task, const Settings& shared,
                      const std::shared_ptr<const graph::Graph>& spread);
  static Metapath from_state_dict(Through through, const Task& task, const Settings& shared,
                                  const std::shared_ptr<const graph::Graph>& spread,
                                  const checkpoint::StateDict& state);
  checkpoint::StateDict state_dict() const;

  /// Collective. A table with a row for each of these threads, whose edges in the graph of spread are given.
  embed::Table fold_in(std::span<const corpus::Thread> threads,
                       std::span<const std::vector<graph::Edge>> spreaders) const;

  /// Names its table, its input in a batch, and its state.
  static std::string name_of(Through through);

  Through through;
  /// Null if nothing of its kind joins the training stories.
  std::shared_ptr<embed::Embedding> embedding;

 private:
  explicit Metapath(Through through) : through(through) {}
  bool has_own_graph() const { return through == Through::kPublishers || through == Through::kWords; }
  void make_embedding(const Task& task, const Settings& shared);

  /// Publishers and words take the place of users, in a graph of their own.
  text::Vocabulary items_;
  std::shared_ptr<const graph::Graph> graph_;
};

}  // namespace hearsay::models::mglan
