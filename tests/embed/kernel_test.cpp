#include "embed/kernel.h"
#include "base/tensors.h"
#include "support/plain_skip_gram.h"
#include "support/small_graphs.h"
#include "support/support.h"
#include "support/vector_targets.h"

namespace hearsay::embed {
namespace {

using graph::Node;
using testing::FloatNear;
using testing::Pointwise;

struct Tables {
  Tables(int rows, int width) : input(rows * width), context(input.size()), input_flags(rows), context_flags(rows) {
    base::Random random(1, base::Purpose::kTable);
    const float scale = 3 / std::sqrt(static_cast<float>(width));
    for (auto* table : {&input, &context}) {
      std::ranges::generate(*table, [&] { return (random.uniform() - 0.5F) * scale; });
    }
  }

  Job bind(Job job) {
    job.input = input.data();
    job.context = context.data();
    job.input_touched = input_flags.data();
    job.context_touched = context_flags.data();
    return job;
  }

  std::vector<float> input;
  std::vector<float> context;
  std::vector<uint8_t> input_flags;
  std::vector<uint8_t> context_flags;
};

struct KernelTest : testing::Test {
  /// Every `foreign`th node lies on another rank.
  Job job_on(const graph::WalkGraph& walks, int width, Node foreign = INT32_MAX) {
    std::vector<graph::Edge> own;
    starts.clear();
    row_of.clear();
    for (Node node = 0; node < std::ssize(walks.is_linked); ++node) {
      row_of.push_back(node % foreign == foreign - 1 ? -1 : static_cast<int32_t>(own.size()));
      if (row_of.back() < 0) continue;
      own.push_back({row_of.back(), static_cast<float>(1 + node % 3)});
      starts.push_back(node);
    }
    negatives.resize(own.size());
    graph::fill_alias_table(own, negatives.data());
    return {.graph = walks.view(),
            .starts = starts.data(),
            .start_count = std::ssize(starts),
            .row_of = row_of.data(),
            .negatives = negatives.data(),
            .negative_slots = static_cast<uint32_t>(negatives.size()),
            .width = width,
            .shared_rows = static_cast<int32_t>(own.size() / 2),
            .walks_per_node = 2,
            .length = 24,
            .window = 4,
            .negatives_per_pair = 3,
            .shared_negatives = 7,
            .epoch = base::Random(2, base::Purpose::kWalk),
            .first_walk = 3,
            .walks = 37,
            .first_rate = 0.02F,
            .last_rate = 0.005F};
  }

  static void expect_flagged(const Job& job, const std::vector<float>& before, const std::vector<float>& after,
                             const std::vector<uint8_t>& flags) {
    for (int64_t row = 0; row < job.shared_rows; ++row) {
      const auto of = [&](const std::vector<float>& table) {
        return std::span(table).subspan(row * job.width, job.width);
      };
      EXPECT_TRUE(flags[row] == 1 || std::ranges::equal(of(before), of(after))) << "row " << row;
    }
    EXPECT_THAT(std::span(flags).subspan(job.shared_rows), testing::Each(0));
  }

  static void expect_the_rule(const Job& job) {
    const Tables before(static_cast<int>(job.negative_slots), job.width);
    Tables expected = before;
    const int64_t steps = train_plainly(expected.bind(job));
    ASSERT_THAT(expected.input, testing::Not(Pointwise(FloatNear(1e-3F), before.input)));
    const auto expect_of = [&](const auto& kernel) {
      Tables actual = before;
      EXPECT_EQ(kernel(actual.bind(job)), steps);
      EXPECT_THAT(actual.input, Pointwise(FloatNear(1e-5F), expected.input));
      EXPECT_THAT(actual.context, Pointwise(FloatNear(1e-5F), expected.context));
      expect_flagged(job, before.input, actual.input, actual.input_flags);
      expect_flagged(job, before.context, actual.context, actual.context_flags);
    };
    for_each_vector_target([&] { expect_of([](const Job& own) { return train_on_cpu(own, 1); }); });
    SCOPED_TRACE("the GPU kernel, on the host");
    const at::Tensor holders = base::to_tensor(std::vector<int32_t>(job.negative_slots));
    expect_of([&](const Job& own) { return train_in_blocks(own, holders, 1); });
  }

  const graph::WalkGraph spread{random_graph(10, 30, 0), {spread_path()}, true};
  std::vector<Node> starts;
  std::vector<int32_t> row_of;
  std::vector<graph::Slot> negatives;
};

TEST_F(KernelTest, EveryTargetFollowsTheRuleAtAnyWidth) {
  for (const int width : {1, 7, 16, 32, 48, 50, 129, 256, 300}) {
    SCOPED_TRACE(width);
    expect_the_rule(job_on(spread, width));
  }
}

TEST_F(KernelTest, NodesOfOtherRanksJoinNoPair) { expect_the_rule(job_on(spread, 20, 3)); }

TEST_F(KernelTest, FollowsTheRuleAtTheLimitsOfItsSettings) {
  const graph::WalkGraph large(random_graph(300, 300, 0), {spread_path()}, false);
  Job job = job_on(large, 5);
  job.length = kMaxWalkLength;
  job.shared_negatives = kMaxSharedNegatives;
  job.window = 63;
  job.walks = 2;
  job.first_rate = job.last_rate = 0.001F;
  expect_the_rule(job);
  job.length = 2;
  job.shared_negatives = job.window = 1;
  job.walks = 300;
  job.first_rate = 0.02F;
  expect_the_rule(job);
}

TEST_F(KernelTest, FollowsTheRuleOnOneEdge) {
  const graph::WalkGraph walks(graph_of({{{1, 1}}}, 1), {spread_path()}, true);
  expect_the_rule(job_on(walks, 16));
}

TEST_F(KernelTest, WalksEndAtDeadEnds) {
  graph::Graph chain = graph_of({}, 5);
  chain.follows = csr_of({{{1, 1}}, {{2, 1}, {3, 1}}, {{3, 1}}});
  const graph::WalkGraph walks(chain, {graph::Metapath::parse("user -follow- user")}, true);
  expect_the_rule(job_on(walks, 16));
}

}  // namespace
}  // namespace hearsay::embed
