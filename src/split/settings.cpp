#include "base/error.h"
#include "base/text.h"
#include "split/split.h"

namespace hearsay::split {

void Settings::declare(base::Schema& schema) {
  schema.add("split.kind", kind, {"given", "random", "event", "time"},
             "`given` (the data's own), `random`, `event` (no event on two sides) or `time` (within each class)");
  schema.add("split.seed", seed, {0, 1e15}, "Seeds the split alone, so runs with several `seed`s share one split");
  schema.add("split.validation", validation, {0, 0.9}, "Share of stories that choose the best epoch");
  schema.add("split.test", test, {0, 0.9}, "Share of stories that are tested; 0 trains on them too, for a final fit");
  const auto parse_folds = [this](const std::string& text) {
    const auto count = base::parse_number<int64_t>(text);
    if (base::lower(text) != "events" && (!count || *count < 0 || *count == 1 || *count > 1000)) {
      throw InputError("expected 0, a number from 2 to 1000, or `events`, not \"{}\"", text);
    }
    folds = count.value_or(kFoldPerEvent);
  };
  schema.add_scalar("split.folds", "Number of folds, or `events` to leave one event out; 0 for none", parse_folds,
                    [this] { return folds == kFoldPerEvent ? "events" : std::to_string(folds); });
  schema.add("split.fold", fold, {0}, "The fold to test, from 0; without it all run, and are pooled");
  schema.add("split.at", at, "A date: stories from then on are tested, whatever `split.kind` says");
  schema.add_path("split.file", file, "An `id,split` table to follow, whatever `split.kind` says");
  schema.add(
      "split.require", require, {corpus::kIngredientNames.begin(), corpus::kIngredientNames.end()},
      "A story that lacks one of these (`shares`, `reposts`, `replies`, `profiles`, `follows`) counts as unlabelled");
  schema.add("split.merge", merge, "Renames labels, so that several become one: `{unverified: rumour}`");
}

}  // namespace hearsay::split
