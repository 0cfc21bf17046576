#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "embed/kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "embed/kernel_cpu.cpp"
#include <hwy/foreach_target.h>
// These follow foreach_target.h, which includes this file again for each target.
#include <hwy/contrib/math/math-inl.h>

#include "embed/negatives-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::embed::HWY_NAMESPACE {
namespace {

/// A walk with its repeated nodes merged. Its columns are its distinct nodes, and then its negatives.
struct Walk {
  base::Random random;
  int32_t size = 0;
  /// For each position, its node. merge() replaces that with the node's column.
  std::array<int32_t, kMaxWalkLength> path;
  int32_t distinct = 0;
  int32_t columns = 0;
  std::array<int32_t, kMaxWalkLength + kMaxSharedNegatives> rows;
  std::array<int32_t, kMaxWalkLength + kMaxSharedNegatives> occurrences;
};

/// One thread's state. Each stage runs over the whole walk before the next begins, so that the CPU can overlap
/// independent work. Rows are updated in place, since they stay in the cache for the length of a walk.
class Worker {
 public:
  explicit Worker(const Job& job)
      : job_(job), capacity_(job.length * (job.window + job.shared_negatives) + 2 * kLanes) {
    column_of_.fill(kNone);
    std::fill_n(old_inputs_.get(), job.length * old_stride_, 0);
  }

  int64_t run(int64_t begin, int64_t end) {
    int64_t steps = 0;
    for (int64_t first = begin; first < end; first += kInterleaved) {
      const int count = static_cast<int>(std::min<int64_t>(kInterleaved, end - first));
      make_walks(first, count);
      for (int i = 0; i < count; ++i) {
        const Walk& walk = walks_[i];
        const Walk& next = walks_[std::min(i + 1, count - 1)];
        steps += walk.size;
        if (walk.size < 2) continue;
        list_pairs(walk);
        update_inputs(walk, next, rate_of(job_, first + i));
        update_contexts(walk, next);
      }
    }
    return steps;
  }

 private:
  static constexpr int kInterleaved = 32;
  static constexpr int32_t kNone = -1;
  static constexpr int kHashBits = 12;
  static_assert(2 * kMaxWalkLength <= 1 << kHashBits);

  float* row_of(float* table, int32_t row) const { return table + static_cast<int64_t>(row) * job_.width; }

  /// Where a node's pairs with the negatives begin; they are the last of its pairs.
  size_t negatives_of(int32_t a) const { return starts_[a + 1] - job_.shared_negatives; }
  float* old_input(int32_t a) const { return old_inputs_.get() + a * old_stride_; }

  /// Prefetches a row of the next walk. In a large table it is unlikely to be in the cache.
  HWY_INLINE void prefetch(float* table, const Walk& next, int32_t column, int32_t limit) const {
    if (column >= limit) return;
    const float* row = row_of(table, next.rows[column]);
    for (int32_t k = 0; k < job_.width; k += 16) __builtin_prefetch(row + k, 0, 2);
  }

  /// Each step is likely to miss the cache, so several walks are interleaved to overlap the misses.
  void make_walks(int64_t first, int count) {
    std::array<graph::Walker, kInterleaved> walkers{};
    for (int i = 0; i < count; ++i) {
      walkers[i] = start_walk(job_, first + i);
      walks_[i].random = walkers[i].random;
      walks_[i].path[0] = walkers[i].node;
      walks_[i].size = 1;
    }
    const graph::WalkView graph = job_.graph;
    for (int32_t position = 1; position < job_.length; ++position) {
      for (int i = 0; i < count; ++i) __builtin_prefetch(walkers[i].next_slot(graph));
      for (int i = 0; i < count; ++i) {
        if (walkers[i].step(graph)) walks_[i].path[walks_[i].size++] = walkers[i].node;
        __builtin_prefetch(walkers[i].slot_range(graph));
        __builtin_prefetch(job_.row_of + walkers[i].node);
      }
    }
    for (int i = 0; i < count; ++i) merge(walks_[i]);
  }

  void merge(Walk& walk) {
    std::array<uint32_t, kMaxWalkLength> buckets;
    int32_t distinct = 0;
    std::fill_n(walk.occurrences.begin(), walk.size + job_.shared_negatives, 0);
    for (int32_t& entry : std::span(walk.path).first(walk.size)) {
      const int32_t row = job_.row_of[std::exchange(entry, job_.length)];
      if (row < 0) continue;
      // An empty bucket leads to the next new column, so only a true collision takes a branch.
      walk.rows[distinct] = row;
      uint32_t bucket = static_cast<uint32_t>(row) * 0x9e3779b1U >> (32 - kHashBits);
      const auto column = [&] { return static_cast<int32_t>(std::min<uint32_t>(column_of_[bucket], distinct)); };
      while (walk.rows[column()] != row) bucket = (bucket + 1) % column_of_.size();
      column_of_[bucket] = entry = column();
      buckets[entry] = bucket;
      ++walk.occurrences[entry];
      distinct += entry == distinct ? 1 : 0;
    }
    for (int32_t c = 0; c < distinct; ++c) column_of_[buckets[c]] = kNone;
    for (int32_t k = 0; k < job_.shared_negatives; ++k) walk.rows[distinct + k] = negative_row(job_, walk.random, k);
    walk.distinct = distinct;
    walk.columns = distinct + job_.shared_negatives;
  }

