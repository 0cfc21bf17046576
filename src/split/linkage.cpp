#include "split/linkage.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace hearsay::split {
namespace {

/// A cluster is indexed under this many of its terms.
constexpr size_t kIndexedTerms = 40;
/// In each term's list, a cluster is scored against this many neighbours on either side.
constexpr int64_t kReach = 24;
/// This many of the best-scoring neighbours are then compared exactly.
constexpr size_t kProposals = 8;

struct Posting {
  uint32_t term;
  uint32_t cluster;
  float weight;
};

template <class T, class Key>
void keep_largest(std::vector<T>& items, size_t count, Key key) {
  if (items.size() <= count) return;
  std::ranges::nth_element(items, items.begin() + static_cast<int64_t>(count), std::greater(), key);
  items.resize(count);
}

}  // namespace

AverageLinkage::AverageLinkage(std::vector<Cluster> items, Rules rules)
    : clusters_(std::move(items)), rules_(std::move(rules)), sets_(clusters_.size()) {}

void AverageLinkage::join(int64_t a, int64_t b) {
  std::tie(a, b) = std::pair(root(a), root(b));
  if (a == b) return;
  if (clusters_[a].sum.size() < clusters_[b].sum.size()) std::swap(a, b);
  for (const auto& [term, weight] : clusters_[b].sum) clusters_[a].sum[term] += weight;
  clusters_[a].size += clusters_[b].size;
  clusters_[b] = {.size = 0};
  sets_.unite(a, b);
  rules_.merged(a, b);
}

double AverageLinkage::mean_product(int64_t a, int64_t b, size_t end) const {
  if (clusters_[a].sum.size() > clusters_[b].sum.size()) std::swap(a, b);
  const auto& larger = clusters_[b].sum;
  double product = 0;
  for (const auto& [term, weight] : clusters_[a].sum) {
    if (const auto found = larger.find(term); found != larger.end() && term < end) product += weight * found->second;
  }
  return product / static_cast<double>(clusters_[a].size * clusters_[b].size);
}

double AverageLinkage::similarity(int64_t a, int64_t b) const {
  const double adjustment = rules_.adjustment(*this, a, b);
  return std::isinf(adjustment) ? adjustment : mean_product(a, b) + adjustment;
}

std::vector<AverageLinkage::Pair> AverageLinkage::propose_pairs() const {
  std::vector<Posting> index;
  std::vector<Posting> own;
  for (uint32_t c = 0; c < clusters_.size(); ++c) {
    own.clear();
    for (const auto& [term, sum] : clusters_[c].sum)
      own.push_back({term, c, sum / static_cast<float>(clusters_[c].size)});
    keep_largest(own, kIndexedTerms, [](const Posting& posting) { return std::pair(posting.weight, posting.term); });
    index.append_range(own);
  }
  std::ranges::stable_sort(index, {}, &Posting::term);
  std::vector<std::vector<uint32_t>> places(clusters_.size());
  for (uint32_t place = 0; place < index.size(); ++place) places[index[place].cluster].push_back(place);

  std::vector<Pair> pairs;
  std::vector<float> products(clusters_.size());
  std::vector<uint32_t> met;
  for (uint32_t c = 0; c < clusters_.size(); ++c) {
    met.clear();
    for (const int64_t place : places[c]) {
      for (const int64_t step : {-1, 1}) {
        for (int64_t at = place + step;
             at >= 0 && at < std::ssize(index) && std::abs(at - place) <= kReach && index[at].term == index[place].term;
             at += step) {
          if (products[index[at].cluster] == 0) met.push_back(index[at].cluster);
          products[index[at].cluster] += index[at].weight * index[place].weight;
        }
      }
    }
    std::vector<uint32_t> chosen = met;
    keep_largest(chosen, kProposals, [&](uint32_t other) { return std::pair(products[other], other); });
    for (const uint32_t other : chosen) pairs.emplace_back(std::minmax(c, other));
    for (const uint32_t other : met) products[other] = 0;
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  return pairs;
}

int64_t AverageLinkage::merge_proposed(double threshold) {
  // After a merge, the queue holds stale similarities. Each pair is measured again when it is popped, and is pushed
  // back if its similarity has fallen by more than this fraction.
  constexpr double kTolerance = 0.02;
  std::priority_queue<std::pair<double, Pair>> queue;
  // Caches each pair's similarity, so that the many proposals between two clusters cost one dot product.
  struct Measured {
    double similarity;
    int64_t sizes;
  };
  ska::flat_hash_map<uint64_t, Measured> measured;
  for (const auto& [a, b] : propose_pairs()) {
    if (const double found = similarity(a, b); found > threshold) queue.push({found, {a, b}});
  }
  int64_t merges = 0;
  while (!queue.empty()) {
    const auto [expected, pair] = queue.top();
    queue.pop();
    const auto [a, b] = std::ranges::minmax({root(pair.first), root(pair.second)});
    if (a == b) continue;
    const int64_t sizes = clusters_[a].size + clusters_[b].size;
    Measured& last = measured[a << 32 | b];
    const bool is_current = last.sizes == sizes;
    if (is_current && last.similarity != expected) continue;
    if (!is_current) last = {similarity(a, b), sizes};
    if (last.similarity <= threshold) continue;
    if (last.similarity < expected * (1 - kTolerance)) {
      queue.push({last.similarity, {a, b}});
      continue;
    }
    join(a, b);
    ++merges;
  }
  return merges;
}

void AverageLinkage::merge_above(double threshold) {
  // Near-duplicates use up each other's proposals. So close pairs merge first, and the clusters then propose again.
  constexpr int kMaxFinalRounds = 4;
  for (const double level : {0.4, 0.2, 0.1, 0.05}) {
    if (level > 1.25 * threshold) merge_proposed(level);
  }
  for (int round = 0; round < kMaxFinalRounds && merge_proposed(threshold) > 0;) ++round;
}

}  // namespace hearsay::split
