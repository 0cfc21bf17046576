#include <ATen/ops/arange.h>
#include <gmock/gmock.h>

#include <numeric>
#include <print>

#include "base/error.h"
#include "base/tensors.h"
#include "dist/alarm.h"
#include "dist/group.h"
#include "dist/rendezvous.h"
#include "support/devices.h"

namespace hearsay::dist {
namespace {

using namespace std::chrono_literals;
using testing::ExitedWithCode;

/// Rank r has r + 1 rows, of values that name it.
at::Tensor rows_of(int rank, at::TensorOptions options) {
  return at::arange(3 * rank + 3, options).add(rank).view({-1, 3});
}

void expect_every_collective(const Group& group, at::TensorOptions options) {
  const int size = group.size();
  const auto own = [&] { return rows_of(0, options).add(group.rank()); };
  const at::Tensor summed = own();
  const at::Tensor begun = own();
  const auto finish = group.begin_all_reduce(begun);
  group.all_reduce(summed);
  finish();
  EXPECT_TRUE(summed.equal(rows_of(0, options).mul(size).add(size * (size - 1) / 2)));
  EXPECT_TRUE(begun.equal(summed));
  EXPECT_EQ(group.sum({1, 0.5}), (std::vector<double>{1.0 * size, 0.5 * size}));

  const at::Tensor scalar = own().new_ones({});
  group.all_reduce(scalar);
  EXPECT_EQ(scalar.item<int>(), size);

  std::vector<int64_t> counts(size);
  std::iota(counts.begin(), counts.end(), 1);
  const at::Tensor gathered = group.all_gather(rows_of(group.rank(), options));
  const at::Tensor exchanged = group.exchange(rows_of(group.rank(), options).repeat({size, 1}),
                                              std::vector<int64_t>(size, group.rank() + 1), counts);
  for (int r = 0; r < size; ++r) EXPECT_TRUE(gathered.split_with_sizes(counts)[r].equal(rows_of(r, options)));
  EXPECT_TRUE(exchanged.equal(gathered));

  const at::Tensor none = own().new_empty({0, 3});
  group.all_reduce(none);
  EXPECT_EQ(group.all_gather(none).sizes(), none.sizes());
  EXPECT_EQ(group.exchange(none, std::vector<int64_t>(size), std::vector<int64_t>(size)).sizes(), none.sizes());
}

void expect_every_type(const Group& group, c10::Device device) {
  group.set_time_limit(1min);
  const bool by_nccl = device.is_cuda() && group.connect(device);
  EXPECT_TRUE(by_nccl || device.is_cpu() || group.size() > 1);
  const int64_t before = group.traffic().messages;
  for (const auto type : {at::kByte, at::kInt, at::kLong, at::kFloat, at::kDouble}) {
    SCOPED_TRACE(c10::toString(type));
    expect_every_collective(group, at::TensorOptions(type).device(device));
  }
  EXPECT_EQ(group.traffic().messages > before, by_nccl || group.size() > 1);
}

void expect_keys_to_travel(const Group& group) {
  std::vector<uint8_t> received;
  rendezvous([&](const std::string& bytes) { return group.all_gather(bytes); }, 1min,
             [&](const c10::intrusive_ptr<c10d::Store>& store) {
               if (group.rank() == 0) store->set("id", std::vector<uint8_t>{0, 255});
               store->set(std::to_string(group.rank()), store->get("id"));
               received = store->multiGet({std::to_string(group.size() - 1)})[0];
             });
  EXPECT_THAT(received, testing::ElementsAre(0, 255));
}

using Ranks = OnDevice;
HEARSAY_TEST_ON_DEVICES(Ranks);

// Alone, this goes through a one-rank ProcessGroupNCCL. tests/e2e/test_gpu.py also starts it on several ranks.
TEST_P(Ranks, EveryCollectiveWorksInTheWorldAndInSubGroups) {
  const int status = run_world([&](const Group& world) {
    if (device.is_cuda()) device.set_index(static_cast<c10::DeviceIndex>(choose_gpu(world).index));
    const Group part = world.split(world.rank() % 2);
    EXPECT_EQ(part.host_rank(), world.local_rank());
    EXPECT_EQ(part.split(0).host_rank(), world.local_rank());
    for (const Group& group : {world, part}) {
      expect_keys_to_travel(group);
      expect_every_type(group, device);
    }
  });
  EXPECT_EQ(status, 0);
}

struct TimeLimit : testing::Test {
  TimeLimit() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  static void meet_alone(const std::function<void(const c10::intrusive_ptr<c10d::Store>&)>& connect) {
    rendezvous([](const std::string& bytes) { return std::vector{bytes}; }, 100ms, connect);
  }
};

TEST_F(TimeLimit, EndsAStartThatHangsOrFails) {
  EXPECT_EXIT(meet_alone([](const auto& store) { store->get("never set"); }), ExitedWithCode(1),
              "did not start within 100ms");
  EXPECT_EXIT(meet_alone([](const auto&) { throw Error("no route"); }), ExitedWithCode(1), "could not start: no route");
}

TEST_F(TimeLimit, EndsACallThatHangsAndSparesTheTimeBetweenCalls) {
  const auto calls = [] {
    Alarm alarm("the peer", 300ms);
    alarm.watch([] {});
    std::this_thread::sleep_for(600ms);
    std::print(stderr, "rested; ");
    alarm.watch([] { std::this_thread::sleep_for(1min); });
  };
  EXPECT_EXIT(calls(), ExitedWithCode(1), "rested; hearsay: the peer did not answer within 300ms");
}

}  // namespace
}  // namespace hearsay::dist
