#include <algorithm>
#include <iterator>
#include <ranges>

#include "base/disjoint_sets.h"
#include "base/files.h"
#include "base/random.h"
#include "split/grouping.h"
#include "text/tokeniser.h"

namespace hearsay::split {
namespace {

// MinHash: a pair with a Jaccard similarity of 0.5 collides in at least one band with probability 0.995.
constexpr int kBands = 40;
constexpr int kHashesPerBand = 3;
// Bounds the work in a crowded bucket.
constexpr size_t kCandidates = 8;

using WordSet = std::vector<uint64_t>;

WordSet words_of(const std::string& text) {
  WordSet set;
  for (const std::string& word : text::words_of(text)) set.push_back(base::hash(word));
  std::ranges::sort(set);
  set.erase(std::unique(set.begin(), set.end()), set.end());
  return set;
}

uint64_t band_key(const WordSet& set, int band) {
  uint64_t key = 0;
  for (int i = 0; i < kHashesPerBand; ++i) {
    uint64_t least = UINT64_MAX;
    for (const uint64_t word : set) least = std::min(least, base::mix(word + band * kHashesPerBand + i));
    key = base::mix(key + least);
  }
  return key;
}

bool similar(const WordSet& a, const WordSet& b) {
  WordSet common;
  std::ranges::set_intersection(a, b, std::back_inserter(common));
  return 3 * common.size() >= a.size() + b.size();
}

}  // namespace

std::vector<int64_t> near_duplicate_groups(const std::vector<std::string>& texts) {
  const std::vector sets(std::from_range, texts | std::views::transform(words_of));
  base::DisjointSets groups(texts.size());

  for (int band = 0; band < kBands; ++band) {
    std::vector<std::pair<uint64_t, int64_t>> keyed;
    for (int64_t i = 0; i < std::ssize(sets); ++i) {
      if (!sets[i].empty()) keyed.emplace_back(band_key(sets[i], band), i);
    }
    std::ranges::sort(keyed);
    for (size_t i = 0; i < keyed.size(); ++i) {
      for (size_t j = i + 1; j < keyed.size() && j <= i + kCandidates && keyed[j].first == keyed[i].first; ++j) {
        const int64_t a = groups.root(keyed[i].second);
        const int64_t b = groups.root(keyed[j].second);
        if (a != b && similar(sets[keyed[i].second], sets[keyed[j].second]))
          groups.unite(std::min(a, b), std::max(a, b));
      }
    }
  }
  std::vector<int64_t> firsts(texts.size());
  for (int64_t i = 0; i < std::ssize(firsts); ++i) firsts[i] = groups.root(i);
  return firsts;
}

}  // namespace hearsay::split
