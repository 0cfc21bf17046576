#pragma once

#include <cmath>
#include <cstdint>

#include "embed/block_layout.h"
#include "embed/rule.h"

// The GPU kernel. It compiles for the host too, since it needs only these four operations of a Block:
//   each(count, f)     calls f(0) to f(count - 1), in any order or at once, and returns when all are done;
//   add(x, amount)     an atomic sum;
//   add_quad(at, q)    the same for four aligned floats of a table;
//   load(at)           a read that sees other blocks' sums, of a count or of four aligned floats.
//
// A block trains one walk at a time. With A distinct nodes and C = A + negatives columns, that is three small dense
// products: scores [A, C], input changes [A, width], context changes [C, width]. Most scores belong to no pair, but
// a story meets ten times as many nodes as a user does, and lists of pairs would leave most threads idle.
// A thread computes 4 × 4 outputs. The rows pass through the workspace in tiles as wide as the scores leave room for.

namespace hearsay::embed {

template <class Block>
class BlockWorker {
 public:
  HEARSAY_SHARED BlockWorker(const Job& job, const Grid& grid, Block& block, Quad* workspace)
      : job_(job), grid_(grid), block_(block), space_(job, workspace) {}

  /// Trains walks `index`, `index + blocks`, and so on.
  HEARSAY_SHARED void run(int32_t index) {
    const int32_t stride = Grid::walk_size(job_);
    int32_t* walks = grid_.walks + static_cast<int64_t>(index) * Grid::kAbreast * stride;
    for (int64_t first = index; first < job_.walks; first += static_cast<int64_t>(grid_.blocks) * Grid::kAbreast) {
      const auto count =
          static_cast<int32_t>(least<int64_t>(Grid::kAbreast, (job_.walks - first - 1) / grid_.blocks + 1));
      block_.each(count,
                  [&](int32_t i) { make_walk(first + static_cast<int64_t>(i) * grid_.blocks, walks + i * stride); });
      for (int32_t i = 0; i < count; ++i) {
        const int32_t* walk = walks + i * stride;
        if (walk[0] > 1) train(first + static_cast<int64_t>(i) * grid_.blocks, walk + 1, walk[0]);
      }
      // This also keeps the next walks from overwriting a size that a slow thread has yet to read.
      block_.each(count, [&](int32_t i) { block_.add(*grid_.steps, static_cast<int64_t>(walks[i * stride])); });
    }
  }

 private:
  /// Writes its size, and then its rows.
  HEARSAY_SHARED void make_walk(int64_t index, int32_t* walk) const {
    graph::Walker walker = start_walk(job_, index);
    int32_t size = 0;
    do {
      walk[++size] = job_.row_of[walker.node];
    } while (size < job_.length && walker.step(job_.graph));
    walk[0] = size;
  }

  HEARSAY_SHARED void train(int64_t index, const int32_t* path, int32_t size) {
    const base::Random random = start_walk(job_, index).random;
    merge(path, size, random);
    const Tiling tiling(job_, space_, *space_.distinct);
    hold_rows(tiling, 1);
    block_.each(tiling.nodes * tiling.column_quads, [&](int32_t i) { space_.scores[i] = {}; });
    for (int32_t first = 0; first < tiling.row_quads; first += tiling.tile) {
      gather(tiling, first);
      add_scores(tiling, first);
    }
    for (int32_t node = 0; node < tiling.distinct; node += tiling.counted_nodes) {
      turn_scores_to_steps(tiling, node, size, random, rate_of(job_, index));
    }
    for (int32_t first = 0; first < tiling.row_quads; first += tiling.tile) {
      gather(tiling, first);
      move_inputs(tiling, first);
      move_contexts(tiling, first);
    }
    hold_rows(tiling, -1);
  }

  HEARSAY_SHARED void hold_rows(const Tiling& tiling, int32_t change) {
    block_.each(tiling.columns, [&](int32_t column) { block_.add(grid_.holders[space_.rows[column]], change); });
  }