  /// Lists each node's partners with their weights, and then the negatives.
  void list_pairs(const Walk& walk) {
    // Rows of other ranks, and positions beyond the walk's ends, have a spare column.
    const int32_t spare = job_.length;
    int32_t* path = padded_path_.data() + job_.window;
    std::fill_n(std::copy_n(walk.path.begin(), walk.size, path), job_.window, spare);
    // Chains the positions of each node, so that its pairs can be listed together.
    std::array<int32_t, kMaxWalkLength + 1> first_position;
    std::array<int32_t, kMaxWalkLength> next_position;
    std::fill_n(first_position.begin(), spare + 1, kNone);
    for (int32_t position = walk.size; position-- > 0;)
      next_position[position] = std::exchange(first_position[path[position]], position);

    // By column: where it was last listed as a partner.
    std::array<int32_t, kMaxWalkLength + 1> listed_at;
    std::fill_n(listed_at.begin(), spare + 1, kNone);
    int32_t end = 0;
    for (int32_t a = 0; a < walk.distinct; ++a) {
      const int32_t start = end;
      starts_[a] = start;
      int32_t pairs = 0;
      for (int32_t centre = first_position[a]; centre != kNone; centre = next_position[centre]) {
        const auto [side, reach] = window_of(job_, walk.random, centre);
        for (int32_t distance = 1; distance <= reach; ++distance) {
          const int32_t partner = path[centre + side * distance];
          if (partner == spare) continue;
          // Without a branch, which the CPU could not predict.
          const int32_t is_new = listed_at[partner] < start ? 1 : 0;
          const int32_t place = listed_at[partner] += is_new * (end - listed_at[partner]);
          weights_[end] = 0;
          weights_[place] += kPairWeight;
          partners_[place] = partner;
          end += is_new;
          pairs += kPairWeight;
        }
      }
      for (int32_t k = 0; k < job_.shared_negatives; ++k, ++end) {
        partners_[end] = walk.distinct + k;
        weights_[end] = -negative_weight(job_, static_cast<float>(pairs));
      }
    }
    starts_[walk.distinct] = end;
    for (int32_t c = 0; c < walk.columns; ++c) context_rows_[c] = row_of(job_.context, walk.rows[c]);
    for (int32_t i = 0; i < end; ++i) partner_rows_[i] = context_rows_[partners_[i]];
  }

  /// Writes to `scores_` the dot products of the pairs of nodes [first, end), which are two nodes or a final one.
  HWY_INLINE void score_pairs(const Walk& walk, int32_t first, int32_t end) {
    const float* const two[2] = {row_of(job_.input, walk.rows[first]), row_of(job_.input, walk.rows[end - 1])};
    for (int32_t a = first; a < end; ++a)
      dot_rows(two[a - first], &partner_rows_[starts_[a]], negatives_of(a) - starts_[a], job_.width,
               &scores_[starts_[a]]);
    for (size_t k = 0, negatives = job_.shared_negatives; k < negatives; k += kTile) {
      float* const out[2] = {&scores_[negatives_of(first) + k], &scores_[negatives_of(end - 1) + k]};
      dot_tile(two, &context_rows_[walk.distinct + k], negatives - k, job_.width, out);
    }
  }

  /// Turns scores into step sizes. It may write up to one vector beyond `end`.
  HWY_INLINE void find_steps(size_t begin, size_t end, float rate) {
    const Floats d;
    const Vector one = hn::Set(d, 1);
    const Vector limit = hn::Set(d, 30);
    for (size_t first = begin; first < end; first += kLanes) {
      float* HWY_RESTRICT steps = &steps_[first];
      const float* HWY_RESTRICT weights = &weights_[first];
      const Vector negated = hn::Clamp(hn::Neg(hn::LoadU(d, &scores_[first])), hn::Neg(limit), limit);
      hn::StoreU(hn::Div(one, hn::Add(one, hn::Exp(d, negated))), d, steps);
#pragma omp simd
      for (size_t i = 0; i < kLanes; ++i) steps[i] = rate * gradient(weights[i], steps[i]);
    }
  }

