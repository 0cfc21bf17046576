#include "split/grouping.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "base/disjoint_sets.h"
#include "base/format.h"
#include "text/tokeniser.h"

namespace hearsay::split {
namespace {

using corpus::Row;
using corpus::Story;

/// A partition of the labelled stories, with a name for each part.
struct Partition {
  std::vector<int64_t> of_story;
  std::vector<std::string> names;

  /// Gives each story that has no part the part of another story in its cluster, or else a new part for the cluster.
  template <class Name>
  void complete(std::span<const int64_t> clusters, Name name_of) {
    std::unordered_map<int64_t, int64_t> part_of_cluster;
    for (const auto [part, cluster] : std::views::zip(of_story, clusters)) {
      if (part >= 0) part_of_cluster.emplace(cluster, part);
    }
    for (const auto [part, cluster] : std::views::zip(of_story, clusters)) {
      if (part >= 0) continue;
      const auto [entry, is_new] = part_of_cluster.emplace(cluster, names.size());
      if (is_new) names.push_back(name_of(cluster));
      part = entry->second;
    }
  }

  /// Puts identical texts in one part, by merging their parts. If the merged part would exceed `limit` stories, only
  /// the copy moves; otherwise one stock phrase could chain every event together.
  void keep_copies_together(std::span<const uint64_t> texts, int64_t limit) {
    std::vector<int64_t> sizes(names.size());
    for (const int64_t part : of_story) ++sizes[part];
    base::DisjointSets joined(names.size());
    std::unordered_map<uint64_t, int64_t> part_of_text;
    for (const auto [part, text] : std::views::zip(of_story, texts)) {
      if (text == 0) continue;
      const int64_t first = part_of_text.emplace(text, part).first->second;
      const auto [kept, absorbed] = std::ranges::minmax({joined.root(first), joined.root(part)});
      if (kept != absorbed && sizes[kept] + sizes[absorbed] <= limit) {
        joined.unite(kept, absorbed);
        sizes[kept] += sizes[absorbed];
        if (names[kept].size() < 200) names[kept] += " + " + names[absorbed];
      }
      part = first;
    }
    std::map<int64_t, int64_t> numbers;
    for (int64_t& part : of_story) numbers[part = joined.root(part)];
    std::vector<std::string> remaining;
    for (auto& [part, number] : numbers) {
      number = std::ssize(remaining);
      remaining.push_back(std::move(names[part]));
    }
    names = std::move(remaining);
    for (int64_t& part : of_story) part = numbers[part];
  }
};

Partition named_events(std::span<const Story> stories, std::span<const Row> labelled) {
  std::map<std::string_view, int64_t> numbers;
  for (const Row row : labelled) {
    if (!stories[row].event.empty()) numbers[stories[row].event];
  }
  Partition events;
  for (auto& [name, number] : numbers) {
    number = std::ssize(events.names);
    events.names.emplace_back(name);
  }
  for (const Row row : labelled)
    events.of_story.push_back(stories[row].event.empty() ? -1 : numbers[stories[row].event]);
  return events;
}

template <class T>
std::vector<T> by_row(const std::vector<T>& values, std::span<const Row> rows, size_t stories, T unlabelled) {
  std::vector<T> all(stories, unlabelled);
  for (const auto [row, value] : std::views::zip(rows, values)) all[row] = value;
  return all;
}

}  // namespace

Grouping Grouping::of(std::span<const Story> stories, GroupMethod method, bool joins_events) {
  Grouping grouping{.method = method};
  std::vector<Row> labelled;
  for (const auto [row, story] : std::views::enumerate(stories)) {
    if (story.label.empty()) continue;
    labelled.push_back(row);
    ++(story.event.empty() ? grouping.without_event : grouping.with_event);
    grouping.inferred_with_time += story.event.empty() && story.time != corpus::kNoTime ? 1 : 0;
  }
  const Partition named = named_events(stories, labelled);

  std::vector<uint64_t> texts;
  std::vector<StoryClues> clues;
  std::map<std::string_view, int32_t> labels;
  for (const auto [row, event] : std::views::zip(labelled, named.of_story)) {
    std::vector<std::string> words = text::words_of(stories[row].text);
    texts.push_back(text::fingerprint(words));
    const int32_t label = labels.emplace(stories[row].label, labels.size()).first->second;
    if (grouping.without_event > 0) clues.push_back({std::move(words), stories[row].time, label, event});
  }

  Partition events = named;
  if (grouping.without_event > 0) {
    const InferredEvents inferred = infer_events(clues);
    events.complete(inferred.of_story, [&](int64_t cluster) {
      return base::format("inferred group {} ({})", cluster + 1, inferred.keywords[cluster]);
    });
  }
  Partition groups = events;
  if (grouping.without_event > 0 && method == GroupMethod::kDuplicates) {
    const auto text_of = [&](Row row) { return stories[row].text; };
    groups = named;
    groups.complete(near_duplicate_groups({std::from_range, labelled | std::views::transform(text_of)}),
                    [&](int64_t first) { return "near-duplicates of story " + stories[labelled[first]].id; });
  }
  groups.keep_copies_together(texts, joins_events ? std::ssize(labelled) / 2 : 0);

  grouping.events = by_row<int64_t>(events.of_story, labelled, stories.size(), -1);
  grouping.texts = by_row<uint64_t>(texts, labelled, stories.size(), 0);
  grouping.groups = by_row<int64_t>(groups.of_story, labelled, stories.size(), -1);
  grouping.names = std::move(groups.names);
  return grouping;
}

std::string Grouping::noun() const {
  if (without_event == 0) return "events";
  const std::string others = method == GroupMethod::kInferred ? "inferred groups" : "groups of near-duplicates";
  return with_event > 0 ? "events and " + others : others;
}

}  // namespace hearsay::split
