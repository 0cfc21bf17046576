#pragma once

#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include "embed/rule.h"

namespace hearsay::embed {

/// The rule at the top of embed/rule.h, for one walk given as rows.
inline void train_walk_plainly(const Job& job, const std::vector<int32_t>& rows, base::Random walk, double rate) {
  struct Pair {
    int32_t node;
    int32_t partner;
    float weight;
    float partner_share;
    double step = 0;
  };
  const auto size = static_cast<int32_t>(rows.size());
  std::map<int32_t, int32_t> occurrences;
  std::map<int32_t, std::map<int32_t, float>> counts;
  for (int32_t centre = 0; centre < size; ++centre) {
    ++occurrences[rows[centre]];
    for (int32_t other = 0; other < size; ++other) {
      const auto [side, reach] = window_of(job, walk, centre);
      const bool is_near = side * (other - centre) >= 1 && side * (other - centre) <= reach;
      if (is_near && rows[centre] >= 0 && rows[other] >= 0) counts[rows[centre]][rows[other]] += kPairWeight;
    }
  }
  std::vector<Pair> pairs;
  for (const auto& [node, partners] : counts) {
    float total = 0;
    for (const auto& [partner, count] : partners) {
      pairs.push_back({node, partner, count, context_share(occurrences[partner])});
      total += count;
    }
    for (int32_t k = 0; k < job.shared_negatives; ++k) {
      pairs.push_back({node, negative_row(job, walk, k), -negative_weight(job, total), context_share(0)});
    }
  }

  const auto input = [&](const Pair& pair) { return job.input + int64_t{pair.node} * job.width; };
  const auto context = [&](const Pair& pair) { return job.context + int64_t{pair.partner} * job.width; };
  const auto add = [&](float* to, double factor, const float* from) {
    for (int32_t k = 0; k < job.width; ++k) to[k] += static_cast<float>(factor * from[k]);
  };
  for (Pair& pair : pairs) {
    const double product = std::inner_product(input(pair), input(pair) + job.width, context(pair), 0.0);
    pair.step = rate * gradient(pair.weight, static_cast<float>(1 / (1 + std::exp(-product))));
  }
  std::map<int32_t, std::vector<float>> before;
  for (const Pair& pair : pairs) before.try_emplace(pair.node, input(pair), input(pair) + job.width);
  for (const Pair& pair : pairs) add(input(pair), pair.step * input_share(occurrences[pair.node]), context(pair));
  for (const Pair& pair : pairs) add(context(pair), pair.step * pair.partner_share, before[pair.node].data());
}

/// What every kernel must do with a job on the CPU, one walk after another, bar the flags. Returns the nodes visited.
inline int64_t train_plainly(const Job& job) {
  int64_t steps = 0;
  for (int64_t index = 0; index < job.walks; ++index) {
    graph::Walker walker = start_walk(job, index);
    const base::Random stream = walker.random;
    std::vector<int32_t> rows{job.row_of[walker.node]};
    while (std::ssize(rows) < job.length && walker.step(job.graph)) rows.push_back(job.row_of[walker.node]);
    train_walk_plainly(job, rows, stream, rate_of(job, index));
    steps += std::ssize(rows);
  }
  return steps;
}

}  // namespace hearsay::embed
