#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "base/format.h"
#include "base/random.h"
#include "split/grouping.h"
#include "split/linkage.h"
#include "text/tokeniser.h"

namespace hearsay::split {
namespace {

using Cluster = AverageLinkage::Cluster;

// Two stories' similarity is the cosine of their tf-idf words, plus kTimeWeight * exp(-days apart / 3). Clusters merge
// while their mean similarity is above kTextThreshold + kUnknownTime * kTimeWeight. These were chosen so that scores
// match those on the true events of Twitter15, Twitter16 and PHEME; merging too much costs less than merging too
// little.
constexpr double kTimeWeight = 0.1;
constexpr double kTextThreshold = 0.02;
/// Replaces the exponential if a story has no time, so that the cosine alone must then exceed kTextThreshold.
constexpr double kUnknownTime = 0.35;
/// In a corpus with few different words, the threshold rises to this multiple of the mean cosine.
constexpr double kAboveChance = 1.2;
/// Two clusters of this size merge only if their words are more alike than those of stories far apart in time.
/// Otherwise a busy week of unrelated stories would become one group.
constexpr int64_t kLarge = 50;

/// Two times fall in one cell of a grid of random width and offset with probability exp(-days apart / 3), if the widths
/// follow a gamma distribution of shape 2 (Rahimi and Recht 2007). These are its quantiles, in days.
constexpr std::array kCellDays{0.96, 1.83, 2.55, 3.23, 3.92, 4.65, 5.45, 6.35, 7.43, 8.80, 10.82, 14.85};

/// A crude stemmer: it cuts a word of unaccented Latin letters to its first five.
std::string_view stem_of(std::string_view word) {
  return std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; }) ? word.substr(0, 5) : word;
}

/// A sparse vector for each story, in order of time. The first terms are words, and the rest are cells of time.
class StoryVectors {
 public:
  explicit StoryVectors(std::span<const StoryClues* const> stories) : items(stories.size()) {
    add_words(stories);
    mean_cosine = mean_product(0, words.size());
    distant_cosine = cosine_between_halves();
    add_times(stories);
  }

  std::vector<Cluster> items;
  std::vector<std::string_view> words;
  double mean_cosine = 0;
  /// The mean cosine between a story of the earlier half and one of the later half.
  double distant_cosine = 0;
  /// What equal times add to a similarity. It is below kTimeWeight if many stories are close in time anyway.
  double time_weight = 0;

 private:
  void add_words(std::span<const StoryClues* const> stories) {
    ska::flat_hash_map<std::string_view, uint32_t> numbers;
    std::vector<int64_t> frequencies;
    // Without times, words alone must hold an event together, so they are matched more loosely.
    const bool by_stem = 2 * std::ranges::count(stories, corpus::kNoTime, &StoryClues::time) > std::ssize(stories);
    for (size_t i = 0; i < stories.size(); ++i) {
      for (const std::string& word : stories[i]->words) {
        const auto [entry, is_new] = numbers.emplace(by_stem ? stem_of(word) : std::string_view(word), words.size());
        if (is_new) words.push_back(word);
        frequencies.resize(words.size());
        if (++items[i].sum[entry->second] == 1) ++frequencies[entry->second];
      }
    }
    for (Cluster& item : items) {
      double squares = 0;
      for (auto& [term, weight] : item.sum) {
        weight = (1 + std::log(weight)) * (1 + std::log((1.0F + items.size()) / (1.0F + frequencies[term])));
        squares += weight * weight;
      }
      for (auto& [term, weight] : item.sum) weight /= static_cast<float>(std::sqrt(squares));
    }
  }

  void add_times(std::span<const StoryClues* const> stories) {
    constexpr double kDay = 86'400'000;
    std::map<std::pair<size_t, int64_t>, uint32_t> cells;
    double timed = 0;
    for (size_t i = 0; i < stories.size(); ++i) {
      if (stories[i]->time == corpus::kNoTime) continue;
      ++timed;
      for (size_t grid = 0; grid < kCellDays.size(); ++grid) {
        const double place = stories[i]->time / kDay / kCellDays[grid] + base::Random().keyed(grid).uniform();
        const auto cell = cells.try_emplace({grid, std::floor(place)}, words.size() + cells.size()).first;
        items[i].sum[cell->second] = 1;
      }
    }
    const double all_pairs = items.size() * (items.size() - 1.0);
    const double mean_nearness = mean_product(words.size(), words.size() + cells.size()) / kCellDays.size() *
                                 all_pairs / std::max(1.0, timed * (timed - 1));
    time_weight = timed == 0 ? 0 : kTimeWeight * std::max(1e-3, 1 - mean_nearness);
    const auto weight = static_cast<float>(std::sqrt(time_weight / kCellDays.size()));
    for (Cluster& item : items) {
      for (auto& [term, value] : item.sum) value *= term < words.size() ? 1 : weight;
    }
  }

  double cosine_between_halves() const {
    const size_t half = items.size() / 2;
    std::vector<double> earlier(words.size());
    double sum = 0;
    for (size_t i = 0; i < items.size(); ++i) {
      for (const auto& [term, weight] : items[i].sum)
        i < half ? earlier[term] += weight : sum += earlier[term] * weight;
    }
    return sum / std::max<double>(1, half * (items.size() - half));
  }

