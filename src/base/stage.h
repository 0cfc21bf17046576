#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace hearsay::base {

/// A part of a run whose result the trials of a sweep can share. Each setting declares which of them it affects.
enum class Stage { kVocabulary, kRecords, kEmbedding, kBaselines };
constexpr std::array<std::string_view, 4> kStageNames{"vocabulary", "records", "embedding", "baselines"};
using Stages = std::vector<Stage>;

}  // namespace hearsay::base
