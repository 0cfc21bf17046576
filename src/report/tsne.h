#pragma once

#include <cstdint>
#include <vector>

namespace hearsay::report {

struct Layout {
  std::vector<float> x;
  std::vector<float> y;
};

/// Places rows of `width` numbers on a plane, so that those at a small angle to each other lie together.
/// The repulsion is computed exactly, which is faster than Barnes-Hut up to a few thousand rows.
Layout tsne(std::vector<float> rows, int64_t width);

}  // namespace hearsay::report
