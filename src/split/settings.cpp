#include "split/settings.h"

#include "base/error.h"
#include "base/text.h"
#include "corpus/labels.h"

namespace hearsay::split {

void Settings::declare(base::Schema& schema) {
  schema.add("split.kind", kind, kKindNames,
             "`given` (the data's own), `random`, `event` (no event on two sides), `time` or `time_by_class`");
  schema.add("split.seed", seed, {0, 1e15}, "Seeds the split alone, so runs with several `seed`s share one split");
  schema.add("split.validation", validation, {0, 0.9}, "Share of stories that choose the best epoch");
  schema.add("split.test", test, {0, 0.9},
             "Share of stories in one hold-out; `auto` is 0.15 where there are no folds, and 0 tests nothing");
  const auto parse_folds = [this](const std::string& text) {
    const std::string word = base::lower(text);
    folds = word == "events" ? kFoldPerEvent : base::parse_number<int64_t>(text);
    if (word == "events" || word == "auto" || folds == 0 || (folds >= 2 && folds <= 1000)) return;
    throw InputError("expected 0, a number from 2 to 1000, `events` or `auto`, not \"{}\"", text);
  };
  schema.add_scalar("split.folds",
                    "Number of folds, 0 for none, or `events` for one each; `auto` is 5 by event, without `split.test`",
                    parse_folds, [this] {
                      return !folds ? "auto" : folds == kFoldPerEvent ? "events" : std::to_string(*folds);
                    });
  schema.add("split.fold", fold, {0}, "The fold to test, from 0; without it all run, and are pooled");
  schema.add("split.groups", groups, {"inferred", "duplicates"},
             "For stories with no event: groups `inferred` from text and time, or near-`duplicates` alone");
  schema.add("split.at", at, "A date: stories from then on are tested, whatever `split.kind` says");
  schema.add_file("split.file", file, "An `id,split` table to follow, whatever `split.kind` says");
  schema.add(
      "split.require", require, {corpus::kIngredientNames.begin(), corpus::kIngredientNames.end()},
      "A story that lacks one of these (`shares`, `reposts`, `replies`, `profiles`, `follows`) counts as unlabelled");
  schema.add("split.merge", merge, "Renames labels, so that several become one: `{unverified: rumour}`");
}

Kind Settings::effective_kind() const {
  return !file.empty() ? Kind::kGiven : !at.empty() ? Kind::kTime : folds == kFoldPerEvent ? Kind::kEvent : kind;
}

int64_t Settings::effective_folds() const {
  return folds.value_or(effective_kind() == Kind::kEvent && !test ? kDefaultFolds : 0);
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): a label is looked up for every story, and need not be copied.
const std::string& Settings::merged(const std::string& label) const {
  if (merge.empty()) return label;
  if (const auto exact = merge.find(label); exact != merge.end()) return exact->second;
  const std::string key = corpus::label_key(label);
  for (const auto& [from, to] : merge) {
    if (corpus::label_key(from) == key) return to;
  }
  return label;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

}  // namespace hearsay::split
