#include "dist/group.h"

#include <ATen/ops/zeros.h>

#include <algorithm>
#include <array>
#include <exception>
#include <new>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/format.h"
#include "base/gpu.h"
#include "base/tensors.h"
#include "dist/alarm.h"
#include "dist/backends.h"
#include "dist/nccl_link.h"

namespace hearsay::dist {
namespace {

/// A failure that every rank of the group `known_to` already knows about.
struct SharedError : Error {
  SharedError(const Error& error, const void* group) : Error(error), known_to(group) {}
  const void* known_to;
};

Error describe(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error("out of memory");
  } catch (const c10::Error& error) {
    return Error("{}", error.what_without_backtrace());
  } catch (const std::exception& error) {
    return Error("{}", error.what());
  }
}

}  // namespace

struct Group::State {
  std::shared_ptr<Communicator> communicator;
  c10::intrusive_ptr<c10d::Backend> mpi;
  int rank = 0;
  int size = 1;
  int local_rank = 0;
  int local_size = 1;
  int host_rank = 0;
  base::Duration time_limit = std::chrono::minutes(10);
  Traffic traffic;
  int64_t status_checks = 0;
  bool has_tried_nccl = false;
  std::optional<NcclLink> nccl;

  bool needs_no_collective(const at::Tensor& tensor) const { return size == 1 && !(nccl && tensor.is_cuda()); }

  bool connect(c10::Device gpu) {
    if (std::exchange(has_tried_nccl, true)) return nccl.has_value();
    const auto ids = gather_bytes(base::gpu::visible().at(gpu.index()).id);
    if (std::ssize(std::set(ids.begin(), ids.end())) < size) return false;
    nccl.emplace([this](const std::string& bytes) { return gather_bytes(bytes); }, rank, size, gpu, time_limit);
    return true;
  }

  /// A small all-reduce that precedes every collective, or every run of transfers. A rank that has failed joins it too,
  /// so the others learn of the failure instead of waiting for data that will not come. Returns the largest `value` of
  /// any rank.
  int64_t sync_status(int64_t value = 0, const Error* failure = nullptr) {
    if (size == 1 && failure != nullptr) throw SharedError(*failure, this);
    if (size == 1) return value;
    ++status_checks;
    const base::Stopwatch clock;
    std::array<int64_t, 2> agreed{failure != nullptr ? size - rank : 0, value};
    MPI_Request request = MPI_REQUEST_NULL;
    communicator->require_success(
        MPI_Iallreduce(MPI_IN_PLACE, agreed.data(), 2, MPI_INT64_T, MPI_MAX, communicator->get(), &request));
    communicator->wait(request, Communicator::Pace::kPatient);
    traffic.waiting_seconds += clock.seconds();
    if (agreed[0] > 0) throw SharedError(broadcast_failure(size - static_cast<int>(agreed[0]), failure), this);
    return agreed[1];
  }

  Error broadcast_failure(int failed, const Error* own) const {
    struct {
      int status;
      std::array<char, 4096> message;
    } report{};
    if (rank == failed) {
      report.status = own->status();
      const bool name_rank = failed != 0 && own->status() == 1;
      const std::string message = (name_rank ? base::format("rank {}: ", failed) : "") + own->what();
      message.copy(report.message.data(), report.message.size() - 1);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&report, sizeof(report), MPI_BYTE, failed, communicator->get(), &request);
    communicator->wait(request, Communicator::Pace::kBusy);
    return {report.status, report.message.data()};
  }

