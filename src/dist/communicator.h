#pragma once

#include <mpi.h>

#include "base/time.h"

namespace hearsay::dist {

/// An MPI communicator whose waits all have a timeout.
class Communicator {
 public:
  /// Takes ownership.
  explicit Communicator(MPI_Comm comm);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  MPI_Comm get() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  void set_time_limit(base::Duration limit) { time_limit_ = limit; }

  /// Ends the job unless MPI has started a collective, since the other ranks may be waiting in it.
  void require_success(int code) const;

  enum class Pace {
    /// For transfers: MPI moves data only while we poll, so keep polling.
    kBusy,
    /// For waiting on ranks that are computing: sleep early, since they may share our core.
    kPatient,
  };
  /// Waits for the request. At the timeout it names the ranks that do not answer, and aborts the job.
  void wait(MPI_Request& request, Pace pace) const;

 private:
  [[noreturn]] void abort_on_timeout() const;

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 1;
  base::Duration time_limit_ = std::chrono::minutes(10);
};

}  // namespace hearsay::dist
