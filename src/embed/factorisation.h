#pragma once

#include <memory>
#include <span>
#include <vector>

#include "embed/embedding.h"

namespace hearsay::embed {

/// What turns a story's proximity to the graph's stories into its vector, as the factorisation did for those stories
/// themselves (the Nyström method). Its tensors are on the CPU.
struct Projection {
  /// Null if the state holds none.
  static std::shared_ptr<const Projection> from_state_dict(const checkpoint::StateDict& state, int64_t stories,
                                                           int64_t width);
  checkpoint::StateDict state_dict() const { return {{"frequency", frequency}, {"factors", factors}}; }

  /// Embedding::fold_in().
  at::Tensor fold_in(const Embedding& embedding, std::span<const std::vector<graph::Edge>> held_out) const;

  /// [stories]: each one's share of all proximity, in which the PMI measures it.
  at::Tensor frequency;
  /// [2, stories, width]: U√Σ, and V/√Σ.
  at::Tensor factors;
};

/// Collective. Sets both tables near the optimum of skip-gram, which makes the product of an input row and a context
/// row log(PMI / negatives) (Levy and Goldberg 2014; Qiu et al. 2018).
///
/// It factorises that matrix between stories, and each user then takes the mean rows of the stories that their walks
/// meet first, unless `stories_only` leaves those rows at zero. If some metapath meets no story, it factorises the
/// matrix between all nodes, and returns no projection.
std::shared_ptr<const Projection> factorise(const Embedding& embedding, bool stories_only);

}  // namespace hearsay::embed
