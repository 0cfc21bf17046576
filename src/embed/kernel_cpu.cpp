#include <algorithm>
#include <array>
#include <atomic>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "embed/kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "embed/kernel_cpu.cpp"
#include <hwy/foreach_target.h>
// These follow foreach_target.h, which includes this file again for each target.
#include <hwy/contrib/math/math-inl.h>

#include "base/rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearsay::embed::HWY_NAMESPACE {
namespace {

using namespace base::HWY_NAMESPACE;

/// One thread's state. Rows are updated where they lie: a walk's rows stay in the cache, so copies would gain nothing.
class Worker {
 public:
  explicit Worker(const Job& job)
      : job_(job),
        columns_(job.length + job.shared_negatives),
        capacity_(columns_ + kLanes),
        incoming_rows_(columns_ * job.length),
        incoming_factors_(incoming_rows_.size()) {
    for (Walk& walk : walks_) walk.rows.resize(job.length);
    slot_of_.fill(kNone);
  }

  int64_t run(int64_t begin, int64_t end) {
    int64_t steps = 0;
    for (int64_t first = begin; first < end; first += kAbreast) {
      const int count = static_cast<int>(std::min<int64_t>(kAbreast, end - first));
      make_walks(first, count);
      for (int i = 0; i < count; ++i) {
        steps += walks_[i].size;
        upcoming_ = i + 1 < count ? &walks_[i + 1] : nullptr;
        if (walks_[i].size > 1) train(walks_[i], rate_of(job_, first + i));
      }
    }
    return steps;
  }

 private:
  static constexpr int kAbreast = 16;
  static constexpr int32_t kNone = -1;
  static constexpr int kHashBits = 10;
  static_assert(2 * kMaxWalkLength <= 1 << kHashBits);

  struct Walk {
    base::Random random;
    std::vector<int32_t> rows;
    int32_t size = 0;
  };

  /// A distinct node of the walk, or one of its negatives.
  struct Column {
    int32_t row;
    int32_t occurrences = 0;
    int32_t last_position = kNone;
    int32_t incoming = 0;
    uint32_t bucket = 0;
    float share = 0;
  };

  float* input(int32_t row) const { return job_.input + static_cast<int64_t>(row) * job_.width; }
  float* context(int32_t row) const { return job_.context + static_cast<int64_t>(row) * job_.width; }

  /// Each step waits for memory, so several walks advance abreast.
  void make_walks(int64_t first, int count) {
    std::array<graph::Walker, kAbreast> walkers{};
    for (int i = 0; i < count; ++i) {
      walkers[i] = start_walk(job_, first + i);
      walks_[i].random = walkers[i].random;
      walks_[i].rows[0] = job_.row_of[walkers[i].node];
      walks_[i].size = 1;
    }
    for (int32_t position = 1; position < job_.length; ++position) {
      for (int i = 0; i < count; ++i) {
        if (walkers[i].step(job_.graph)) walks_[i].rows[walks_[i].size++] = job_.row_of[walkers[i].node];
      }
    }
  }

  /// Fills the columns, and returns how many are nodes of the walk.
  int32_t merge(const Walk& walk) {
    int32_t distinct = 0;
    for (int32_t position = 0; position < walk.size; ++position) {
      const int32_t row = walk.rows[position];
      // Rows of other ranks are counted in a spare column.
      column_at_[position] = columns_;
      if (row < 0) continue;
      uint32_t bucket = static_cast<uint32_t>(row) * 0x9e3779b1U >> (32 - kHashBits);
      while (slot_of_[bucket] != kNone && column_[slot_of_[bucket]].row != row) bucket = (bucket + 1) % slot_of_.size();
      if (slot_of_[bucket] == kNone) column_[slot_of_[bucket] = distinct++] = {.row = row, .bucket = bucket};
      Column& column = column_[column_at_[position] = slot_of_[bucket]];
      ++column.occurrences;
      earlier_[position] = std::exchange(column.last_position, position);
    }
    for (int32_t c = 0; c < distinct; ++c) slot_of_[column_[c].bucket] = kNone;
    for (int32_t k = 0; k < job_.shared_negatives; ++k) column_[distinct + k] = {negative_row(job_, walk.random, k)};
    for (int32_t c = 0; c < distinct + job_.shared_negatives; ++c)
      column_[c].share = context_share(column_[c].occurrences);
    return distinct;
  }

