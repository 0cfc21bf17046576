#pragma once

#include <cstdint>

#include "corpus/writer.h"

namespace hearsay::sources {

struct SynthOptions {
  /// Multiplies the numbers of stories and users.
  double scale = 1;
  int64_t seed = 0;
};

/// 600 stories of four classes. Each shows its label in one place only, which its tag names: `text`, `replies` or
/// `spreaders`.
void synth_demo(const SynthOptions& options, corpus::Writer& writer);

}  // namespace hearsay::sources
