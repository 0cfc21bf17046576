#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "eval/predict.h"

namespace hearsay::eval {

/// A word, a reply's text or a user's id, and how far it raises the log-odds of a class.
struct Reason {
  std::string name;
  double effect;
};

constexpr std::array<std::string_view, 3> kReasonKinds{"words", "replies", "spreaders"};
/// By kind, the strongest first.
using Explanation = std::array<std::vector<Reason>, kReasonKinds.size()>;

/// Why the model gives a thread the class `target`, or else the class that it predicts. It works for any model, by
/// asking about altered copies. A thing's effect is the mean of what is lost without it, and of what it gains as the
/// only one of its kind: the first alone would miss evidence that is repeated.
Explanation explain(const corpus::Thread& thread, std::optional<int32_t> target, const corpus::Corpus& corpus,
                    const DistributedPredictor::Ask& ask);

}  // namespace hearsay::eval
