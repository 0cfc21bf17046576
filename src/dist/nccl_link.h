#pragma once

#include "dist/alarm.h"
#include "dist/backends.h"
#include "dist/rendezvous.h"

namespace hearsay::dist {

/// A group's NCCL communicator, with a timeout on everything that it does.
/// c10d's watchdog covers a collective only once it is on the stream. But NCCL connects two ranks lazily, inside the
/// call that starts their first collective, so an Alarm covers that call.
class NcclLink {
 public:
  /// Collective. No two of the ranks may share a GPU.
  NcclLink(const GatherBytes& all_gather, int rank, int size, c10::Device device, base::Duration limit)
      : alarm_("NCCL", limit) {
    rendezvous(all_gather, limit,
               [&](const auto& store) { backend_ = make_nccl_backend(store, rank, size, device, limit); });
  }

  NcclLink(const NcclLink&) = delete;
  NcclLink& operator=(const NcclLink&) = delete;

  /// The back end's own destructor would abort collectives that are still on the stream.
  ~NcclLink() {
    alarm_.watch([&] {
      try {
        backend_->shutdown();
        backend_.reset();
      } catch (const std::exception&) {
        // The GPU has failed, which the caller is already reporting. Leak the back end: its destructor would throw too.
        static_cast<void>(backend_.release());
      }
    });
  }

  /// Starts a collective. The result's wait() blocks only the current CUDA stream, and not the host.
  template <class Collective>
  c10::intrusive_ptr<c10d::Work> start(Collective collective) {
    c10::intrusive_ptr<c10d::Work> work;
    alarm_.watch([&] { work = collective(*backend_); });
    return work;
  }

 private:
  Alarm alarm_;
  c10::intrusive_ptr<c10d::Backend> backend_;
};

}  // namespace hearsay::dist
