#include "base/gpu.h"
#include "dist/backends.h"
#include "dist/gpus.h"

namespace hearsay::dist {

c10::intrusive_ptr<c10d::Backend> make_nccl_backend(const c10::intrusive_ptr<c10d::Store>& /*store*/, int /*rank*/,
                                                    int /*size*/, c10::Device /*device*/,
                                                    base::Duration /*time_limit*/) {
  base::gpu::refuse();
}

std::optional<std::string> nccl_version() { return std::nullopt; }

}  // namespace hearsay::dist
