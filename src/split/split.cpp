#include "split/split.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/format.h"
#include "base/progress.h"
#include "base/text.h"
#include "split/deal.h"
#include "split/duplicates.h"

namespace hearsay::split {
namespace {

using corpus::Detail;
using corpus::Story;

/// Turns the settings into hands of training, validation and test stories.
class Splitter {
 public:
  Splitter(const corpus::Corpus& corpus, const Settings& settings, const Boundaries& boundaries)
      : corpus_(corpus),
        settings_(settings),
        boundaries_(boundaries),
        kind_(boundaries.listed                           ? Kind::kGiven
              : boundaries.at                             ? Kind::kTime
              : settings.folds == Settings::kFoldPerEvent ? Kind::kEvent
                                                          : settings.kind),
        stories_(corpus.stories(0, corpus.counts().stories, Detail::kStructure)) {
    check_settings();
    merge_labels();
    if (!settings.require.empty()) drop_incomplete();
    std::map<std::string, int32_t> label_ids;
    for (Row row = 0; row < std::ssize(stories_); ++row) {
      if (stories_[row].label.empty()) continue;
      const int32_t label = label_ids.emplace(stories_[row].label, label_ids.size()).first->second;
      items_.push_back({row, label, row, stories_[row].time});
    }
    if (items_.empty()) refuse<TooLittleData>("no story has a label, so there is nothing to learn from");
    if (kind_ == Kind::kEvent) group_by_event();
    if (kind_ == Kind::kTime) require_times();
  }

  std::vector<Split> splits() const {
    if (kind_ == Kind::kGiven) return {assemble(given())};
    if (boundaries_.at) return {assemble(at_date())};
    if (settings_.folds == 0) {
      return {
          assemble(deal(items_, {1 - settings_.validation - settings_.test, settings_.validation, settings_.test}))};
    }
    const Hands folds = make_folds();
    if (settings_.fold >= std::ssize(folds)) {
      throw InputError("split.fold is {}, but the {} folds count from 0", *settings_.fold, folds.size());
    }
    std::vector<Split> splits;
    for (int64_t k = 0; k < std::ssize(folds); ++k) {
      if (settings_.fold.value_or(k) != k) continue;
      std::vector<Item> rest;
      for (int64_t other = 0; other < std::ssize(folds); ++other) {
        if (other != k) rest.insert(rest.end(), folds[other].begin(), folds[other].end());
      }
      splits.push_back(assemble(around(rest, folds[k], k + 1)));
    }
    return splits;
  }

 private:
  template <class Refusal = InputError>
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Refusal("{}: {}", corpus_.path().string(), cause);
  }

  void check_settings() const {
    if (settings_.validation + settings_.test >= 1)
      throw InputError("split.validation and split.test leave no training");
    if (settings_.fold && settings_.folds == 0) throw InputError("split.fold needs split.folds");
    if (boundaries_.at && boundaries_.listed) throw InputError("set split.at or split.file, not both");
    if (settings_.folds != 0 && (kind_ == Kind::kGiven || boundaries_.at)) {
      throw InputError("split.folds needs split.kind=event, random or time, and neither split.at nor split.file");
    }
    if (settings_.test == 0 && (settings_.folds != 0 || boundaries_.at)) {
      throw InputError("split.test=0 tests nothing, so it goes with neither split.folds nor split.at");
    }
  }

  void merge_labels() {
    std::set<std::string> labels;
    for (Story& story : stories_) {
      if (story.label.empty()) continue;
      labels.insert(story.label);
      if (const auto found = settings_.merge.find(story.label); found != settings_.merge.end()) {
        story.label = found->second;
      }
    }
    for (const auto& [from, to] : settings_.merge) {
      if (labels.contains(from)) continue;
      refuse(base::format("split.merge names \"{}\", but the labels are {}", from, base::join(labels, ", ")));
    }
  }

