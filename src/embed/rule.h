#pragma once

#include <cstdint>

#include "graph/walker.h"

// What training on one walk means, for every kernel:
//  1. Each position pairs with those within its reach. Repeated nodes are merged, and their pairs counted.
//  2. Each distinct node also meets the walk's shared negatives, with negative_weight().
//  3. Each such pair has a gradient(), from the rows as they were before the walk.
//  4. Input rows move along the context rows by rate × gradient × input_share().
//  5. Context rows move along the input rows as they were, by rate × gradient × context_share(). Along the new ones,
//     a popular story's row would feed on its own echo in its users' rows, and grow without end.
// A node whose row lies on another rank keeps its place in the walk, but joins no pair.

namespace hearsay::embed {

constexpr int32_t kMaxWalkLength = 512;
constexpr int32_t kMaxSharedNegatives = 64;

/// A range of one rank's walks. Its arrays lie on the device that trains them; rows are places in that rank's shard.
struct Job {
  graph::WalkView graph;
  const graph::Node* starts;
  int64_t start_count;
  /// By node; negative if another rank holds it.
  const int32_t* row_of;
  /// An alias table of rows.
  const graph::Slot* negatives;
  uint32_t negative_slots;

  float* input;
  float* context;
  int32_t width;
  /// Kernels set the flag of each row below `shared_rows` that they change.
  uint8_t* input_touched;
  uint8_t* context_touched;
  int32_t shared_rows;

  int32_t walks_per_node;
  int32_t length;
  int32_t window;
  int32_t negatives_per_pair;
  int32_t shared_negatives;

  base::Random epoch;
  int64_t first_walk;
  int64_t walks;
  float first_rate;
  float last_rate;
};

/// The start of the job's `index`th walk. Walks pass over all starts before any starts again.
HEARSAY_SHARED graph::Walker start_walk(const Job& job, int64_t index) {
  const int64_t walk = job.first_walk + index;
  const auto number = static_cast<uint32_t>(walk / job.start_count % job.walks_per_node);
  return graph::Walker::start(job.graph, job.starts[walk % job.start_count], number, job.epoch);
}

HEARSAY_SHARED float rate_of(const Job& job, int64_t index) {
  return job.first_rate + (job.last_rate - job.first_rate) * static_cast<float>(index) / static_cast<float>(job.walks);
}

// `walk` is the walker's stream as it started. Its steps take the first `length` draws.

/// How far a position pairs on either side. As in word2vec it is random, so that nearer nodes weigh more.
HEARSAY_SHARED int32_t reach_of(const Job& job, base::Random walk, int32_t position) {
  return 1 + static_cast<int32_t>(base::scale_to(static_cast<uint32_t>(walk.at(job.length + position)), job.window));
}

HEARSAY_SHARED int32_t negative_row(const Job& job, base::Random walk, int32_t index) {
  return graph::draw(job.negatives, job.negative_slots, walk.at(2 * job.length + index));
}

/// The weight of each shared negative for a node with this many pairs.
HEARSAY_SHARED float negative_weight(const Job& job, float pairs) {
  return pairs * static_cast<float>(job.negatives_per_pair) / static_cast<float>(job.shared_negatives);
}

/// `weight` is a pair's count, or minus negative_weight(); `probability` is the sigmoid of the rows' dot product.
HEARSAY_SHARED float gradient(float weight, float probability) {
  const float label = weight > 0 ? 1 : 0;
  // As in word2vec, a pair whose product is beyond about ±6 is left alone. Without that, rows that have overshot push
  // each other further out, and long runs diverge.
  const float slope = probability * (1 - probability);
  return (2 * label - 1) * weight * (label - probability) * slope / (slope + 0.0025F);
}

/// A story and its author recur in a walk; undivided steps diverge.
HEARSAY_SHARED float input_share(int32_t occurrences) { return 1 / static_cast<float>(occurrences); }

/// A negative has no occurrences.
HEARSAY_SHARED float context_share(int32_t occurrences) { return occurrences > 0 ? input_share(occurrences) : 1; }

}  // namespace hearsay::embed