  /// Numbers the distinct rows in order of appearance, and appends the negatives.
  HEARSAY_SHARED void merge(const int32_t* path, int32_t size, base::Random random) {
    block_.each(size, [&](int32_t p) { space_.path[p] = path[p]; });
    block_.each(size, [&](int32_t p) {
      int32_t first = p;
      for (int32_t q = p - 1; q >= 0; --q) first = space_.path[q] == space_.path[p] ? q : first;
      space_.first[p] = space_.path[p] < 0 ? -1 : first;
      space_.occurrences[p] = space_.pairs[p] = 0;
    });
    block_.each(size + 1, [&](int32_t p) {
      const int32_t first = p < size ? space_.first[p] : size;
      int32_t column = 0;
      for (int32_t q = 0; q < first; ++q) column += space_.first[q] == q ? 1 : 0;
      if (p == size) {
        *space_.distinct = column;
        return;
      }
      space_.column[p] = first < 0 ? -1 : column;
      if (first >= 0) block_.add(space_.occurrences[column], 1);
      if (first == p) space_.rows[column] = space_.path[p];
    });
    block_.each(*space_.distinct + job_.shared_negatives, [&](int32_t column) {
      const int32_t negative = column - *space_.distinct;
      if (negative >= 0) {
        space_.rows[column] = negative_row(job_, random, negative);
        space_.occurrences[column] = 0;
      }
      const int32_t row = space_.rows[column];
      space_.rivals[column] = block_.load(grid_.holders + row);
      if (row >= job_.shared_rows) return;
      job_.context_touched[row] = 1;
      if (negative < 0) job_.input_touched[row] = 1;
    });
  }

  HEARSAY_SHARED float* place(float* table, int32_t column, int32_t quad) const {
    return table + static_cast<int64_t>(space_.rows[column]) * job_.width + 4 * quad;
  }

  HEARSAY_SHARED Quad read(float* table, int32_t column, int32_t quad) const {
    const float* from = place(table, column, quad);
    if (job_.width % 4 == 0) return block_.load(from);
    Quad values{};
    for (int32_t k = 0; k < 4; ++k) values.at[k] = 4 * quad + k < job_.width ? from[k] : 0;
    return values;
  }

  /// Changes are added, not stored, so that blocks which hold the same row lose none of each other's.
  HEARSAY_SHARED void add(float* table, int32_t column, int32_t quad, const Quad& change) const {
    float* to = place(table, column, quad);
    if (job_.width % 4 == 0) return block_.add_quad(to, change);
    for (int32_t k = 0; k < 4; ++k) {
      if (4 * quad + k < job_.width) block_.add(to[k], change.at[k]);
    }
  }

  /// Loads the tile that starts at quad `first` of every row. Rows that only fill a group of four are zero.
  HEARSAY_SHARED void gather(const Tiling& tiling, int32_t first) {
    const int32_t quads = tiling.quads_from(first);
    block_.each((tiling.nodes + 4 * tiling.column_quads) * quads, [&](int32_t item) {
      const int32_t line = item / quads;
      const int32_t quad = item % quads;
      const bool is_input = line < tiling.nodes;
      const int32_t column = is_input ? line : line - tiling.nodes;
      const bool exists = column < (is_input ? tiling.distinct : tiling.columns);
      tiling.inputs[line * tiling.stride + quad] =
          exists ? read(is_input ? job_.input : job_.context, column, first + quad) : Quad{};
    });
  }

  /// Neighbouring threads take neighbouring context rows, which lie in different banks.
  HEARSAY_SHARED void add_scores(const Tiling& tiling, int32_t first) {
    const int32_t quads = tiling.quads_from(first);
    block_.each(tiling.nodes / 4 * tiling.column_quads, [&](int32_t item) {
      const int32_t node = item / tiling.column_quads * 4;
      const int32_t column = item % tiling.column_quads;
      Quad sums[4] = {};
      for (int32_t quad = 0; quad < quads; ++quad) {
        for (int32_t j = 0; j < 4; ++j) {
          const Quad context = tiling.contexts[(column + j * tiling.column_quads) * tiling.stride + quad];
          for (int32_t i = 0; i < 4; ++i)
            sums[i].at[j] += dot(tiling.inputs[(node + i) * tiling.stride + quad], context);
        }
      }
      for (int32_t i = 0; i < 4; ++i) {
        for (int32_t j = 0; j < 4; ++j)
          tiling.cell(space_.scores, node + i, column + j * tiling.column_quads) += sums[i].at[j];
      }
    });
  }