  /// It looks past the cutoff, so that every deadline has the same stories.
  void drop_incomplete() {
    const corpus::People people(corpus_);
    int64_t dropped = 0;
    corpus_.until({}).scan(0, corpus_.counts().stories, Detail::kStructure, [&](Row row, const auto& threads) {
      for (const corpus::Thread& thread : threads) {
        std::string& label = stories_[row++].label;
        const auto has = [&](corpus::Ingredient ingredient) { return people.has(thread, ingredient); };
        if (label.empty() || std::ranges::all_of(settings_.require, has)) continue;
        label.clear();
        ++dropped;
      }
    });
    base::note("split: {} labelled stories lack what split.require names, and count as unlabelled", dropped);
    if (dropped > 0 && std::ranges::all_of(stories_, &std::string::empty, &Story::label))
      refuse("no labelled story has all that split.require names");
  }

  void group_by_event() {
    std::map<std::string, int64_t> events;
    for (const Item& item : items_) {
      if (!stories_[item.row].event.empty()) events.emplace(stories_[item.row].event, 0);
    }
    int64_t count = 0;
    for (auto& [name, number] : events) number = count++;
    bool complete = true;
    for (Item& item : items_) {
      const Story& story = stories_[item.row];
      if (story.event.empty() && settings_.folds == Settings::kFoldPerEvent) {
        refuse(base::format("split.folds=events needs every story's event, and \"{}\" has none", story.id));
      }
      complete = complete && !story.event.empty();
      item.group = story.event.empty() ? -1 : events.at(story.event);
    }
    if (!complete) group_by_text(count);
  }

  /// A story with no event joins its near-duplicates, and their event if they have one.
  void group_by_text(int64_t next_group) {
    auto stories = corpus_.stories(0, corpus_.counts().stories, Detail::kAll);
    std::vector<std::string> texts;
    texts.reserve(items_.size());
    for (const Item& item : items_) texts.push_back(std::move(stories[item.row].text));
    const auto cluster = near_duplicate_groups(texts);
    std::vector<int64_t> group_of(items_.size(), -1);
    for (size_t i = 0; i < items_.size(); ++i) group_of[cluster[i]] = std::max(group_of[cluster[i]], items_[i].group);
    for (size_t i = 0; i < items_.size(); ++i) {
      if (group_of[cluster[i]] < 0) group_of[cluster[i]] = next_group++;
      if (items_[i].group < 0) items_[i].group = group_of[cluster[i]];
    }
    base::note("split: stories without an event are grouped by their text; there are {} groups", next_group);
  }

  void require_times() {
    if (std::ranges::find(items_, corpus::kNoTime, &Item::time) == items_.end()) return;
    std::vector<corpus::Time> origins;
    corpus_.scan(0, corpus_.counts().stories, Detail::kStructure, [&](Row, const std::vector<corpus::Thread>& threads) {
      for (const corpus::Thread& thread : threads) origins.push_back(thread.origin());
    });
    for (Item& item : items_) {
      item.time = origins[item.row];
      if (item.time != corpus::kNoTime) continue;
      refuse(base::format("a split by time needs every story's time, and \"{}\" has none", stories_[item.row].id));
    }
  }

  Hands deal(const std::vector<Item>& items, const std::vector<double>& shares, uint64_t key = 0) const {
    if (kind_ == Kind::kTime) return deal_by_time(items, shares);
    return deal_groups(items, shares, base::Random(settings_.seed, base::Purpose::kSplit).keyed(key));
  }

  /// Takes validation stories from `rest`.
  Hands around(const std::vector<Item>& rest, std::vector<Item> test, uint64_t key = 0) const {
    Hands hands = deal(rest, {1 - settings_.validation, settings_.validation}, key);
    if (hands[0].empty()) std::swap(hands[0], hands[1]);
    hands.push_back(std::move(test));
    return hands;
  }

  Hands make_folds() const {
    Hands folds;
    if (settings_.folds == Settings::kFoldPerEvent) {
      folds.resize(std::ranges::max(items_, {}, &Item::group).group + 1);
      for (const Item& item : items_) folds[item.group].push_back(item);
    } else {
      folds = deal(items_, std::vector(settings_.folds, 1.0 / static_cast<double>(settings_.folds)));
    }
    if (folds.size() < 2 || std::ranges::any_of(folds, &std::vector<Item>::empty)) {
      refuse(base::format("has too few {} for that many folds", kind_ == Kind::kEvent ? "events" : "labelled stories"));
    }
    return folds;
  }

