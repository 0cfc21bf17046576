#include "checkpoint/state_dict.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/zeros.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "support/support.h"

namespace hearsay::checkpoint {
namespace {

StateDict example() {
  StateDict state{{"steps", int64_t{7}}, {"names", StateDict::Texts{"a", ""}}};
  state.add({{"weight", at::arange(6, at::kFloat).view({2, 3})}, {"count", at::arange(2).add(int64_t{1} << 40)}},
            "layer/");
  return state;
}

void expect_checked(const StateDict& state) {
  EXPECT_EQ(state.get<int64_t>("steps"), 7);
  EXPECT_THAT(state.get<StateDict::Texts>("names"), testing::ElementsAre("a", ""));
  const StateDict layer = state.under("layer/");
  const at::Tensor weight = at::zeros({2, 3});
  const at::Tensor count = at::zeros({2}, at::kLong);
  layer.copy_to("weight", weight);
  layer.copy_to("count", count);
  EXPECT_TRUE(weight.flatten().equal(at::arange(6, at::kFloat)));
  EXPECT_EQ(count[1].item<int64_t>(), (int64_t{1} << 40) + 1);

  EXPECT_THAT([&] { layer.copy_to("weight", at::zeros({3, 2})); }, Refuses("Float[2, 3], not Float[3, 2]"));
  EXPECT_THAT([&] { layer.copy_to("weight", at::zeros({2, 3}, at::kLong)); }, Refuses("Float[2, 3], not Long[2, 3]"));
  EXPECT_THAT([&] { state.get<double>("steps"); }, Refuses("Integer, not Real"));
  EXPECT_THAT([&] { layer.copy_to("bias", weight); }, Refuses("layer/bias is missing"));
}

TEST(StateDict, ChecksNamesTypesAndShapesInMemory) { expect_checked(example()); }

TEST(StateDict, ChecksThemInAFolder) {
  const Scratch scratch;
  example().save(scratch / "state", {});
  expect_checked(StateDict::open(scratch / "state"));
}

TEST(StateDict, RefusesTwoEntriesOfOneName) { EXPECT_THROW(example().add(example()), Error); }

}  // namespace
}  // namespace hearsay::checkpoint
