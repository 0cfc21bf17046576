#include <ATen/ops/ones.h>
#include <c10/core/AutogradState.h>

#include "dist/group.h"
#include "support/devices.h"
#include "train/gradient_reducer.h"

namespace hearsay::train {
namespace {

using Buckets = OnDevice;
HEARSAY_TEST_ON_DEVICES(Buckets);

// tests/e2e/test_gpu.py also starts it on several ranks. Rank 1 gives the last parameter no gradient, and rank 2 none.
TEST_P(Buckets, LeaveDuringTheBackwardPassInOneOrder) {
  const int status = dist::run_world([&](const dist::Group& world) {
    if (device.is_cuda()) device.set_index(static_cast<c10::DeviceIndex>(dist::choose_gpu(world).index));
    const bool sends = (device.is_cuda() && world.connect(device)) || world.size() > 1;
    const auto parameter = [&] { return at::ones({16}, device).requires_grad_(); };
    const at::Tensor first = parameter();
    const at::Tensor middle = parameter();
    const at::Tensor last = parameter();
    const FlatParameters parameters({{.parameters = {first, middle, last}}}, device);
    GradientReducer sum(parameters, world, 64);
    c10::AutogradState::get_tls_state().set_multithreading_enabled(false);

    for (int step = 0; step < 2; ++step) {
      parameters.gradients.zero_();
      const int64_t before = world.traffic().messages;
      int64_t early = 0;
      sum.during([&] {
        if (world.rank() >= 2) return;
        const at::Tensor inner = first.mul(1);
        inner.register_hook([&](const at::Tensor&) { early = world.traffic().messages - before; });
        const at::Tensor outer = inner.add(middle.mul(2));
        (world.rank() == 0 ? outer.add(last.mul(3)) : outer).sum().backward();
      });
      EXPECT_EQ(early, sends && world.rank() == 0 ? 2 : 0);
      const int contributors = std::min(world.size(), 2);
      EXPECT_TRUE(first.grad().eq(contributors).all().item<bool>());
      EXPECT_TRUE(middle.grad().eq(2 * contributors).all().item<bool>());
      EXPECT_TRUE(last.grad().eq(3).all().item<bool>());
    }
  });
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace hearsay::train
