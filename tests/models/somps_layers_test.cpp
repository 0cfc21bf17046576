#include <ATen/Context.h>
#include <ATen/ops/randn.h>

#include "base/tensors.h"
#include "models/layers/bags.h"
#include "models/layers/lstm.h"
#include "models/layers/mean_attention.h"
#include "support/devices.h"
#include "support/vector_targets.h"

namespace hearsay::models {
namespace {

using Results = std::vector<at::Tensor>;

/// The result, and the gradients that a fixed function of it gives the leaves.
Results differentiate(const at::Tensor& result, const Results& leaves) {
  for (const at::Tensor& leaf : leaves) leaf.mutable_grad().reset();
  result.mul(3).add(1).sin().sum().backward();
  Results all{result.detach().cpu()};
  for (const at::Tensor& leaf : leaves) all.push_back(leaf.grad().cpu().clone());
  return all;
}

void expect_close(const Results& actual, const Results& expected) {
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(actual[i].allclose(expected[i], 1e-4, 1e-4)) << i;
}

using SompsLayers = OnDevice;
HEARSAY_TEST_ON_DEVICES(SompsLayers);

TEST_P(SompsLayers, TheLstmsKernelsAgreeWithLibTorch) {
  at::globalContext().setAllowTF32CuDNN(false);
  at::manual_seed(1);
  for (const auto [sequences, length, in, units] : {std::array{1, 1, 1, 1}, {7, 5, 19, 37}, {26, 3, 100, 100}}) {
    const at::Tensor both = at::randn({2, in + units + 1, 4 * units}).div(2 * std::sqrt(units));
    const auto run = [&](at::Device place, const at::Tensor& values, bool plain) {
      const auto leaf = [&](const at::Tensor& tensor) { return tensor.to(place).detach().requires_grad_(); };
      const LstmWeights weights{leaf(both[0]), leaf(both[1])};
      const at::Tensor x = leaf(values);
      return differentiate((plain ? lstm_by_aten : lstm_on_cpu)(x, weights), {x, weights[0], weights[1]});
    };
    const at::Tensor x = at::randn({sequences, length, in});
    // This saturates the gates.
    x[0][0][0] = 100;
    const Results expected = run(device, x, true);
    for_each_vector_target([&] { expect_close(run(at::kCPU, x, false), expected); });
  }
}

TEST_P(SompsLayers, TheAttentionsKernelsAgreeWithLibTorch) {
  at::manual_seed(1);
  const at::Tensor taken = base::to_tensor(std::vector<int64_t>{0, 1, 3, 6});
  for (const int heads : {1, 16, 19}) {
    const at::Tensor queries = at::randn({4, 5, 3, heads}).requires_grad_();
    const at::Tensor slots = at::randn({4, 6, 3 + 7, heads}).requires_grad_();
    const MeanAttention plain{queries.to(device), slots.to(device), taken.to(device)};
    const Results expected = differentiate(plain.on_any_device(), {queries, slots});
    EXPECT_FALSE(expected[0][0].any().item<bool>());
    EXPECT_TRUE(expected[0][1].allclose(slots[1][0].slice(0, 3)));
    for_each_vector_target(
        [&] { expect_close(differentiate(MeanAttention{queries, slots, taken}(), {queries, slots}), expected); });
  }
}

TEST_P(SompsLayers, BagsAreASparseProduct) {
  const std::vector<Bags::Entry> entries{{2, 0, 0.5}, {0, 1, 2}, {2, 1, -1}};
  const at::Tensor dense = base::to_tensor(std::vector<float>{0, 2, 0, 0, 0, 0, 0.5, -1, 0, 0, 0, 0}).view({4, 3});
  const at::Tensor rows = at::randn({3, 5}).requires_grad_();
  Batch packed = Bags::pack(entries, 4, 3);
  for (auto& [name, part] : packed) part = part.to(device);
  expect_close(differentiate(Bags::sum(rows.to(device), packed), {rows}), differentiate(dense.mm(rows), {rows}));
}

}  // namespace
}  // namespace hearsay::models
