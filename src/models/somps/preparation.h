#pragma once

#include <optional>

#include "models/somps/features.h"
#include "models/somps/publishers.h"
#include "models/somps/scaler.h"
#include "models/words.h"

namespace hearsay::models::somps {

/// All that is fitted to the training stories before training. None of it but trainable vectors depends on the seed.
struct Preparation {
  /// Collective. It says how many stories lack what.
  static Preparation fit(const Task& task, const Config& config, const TextSettings& text, const corpus::People& people);
  /// Trainable vectors are only given their room.
  static Preparation load(const Task& task, const Config& config, checkpoint::Archive& archive);
  void persist(checkpoint::Archive& archive, const Config& config);

  /// A story's counts and its publisher's standing, before they are scaled.
  std::vector<float> numbers_of(const corpus::Thread& thread, bool is_training, const Config& config) const;

  std::optional<Words> words;
  /// Whether the vectors came from a file.
  bool frozen = true;
  std::array<Scaler, 2> activity{Scaler(kActivities, kActivityFlags), Scaler(kActivities, kActivityFlags)};

  Publishers standings;
  Scaler numbers{0, 0};
  /// Those that have an input of their own.
  text::Vocabulary tags;
  text::Vocabulary publishers;
};

}  // namespace hearsay::models::somps
