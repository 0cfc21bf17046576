#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "models/layers/dropout.h"
#include "models/layers/linear.h"
#include "models/mglan/config.h"
#include "models/model.h"
#include "models/settings.h"
#include "text/vocabulary.h"

namespace hearsay::models::mglan {

/// Further embeddings of the stories, one for each of `model.metapaths` that the corpus allows, and the attention that
/// mixes them with the global encoder's vector.
class Metapaths {
 public:
  /// `spread` must outlive it. Without `saved`, it is fitted to the task.
  Metapaths(const Task& task, const Config& config, const Settings& shared, const graph::Graph& spread,
            Parameters& parameters, checkpoint::Archive* saved);

  bool empty() const { return paths_.empty(); }
  std::vector<TableUse> tables() const;
  void train(const checkpoint::Hook& maybe_checkpoint);
  /// Collective. The tables then have a row for each of these threads, whose edges in the graph of spread are given.
  void admit(std::span<const corpus::Thread> threads, std::span<const std::vector<graph::Edge>> spreaders);

  /// Adds a lookup of the stories in each table, the first of which has this place among the model's.
  void look_up(Batch& batch, size_t first_table, const at::Tensor& stories) const;
  at::Tensor mix(const at::Tensor& global, std::span<const at::Tensor> rows, const Dropout& dropout) const;

  void persist(checkpoint::Archive& archive);
  void save_preparation(checkpoint::Archive& archive) const;

 private:
  struct Path {
    Through through;
    std::string name;
    /// Publishers and words take the place of users, in a graph of their own.
    text::Vocabulary items;
    std::unique_ptr<graph::Graph> graph;
    std::unique_ptr<embed::MetaPath2Vec> embedding;
    std::optional<embed::Table> admitted;
  };

  static void link_items(Path& path, const Task& task, const graph::Settings& settings, checkpoint::Archive* saved);

  int64_t epochs_;
  std::vector<Path> paths_;
  /// Saved all the same, so that loading finds them as empty as training did.
  std::vector<Path> unused_;
  std::vector<Linear> projections_;
  std::optional<Linear> hidden_;
  std::optional<Linear> score_;
};

}  // namespace hearsay::models::mglan
