#include "models/layers/elements.h"

#include <ATen/ops/arange.h>

#include "base/tensors.h"
#include "models/layers/dropout.h"
#include "models/layers/pool_windows.h"
#include "support/devices.h"

namespace hearsay::models {
namespace {

using Elements = OnDevice;
HEARSAY_TEST_ON_DEVICES(Elements);

at::Tensor noise(int64_t rows, int64_t columns) {
  return at::arange(rows * columns, at::kDouble).square().sin().to(at::kFloat).view({rows, columns});
}

TEST_P(Elements, DropoutMasksAreTheCpus) {
  const at::Tensor keys = at::arange(-20, 20).mul(0x123456789abcd);
  for (const int64_t width : {1, 8, 301}) {
    const at::Tensor ones = keys.new_ones({keys.size(0), width}, at::kFloat);
    const at::Tensor expected = Dropout{keys, 0.5}(ones, 3);
    ASSERT_NEAR(expected.mean().item<float>(), 1, 0.4);
    const at::Tensor mask = ones.clone();
    run_on_host(mask.numel(), MaskElement{keys.const_data_ptr<int64_t>(), width, 3, 0x8000, 2, mask.data_ptr<float>()});
    EXPECT_TRUE(mask.equal(expected));
    EXPECT_TRUE((Dropout{keys.to(device), 0.5}(ones.to(device), 3).cpu().equal(expected)));
  }
}

TEST_P(Elements, PooledWindowsAreTheCpusForwardAndBack) {
  constexpr int64_t kLength = 9;
  // Text t has t words.
  const at::Tensor places = at::arange(kLength + 1).unsqueeze(1).add(at::arange(kLength)).sub(kLength);
  const at::Tensor tokens =
      noise(kLength + 1, kLength).abs().mul(22).to(at::kInt).masked_fill(places.lt(0), Texts::kPadding);
  for (const auto& [word_width, filters] : {std::pair{1, 1}, {7, 3}, {300, 100}}) {
    for (const std::vector<int64_t>& widths : {std::vector<int64_t>{3, 4, 5}, {1, kLength}}) {
      const auto passes = [&](decltype(pool_windows) pool, c10::Device on) {
        const at::Tensor words = noise(23, word_width).to(on).clone().requires_grad_();
        const at::Tensor taps = noise(c10::sum_integers(widths) * filters, word_width).cos().to(on).requires_grad_();
        const at::Tensor maxima = pool({words, tokens.to(on)}, taps, widths);
        maxima.backward(noise(maxima.size(0), maxima.size(1)).relu().to(on));
        return std::vector{maxima.detach().cpu(), words.grad().cpu(), taps.grad().cpu()};
      };
      const auto expected = passes(pool_windows, c10::kCPU);
      const auto actual = passes(pool_windows_by_element, device);
      for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(actual[i].allclose(expected[i], 1e-4, 1e-3)) << i;
    }
  }
}

TEST_P(Elements, TextsWithoutWordsPoolToZero) {
  const at::Tensor taps = noise(6, 4).to(device).requires_grad_();
  const at::Tensor tokens = taps.new_full({2, 5}, Texts::kPadding, at::kInt);
  const at::Tensor maxima = pool_windows_by_element({taps.new_empty({0, 4}), tokens}, taps, {2});
  maxima.sum().backward();
  EXPECT_TRUE(maxima.equal(taps.new_zeros({2, 3})));
  EXPECT_FALSE(taps.grad().any().item<bool>());
}

}  // namespace
}  // namespace hearsay::models
