#include "checkpoint/claim.h"

#include <optional>

#include "support/support.h"

namespace hearsay::checkpoint {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRemote = R"({"host":"elsewhere","process":1,"slurm_job":7,"attempt":0})";

TEST(Claim, IsReleasedWhenItsHolderEnds) {
  const Scratch scratch;
  {
    const Claim claim(scratch.folder());
    EXPECT_TRUE(claim.is_held());
  }
  EXPECT_TRUE(fs::is_empty(scratch.folder()));
}

TEST(Claim, OfAnotherHostStandsUntilItsHeartbeatExpires) {
  const Scratch scratch;
  const auto remote = scratch.write("claim.1", kRemote);
  EXPECT_THAT([&] { Claim(scratch.folder()); }, Refuses("elsewhere"));
  fs::last_write_time(remote, fs::file_time_type::clock::now() - std::chrono::minutes(3));
  EXPECT_TRUE(Claim(scratch.folder()).is_held());
}

TEST(Claim, IsAttemptedWithoutWaitingAndNamesADeadPredecessor) {
  const Scratch scratch;
  EXPECT_EQ(Claim::attempt(scratch / "new")->predecessor(), "");
  const auto remote = scratch.write("claim.1", kRemote);
  EXPECT_EQ(Claim::attempt(scratch.folder()), nullptr);
  fs::last_write_time(remote, fs::file_time_type::clock::now() - std::chrono::minutes(3));
  EXPECT_EQ(Claim::attempt(scratch.folder())->predecessor(), kRemote);
}

TEST(Claim, OfAnEarlierAttemptIsTakenOverAtOnce) {
  const Scratch scratch;
  scratch.write("claim.1", kRemote);
  ::setenv("SLURM_JOB_ID", "7", 1);
  ::setenv("SLURM_RESTART_COUNT", "1", 1);
  EXPECT_NO_THROW(Claim(scratch.folder()).verify());
  ::unsetenv("SLURM_JOB_ID");
  ::unsetenv("SLURM_RESTART_COUNT");
}

TEST(Claim, ThatWasTakenOverStopsItsHolderAndSparesTheNewOne) {
  const Scratch scratch;
  std::optional<Claim> claim(std::in_place, scratch.folder());
  scratch.write("claim.1", kRemote);
  EXPECT_THROW(claim->verify(), Error);
  claim.reset();
  EXPECT_TRUE(fs::exists(scratch / "claim.1"));
}

}  // namespace
}  // namespace hearsay::checkpoint
