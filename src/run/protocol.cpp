#include "run/protocol.h"

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "base/format.h"

namespace hearsay::run {
namespace {

using corpus::Part;
using split::Kind;

/// Of all the splits' test stories, the share whose key a training story of the same split has. `none` is no key.
template <class Key>
double share_in_training(std::span<const split::Split> splits, const std::vector<Key>& keys, Key none) {
  double shared = 0;
  double tested = 0;
  for (const split::Split& split : splits) {
    std::unordered_set<Key> training;
    for (const corpus::Row row : split.rows(Part::kTrain)) training.insert(keys[row]);
    training.erase(none);
    for (const corpus::Row row : split.rows(Part::kTest)) {
      shared += training.contains(keys[row]) ? 1 : 0;
      ++tested;
    }
  }
  return shared / tested;
}

std::string method_of(const split::Settings& split, const split::Grouping& grouping) {
  if (!split.file.empty()) return "from " + base::Path(split.file).filename().string();
  if (!split.at.empty()) return "at " + split.at;
  switch (split.effective_kind()) {
    case Kind::kGiven:
      return "as the corpus gives it";
    case Kind::kRandom:
      return "drawn at random";
    case Kind::kTime:
      return "by time";
    case Kind::kTimeByClass:
      return "by time within each class";
    case Kind::kEvent:
      return base::format("keeping {} {} apart", grouping.names.size(), grouping.noun());
  }
  std::unreachable();
}

}  // namespace

nlohmann::ordered_json describe_protocol(const Settings& settings, std::span<const split::Split> splits) {
  const split::Grouping& grouping = *splits[0].grouping;
  const std::string shape = splits.size() > 1                     ? base::format("{} pooled folds", splits.size())
                            : settings.split.fold                 ? base::format("fold {}", *settings.split.fold)
                            : splits[0].rows(Part::kTest).empty() ? "no test stories"
                                                                  : "one hold-out";
  nlohmann::ordered_json inferred_from;
  if (grouping.without_event > 0) inferred_from = grouping.inferred_with_time > 0 ? "text and time" : "text";
  return {{"description", base::format("{}, {}", shape, method_of(settings.split, grouping))},
          {"kind", split::kKindNames[std::to_underlying(settings.split.effective_kind())]},
          {"folds", splits.size() > 1 ? splits.size() : 0},
          {"groups", grouping.noun()},
          {"stories_without_event", grouping.without_event},
          {"events_inferred_from", inferred_from},
          {"test_event_in_training", share_in_training<int64_t>(splits, grouping.events, -1)},
          {"test_text_in_training", share_in_training<uint64_t>(splits, grouping.texts, 0)},
          {"graph_saw_test_stories",
           settings.model.recipe->uses_graph() && settings.model.graph.scope == graph::Scope::kAll},
          {"given_split_set_aside", splits[0].sets_aside_given}};
}

}  // namespace hearsay::run
