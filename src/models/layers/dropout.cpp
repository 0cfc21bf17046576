#include "models/layers/dropout.h"

#include "base/tensors.h"
#include "models/layers/elements.h"

namespace hearsay::models {
namespace {

/// Four columns at a time, so that the compiler shares their draw. The width is a multiple of four.
void fill_on_cpu(const MaskElement& mask, int64_t rows) {
  const auto [keys, width, site, threshold, scale, first] = mask;
  float* out = first;
  for (const int64_t key : std::span(keys, rows)) {
    for (int64_t group = 0; group < width / 4; ++group) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < 4; ++i)
        *out++ = scale * static_cast<float>(survives(key, site, 4 * group + i, threshold));
    }
  }
}

}  // namespace

at::Tensor Dropout::operator()(const at::Tensor& x, uint64_t site) const {
  if (rate == 0) return x;
  const at::Tensor mask = x.new_empty({x.size(0), (x.size(1) + 3) / 4 * 4}, at::kFloat);
  const at::Tensor own_keys = keys.contiguous();
  const MaskElement element{
      own_keys.const_data_ptr<int64_t>(), mask.size(1),          site, static_cast<uint32_t>(rate * 0x10000),
      static_cast<float>(1 / (1 - rate)), mask.data_ptr<float>()};
  x.is_cpu() ? fill_on_cpu(element, x.size(0)) : run_on_gpu(mask.numel(), element);
  return x.mul(mask.narrow(1, 0, x.size(1)).to(x.options()));
}

}  // namespace hearsay::models
