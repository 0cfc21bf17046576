#pragma once

#include <mpi.h>

#include "base/time.h"

namespace hearsay::dist {

/// An MPI communicator on which no wait lasts for ever.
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

  enum class Pace {
    /// Data moves only while we poll.
    kBusy,
    /// We wait for ranks that are computing, and may share a core with them.
    kPatient,
  };
  /// At the time limit, finds out which ranks do not answer, names them, and ends the whole job.
  void wait(MPI_Request& request, Pace pace) const;

 private:
  [[noreturn]] void abort_on_timeout() const;

  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 1;
  base::Duration time_limit_ = std::chrono::minutes(10);
};

}  // namespace hearsay::dist
