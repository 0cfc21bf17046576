#include "split/split.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/progress.h"
#include "split/partition.h"

namespace hearsay::split {
namespace {

using corpus::Story;
using Items = std::vector<Item>;

/// Training, validation and test stories.
using Parts = std::array<Items, 3>;

/// Turns the settings into training, validation and test stories.
class Splitter {
 public:
  Splitter(const corpus::Corpus& corpus, const Settings& settings, const Boundaries& boundaries)
      : corpus_(corpus),
        settings_(settings),
        boundaries_(boundaries),
        kind_(boundaries.listed ? Kind::kGiven
              : boundaries.at   ? Kind::kTime
                                : settings.effective_kind()),
        folds_(settings.folds.value_or(kind_ == Kind::kEvent ? settings.effective_folds() : 0)) {
    check_settings();
    stories_ = read_labelled(corpus, settings);
    grouping_ = std::make_shared<Grouping>(Grouping::of(stories_, settings.groups, folds_ != Settings::kFoldPerEvent));
    std::map<std::string, int32_t> label_ids;
    for (const auto [row, story] : std::views::enumerate(stories_)) {
      if (story.label.empty()) continue;
      require_event_or_time(story);
      const int32_t label = label_ids.emplace(story.label, label_ids.size()).first->second;
      items_.push_back({row, label, kind_ == Kind::kEvent ? grouping_->groups[row] : row, story.time});
    }
    if (items_.empty()) refuse<TooLittleData>("no story has a label, so there is nothing to learn from");
    if (kind_ == Kind::kEvent && settings.test_share() > 0 && boundaries.used.empty()) require_two_groups();
  }

  std::vector<Split> splits() const {
    if (boundaries_.listed) require_listed_stories();
    if (folds_ == 0 && boundaries_.listed_folds.empty()) {
      return {assemble(boundaries_.used.contains(0) ? listed(boundaries_.used.at(0))
                       : kind_ == Kind::kGiven      ? given()
                       : boundaries_.at             ? at_date()
                                                    : hold_out())};
    }
    const Partitions folds = keep_used(make_folds());
    if (settings_.fold >= std::ssize(folds)) {
      throw InputError("split.fold is {}, but the {} folds count from 0", *settings_.fold, folds.size());
    }
    std::vector<Split> splits;
    for (int64_t k = 0; k < std::ssize(folds); ++k) {
      if (settings_.fold.value_or(k) != k) continue;
      Items rest;
      for (int64_t other = 0; other < std::ssize(folds); ++other) {
        if (other != k) rest.append_range(folds[other]);
      }
      const auto used = boundaries_.used.find(k);
      splits.push_back(
          assemble(used != boundaries_.used.end() ? listed(used->second) : with_validation(rest, folds[k], k + 1)));
    }
    return splits;
  }

 private:
  template <class Refusal = InputError>
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Refusal("{}: {}", corpus_.path().string(), cause);
  }

  void check_settings() const {
    if (settings_.validation + settings_.test_share() >= 1)
      throw InputError("split.validation and split.test leave no training");
    if (settings_.fold && folds_ == 0 && boundaries_.listed_folds.empty())
      throw InputError("split.fold needs split.folds");
    if (boundaries_.at && boundaries_.listed) throw InputError("set split.at or split.file, not both");
    if (folds_ != 0 && (kind_ == Kind::kGiven || boundaries_.at)) {
      throw InputError("split.folds needs split.kind=event, random or time, and neither split.at nor split.file");
    }
    if (settings_.test == 0 && (folds_ != 0 || boundaries_.at)) {
      throw InputError("split.test=0 tests nothing, so it goes with neither split.folds nor split.at");
    }
  }

  void require_event_or_time(const Story& story) const {
    if (folds_ == Settings::kFoldPerEvent && story.event.empty())
      refuse(base::format("split.folds=events needs every story's event, and \"{}\" has none", story.id));
    if ((kind_ == Kind::kTime || kind_ == Kind::kTimeByClass) && story.time == corpus::kNoTime)
      refuse(base::format("a split by time needs every story's time, and \"{}\" has none", story.id));
  }

  void require_two_groups() const {
    if (grouping_->names.size() > 1) return;
    const bool are_copies = std::ranges::all_of(items_, [&](const Item& item) {
      return grouping_->texts[item.row] != 0 && grouping_->texts[item.row] == grouping_->texts[items_[0].row];
    });
    refuse<TooLittleData>(base::format(
        "nothing can be held out by event, since all its labelled stories {}. split.kind=random scores a model on "
        "stories like those that it learnt from",
        are_copies                   ? "have the same text"
        : grouping_->with_event == 0 ? "form one inferred group"
                                     : base::format("belong to the event \"{}\"", grouping_->names[0])));
  }

