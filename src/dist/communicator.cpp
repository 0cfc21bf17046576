#include "dist/communicator.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>
#include <vector>

#include "base/format.h"
#include "dist/alarm.h"

namespace hearsay::dist {
namespace {

using namespace std::chrono_literals;

constexpr int kRollCallTag = 1;
constexpr double kRollCallSeconds = 2;

bool roll_call_waiting(MPI_Comm comm) {
  int waiting = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, kRollCallTag, comm, &waiting, MPI_STATUS_IGNORE);
  return waiting != 0;
}

}  // namespace

Communicator::Communicator(MPI_Comm comm) : comm_(comm) {
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
}

Communicator::~Communicator() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_free(&comm_);
}

void Communicator::require_success(int code) const {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  end_job(base::format("rank {}: {}", rank_, text.data()));
}

void Communicator::wait(MPI_Request& request, Pace pace) const {
  // Count only the time in which this process ran, so that a job that is suspended and resumed does not time out.
  double waited = 0;
  while (true) {
    const base::Stopwatch turn;
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    if (waited > 1 && roll_call_waiting(comm_)) abort_on_timeout();
    if (waited > std::chrono::duration<double>(time_limit_).count()) abort_on_timeout();
    if (waited > (pace == Pace::kBusy ? 1 : 0.02)) {
      std::this_thread::sleep_for(100us);
    } else {
      std::this_thread::yield();
    }
    waited += std::min(turn.seconds(), 1.0);
  }
}

void Communicator::abort_on_timeout() const {
  for (int other = 0; other < size_; ++other) {
    MPI_Request sent = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, other, kRollCallTag, comm_, &sent);
    MPI_Request_free(&sent);
  }
  std::vector<bool> present(size_);
  for (const base::Stopwatch clock; clock.seconds() < kRollCallSeconds; std::this_thread::sleep_for(1ms)) {
    while (roll_call_waiting(comm_)) {
      MPI_Status status;
      MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, kRollCallTag, comm_, &status);
      present[status.MPI_SOURCE] = true;
    }
  }
  std::vector<int> absent;
  for (int other = 0; other < size_; ++other) {
    if (!present[other]) absent.push_back(other);
  }
  // The lowest rank that answered prints the message. The others wait, so that they do not abort it first.
  if (std::find(present.begin(), present.end(), true) - present.begin() != rank_) {
    std::this_thread::sleep_for(std::chrono::duration<double>(kRollCallSeconds));
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  end_job(base::format("{} did not answer within {} (the setting `timeout`)",
                       absent.empty() ? "the network" : "rank " + base::join(absent, " and rank "),
                       base::format_duration(time_limit_)));
}

}  // namespace hearsay::dist
