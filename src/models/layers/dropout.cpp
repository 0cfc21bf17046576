#include "models/layers/dropout.h"

#include "base/tensors.h"

namespace hearsay::models {

at::Tensor Dropout::operator()(const at::Tensor& x, uint64_t site) const {
  if (rate == 0) return x;
  const auto threshold = static_cast<uint32_t>(rate * 0x10000);
  const auto scale = static_cast<float>(1 / (1 - rate));
  const int64_t width = (x.size(1) + 3) / 4 * 4;
  const at::Tensor mask = at::empty({x.size(0), width}, at::kFloat);
  float* out = mask.data_ptr<float>();
  for (const int64_t key : base::to_vector<int64_t>(keys)) {
    for (int64_t group = 0; group < width / 4; ++group) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < 4; ++i)
        *out++ = scale * static_cast<float>(survives(key, site, 4 * group + i, threshold));
    }
  }
  return x.mul(mask.narrow(1, 0, x.size(1)).to(x.options()));
}

}  // namespace hearsay::models