  /// `collective(backend, output, input)` starts it. Without NCCL, a GPU's tensors travel through copies on the host.
  template <class Collective>
  Transfer prepare(const at::Tensor& output, const at::Tensor& input, Collective collective) {
    if (needs_no_collective(input)) return {[=] { output.is_same(input) ? output : output.copy_(input); }};
    struct InFlight {
      at::Tensor input;
      at::Tensor output;
      c10::intrusive_ptr<c10d::Work> work;
      std::exception_ptr failure;
    };
    const bool by_nccl = input.is_cuda() && connect(input.device());
    const auto staged = [&](const at::Tensor& own) {
      return by_nccl || own.is_cpu() ? own : at::zeros(own.sizes(), own.scalar_type());
    };
    const auto flight = std::make_shared<InFlight>(staged(input));
    flight->output = output.is_same(input) ? flight->input : staged(output);
    const auto start = [=, this] mutable {
      ++traffic.messages;
      traffic.bytes += static_cast<int64_t>(input.nbytes());
      const base::Stopwatch clock;
      try {
        if (!input.is_same(flight->input)) flight->input.copy_(input);
      } catch (const std::exception&) {
        flight->failure = std::current_exception();
      }
      const auto post = [&](c10d::Backend& backend) { return collective(backend, flight->output, flight->input); };
      try {
        flight->work = by_nccl ? nccl->start(post) : post(*mpi);
      } catch (const std::exception&) {
        // The other ranks are in the collective already, where nothing can reach them.
        end_job(base::format("rank {}: {}", rank, describe(std::current_exception()).what()));
      }
      traffic.transfer_seconds += clock.seconds();
    };
    const auto wait = [=, this] {
      const base::Stopwatch clock;
      flight->work->wait();
      if (flight->failure) std::rethrow_exception(flight->failure);
      if (!output.is_same(flight->output)) output.copy_(flight->output);
      traffic.transfer_seconds += clock.seconds();
    };
    return {start, wait};
  }

  Transfer prepare_all_gather(const at::Tensor& all, const at::Tensor& own) {
    return prepare(all, own,
                   [](c10d::Backend& backend, auto& out, auto& in) { return backend._allgather_base(out, in); });
  }

  /// Checks the ranks' health, starts the transfer, and returns what waits for it.
  std::function<void()> begin(const Transfer& transfer) {
    sync_status();
    transfer.start();
    return transfer.wait;
  }

  /// Stacks the ranks' tensors, which must all have the same shape.
  at::Tensor stack(const at::Tensor& own) {
    auto shape = own.sizes().vec();
    shape.insert(shape.begin(), size);
    at::Tensor all = own.new_empty(shape);
    begin(prepare_all_gather(all, own))();
    return all;
  }

  std::vector<at::Tensor> gather_parts(const at::Tensor& rows) {
    if (needs_no_collective(rows)) return {rows};
    const auto counts = base::to_vector<int64_t>(stack(base::to_tensor(std::vector{rows.size(0)})));
    auto shape = rows.sizes().vec();
    shape[0] = std::ranges::max(counts);
    const at::Tensor padded = rows.new_zeros(shape);
    padded.narrow(0, 0, rows.size(0)).copy_(rows);
    auto parts = stack(padded).unbind();
    for (int r = 0; r < size; ++r) parts[r] = parts[r].narrow(0, 0, counts[r]);
    return parts;
  }