  /// Turns the scores of some nodes, from `first` on, into step sizes. It counts their pairs in the tiles' memory.
  HEARSAY_SHARED void turn_scores_to_steps(const Tiling& tiling, int32_t first, int32_t size, base::Random random,
                                           float rate) {
    const int32_t nodes = least(tiling.counted_nodes, tiling.distinct - first);
    Quad* counts = tiling.inputs;
    block_.each(nodes * tiling.column_quads, [&](int32_t i) { counts[i] = {}; });
    block_.each(size, [&](int32_t centre) {
      const int32_t node = space_.column[centre];
      if (node < first || node >= first + nodes) return;
      const Window window = window_of(job_, random, centre);
      int32_t pairs = 0;
      for (int32_t distance = 1; distance <= window.reach; ++distance) {
        const int32_t p = centre + window.side * distance;
        if (p < 0 || p >= size || space_.column[p] < 0) continue;
        block_.add(tiling.cell(counts, node - first, space_.column[p]), float{kPairWeight});
        pairs += kPairWeight;
      }
      block_.add(space_.pairs[node], pairs);
    });
    block_.each(nodes * tiling.columns, [&](int32_t item) {
      const int32_t node = first + item / tiling.columns;
      const int32_t column = item % tiling.columns;
      const float weight = column < tiling.distinct ? tiling.cell(counts, node - first, column)
                                                    : -negative_weight(job_, static_cast<float>(space_.pairs[node]));
      float& score = tiling.cell(space_.scores, node, column);
      score = weight == 0 ? 0 : rate * gradient(weight, 1 / (1 + expf(-score)));
    });
  }

  HEARSAY_SHARED void move_inputs(const Tiling& tiling, int32_t first) {
    const int32_t quads = tiling.quads_from(first);
    block_.each(tiling.nodes / 4 * quads, [&](int32_t item) {
      const int32_t node = item / quads * 4;
      const int32_t quad = item % quads;
      Quad sums[4] = {};
      for (int32_t group = 0; group < tiling.column_quads; ++group) {
        Quad steps[4];
        for (int32_t i = 0; i < 4; ++i) steps[i] = space_.scores[(node + i) * tiling.column_quads + group];
        for (int32_t j = 0; j < 4; ++j) {
          const Quad context = tiling.contexts[(4 * group + j) * tiling.stride + quad];
          for (int32_t i = 0; i < 4; ++i) add_scaled(sums[i], steps[i].at[j], context);
        }
      }
      for (int32_t i = 0; i < 4; ++i) {
        if (node + i >= tiling.distinct) continue;
        const float share = input_share(space_.occurrences[node + i]) * crowd_share(space_.rivals[node + i]);
        add(job_.input, node + i, first + quad, scaled(sums[i], share));
      }
    });
  }

  HEARSAY_SHARED void move_contexts(const Tiling& tiling, int32_t first) {
    const int32_t quads = tiling.quads_from(first);
    block_.each(tiling.column_quads * quads, [&](int32_t item) {
      const int32_t group = item / quads;
      const int32_t quad = item % quads;
      Quad sums[4] = {};
      for (int32_t node = 0; node < tiling.distinct; ++node) {
        const Quad steps = space_.scores[node * tiling.column_quads + group];
        const Quad input = tiling.inputs[node * tiling.stride + quad];
        for (int32_t j = 0; j < 4; ++j) add_scaled(sums[j], steps.at[j], input);
      }
      for (int32_t j = 0; j < 4; ++j) {
        const int32_t column = 4 * group + j;
        if (column >= tiling.columns) continue;
        const float share = context_share(space_.occurrences[column]) * crowd_share(space_.rivals[column]);
        add(job_.context, column, first + quad, scaled(sums[j], share));
      }
    });
  }

  const Job& job_;
  const Grid& grid_;
  Block& block_;
  Workspace space_;
};

}  // namespace hearsay::embed
