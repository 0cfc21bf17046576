#include "base/gpu.h"
#include "models/layers/elements.h"

namespace hearsay::models {

template <class Element>
void run_on_gpu(int64_t /*count*/, const Element& /*element*/) {
  base::gpu::refuse();
}

template void run_on_gpu(int64_t, const MaskElement&);
template void run_on_gpu(int64_t, const BestWindow&);
template void run_on_gpu(int64_t, const WindowGradient&);

}  // namespace hearsay::models