  Partitions partition(const Items& items, const std::vector<double>& shares, uint64_t key, LargeGroups large) const {
    if (kind_ == Kind::kTime) return partition_by_time(items, shares);
    if (kind_ == Kind::kTimeByClass) return partition_each_class_by_time(items, shares);
    return partition_groups(items, shares, base::Random(settings_.seed, base::Purpose::kSplit).keyed(key), large);
  }

  /// Takes `share` of `rest` for validation. Large events stay in training, where they are worth most.
  Parts with_validation(const Items& rest, Items test, uint64_t key, std::optional<double> share = {}) const {
    const double validation = share.value_or(settings_.validation);
    Partitions parts = partition(rest, {1 - validation, validation}, key, LargeGroups::kBalanced);
    const auto has_two_classes = [](const Items& items) {
      return std::ranges::any_of(items, [&](const Item& item) { return item.label != items[0].label; });
    };
    if (!has_two_classes(parts[0])) parts = {rest, {}};
    return {std::move(parts[0]), std::move(parts[1]), std::move(test)};
  }

  Parts hold_out() const {
    const double test = settings_.test_share();
    if (kind_ == Kind::kEvent) {
      const Partitions parts = partition(items_, {1 - test, test}, 0, LargeGroups::kRandom);
      return with_validation(parts[0], parts[1], 1, settings_.validation / (1 - test));
    }
    const Partitions parts =
        partition(items_, {1 - settings_.validation - test, settings_.validation, test}, 0, LargeGroups::kBalanced);
    return {parts[0], parts[1], parts[2]};
  }

  Partitions into_folds(const Items& items, int64_t count) const {
    return partition(items, std::vector(count, 1.0 / static_cast<double>(count)), 0, LargeGroups::kRandom);
  }

  Partitions make_folds() const {
    const int64_t groups = std::ssize(grouping_->names);
    Partitions folds;
    if (!boundaries_.listed_folds.empty()) {
      std::map<int64_t, Items> by_number;
      for (const Item& item : items_) {
        const auto found = boundaries_.listed_folds.find(stories_[item.row].id);
        if (found != boundaries_.listed_folds.end()) by_number[found->second].push_back(item);
      }
      folds.append_range(by_number | std::views::values);
      if (folds.size() < 2) throw InputError("{}: its labelled stories are all in one fold", settings_.file);
    } else if (folds_ == Settings::kFoldPerEvent || (!settings_.folds && groups <= folds_)) {
      folds.resize(groups);
      for (const Item& item : items_) folds[item.group].push_back(item);
    } else {
      folds = into_folds(items_, folds_);
    }
    if (std::ranges::any_of(folds, &Items::empty) && boundaries_.used.empty()) {
      refuse(kind_ == Kind::kEvent
                 ? base::format("has too few {} for that many folds; split.folds={} gives one to each",
                                grouping_->noun(), groups)
                 : "has too few labelled stories for that many folds");
    }
    return folds;
  }

  /// Keeps the folds that a run has used. If they differ from `folds`, the remaining stories are divided again.
  Partitions keep_used(Partitions folds) const {
    const auto rows_of = [](const Items& items) {
      return items | std::views::transform(&Item::row) | std::ranges::to<std::set>();
    };
    std::set<Row> tested;
    bool are_same = true;
    for (const auto& [k, listing] : boundaries_.used) {
      folds.resize(std::max<size_t>(folds.size(), k + 1));
      const std::set<Row> rows = rows_of(listed(listing)[2]);
      are_same = are_same && rows == rows_of(folds[k]);
      tested.insert_range(rows);
    }
    if (are_same) return folds;
    Items rest = items_;
    std::erase_if(rest, [&](const Item& item) { return tested.contains(item.row); });
    Partitions others = into_folds(rest, std::max<int64_t>(1, std::ssize(folds) - std::ssize(boundaries_.used)));
    for (size_t next = 0; const auto [k, fold] : std::views::enumerate(folds))
      fold = boundaries_.used.contains(k) ? listed(boundaries_.used.at(k))[2] : std::move(others[next++]);
    return folds;
  }

  Parts at_date() const {
    Items before;
    Items after;
    for (const Item& item : items_) (item.time < *boundaries_.at ? before : after).push_back(item);
    if (before.empty() || after.empty()) {
      refuse(base::format("every labelled story is {} split.at", before.empty() ? "after" : "before"));
    }
    return with_validation(before, after, 0);
  }

