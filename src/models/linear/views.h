#pragma once

#include <span>
#include <string>
#include <vector>

#include "checkpoint/state_dict.h"
#include "corpus/evidence.h"

namespace hearsay::models::linear {

/// The sets of evidence that a model has learnt to score from, the richest first. A story is scored in the richest view
/// whose evidence it has, so that replies which were not collected are not taken to mean that nobody replied.
class Views {
 public:
  /// One view, which takes every story as it is.
  Views() = default;
  /// Views for the kinds among `wanted` that the training stories usually have.
  Views(std::span<const corpus::EvidenceSet> training, corpus::EvidenceSet wanted);

  size_t size() const { return views_.size(); }
  /// Whether a story has all that the view reads, and so can help to fit it.
  bool covers(corpus::EvidenceSet story, size_t view) const { return (views_[view] & ~story) == 0; }
  size_t richest_for(corpus::EvidenceSet story) const;
  /// Whether the view reads a feature that needs this evidence.
  bool reads(size_t view, corpus::EvidenceSet needed) const { return (needed & told_apart_ & ~views_[view]) == 0; }

  /// The name of something that each view has. The first view's is `name` itself, as in a model of 0.2.0.
  std::string name_in(size_t view, const std::string& name) const;
  checkpoint::StateDict state_dict() const { return {{"told_apart", told_apart_}, {"sets", views_}}; }
  void load_state_dict(const checkpoint::StateDict& state);

 private:
  int64_t told_apart_ = 0;
  std::vector<int64_t> views_{0};
};

}  // namespace hearsay::models::linear
