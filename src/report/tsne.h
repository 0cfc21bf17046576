#pragma once

#include <cstdint>
#include <vector>

namespace hearsay::report {

struct Layout {
  std::vector<float> x;
  std::vector<float> y;
};

/// Places rows of `width` numbers on a plane, so that those at a small angle to each other lie together.
/// Every pair repels exactly, which up to a few thousand rows is faster than a tree of them.
Layout tsne(std::vector<float> rows, int64_t width);

}  // namespace hearsay::report
