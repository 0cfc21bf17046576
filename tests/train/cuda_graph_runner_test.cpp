#include "train/cuda_graph_runner.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "support/devices.h"

namespace hearsay::train {
namespace {

struct CudaGraphs : OnDevice {
  /// Runs a toy pass on six batches, of which the fourth is larger. Returns what that printed.
  std::string expect_right_results(const CudaGraphRunner::Recorder& recorder) {
    const at::TensorOptions floats = at::TensorOptions(at::kFloat).device(device);
    const at::Tensor dense = at::empty({2, 2}, floats);
    CudaGraphRunner runner(
        [&](const Operands& in) {
          ++plain_passes;
          dense.copy_(in.rows.at("rows").t().mm(in.targets).mul(in.inputs.at("scale")));
          return Outcome{dense.sum(), {{"rows", in.targets.mul(2)}}};
        },
        dense, recorder);
    testing::internal::CaptureStderr();
    for (int64_t step = 0; step < 6; ++step) {
      const int64_t size = step < 3 ? 3 : 5;
      const at::Tensor scale = dense.new_full({1}, step + 1);
      const at::Tensor rows = at::arange(2 * (size - step % 2), floats).view({-1, 2}).add(step);
      const LocalBatch batch{.shape = models::PaddedShape{size, {{"rows", size}}}, .packed = scale};
      const Outcome outcome = runner.run(batch, {{{"scale", scale}}, {{"rows", rows}}, rows});
      const at::Tensor expected = rows.t().mm(rows).mul(step + 1);
      EXPECT_TRUE(dense.allclose(expected)) << step;
      EXPECT_TRUE(outcome.loss.allclose(expected.sum())) << step;
      EXPECT_TRUE(outcome.row_gradients.at("rows").narrow(0, 0, rows.size(0)).equal(rows.mul(2))) << step;
    }
    return testing::internal::GetCapturedStderr();
  }

  /// On the CPU, "launching" repeats the work.
  CudaGraphRunner::Recorder recorder() const {
    if (device.is_cuda()) return base::gpu::record;
    return [](const std::function<void()>& work) { return work; };
  }

  int plain_passes = 0;
};
HEARSAY_TEST_ON_DEVICES(CudaGraphs);

TEST_P(CudaGraphs, RecordsOnceForEachShape) {
  int recordings = 0;
  EXPECT_EQ(expect_right_results([&](const auto& work) { return ++recordings, recorder()(work); }), "");
  EXPECT_EQ(recordings, 2);
  // For each shape: two checks, and either three launches or a warm-up and a capture.
  EXPECT_EQ(plain_passes, device.is_cpu() ? 10 : 8);
}

TEST_P(CudaGraphs, DropsAGraphThatRepeatsItsFirstResult) {
  const auto frozen = [](const std::function<void()>& work) { return work(), [] {}; };
  EXPECT_THAT(expect_right_results(frozen), testing::HasSubstr("differs from the plain pass"));
}

TEST_P(CudaGraphs, CarriesOnIfRecordingFails) {
  const auto refusing = [](const std::function<void()>&) -> std::function<void()> { throw Error("not capturable"); };
  EXPECT_EQ(expect_right_results(refusing), "warning: training without a CUDA graph: not capturable\n");
}

}  // namespace
}  // namespace hearsay::train
