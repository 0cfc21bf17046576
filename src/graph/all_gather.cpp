#include "graph/all_gather.h"

#include <ATen/ops/from_blob.h>

#include <numeric>

#include "base/tensors.h"

namespace hearsay::graph {

Csr all_gather(Csr own, const dist::Group& group) {
  if (group.size() == 1) return own;
  // An edge travels as one 64-bit number.
  static_assert(sizeof(Edge) == sizeof(int64_t));
  const at::Tensor edges = group.all_gather(at::from_blob(own.edges.data(), {std::ssize(own.edges)}, at::kLong));
  const at::Tensor degrees = group.all_gather(base::to_tensor(own.offsets).diff());
  Csr all{std::vector<int64_t>(degrees.numel() + 1), std::vector<Edge>(edges.numel())};
  const auto listed = base::elements<const int64_t>(degrees);
  std::partial_sum(listed.begin(), listed.end(), all.offsets.begin() + 1);
  std::copy_n(static_cast<const Edge*>(edges.const_data_ptr()), edges.numel(), all.edges.begin());
  return all;
}

}  // namespace hearsay::graph
