#pragma once

#include <c10/util/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "base/disjoint_sets.h"

namespace hearsay::split {

/// Agglomerative clustering of sparse vectors by average linkage, in time near linear in their entries.
///
/// The mean dot product between two clusters' members is the dot product of their centroids, so it is exact and cheap.
/// What is approximate is the choice of pairs to compare: those that an inverted index of the centroids' heaviest terms
/// proposes.
class AverageLinkage {
 public:
  struct Cluster {
    /// The sum of its members' vectors.
    ska::flat_hash_map<uint32_t, float> sum;
    int64_t size = 1;
  };

  /// Lets the caller steer and follow the merges. Both functions identify clusters by their roots.
  struct Rules {
    /// Added to two clusters' similarity. Minus infinity keeps them apart.
    std::function<double(const AverageLinkage&, int64_t, int64_t)> adjustment;
    std::function<void(int64_t kept, int64_t absorbed)> merged;
  };

  /// When a term occurs in too many items to compare them all, those that are close in `items` are compared.
  AverageLinkage(std::vector<Cluster> items, Rules rules);

  /// Merges the clusters of two items, however unlike they are.
  void join(int64_t a, int64_t b);
  /// Repeatedly merges the most similar pair, while its similarity is above `threshold`.
  void merge_above(double threshold);

  int64_t root(int64_t item) { return sets_.root(item); }
  const Cluster& cluster(int64_t root) const { return clusters_[root]; }
  /// The mean dot product between the members of two clusters, counting only the terms below `end`.
  double mean_product(int64_t a, int64_t b, size_t end = SIZE_MAX) const;

 private:
  using Pair = std::pair<int64_t, int64_t>;

  double similarity(int64_t a, int64_t b) const;
  std::vector<Pair> propose_pairs() const;
  /// Returns how many merges it made.
  int64_t merge_proposed(double threshold);

  std::vector<Cluster> clusters_;
  Rules rules_;
  base::DisjointSets sets_;
};

}  // namespace hearsay::split
