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
/// Weibo's sizes: 4,664 stories, 3.8 million posts and 2.7 million users, of whom 87% have one story.
void synth_weibo(const SynthOptions& options, corpus::Writer& writer);
/// HealthStory's sizes: 1,690 rated articles and 532,383 posts. Users have a mean of 500 followers and 500 followees.
void synth_health(const SynthOptions& options, corpus::Writer& writer);

}  // namespace hearsay::sources
