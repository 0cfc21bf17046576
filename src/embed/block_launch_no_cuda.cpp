#include "base/gpu.h"
#include "embed/block_layout.h"

namespace hearsay::embed {

Occupancy prepare_launch(const Job& /*job*/) { base::gpu::refuse(); }
void launch_blocks(const Job& /*job*/, const Grid& /*grid*/) { base::gpu::refuse(); }

}  // namespace hearsay::embed