  std::vector<std::string> gather_bytes(const std::string& bytes) {
    const std::span own(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    std::vector<std::string> all;
    for (const at::Tensor& part : gather_parts(base::to_tensor(own))) {
      const auto values = base::elements<const uint8_t>(part);
      all.emplace_back(values.begin(), values.end());
    }
    return all;
  }
};

Group::Group() : state_(std::make_shared<State>()) {}

Group::Group(std::shared_ptr<Communicator> communicator) : Group() {
  MPI_Comm on_host = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator->get(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &on_host);
  const Communicator local(on_host);
  state_->rank = communicator->rank();
  state_->size = communicator->size();
  state_->local_rank = state_->host_rank = local.rank();
  state_->local_size = local.size();
  state_->mpi = make_mpi_backend(communicator);
  state_->communicator = std::move(communicator);
}

int Group::rank() const { return state_->rank; }
int Group::size() const { return state_->size; }
int Group::local_rank() const { return state_->local_rank; }
int Group::local_size() const { return state_->local_size; }
int Group::host_rank() const { return state_->host_rank; }
const Traffic& Group::traffic() const { return state_->traffic; }

std::pair<int64_t, int64_t> Group::share(int64_t count) const {
  return {count * rank() / size(), count * (rank() + 1) / size()};
}

void Group::set_time_limit(base::Duration limit) const {
  state_->time_limit = limit;
  if (state_->communicator) state_->communicator->set_time_limit(limit);
}

Group Group::split(int colour) const {
  Group group;
  if (size() > 1) {
    state_->sync_status();
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(state_->communicator->get(), colour, rank(), &part);
    group = Group(std::make_shared<Communicator>(part));
  }
  group.state_->host_rank = host_rank();
  group.set_time_limit(state_->time_limit);
  return group;
}

void Group::together(const std::function<void()>& work) const {
  try {
    work();
  } catch (const SharedError& error) {
    if (error.known_to == state_.get()) throw;
    state_->sync_status(0, &error);
  } catch (const std::exception&) {
    const Error failure = describe(std::current_exception());
    state_->sync_status(0, &failure);
  }
  state_->sync_status();
}

bool Group::connect(c10::Device gpu) const { return state_->connect(gpu); }

void Group::barrier() const { state_->sync_status(); }

int64_t Group::max(int64_t value) const { return state_->sync_status(value); }

std::vector<std::string> Group::all_gather(const std::string& bytes) const { return state_->gather_bytes(bytes); }

std::string Group::from_first(const std::function<std::string()>& make) const {
  return all_gather(rank() == 0 ? make() : "")[0];
}

std::vector<double> Group::sum(const std::vector<double>& values) const {
  const at::Tensor sums = base::to_tensor(values);
  all_reduce(sums);
  return base::to_vector<double>(sums);
}

void Group::check_in(const std::function<void()>& first) const {
  const std::pair expected(state_->status_checks + 1, state_->traffic.messages);
  first();
  if (std::pair(state_->status_checks, state_->traffic.messages) != expected) state_->sync_status();
}

Transfer Group::prepare_all_reduce(const at::Tensor& tensor) const {
  return state_->prepare(tensor, tensor, [](c10d::Backend& backend, at::Tensor& both, at::Tensor&) {
    std::vector<at::Tensor> tensors{both};
    return backend.allreduce(tensors);
  });
}

Transfer Group::prepare_all_gather(const at::Tensor& all, const at::Tensor& own) const {
  return state_->prepare_all_gather(all, own);
}

Transfer Group::prepare_exchange(const at::Tensor& arriving, const at::Tensor& leaving, std::vector<int64_t> sent,
                                 std::vector<int64_t> received) const {
  return state_->prepare(
      arriving, leaving,
      [sent = std::move(sent), received = std::move(received)](c10d::Backend& backend, auto& out, auto& in) mutable {
        return backend.alltoall_base(out, in, received, sent);
      });
}

std::function<void()> Group::begin_all_reduce(const at::Tensor& tensor) const {
  if (state_->needs_no_collective(tensor)) return [] {};
  return state_->begin(prepare_all_reduce(tensor));
}

at::Tensor Group::all_gather(const at::Tensor& rows) const {
  return state_->needs_no_collective(rows) ? rows : at::cat(state_->gather_parts(rows));
}

at::Tensor Group::exchange(const at::Tensor& rows, std::vector<int64_t> sent, std::vector<int64_t> received) const {
  if (state_->needs_no_collective(rows)) return rows;
  auto shape = rows.sizes().vec();
  shape[0] = c10::sum_integers(received);
  at::Tensor arrived = rows.new_empty(shape);
  state_->begin(prepare_exchange(arrived, rows.contiguous(), std::move(sent), std::move(received)))();
  return arrived;
}

}  // namespace hearsay::dist