  Hands at_date() const {
    std::vector<Item> before;
    std::vector<Item> after;
    for (const Item& item : items_) (item.time < *boundaries_.at ? before : after).push_back(item);
    if (before.empty() || after.empty()) {
      refuse(base::format("every labelled story is {} split.at", before.empty() ? "after" : "before"));
    }
    return around(before, after);
  }

  Part given_part(const Story& story) const {
    if (!boundaries_.listed) return story.split;
    const auto found = boundaries_.listed->find(story.id);
    return found == boundaries_.listed->end() ? Part::kNone : found->second;
  }

  void require_listed_stories() const {
    auto strangers = *boundaries_.listed;
    for (const Story& story : stories_) strangers.erase(story.id);
    if (strangers.empty()) return;
    throw InputError("{}: story \"{}\" is not in {}", settings_.file, strangers.begin()->first,
                     corpus_.path().string());
  }

  Hands given() const {
    if (boundaries_.listed) require_listed_stories();
    Hands hands(3);
    int64_t left_out = 0;
    for (const Item& item : items_) {
      const Part part = given_part(stories_[item.row]);
      const bool retrained = (part == Part::kTest && settings_.test == 0) ||  //
                             (part == Part::kValidation && settings_.validation == 0);
      if (part == Part::kNone) {
        ++left_out;
      } else {
        hands[retrained ? 0 : static_cast<int>(part) - 1].push_back(item);
      }
    }
    if (hands[0].empty())
      refuse<TooLittleData>("the given split has no training stories; choose split.kind=event, random or time");
    if (left_out > 0) base::note("split: {} labelled stories are in no part, and count as unlabelled", left_out);
    return hands[1].empty() ? around(hands[0], hands[2]) : hands;
  }

  Split assemble(const Hands& hands) const {
    if (hands[0].empty() || (hands[2].empty() && settings_.test > 0 && kind_ != Kind::kGiven)) {
      refuse<TooLittleData>(kind_ == Kind::kEvent
                                ? "has too few events to keep them apart; try split.folds=events, or split.kind=random"
                                : "has too few labelled stories to split");
    }
    Split split{.parts = std::vector(stories_.size(), Part::kNone), .labels = std::vector(stories_.size(), kNoLabel)};
    for (const Story& story : stories_) split.ids.push_back(story.id);
    if (kind_ == Kind::kEvent) split.groups.assign(stories_.size(), -1);
    std::set<std::string> seen;
    std::set<std::string> unseen;
    for (size_t h = 0; h < hands.size(); ++h) {
      for (const Item& item : hands[h]) {
        split.parts[item.row] = static_cast<Part>(h + 1);
        if (kind_ == Kind::kEvent) split.groups[item.row] = item.group;
        const std::string& label = stories_[item.row].label;
        if (!seen.contains(label)) (h < 2 ? seen : unseen).insert(label);
      }
    }
    if (seen.size() < 2)
      refuse<TooLittleData>(base::format("every training story has the label \"{}\"; two are needed", *seen.begin()));
    split.learnable = std::ssize(seen);
    split.classes.assign(seen.begin(), seen.end());
    split.classes.insert(split.classes.end(), unseen.begin(), unseen.end());
    for (const Item& item : items_) {
      if (split.parts[item.row] == Part::kNone) continue;
      split.labels[item.row] = std::ranges::find(split.classes, stories_[item.row].label) - split.classes.begin();
    }
    return split;
  }

  const corpus::Corpus& corpus_;
  const Settings& settings_;
  const Boundaries& boundaries_;
  Kind kind_;
  std::vector<Story> stories_;
  std::vector<Item> items_;
};

}  // namespace

std::vector<Row> Split::rows(Part part) const {
  std::vector<Row> found;
  for (Row row = 0; row < std::ssize(parts); ++row) {
    if (parts[row] == part) found.push_back(row);
  }
  return found;
}

Split Split::blinded() const {
  Split blind = *this;
  blind.classes.resize(learnable);
  for (const Row row : rows(Part::kTest)) blind.labels[row] = kNoLabel;
  return blind;
}

std::vector<Split> make(const corpus::Corpus& corpus, const Settings& settings, const Boundaries& boundaries) {
  return Splitter(corpus, settings, boundaries).splits();
}

}  // namespace hearsay::split
