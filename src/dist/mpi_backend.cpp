#include <limits>
#include <utility>
#include <vector>

#include "base/error.h"
#include "dist/backends.h"

namespace hearsay::dist {
namespace {

MPI_Datatype type_of(const at::Tensor& tensor) {
  TORCH_CHECK(tensor.is_cpu() && tensor.is_contiguous(), "MPI takes contiguous CPU tensors");
  TORCH_CHECK(tensor.numel() <= std::numeric_limits<int>::max(), "MPI takes at most 2^31 - 1 elements at a time");
  switch (tensor.scalar_type()) {
    case at::kByte:
      return MPI_UINT8_T;
    case at::kInt:
      return MPI_INT32_T;
    case at::kLong:
      return MPI_INT64_T;
    case at::kFloat:
      return MPI_FLOAT;
    case at::kDouble:
      return MPI_DOUBLE;
    default:
      throw Error("MPI has no type for {}", c10::toString(tensor.scalar_type()));
  }
}

int count_of(const at::Tensor& tensor) { return static_cast<int>(tensor.numel()); }

/// Element counts and displacements, for a tensor that is divided among ranks by rows.
struct Division {
  std::vector<int> counts;
  std::vector<int> starts;

  Division() = default;
  Division(const at::Tensor& tensor, const std::vector<int64_t>& rows) {
    const int64_t width = c10::multiply_integers(tensor.sizes().slice(1));
    for (const int64_t count : rows) {
      starts.push_back(counts.empty() ? 0 : starts.back() + counts.back());
      counts.push_back(static_cast<int>(count * width));
    }
  }
};

/// A collective in flight. It keeps alive the buffers that MPI is still using.
struct MpiWork : c10d::Work {
  MpiWork(std::shared_ptr<const Communicator> on, std::vector<at::Tensor> used)
      : communicator(std::move(on)), tensors(std::move(used)) {}

  bool isCompleted() override {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  }

  bool wait(std::chrono::milliseconds /*timeout*/) override {
    communicator->wait(request, Communicator::Pace::kBusy);
    return true;
  }

  std::shared_ptr<const Communicator> communicator;
  std::vector<at::Tensor> tensors;
  Division sent;
  Division received;
  MPI_Request request = MPI_REQUEST_NULL;
};

class MpiBackend : public c10d::Backend {
 public:
  explicit MpiBackend(std::shared_ptr<const Communicator> communicator)
      : Backend(communicator->rank(), communicator->size()), communicator_(std::move(communicator)) {}

  const std::string getBackendName() const override { return "mpi"; }

  c10::intrusive_ptr<c10d::Work> allreduce(std::vector<at::Tensor>& tensors,
                                           const c10d::AllreduceOptions& options) override {
    const bool is_sum = options.reduceOp == c10d::ReduceOp::SUM;
    TORCH_CHECK(is_sum || options.reduceOp == c10d::ReduceOp::MAX, "the MPI back end reduces by sum or maximum");
    auto work = c10::make_intrusive<MpiWork>(communicator_, tensors);
    communicator_->require_success(MPI_Iallreduce(MPI_IN_PLACE, tensors[0].data_ptr(), count_of(tensors[0]),
                                                  type_of(tensors[0]), is_sum ? MPI_SUM : MPI_MAX, communicator_->get(),
                                                  &work->request));
    return work;
  }

  c10::intrusive_ptr<c10d::Work> _allgather_base(at::Tensor& output, at::Tensor& input,
                                                 const c10d::AllgatherOptions& /*options*/) override {
    auto work = c10::make_intrusive<MpiWork>(communicator_, std::vector{output, input});
    communicator_->require_success(MPI_Iallgather(input.data_ptr(), count_of(input), type_of(input), output.data_ptr(),
                                                  count_of(input), type_of(output), communicator_->get(),
                                                  &work->request));
    return work;
  }

  c10::intrusive_ptr<c10d::Work> alltoall_base(at::Tensor& output, at::Tensor& input, std::vector<int64_t>& output_rows,
                                               std::vector<int64_t>& input_rows,
                                               const c10d::AllToAllOptions& /*options*/) override {
    auto work = c10::make_intrusive<MpiWork>(communicator_, std::vector{output, input});
    work->sent = Division(input, input_rows);
    work->received = Division(output, output_rows);
    communicator_->require_success(MPI_Ialltoallv(input.data_ptr(), work->sent.counts.data(), work->sent.starts.data(),
                                                  type_of(input), output.data_ptr(), work->received.counts.data(),
                                                  work->received.starts.data(), type_of(output), communicator_->get(),
                                                  &work->request));
    return work;
  }

 private:
  std::shared_ptr<const Communicator> communicator_;
};

}  // namespace

c10::intrusive_ptr<c10d::Backend> make_mpi_backend(std::shared_ptr<const Communicator> communicator) {
  return c10::make_intrusive<MpiBackend>(std::move(communicator));
}

}  // namespace hearsay::dist
