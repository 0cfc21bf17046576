#include "run/doctor.h"

#include <gmock/gmock.h>

namespace hearsay::run {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

RankReport on(const std::string& host, const std::string& card, const std::vector<std::string>& visible) {
  return {.host = host, .card_id = card, .visible_cards = visible, .kernel_error = 0};
}

TEST(Doctor, WarnsOfHiddenAndOfSharedCards) {
  const auto warnings = [](std::vector<RankReport> ranks) { return Diagnosis{std::move(ranks)}.warnings(); };
  EXPECT_THAT(warnings({on("a", "0", {"0", "1"}), on("a", "1", {"1", "0"}), on("b", "2", {"2"})}), IsEmpty());
  EXPECT_THAT(warnings({on("a", "", {}), on("a", "", {})}), IsEmpty());
  EXPECT_THAT(warnings({on("a", "0", {"0"}), on("a", "1", {"1"})}), ElementsAre(HasSubstr("on a cannot see")));
  EXPECT_THAT(warnings({on("a", "0", {"0"}), on("a", "0", {"0"})}), ElementsAre(HasSubstr("2 ranks for 1 GPU,")));
}

TEST(Doctor, OneRanksBadKernelIsAFailure) {
  Diagnosis diagnosis{{on("a", "", {}), on("a", "", {})}};
  EXPECT_TRUE(diagnosis.kernels_agree());
  for (const auto error : {std::optional(0.1), std::optional<double>()}) {
    diagnosis.ranks[1].kernel_error = error;
    EXPECT_THAT(diagnosis.text(), HasSubstr("kernels: WRONG"));
  }
}

}  // namespace
}  // namespace hearsay::run
