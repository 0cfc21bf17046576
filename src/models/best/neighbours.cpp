#include "models/best/neighbours.h"

#include <bit>
#include <numeric>

namespace hearsay::models::best {

using linear::Term;

void Neighbours::fit(std::span<const linear::Evidence> stories, size_t block, int64_t columns) {
  offsets_.assign(columns + 1, 0);
  for (const linear::Evidence& story : stories) {
    for (const Term& term : story[block]) ++offsets_[term.key];
  }
  std::inclusive_scan(offsets_.begin(), offsets_.end(), offsets_.begin());
  entries_.resize(offsets_.back());
  for (auto story = static_cast<uint32_t>(stories.size()); story-- > 0;) {
    for (const Term& term : stories[story][block])
      entries_[--offsets_[term.key]] = std::bit_cast<int64_t>(Term{story, term.value});
  }
}

std::vector<float> Neighbours::similarities(const linear::Bag& bag, size_t stories) const {
  std::vector<float> sums(stories);
  for (const auto [column, value] : bag) {
    for (const int64_t word : std::span(entries_).subspan(offsets_[column], offsets_[column + 1] - offsets_[column])) {
      const auto entry = std::bit_cast<Term>(word);
      sums[entry.key] += value * entry.value;
    }
  }
  return sums;
}

void Neighbours::persist(checkpoint::Archive& archive, const std::string& name) {
  archive.integers(name + "/offsets", offsets_);
  archive.integers(name + "/entries", entries_);
}

}  // namespace hearsay::models::best