  /// Updates two nodes at a time, while their partners are still in the L1 cache. The next two are scored in between,
  /// which hides the latency of the sigmoids.
  void update_inputs(const Walk& walk, const Walk& next, float rate) {
    const Floats d;
    const size_t width = job_.width;
    for (int32_t first = 0, end = 0; first < walk.distinct;) {
      const int32_t ahead = std::min(end + 2, walk.distinct);
      find_steps(starts_[first], starts_[end], rate);
      if (end < ahead) score_pairs(walk, end, ahead);
      for (int32_t a = first; a < end; ++a) {
        prefetch(job_.input, next, a, next.distinct);
        float* row = row_of(job_.input, walk.rows[a]);
        float* old = old_input(a);
        for (size_t k = 0; k < width; k += kLanes) hn::Store(hn::LoadN(d, row + k, width - k), d, old + k);
        add_rows(row, input_share(walk.occurrences[a]), &partner_rows_[starts_[a]], &steps_[starts_[a]],
                 starts_[a + 1] - starts_[a], width);
        if (walk.rows[a] < job_.shared_rows) job_.input_touched[walk.rows[a]] = 1;
      }
      first = std::exchange(end, ahead);
    }
    for (int32_t a = walk.distinct; a < next.distinct; ++a) prefetch(job_.input, next, a, next.distinct);
  }

  void update_contexts(const Walk& walk, const Walk& next) {
    const float* steps = steps_.data();
    for (int32_t c = 0; c < walk.distinct; ++c) incoming_end_[c] = c * walk.distinct;
    for (int32_t a = 0; a < walk.distinct; ++a) {
      const float* own = old_input(a);
      for (size_t i = starts_[a], end = negatives_of(a); i < end; ++i) {
        const int32_t place = incoming_end_[partners_[i]]++;
        incoming_rows_[place] = own;
        incoming_steps_[place] = steps[i];
      }
    }
    for (int32_t c = 0; c < walk.columns; ++c) {
      prefetch(job_.context, next, c, next.columns);
      if (walk.rows[c] < job_.shared_rows) job_.context_touched[walk.rows[c]] = 1;
      if (c >= walk.distinct) continue;
      const int32_t first = c * walk.distinct;
      add_rows(context_rows_[c], context_share(walk.occurrences[c]), &incoming_rows_[first], &incoming_steps_[first],
               incoming_end_[c] - first, job_.width);
    }
    for (int32_t c = walk.columns; c < next.columns; ++c) prefetch(job_.context, next, c, next.columns);
    for (size_t k = 0, negatives = job_.shared_negatives; k < negatives; k += kTile) {
      for (int32_t a = 0; a < walk.distinct; ++a)
        hwy::CopyBytes<kTile * sizeof(float)>(steps + negatives_of(a) + k, &incoming_steps_[a * kTile]);
      add_to_tile(&context_rows_[walk.distinct + k], negatives - k, old_input(0), old_stride_, incoming_steps_.data(),
                  walk.distinct, job_.width);
    }
  }

  const Job job_;
  size_t capacity_;
  std::vector<Walk> walks_ = std::vector<Walk>(kInterleaved);
  std::array<int32_t, 1 << kHashBits> column_of_{};
  std::vector<int32_t> padded_path_ = std::vector<int32_t>(job_.length + 2 * job_.window, job_.length);

  // The pairs, by node. dot_rows() reads a little beyond the last, so the spare pointers must be valid too.
  std::vector<size_t> starts_ = std::vector<size_t>(job_.length + 1);
  std::vector<uint32_t> partners_ = std::vector<uint32_t>(capacity_);
  std::vector<const float*> partner_rows_ = std::vector<const float*>(capacity_, job_.context);
  std::vector<float> weights_ = std::vector<float>(capacity_);
  std::vector<float> scores_ = std::vector<float>(capacity_);
  std::vector<float> steps_ = std::vector<float>(capacity_);
  // By column. A tile reads a little beyond the last negative, so these spare pointers must be valid too.
  std::vector<float*> context_rows_ = std::vector<float*>(job_.length + job_.shared_negatives + kTile, job_.context);
  // A stride that is not a power of two lets a column of these rows stay in the cache.
  size_t old_stride_ = hwy::RoundUpTo(job_.width, 2 * kLanes) + 2 * kLanes;
  hwy::AlignedFreeUniquePtr<float[]> old_inputs_ = hwy::AllocateAligned<float>(job_.length * old_stride_);
  // The same pairs, by partner.
  std::vector<int32_t> incoming_end_ = std::vector<int32_t>(job_.length);
  std::vector<const float*> incoming_rows_ =
      std::vector<const float*>(job_.length * std::max<size_t>(job_.length, kTile));
  std::vector<float> incoming_steps_ = std::vector<float>(incoming_rows_.size());
};

int64_t train_range(const Job& job, int64_t begin, int64_t end) { return Worker(job).run(begin, end); }

}  // namespace
}  // namespace hearsay::embed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::embed {

HWY_EXPORT(train_range);

int64_t train_on_cpu(const Job& job, int threads) {
  constexpr int64_t kChunk = 256;
  std::atomic<int64_t> steps = 0;
  base::parallel_for((job.walks + kChunk - 1) / kChunk, threads, [&](int64_t chunk, int) {
    steps += HWY_DYNAMIC_DISPATCH(train_range)(job, chunk * kChunk, std::min((chunk + 1) * kChunk, job.walks));
  });
  return steps;
}

}  // namespace hearsay::embed
#endif