  /// The mean dot product over all pairs of different stories, counting only the terms in [begin, end).
  double mean_product(size_t begin, size_t end) const {
    std::vector<double> sums(end);
    double own = 0;
    for (const Cluster& item : items) {
      for (const auto& [term, weight] : item.sum) {
        if (term < begin) continue;
        sums[term] += weight;
        own += weight * weight;
      }
    }
    const double all = std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0);
    return (all - own) / std::max(1.0, items.size() * (items.size() - 1.0));
  }
};

/// The statistics of each cluster on which the rules for merging depend.
class ClusterStats {
 public:
  explicit ClusterStats(std::span<const StoryClues* const> stories) {
    std::map<int32_t, int64_t> sizes;
    for (const StoryClues* story : stories) ++sizes[story->label];
    std::map<int32_t, size_t> places;
    for (const auto& [label, size] : sizes) {
      if (size * kMaxLargeClasses < stories.size()) continue;
      places[label] = limits_.size();
      limits_.push_back((2 * size + 2) / 3);
    }
    for (const StoryClues* story : stories) {
      Entry& entry = entries_.emplace_back(1, story->time != corpus::kNoTime ? 1 : 0, story->event >= 0);
      if (places.contains(story->label)) entry.of_class[places[story->label]] = 1;
    }
  }

  /// No cluster may take most of a class. Words that a whole class shares are more likely a signal to learn than the
  /// mark of an event, and no fold could both train and test on that class.
  bool may_merge(int64_t a, int64_t b) const {
    if (entries_[a].is_named && entries_[b].is_named) return false;
    for (size_t c = 0; c < limits_.size(); ++c) {
      const auto [fewer, more] = std::minmax(entries_[a].of_class[c], entries_[b].of_class[c]);
      if (fewer > 0 && fewer + more > limits_[c]) return false;
    }
    return true;
  }

  /// The fraction of pairs of a story from `a` and one from `b` in which a time is missing.
  double untimed_share(int64_t a, int64_t b) const {
    return 1 - static_cast<double>(entries_[a].timed) / entries_[a].size * entries_[b].timed / entries_[b].size;
  }

  void merge(int64_t kept, int64_t absorbed) {
    Entry& sum = entries_[kept];
    sum.size += entries_[absorbed].size;
    sum.timed += entries_[absorbed].timed;
    sum.is_named |= entries_[absorbed].is_named;
    std::ranges::transform(sum.of_class, entries_[absorbed].of_class, sum.of_class.begin(), std::plus());
  }

 private:
  static constexpr size_t kMaxLargeClasses = 10;

  struct Entry {
    int32_t size;
    int32_t timed;
    bool is_named;
    std::array<int32_t, kMaxLargeClasses> of_class{};
  };

  std::vector<Entry> entries_;
  /// For each class with at least a tenth of the stories, how many of them one cluster may hold.
  std::vector<int64_t> limits_;
};

std::string keywords_of(const Cluster& cluster, std::span<const std::string_view> words) {
  std::vector<std::pair<float, std::string_view>> ranked;
  for (const auto& [term, weight] : cluster.sum) {
    if (term < words.size()) ranked.emplace_back(-weight, words[term]);
  }
  const auto end = ranked.begin() + std::min<int64_t>(3, std::ssize(ranked));
  std::ranges::partial_sort(ranked, end);
  return base::join(std::ranges::subrange(ranked.begin(), end) | std::views::values, " ");
}

}  // namespace

InferredEvents infer_events(std::span<const StoryClues> stories) {
  std::vector<const StoryClues*> by_time;
  for (const StoryClues& story : stories) by_time.push_back(&story);
  std::ranges::stable_sort(by_time, {}, &StoryClues::time);

  StoryVectors vectors(by_time);
  ClusterStats stats(by_time);
  const double unknown_time = kUnknownTime * vectors.time_weight;
  const auto adjustment = [&](const AverageLinkage& so_far, int64_t a, int64_t b) {
    const bool are_large = std::min(so_far.cluster(a).size, so_far.cluster(b).size) >= kLarge;
    if (!stats.may_merge(a, b) ||
        (are_large && so_far.mean_product(a, b, vectors.words.size()) < kAboveChance * vectors.distant_cosine))
      return -HUGE_VAL;
    return unknown_time * stats.untimed_share(a, b);
  };
  AverageLinkage linkage(std::move(vectors.items), {adjustment, std::bind_front(&ClusterStats::merge, &stats)});

  ska::flat_hash_map<int64_t, int64_t> first_of_event;
  ska::flat_hash_map<uint64_t, int64_t> first_of_text;
  for (const auto [i, story] : std::views::enumerate(by_time)) {
    if (story->event >= 0) {
      linkage.join(first_of_event.emplace(story->event, i).first->second, i);
    } else if (!story->words.empty()) {
      linkage.join(first_of_text.emplace(text::fingerprint(story->words), i).first->second, i);
    }
  }
  linkage.merge_above(std::max(kTextThreshold, kAboveChance * vectors.mean_cosine) + unknown_time);

  InferredEvents events{.of_story = std::vector<int64_t>(stories.size())};
  ska::flat_hash_map<int64_t, int64_t> numbers;
  for (const auto [i, story] : std::views::enumerate(by_time)) {
    const auto [number, is_new] = numbers.emplace(linkage.root(i), numbers.size());
    if (is_new) events.keywords.push_back(keywords_of(linkage.cluster(number->first), vectors.words));
    events.of_story[story - stories.data()] = number->second;
  }
  return events;
}

}  // namespace hearsay::split
