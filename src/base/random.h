#pragma once

#include <cstdint>

// Marks the few functions that CPU and GPU kernels share.
#ifdef __CUDACC__
#define HEARSAY_SHARED __host__ __device__ inline
#else
#define HEARSAY_SHARED inline
#endif

namespace hearsay::base {

/// Separates the streams that derive from one seed.
enum class Purpose : uint64_t { kSplit = 1, kWalk, kWalkOrder, kTable, kWeights, kBatchOrder, kDropout, kSynth };

/// SplitMix64's output function.
HEARSAY_SHARED uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

/// Maps 32 random bits to [0, n).
HEARSAY_SHARED uint32_t scale_to(uint32_t bits, uint32_t n) {
  return static_cast<uint32_t>((static_cast<uint64_t>(bits) * n) >> 32);
}

/// A counter-based random stream. Each item gets its own by keyed(), so results do not depend on threads or ranks.
class Random {
 public:
  static constexpr uint64_t kStride = 0x9e3779b97f4a7c15ULL;

  Random() = default;
  HEARSAY_SHARED Random(uint64_t seed, Purpose purpose) : state_(mix(mix(seed) + static_cast<uint64_t>(purpose))) {}

  /// An independent stream for one item.
  HEARSAY_SHARED Random keyed(uint64_t item) const {
    Random child;
    child.state_ = mix(state_ ^ mix(item + kStride));
    return child;
  }

  /// Returns the draw that is `index` steps ahead, without advancing.
  HEARSAY_SHARED uint64_t at(uint64_t index) const { return mix(state_ + (index + 1) * kStride); }
  HEARSAY_SHARED uint64_t next() { return mix(state_ += kStride); }
  HEARSAY_SHARED uint32_t below(uint32_t n) { return scale_to(static_cast<uint32_t>(next() >> 32), n); }
  /// Uniform in [0, 1).
  HEARSAY_SHARED float uniform() { return static_cast<float>(next() >> 40) * 0x1p-24F; }

  /// Unlike std::shuffle, gives the same order with every standard library.
  template <class Range>
  void shuffle(Range& items) {
    for (auto i = static_cast<uint32_t>(items.size()); i > 1; --i) {
      auto& other = items[below(i)];
      auto kept = items[i - 1];
      items[i - 1] = other;
      other = kept;
    }
  }

 private:
  uint64_t state_ = 0;
};

}  // namespace hearsay::base
