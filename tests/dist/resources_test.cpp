#include "dist/resources.h"

#include "base/system.h"
#include "support/support.h"

namespace hearsay::dist {
namespace {

TEST(RequireMemory, NamesTheRanksThatWouldDo) {
  const int64_t total = base::available_memory() * 9 / 2;
  EXPECT_NO_THROW(Resources().require_memory([](int) { return 1000; }));
  EXPECT_THAT([&] { Resources().require_memory([&](int ranks) { return total / ranks; }); }, Refuses("on 5 ranks"));
  EXPECT_THAT([&] { Resources().require_memory([&](int) { return total; }); }, Refuses("No number of ranks"));
}

}  // namespace
}  // namespace hearsay::dist
