#pragma once

#include <cstdint>

#include "graph/walker.h"

// What training on one walk means, for every kernel:
//  1. Each position pairs with those in its window_of(). Repeated nodes are merged, and their pairs counted.
//  2. Each distinct node also pairs with the walk's shared negative samples, weighted by negative_weight().
//  3. Each such pair has a gradient(), from the rows as they were before the walk.
//  4. Input rows move along the context rows by rate × gradient × input_share().
//  5. Context rows move along the old input rows, by rate × gradient × context_share(). With the updated ones, a
//     popular story's row and its users' rows would reinforce each other, and grow without bound.
// A node whose row lies on another rank keeps its place in the walk, but joins no pair.

namespace hearsay::embed {

constexpr int32_t kMaxWalkLength = 512;
constexpr int32_t kMaxSharedNegatives = 64;

/// A range of one rank's walks. Its arrays are on the device that trains them, and rows index that rank's shard.
struct Job {
  graph::WalkView graph;
  const graph::Node* starts;
  int64_t start_count;
  /// Each node's row, or a negative number if another rank holds it.
  const int32_t* row_of;
  /// The alias table from which the rows of negative samples are drawn.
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

/// Starts the job's walk number `index`. Every start node gets one walk before any gets another.
HEARSAY_SHARED graph::Walker start_walk(const Job& job, int64_t index) {
  const int64_t walk = job.first_walk + index;
  const auto number = static_cast<uint32_t>(walk / job.start_count % job.walks_per_node);
  return graph::Walker::start(job.graph, job.starts[walk % job.start_count], number, job.epoch);
}

HEARSAY_SHARED float rate_of(const Job& job, int64_t index) {
  return job.first_rate + (job.last_rate - job.first_rate) * static_cast<float>(index) / static_cast<float>(job.walks);
}

// Below, `walk` is the walker's initial random stream. The steps use its first `length` draws.

/// A position pairs with those on one side of it, chosen at random, and each pair counts double. On average that is
/// word2vec's gradient, for half the arithmetic.
constexpr int32_t kPairWeight = 2;

struct Window {
  /// -1 or 1.
  int32_t side;
  /// As in word2vec it is random, so that nearer nodes weigh more.
  int32_t reach;
};

HEARSAY_SHARED Window window_of(const Job& job, base::Random walk, int32_t position) {
  const uint64_t bits = walk.at(job.length + position);
  return {2 * static_cast<int32_t>(bits >> 63) - 1,
          1 + static_cast<int32_t>(base::scale_to(static_cast<uint32_t>(bits), job.window))};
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

/// A negative sample has no occurrences in the walk, and takes a full step.
HEARSAY_SHARED float context_share(int32_t occurrences) { return occurrences > 0 ? input_share(occurrences) : 1; }

}  // namespace hearsay::embed
