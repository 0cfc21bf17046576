#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "base/format.h"
#include "eval/audit.h"
#include "split/grouping.h"

namespace hearsay::eval {
namespace {

using corpus::Part;
using corpus::Story;
using Tally = Audit::Tally;
using Stories = std::vector<Story>;

struct Overlap {
  int64_t groups = 0;
  /// The validation and test stories whose group also has a story in an earlier part.
  int64_t exposed = 0;
  const Story* example = nullptr;
  const Story* its_twin = nullptr;
};

/// Finds the groups that lie in several parts of the split. `group_of` returns "" for a story that is in no group.
template <class GroupOf>
Overlap find_overlap(const Stories& stories, GroupOf group_of) {
  std::map<std::string, std::vector<const Story*>> groups;
  for (size_t i = 0; i < stories.size(); ++i) {
    const std::string group = group_of(i);
    if (!group.empty() && stories[i].split != Part::kNone) groups[group].push_back(&stories[i]);
  }
  Overlap overlap;
  for (const auto& [name, members] : groups) {
    const auto [first, last] = std::ranges::minmax(members, {}, &Story::split);
    if (first->split == last->split) continue;
    if (overlap.groups++ == 0) std::tie(overlap.example, overlap.its_twin) = std::pair(last, first);
    overlap.exposed += std::ssize(members) - std::ranges::count(members, first->split, &Story::split);
  }
  return overlap;
}

void warn_of_leaks(Stories& stories, std::vector<Warning>& warnings) {
  const auto is_held_out = [](const Story& story) { return story.split > Part::kTrain; };
  const auto held_out = std::ranges::count_if(stories, is_held_out);
  if (held_out == 0) return;
  std::vector<std::string> texts;
  texts.reserve(stories.size());
  for (Story& story : stories) texts.push_back(std::move(story.text));
  const auto groups = split::near_duplicate_groups(texts);
  if (const Overlap found = find_overlap(stories, [&](size_t i) { return std::to_string(groups[i]); });
      found.groups > 0) {
    warnings.push_back(
        {"duplicates",
         base::format("{} of {} validation and test stories have a duplicate or near-duplicate text across the "
                      "given split (such as {} and {})",
                      found.exposed, held_out, found.example->id, found.its_twin->id)});
  }
  if (const Overlap found = find_overlap(stories, [&](size_t i) { return stories[i].event; }); found.groups > 0) {
    warnings.push_back(
        {"events", base::format("{} events lie on two sides of the given split (such as {}), which exposes {} of {} "
                                "validation and test stories; split.kind=event keeps events apart",
                                found.groups, found.example->event, found.exposed, held_out)});
  }
}

/// How many stories are right if each is given the commonest label among the other stories (leave-one-out).
int64_t right_by_others(const Tally& tally) {
  std::array<int64_t, 2> largest{};
  for (const auto& [label, count] : tally)
    largest = {std::max(largest[0], count), std::max(largest[1], std::min(largest[0], count))};
  return largest[0] - 1 > largest[1] ? largest[0] : 0;
}

/// Warns if a story's label can be guessed from the labels of the other stories of its period.
void warn_of_dates(const Stories& stories, std::vector<Warning>& warnings) {
  std::vector<const Story*> dated;
  Tally all;
  for (const Story& story : stories) {
    if (story.label.empty() || story.time == corpus::kNoTime) continue;
    dated.push_back(&story);
    ++all[story.label];
  }
  if (all.size() < 2) return;
  std::ranges::sort(dated, {}, &Story::time);
  const auto count = static_cast<double>(dated.size());
  const auto period_size = static_cast<size_t>(std::max(std::sqrt(count), 4.0));
  int64_t right = 0;
  for (size_t begin = 0, end = 0; begin < dated.size(); begin = end) {
    Tally period;
    while (end < dated.size() && (end - begin < period_size || dated[end]->time == dated[end - 1]->time))
      ++period[dated[end++]->label];
    right += right_by_others(period);
  }
  const double accuracy = static_cast<double>(right) / count;
  const double largest =
      static_cast<double>(std::ranges::max_element(all, {}, &Tally::value_type::second)->second) / count;
  // Warn only if dates remove a quarter of the majority class's errors, and gain two standard errors or more.
  if (accuracy - largest < std::max((1 - largest) / 4, 2 * std::sqrt(largest * (1 - largest) / count))) return;
  warnings.push_back(
      {"dates",
       base::format("dates alone predict the label with accuracy {:.2f}, against {:.2f} for the largest class, so a "
                    "model can score by recognising a period's topics and users",
                    accuracy, largest)});
}

void warn_of_empty_classes(const Stories& stories, std::vector<Warning>& warnings) {
  std::map<std::string, std::set<Part>> parts_of_label;
  std::set<Part> parts;
  for (const Story& story : stories) {
    if (story.label.empty()) continue;
    parts_of_label[story.label].insert(story.split);
    if (story.split != Part::kNone) parts.insert(story.split);
  }
  if (parts_of_label.size() == 1) {
    warnings.push_back(
        {"empty_class", base::format("every labelled story is \"{}\", so any other class is empty; training needs two",
                                     parts_of_label.begin()->first)});
  }
  for (const Part part : parts) {
    const auto lacks = [&](const auto& item) { return !item.second.contains(part); };
    const auto first = std::ranges::find_if(parts_of_label, lacks);
    if (first == parts_of_label.end()) continue;
    const auto others = std::ranges::count_if(parts_of_label, lacks) - 1;
    warnings.push_back({"empty_class", base::format("class \"{}\" is empty in the {} part of the given split{}",
                                                    first->first, corpus::kPartNames[static_cast<size_t>(part)],
                                                    others > 0 ? base::format(", as are {} more", others) : "")});
  }
}

}  // namespace

std::vector<Warning> find_warnings(std::vector<Story> stories) {
  std::vector<Warning> warnings;
  warn_of_leaks(stories, warnings);
  warn_of_dates(stories, warnings);
  warn_of_empty_classes(stories, warnings);
  return warnings;
}

}  // namespace hearsay::eval
