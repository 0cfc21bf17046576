#pragma once

#include <functional>
#include <vector>

#include "dist/group.h"
#include "train/flat_parameters.h"

namespace hearsay::train {

/// Sums the dense gradients over the ranks in buckets, each as soon as the backward pass has filled it.
/// Buckets are always sent from the last parameter to the first, so ranks agree even if some get no gradient.
class GradientReducer {
 public:
  GradientReducer(const FlatParameters& parameters, dist::Group group, int64_t bucket_bytes);
  GradientReducer(const GradientReducer&) = delete;
  GradientReducer& operator=(const GradientReducer&) = delete;
  ~GradientReducer();

  /// Collective. `backward` makes at most one backward pass, on this thread.
  void during(const std::function<void()>& backward);
  size_t buckets() const { return buckets_.size(); }

 private:
  struct Bucket {
    at::Tensor gradients;
    int parameters = 0;
    int missing = 0;
  };

  void arrive(size_t bucket);
  void send_next();

  std::vector<at::Tensor> parameters_;
  dist::Group group_;
  std::vector<Bucket> buckets_;
  bool listening_ = false;
  /// For each bucket that has been sent, the function that waits for its sum.
  std::vector<std::function<void()>> sent_;
};

}  // namespace hearsay::train
