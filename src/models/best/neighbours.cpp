#include "models/best/neighbours.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace hearsay::models::best {

using linear::Term;

void Centroids::add(std::span<const Term> story, int64_t label, double weight) {
  for (const auto [column, value] : story) sums_[column * classes_ + label] += static_cast<float>(weight * value);
}

void Centroids::cosines(const linear::Bag& bag, std::span<double> sums) const {
  std::ranges::fill(sums, 0);
  for (const auto [column, value] : bag) {
    for (size_t c = 0; c < classes_; ++c) sums[c] += value * sums_[column * classes_ + c];
  }
}

void Neighbours::fit(std::span<const linear::StoryFeatures> stories, size_t block, int64_t columns) {
  offsets_.assign(columns + 1, 0);
  for (const linear::StoryFeatures& story : stories) {
    for (const Term& term : story[block]) ++offsets_[term.key];
  }
  std::inclusive_scan(offsets_.begin(), offsets_.end(), offsets_.begin());
  entries_.resize(offsets_.back());
  for (auto story = static_cast<uint32_t>(stories.size()); story-- > 0;) {
    for (const Term& term : stories[story][block])
      entries_[--offsets_[term.key]] = std::bit_cast<int64_t>(Term{story, term.value});
  }
  index_by_story(stories.size());
}

void Neighbours::index_by_story(size_t stories) {
  story_offsets_.assign(stories + 1, 0);
  for (const int64_t word : entries_) ++story_offsets_[std::bit_cast<Term>(word).key];
  std::inclusive_scan(story_offsets_.begin(), story_offsets_.end(), story_offsets_.begin());
  terms_.resize(entries_.size());
  for (auto column = static_cast<uint32_t>(offsets_.size() - 1); column-- > 0;) {
    for (int64_t at = offsets_[column]; at < offsets_[column + 1]; ++at) {
      const auto [story, value] = std::bit_cast<Term>(entries_[at]);
      terms_[--story_offsets_[story]] = {column, value};
    }
  }
}

std::span<const Term> Neighbours::terms_of(size_t story) const {
  return std::span(terms_).subspan(story_offsets_[story], story_offsets_[story + 1] - story_offsets_[story]);
}

void Neighbours::search(const linear::Bag& bag, std::span<const int64_t> labels, std::span<const Query> queries) const {
  /// For each class and query.
  constexpr size_t kCandidates = 3;
  // Both are all zeros between searches.
  thread_local std::vector<float> sums;
  thread_local std::vector<float> unread;
  sums.resize(std::max(sums.size(), labels.size()));
  unread.resize(std::max(unread.size(), offsets_.size()));

  const auto length = [&](const Term& term) { return offsets_[term.key + 1] - offsets_[term.key]; };
  std::vector<std::pair<int64_t, uint32_t>> rarest_first;
  rarest_first.reserve(bag.size());
  for (uint32_t i = 0; i < bag.size(); ++i) rarest_first.emplace_back(length(bag[i]), i);
  std::ranges::sort(rarest_first);

  std::vector<uint32_t> met;
  int64_t left = budget_;
  bool is_exact = true;
  for (const auto [entries, i] : rarest_first) {
    const auto [column, value] = bag[i];
    // If even the rarest term is too common, its first stories are the candidates.
    const int64_t count = entries <= left ? entries : met.empty() ? left : 0;
    left -= count;
    if (count < entries) unread[column] = value;
    is_exact = is_exact && count == entries;
    for (const int64_t word : std::span(entries_).subspan(offsets_[column], count)) {
      const auto [story, weight] = std::bit_cast<Term>(word);
      if (sums[story] == 0) met.push_back(story);
      sums[story] += count == entries ? value * weight : std::numeric_limits<float>::min();
    }
  }

  const auto cosine = [&](uint32_t story) {
    float sum = sums[story];
    if (is_exact) return sum;
    for (const auto [column, weight] : terms_of(story)) sum += unread[column] * weight;
    return sum;
  };
  for (const auto& [weights, nearest] : queries) {
    // By class, the highest partial sums first.
    std::vector<std::array<Term, kCandidates>> candidates(nearest.size());
    for (const uint32_t story : met) {
      auto& best = candidates[labels[story]];
      if (sums[story] <= best.back().value || weights[story] == 0) continue;
      best.back() = {story, sums[story]};
      for (size_t i = kCandidates - 1; i > 0 && best[i].value > best[i - 1].value; --i) std::swap(best[i], best[i - 1]);
    }
    for (size_t c = 0; c < nearest.size(); ++c) {
      nearest[c] = 0;
      for (const Term& candidate : candidates[c]) {
        if (candidate.value > 0) nearest[c] = std::max<double>(nearest[c], cosine(candidate.key));
      }
    }
  }
  for (const uint32_t story : met) sums[story] = 0;
  for (const Term& term : bag) unread[term.key] = 0;
}

Centroids Neighbours::centroids(std::span<const int64_t> labels, std::span<const double> weights,
                                size_t classes) const {
  Centroids centroids(offsets_.size() - 1, classes);
  for (size_t story = 0; story < labels.size(); ++story) {
    if (weights[story] != 0) centroids.add(terms_of(story), labels[story], weights[story]);
  }
  return centroids;
}

void Neighbours::load_state_dict(const checkpoint::StateDict& state, size_t stories) {
  offsets_ = state.get<checkpoint::StateDict::Integers>("offsets");
  entries_ = state.get<checkpoint::StateDict::Integers>("entries");
  budget_ = state.contains("budget") ? state.get<int64_t>("budget") : std::numeric_limits<int64_t>::max();
  index_by_story(stories);
}

}  // namespace hearsay::models::best