  void require_listed_stories() const {
    auto unknown = *boundaries_.listed;
    for (const Story& story : stories_) unknown.erase(story.id);
    if (unknown.empty()) return;
    throw InputError("{}: story \"{}\" is not in {}", settings_.file, unknown.begin()->first, corpus_.path().string());
  }

  template <class PartOf>
  Parts assign_by(PartOf part_of) const {
    Parts parts;
    for (const Item& item : items_) {
      if (const Part part = part_of(stories_[item.row]); part != Part::kNone)
        parts[std::to_underlying(part) - 1].push_back(item);
    }
    return parts;
  }

  static Part part_in(const Listing& listing, const Story& story) {
    const auto found = listing.find(story.id);
    return found == listing.end() ? Part::kNone : found->second;
  }

  Parts listed(const Listing& listing) const { return assign_by(std::bind_front(part_in, std::cref(listing))); }

  Parts given() const {
    const Parts parts = assign_by([&](const Story& story) {
      const Part part = boundaries_.listed ? part_in(*boundaries_.listed, story) : story.split;
      const bool retrained = (part == Part::kTest && settings_.test == 0) ||  //
                             (part == Part::kValidation && settings_.validation == 0);
      return retrained ? Part::kTrain : part;
    });
    if (parts[0].empty())
      refuse<TooLittleData>("the given split has no training stories; choose split.kind=event, random or time");
    if (const size_t left_out = items_.size() - parts[0].size() - parts[1].size() - parts[2].size(); left_out > 0)
      base::note("split: {} labelled stories are in no part, and count as unlabelled", left_out);
    return parts[1].empty() ? with_validation(parts[0], parts[2], 0) : parts;
  }

  [[noreturn]] void refuse_one_class(const std::string& label) const {
    const auto other =
        std::ranges::find_if(items_, [&](const Item& item) { return stories_[item.row].label != label; });
    const std::string cause = base::format("every training story has the label \"{}\"; two are needed", label);
    if (other == items_.end() || kind_ == Kind::kGiven || kind_ == Kind::kRandom) refuse<TooLittleData>(cause);
    refuse<TooLittleData>(base::format(
        "{}. All the stories labelled \"{}\" are held out together, as they {}. split.kind=random keeps some of each "
        "class for training",
        cause, stories_[other->row].label,
        kind_ == Kind::kEvent ? "belong to too few " + grouping_->noun() : "come from one period"));
  }

  Split assemble(const Parts& parts) const {
    if (parts[0].empty() || (parts[2].empty() && settings_.test_share() > 0 && kind_ != Kind::kGiven)) {
      refuse<TooLittleData>(kind_ == Kind::kTime ? "has too few different times to split by; try split.kind=random"
                                                 : "has too few labelled stories to split");
    }
    Split split{.parts = std::vector(stories_.size(), Part::kNone),
                .labels = std::vector(stories_.size(), kNoLabel),
                .grouping = grouping_};
    for (const Story& story : stories_) split.ids.push_back(story.id);
    if (kind_ == Kind::kEvent) split.groups = grouping_->groups;
    std::set<std::string> seen;
    std::set<std::string> unseen;
    for (size_t p = 0; p < parts.size(); ++p) {
      for (const Item& item : parts[p]) {
        const Story& story = stories_[item.row];
        split.parts[item.row] = static_cast<Part>(p + 1);
        split.sets_aside_given |=
            story.split != Part::kNone &&
            (kind_ != Kind::kGiven || (boundaries_.listed && story.split != split.parts[item.row]));
        if (!seen.contains(story.label)) (p < 2 ? seen : unseen).insert(story.label);
      }
    }
    if (seen.size() < 2) refuse_one_class(*seen.begin());
    split.learnable = std::ssize(seen);
    split.classes.assign_range(seen);
    split.classes.append_range(unseen);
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
  int64_t folds_;
  std::vector<Story> stories_;
  std::shared_ptr<const Grouping> grouping_;
  Items items_;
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

Split Split::all_for_training() const {
  Split all = *this;
  std::ranges::sort(all.classes);
  all.learnable = std::ssize(classes);
  for (const auto [part, label] : std::views::zip(all.parts, all.labels)) {
    if (part == Part::kNone) continue;
    part = Part::kTrain;
    label = std::ranges::lower_bound(all.classes, classes[label]) - all.classes.begin();
  }
  return all;
}

std::vector<Split> make(const corpus::Corpus& corpus, const Settings& settings, const Boundaries& boundaries) {
  return Splitter(corpus, settings, boundaries).splits();
}

}  // namespace hearsay::split
