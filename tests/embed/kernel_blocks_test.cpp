#include "embed/block_layout.h"
#include "embed/kernel.h"
#include "support/devices.h"

namespace hearsay::embed {
namespace {

using BlockKernel = OnDevice;
HEARSAY_TEST_ON_DEVICES(BlockKernel);

TEST_P(BlockKernel, AgreesWithTheCpuKernelAtAnyWidth) {
  for (const int64_t width : {1, 7, 32, 50, 64, 100, 129, 256, 300}) {
    EXPECT_LT(kernel_error({.dimensions = width}, device, 12), 1e-4) << width;
  }
}

TEST_P(BlockKernel, AgreesOverMoreWalksThanABlockMakesAtOnce) {
  EXPECT_LT(kernel_error({.dimensions = 20, .walk_length = 9}, device, 3 * Grid::kAbreast + 5), 1e-4);
}

// Uniform walks repeat few nodes, so the tiles are narrow and the pairs are counted in several turns.
// The longest need more than any GPU's shared memory.
TEST_P(BlockKernel, AgreesAtTheLimitsOfTheSettings) {
  for (const int length : {2, 30, 100, 200, kMaxWalkLength}) {
    for (const auto& [context, negatives] : {std::pair{2, 1}, {64, kMaxSharedNegatives}}) {
      const Settings settings{.weighted = false,
                              .dimensions = 72,
                              .walk_length = length,
                              .context = context,
                              .shared_negatives = negatives,
                              .lr = 0.1 / length};
      EXPECT_LT(kernel_error(settings, device, 3), 1e-4) << length << ", " << context;
    }
  }
}

// At a small rate the order of walks hardly matters, but a lost or repeated change would.
TEST_P(BlockKernel, ManyBlocksTrainEachWalkOnce) {
  for (const int64_t blocks : {2, 7, 13}) {
    EXPECT_LT(kernel_error({.dimensions = 16, .walk_length = 20, .lr = 2e-5}, device, 1000, blocks), 0.01) << blocks;
  }
}

TEST_P(BlockKernel, CrowdedRowsMoveLess) {
  ASSERT_EQ(crowd_share(79), 0.25F);
  EXPECT_LT(kernel_error({.dimensions = 16}, device, 12, 1, 79), 1e-4);
}

TEST(Workspace, HoldsTheTilesOfEveryWalk) {
  for (const int32_t length : {2, 5, 100, 101, kMaxWalkLength}) {
    for (const int32_t negatives : {1, 8, kMaxSharedNegatives}) {
      const Job job{.width = 256, .length = length, .shared_negatives = negatives};
      std::vector<Quad> memory(Workspace::quads(job));
      const Workspace space(job, memory.data());
      ASSERT_LE(static_cast<void*>(space.distinct + 1), static_cast<void*>(space.scores));
      for (int32_t distinct = 0; distinct <= length; ++distinct) {
        const Tiling tiling(job, space, distinct);
        ASSERT_GE(tiling.tile, Workspace::kNarrowestTile);
        ASSERT_LE(tiling.contexts - memory.data() + 4 * tiling.column_quads * tiling.stride, std::ssize(memory));
        ASSERT_LE(tiling.inputs - memory.data() + tiling.counted_nodes * tiling.column_quads, std::ssize(memory));
      }
    }
  }
}

// The limits are 64 KB a block on sm_75, and on sm_90 228 KB a multiprocessor, less 1 KB for each block.
TEST(Workspace, ByDefaultFitsEveryGpuAndThriceAnH100) {
  const Settings settings;
  const Job job{.length = static_cast<int32_t>(settings.walk_length),
                .shared_negatives = static_cast<int32_t>(settings.shared_negatives)};
  EXPECT_LE(Workspace::quads(job) * sizeof(Quad), std::min(64, 228 / 3 - 1) * 1024);
}

}  // namespace
}  // namespace hearsay::embed
