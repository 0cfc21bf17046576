#pragma once

#include <c10/core/Device.h>
#include <gtest/gtest.h>

#include "dist/gpus.h"

namespace hearsay {

/// A test that runs on the CPU, and on a GPU if there is one. benchmarks/gpu runs those named Gpu.
struct OnDevice : testing::TestWithParam<c10::DeviceType> {
  void SetUp() override {
    if (GetParam() == c10::kCPU) return;
    const dist::GpuChoice choice = dist::choose_gpu({});
    if (!choice.obstacle.empty()) GTEST_SKIP() << choice.obstacle;
    device = c10::Device(c10::kCUDA, 0);
  }

  c10::Device device = c10::kCPU;
};

}  // namespace hearsay

#define HEARSAY_TEST_ON_DEVICES(suite)                               \
  INSTANTIATE_TEST_SUITE_P(Host, suite, testing::Values(c10::kCPU)); \
  INSTANTIATE_TEST_SUITE_P(Gpu, suite, testing::Values(c10::kCUDA))
