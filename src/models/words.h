#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "embed/table.h"
#include "models/settings.h"
#include "text/vocabulary.h"

namespace hearsay::models {

/// A model's vocabulary and word vectors.
struct Words {
  /// The texts of a thread that a model reads.
  using Texts = std::function<std::vector<std::string_view>(const corpus::Thread&)>;

  /// Collective. Counts the first `max_tokens` of the training stories' texts. Vectors come from `text.vectors` where
  /// it has them, and are otherwise uniform in ±0.25.
  static Words fit(const Task& task, const TextSettings& settings, const Texts& texts, int64_t max_tokens,
                   int64_t width);
  static Words from_state_dict(const checkpoint::StateDict& state, const dist::Resources& resources);
  checkpoint::StateDict state_dict() const { return {{"vocabulary", vocabulary.words()}, {"words", vectors.shard()}}; }

  text::Vocabulary vocabulary;
  embed::Table vectors;
};

}  // namespace hearsay::models