  /// Lists a node's partners with their weights, and returns how many there are.
  int32_t list_partners(const Walk& walk, const Column& node, int32_t distinct) {
    int32_t count = 0;
    pairs_with_[columns_] = 1;
    const auto meet = [&](int32_t position) {
      partners_[count] = column_at_[position];
      count += pairs_with_[column_at_[position]]++ == 0 ? 1 : 0;
    };
    for (int32_t centre = node.last_position; centre != kNone; centre = earlier_[centre]) {
      const int32_t reach = reach_of(job_, walk.random, centre);
      for (int32_t p = std::max(centre - reach, 0); p < centre; ++p) meet(p);
      for (int32_t p = std::min(centre + reach, walk.size - 1); p > centre; --p) meet(p);
    }
    float pairs = 0;
    for (int32_t i = 0; i < count; ++i)
      pairs += weights_[i] = static_cast<float>(std::exchange(pairs_with_[partners_[i]], 0));
    for (int32_t k = 0; k < job_.shared_negatives; ++k, ++count) {
      partners_[count] = distinct + k;
      weights_[count] = -negative_weight(job_, pairs);
    }
    return count;
  }

  /// Turns the first `count` dot products into their sigmoids.
  void squash(int32_t count) {
    const Floats d;
    const Vector one = hn::Set(d, 1);
    const Vector limit = hn::Set(d, 30);
    for (int32_t i = 0; i < count; i += kLanes) {
      const Vector negated = hn::Clamp(hn::Neg(hn::LoadN(d, &scores_[i], count - i)), hn::Neg(limit), limit);
      hn::StoreU(hn::Div(one, hn::Add(one, hn::Exp(d, negated))), d, &scores_[i]);
    }
  }

  void train(const Walk& walk, float rate) {
    const int32_t distinct = merge(walk);
    for (int32_t a = 0; a < distinct; ++a) {
      const int32_t count = list_partners(walk, column_[a], distinct);
      float* own = input(column_[a].row);
      for (int32_t i = 0; i < count; ++i) rows_[i] = context(column_[partners_[i]].row);
      std::fill_n(&rows_[count], 3, own);
      dot_rows(own, rows_.data(), count, job_.width, scores_.data());
      squash(count);
      const float share = input_share(column_[a].occurrences);
      for (int32_t i = 0; i < count; ++i) {
        const float step = rate * gradient(weights_[i], scores_[i]);
        scores_[i] = step * share;
        Column& partner = column_[partners_[i]];
        const int32_t place = partners_[i] * job_.length + partner.incoming++;
        incoming_rows_[place] = own;
        incoming_factors_[place] = step * partner.share;
      }
      add_rows(own, rows_.data(), scores_.data(), count, job_.width);
      if (column_[a].row < job_.shared_rows) job_.input_touched[column_[a].row] = 1;
    }
    for (int32_t c = 0; c < distinct + job_.shared_negatives; ++c) {
      add_rows(context(column_[c].row), &incoming_rows_[c * job_.length], &incoming_factors_[c * job_.length],
               column_[c].incoming, job_.width);
      if (column_[c].row < job_.shared_rows) job_.context_touched[column_[c].row] = 1;
    }
  }

  const Job& job_;
  int32_t columns_;
  size_t capacity_;
  std::array<Walk, kAbreast> walks_;
  const Walk* upcoming_ = nullptr;
  std::array<int32_t, 1 << kHashBits> slot_of_{};
  std::vector<Column> column_ = std::vector<Column>(capacity_);
  // By position.
  std::vector<int32_t> column_at_ = std::vector<int32_t>(capacity_);
  std::vector<int32_t> earlier_ = std::vector<int32_t>(capacity_);
  // For the node in hand.
  std::vector<int32_t> pairs_with_ = std::vector<int32_t>(capacity_);
  std::vector<int32_t> partners_ = std::vector<int32_t>(capacity_);
  std::vector<const float*> rows_ = std::vector<const float*>(capacity_);
  std::vector<float> weights_ = std::vector<float>(capacity_);
  std::vector<float> scores_ = std::vector<float>(capacity_);
  // For each column, the input rows that move its context row.
  std::vector<const float*> incoming_rows_;
  std::vector<float> incoming_factors_;
};

int64_t train_range(const Job& job, int64_t begin, int64_t end) { return Worker(job).run(begin, end); }

}  // namespace
}  // namespace hearsay::embed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearsay::embed {

HWY_EXPORT(train_range);

int64_t train_on_cpu(const Job& job, int threads) {
  constexpr int64_t kChunk = 128;
  std::atomic<int64_t> steps = 0;
  base::parallel_for((job.walks + kChunk - 1) / kChunk, threads, [&](int64_t chunk, int) {
    steps += HWY_DYNAMIC_DISPATCH(train_range)(job, chunk * kChunk, std::min((chunk + 1) * kChunk, job.walks));
  });
  return steps;
}

}  // namespace hearsay::embed
#endif
