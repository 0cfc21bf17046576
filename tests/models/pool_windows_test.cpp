#include <ATen/ops/cat.h>
#include <ATen/ops/embedding.h>
#include <c10/util/accumulate.h>

#include "base/format.h"
#include "base/random.h"
#include "base/tensors.h"
#include "models/layers/pool_windows.h"
#include "support/support.h"
#include "support/vector_targets.h"

namespace hearsay::models {
namespace {

constexpr int64_t kWords = 23;
constexpr int64_t kLength = 9;

at::Tensor noise(int64_t rows, int64_t columns) {
  base::Random random(rows * 1000 + columns, base::Purpose::kWeights);
  std::vector<float> values(rows * columns);
  std::ranges::generate(values, [&] { return random.uniform() - 0.5F; });
  return base::to_tensor(values).view({rows, columns});
}

/// A text of every length from none to the longest.
at::Tensor tokens() {
  base::Random random(0, base::Purpose::kSynth);
  std::vector<int32_t> values;
  for (int64_t length = 0; length <= kLength; ++length) {
    values.insert(values.end(), kLength - length, Texts::kPadding);
    for (int64_t i = 0; i < length; ++i) values.push_back(static_cast<int32_t>(random.below(kWords)));
  }
  return base::to_tensor(values).view({-1, kLength});
}

/// In LibTorch's own operations.
at::Tensor pool_windows_portably(const Texts& texts, const at::Tensor& taps, const std::vector<int64_t>& widths) {
  const int64_t filters = taps.size(0) / c10::sum_integers(widths);
  const at::Tensor projected = at::cat({taps.new_zeros({1, taps.size(1)}), texts.words}).mm(taps.t());
  const auto by_tap = at::embedding(projected, texts.tokens.add(1), 0).split(filters, 2);
  auto tap = by_tap.begin();
  std::vector<at::Tensor> maxima;
  for (const int64_t width : widths) {
    const int64_t windows = texts.tokens.size(1) - width + 1;
    at::Tensor sums = (tap++)->narrow(1, 0, windows);
    for (int64_t place = 1; place < width; ++place) sums = sums.add((tap++)->narrow(1, place, windows));
    maxima.push_back(std::get<0>(sums.max(1)));
  }
  return at::cat(maxima, 1);
}

/// The maxima, and the gradients of the words and of the taps.
std::vector<at::Tensor> passes(decltype(pool_windows) pool, int64_t word_width, const std::vector<int64_t>& widths,
                               int64_t filters) {
  const at::Tensor words = noise(kWords, word_width).clone().requires_grad_();
  const at::Tensor taps = noise(c10::sum_integers(widths) * filters, word_width).clone().requires_grad_();
  const at::Tensor maxima = pool({words, tokens()}, taps, widths);
  // Half of the gradients are 0, as they are after dropout.
  maxima.backward(noise(maxima.size(0), maxima.size(1)).relu());
  return {maxima.detach(), words.grad(), taps.grad()};
}

TEST(PoolWindows, EveryTargetAgreesWithLibTorchForwardAndBack) {
  for (const auto& [word_width, filters] : {std::pair{1, 1}, {7, 3}, {32, 16}, {50, 33}, {300, 100}}) {
    for (const std::vector<int64_t>& widths : {std::vector<int64_t>{3, 4, 5}, {1, kLength}}) {
      SCOPED_TRACE(base::format("{} wide, {} filters, {} windows", word_width, filters, widths.size()));
      const auto expected = passes(pool_windows_portably, word_width, widths, filters);
      for_each_vector_target([&] {
        const auto actual = passes(pool_windows, word_width, widths, filters);
        for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(actual[i].allclose(expected[i], 1e-5, 1e-5)) << i;
      });
    }
  }
}

TEST(PoolWindows, ANaNReachesTheMaximum) {
  const at::Tensor words = noise(2, 4);
  words[0].fill_(NAN);
  const at::Tensor text = base::to_tensor(std::vector{0, 1, 1, 1}).view({1, 4});
  for_each_vector_target(
      [&] { EXPECT_TRUE(pool_windows({words, text}, noise(6, 4), {2}).isnan().all().item<bool>()); });
}

}  // namespace
}  // namespace hearsay::models
