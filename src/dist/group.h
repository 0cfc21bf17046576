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
  /// Until the last rank arrived.
  double waiting_seconds = 0;
  /// NCCL transfers while the host runs on, so for it this counts only the calls.
  double transfer_seconds = 0;
};

enum class Reduce { kSum, kMax };

/// Ranks that work together. A single process is a group of one, so callers never branch on that.
/// Every rank makes the same collective calls in the same order. Copies of a group are the same group.
class Group {
 public:
  /// This process alone; it needs no MPI.
  Group();
  explicit Group(std::shared_ptr<Communicator> communicator);

  int rank() const;
  int size() const;
  /// Among this group's ranks on this host.
  int local_rank() const;
  int local_size() const;
  /// Among the whole job's ranks on this host, so that sub-groups take different GPUs.
  int host_rank() const;
  /// This rank's consecutive part of `count` items.
  std::pair<int64_t, int64_t> share(int64_t count) const;

  void set_time_limit(base::Duration limit) const;
  const Traffic& traffic() const;

  /// The ranks that gave the same colour.
  Group split(int colour) const;
  /// Runs `work`. If it throws on any rank, every rank throws an Error with that status and message.
  void together(const std::function<void()>& work) const;

  /// Whether this group sends that GPU's tensors by NCCL, which it does unless two ranks share a card. The first
  /// collective on a GPU calls it. After it even a group of one uses NCCL, so that one card can check that route.
  bool connect(c10::Device gpu) const;

  void barrier() const;
  int64_t max(int64_t value) const;
  /// Each rank's bytes, by rank.
  std::vector<std::string> all_gather(const std::string& bytes) const;
  /// Runs `make` on rank 0 alone, and gives every rank its result.
  std::string from_first(const std::function<std::string()>& make) const;

  /// In place; the tensor is contiguous.
  void all_reduce(const at::Tensor& tensor, Reduce reduce = Reduce::kSum) const;
  /// Begins a sum in place. Each rank calls the result, which waits for it, before it next uses the tensor.
  std::function<void()> begin_all_reduce(const at::Tensor& tensor) const;
  /// The ranks' rows in order of rank. Their numbers may differ.
  at::Tensor all_gather(const at::Tensor& rows) const;
  /// Sends the next `sent[r]` rows to rank r, and returns `received[r]` rows from each rank in turn.
  at::Tensor exchange(const at::Tensor& rows, std::vector<int64_t> sent, std::vector<int64_t> received) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace hearsay::dist
