#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/time.h"

namespace at {
class Tensor;
}

namespace c10 {
struct Device;
}

namespace hearsay::dist {

class Communicator;

/// What this rank has spent on collectives so far.
struct Traffic {
  int64_t messages = 0;
  int64_t bytes = 0;
  /// The time spent waiting for the slowest rank to arrive, except in a Transfer.
  double waiting_seconds = 0;
  /// NCCL transfers asynchronously, so for it this counts only the time in the calls.
  double transfer_seconds = 0;
};

/// A collective whose buffers are ready. Unlike a Group's own calls it does not begin by checking the ranks' health, so
/// every rank that has passed Group::check_in() must start it, even one that has failed since.
struct Transfer {
  /// It does not throw. The input is read from now on.
  std::function<void()> start = [] {};
  std::function<void()> wait = [] {};
};

/// Ranks that work together. A single process is a group of one, so callers never branch on that.
/// Every rank makes the same collective calls in the same order. Copies of a group are the same group.
class Group {
 public:
  /// This process alone; it needs no MPI.
  Group();
  explicit Group(std::shared_ptr<Communicator> communicator);

  int rank() const;
  int size() const;
  /// The rank and the count among this group's ranks on this host.
  int local_rank() const;
  int local_size() const;
  /// The rank among all the job's ranks on this host, so that sub-groups choose different GPUs.
  int host_rank() const;
  /// This rank's contiguous range [begin, end) of `count` items.
  std::pair<int64_t, int64_t> share(int64_t count) const;

  void set_time_limit(base::Duration limit) const;
  const Traffic& traffic() const;

  /// Collective. Returns the group of the ranks that passed the same colour.
  Group split(int colour) const;
  /// Runs `work`. If it throws on any rank, every rank throws an Error with that status and message.
  void together(const std::function<void()>& work) const;

  /// Starts NCCL, unless two ranks share a GPU, and returns whether NCCL is in use. The first collective on a GPU calls
  /// it. After an explicit call even a group of one uses NCCL, so that NCCL can be tested on a single GPU.
  bool connect(c10::Device gpu) const;

  void barrier() const;
  int64_t max(int64_t value) const;
  /// Whether it is true on any rank.
  bool any(bool value) const { return max(value ? 1 : 0) > 0; }
  /// Adds up the ranks' values, place by place.
  std::vector<double> sum(const std::vector<double>& values) const;
  /// Each rank's bytes, by rank.
  std::vector<std::string> all_gather(const std::string& bytes) const;
  /// Runs `make` on rank 0 alone, and gives every rank its result.
  std::string from_first(const std::function<std::string()>& make) const;

  /// Sums in place. The tensor must be contiguous.
  void all_reduce(const at::Tensor& tensor) const { begin_all_reduce(tensor)(); }
  /// Starts an in-place sum, and returns a function that waits for it. Call that before using the tensor again.
  std::function<void()> begin_all_reduce(const at::Tensor& tensor) const;
  /// Concatenates the ranks' rows in rank order. Ranks may have different numbers of rows.
  at::Tensor all_gather(const at::Tensor& rows) const;
  /// An all-to-all: sends the next `sent[r]` rows to rank r, and returns `received[r]` rows from each rank in turn.
  at::Tensor exchange(const at::Tensor& rows, std::vector<int64_t> sent, std::vector<int64_t> received) const;

  /// Checks the ranks' health once for all the transfers that follow. `first` runs before that, and if its only
  /// collective is one max(), any() or barrier(), that serves as the check; it must then throw on all ranks or on none.
  void check_in(const std::function<void()>& first) const;
  // These are collective, since a group's first transfer on a GPU starts NCCL. Their tensors must be contiguous.
  Transfer prepare_all_reduce(const at::Tensor& tensor) const;
  /// `all` has a row for each rank's `own`.
  Transfer prepare_all_gather(const at::Tensor& all, const at::Tensor& own) const;
  Transfer prepare_exchange(const at::Tensor& arriving, const at::Tensor& leaving, std::vector<int64_t> sent,
                            std::vector<int64_t> received) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The MPI library and its release, as in "Open MPI v5.0.11". It does not start MPI.
std::string mpi_version();

/// Starts MPI if a launcher started this process, and runs `program` on every rank. Only rank 0 prints, and a failure
/// on any rank is printed once. Returns the exit status, which is the same on every rank.
int run_world(const std::function<void(const Group&)>& program);

}  // namespace hearsay::dist
