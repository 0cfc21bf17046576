#include "base/error.h"
#include "base/gpu.h"

namespace hearsay::base::gpu {

void refuse() { throw Error("this build has no CUDA (HEARSAY_CUDA=1 makes one that has)"); }

std::optional<std::string> cuda_version() { return std::nullopt; }
std::vector<Info> visible() { refuse(); }
void choose(int /*index*/) { refuse(); }
int64_t free_memory() { refuse(); }
void synchronise() { refuse(); }
void* stream() { refuse(); }
std::function<void()> record(const std::function<void()>& /*work*/) { refuse(); }

}  // namespace hearsay::base::gpu
