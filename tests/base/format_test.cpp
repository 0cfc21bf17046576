#include "base/format.h"

#include <gtest/gtest.h>

#include <vector>

namespace hearsay::base {
namespace {

TEST(Format, NumbersKeepTheSpellingOfReleasedFiles) {
  const std::vector<double> numbers{0, 1, -2.5, 0.1, 0.0001, 0.00005, 100000, 1e15, 1e16, 1.0 / 3};
  EXPECT_EQ(join(numbers, " "), "0 1 -2.5 0.1 0.0001 5e-05 100000 1000000000000000 1e+16 0.3333333333333333");
  EXPECT_EQ(join(std::vector{0.1F, 0.0001F, 1e6F, 1e7F}, " "), "0.1 0.0001 1000000 1e+07");
}

TEST(Format, JoinKeepsEmptyItems) { EXPECT_EQ(join(std::vector<std::string>{"", "a", ""}, ","), ",a,"); }

}  // namespace
}  // namespace hearsay::base
