#include "cli/diagnosis.h"

#include <gmock/gmock.h>

namespace hearsay::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

RankReport on(const std::string& host, const std::optional<std::string>& gpu, const std::vector<std::string>& visible) {
  return {.host = host, .gpu_id = gpu, .visible_gpus = visible, .kernel_error = 0};
}

TEST(Doctor, WarnsOfHiddenAndOfSharedGpus) {
  const auto warnings = [](std::vector<RankReport> ranks) { return Diagnosis{std::move(ranks)}.warnings(); };
  EXPECT_THAT(warnings({on("a", "0", {"0", "1"}), on("a", "1", {"1", "0"}), on("b", "2", {"2"})}), IsEmpty());
  EXPECT_THAT(warnings({on("a", std::nullopt, {}), on("a", std::nullopt, {})}), IsEmpty());
  EXPECT_THAT(warnings({on("a", "0", {"0"}), on("a", "1", {"1"})}), ElementsAre(HasSubstr("on a cannot see")));
  EXPECT_THAT(warnings({on("a", "0", {"0"}), on("a", "0", {"0"})}), ElementsAre(HasSubstr("2 ranks for 1 GPU,")));
}

TEST(Doctor, OneRanksBadKernelIsAFailure) {
  Diagnosis diagnosis{{on("a", std::nullopt, {}), on("a", std::nullopt, {})}};
  EXPECT_TRUE(diagnosis.kernels_agree());
  for (const auto error : {std::optional(0.1), std::optional<double>()}) {
    diagnosis.ranks[1].kernel_error = error;
    EXPECT_THAT(diagnosis.text(), HasSubstr("kernels: WRONG"));
  }
}

}  // namespace
}  // namespace hearsay::cli
