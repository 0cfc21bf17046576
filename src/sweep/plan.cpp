#include "sweep/plan.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "base/error.h"
#include "base/format.h"
#include "base/text.h"

namespace hearsay::sweep {
namespace {

/// The document's `model.kind` alone, which says what its other keys may be.
base::Document kind_of(const base::Document& document) {
  const auto [begin, end] = document.equal_range(models::kKindKey);
  return {begin, end};
}

std::vector<std::string> kind_name(const base::Document& document) {
  return document.contains(models::kKindKey) ? document.at(models::kKindKey).items : std::vector<std::string>();
}

std::filesystem::file_time_type time_written(const std::string& path) {
  std::error_code absent;
  return std::filesystem::last_write_time(path, absent);
}

}  // namespace

Plan::Plan(Grid grid, const dist::Group& world) : grid_(std::move(grid)) {
  learn_kind(grid_.fixed);
  for (const Axis& axis : grid_.parts | std::views::join) {
    for (const auto& choice : axis.choices) learn_kind(choice->settings);
  }
  std::vector<Trial> all;
  for (const Point& point : grid_.points()) all.push_back(make_trial(point, world));
  if (std::ranges::none_of(all, &std::string::empty, &Trial::refusal)) throw InputError("{}", all[0].refusal);
  draw_outline(all);
  std::unordered_set<std::string> names;
  for (Trial& trial : all) {
    if (names.insert(trial.name).second) trials_.push_back(std::move(trial));
  }
  repeats_ = std::ssize(all) - std::ssize(trials_);
}

void Plan::learn_kind(const base::Document& document) {
  const auto [keys, is_new] = keys_of_kind_.try_emplace(kind_name(document));
  if (!is_new) return;
  try {
    for (const auto& entry : run::Settings::from(kind_of(document)).resolved()) keys->second.insert(entry.first);
  } catch (const InputError&) {
    // Its trials will be refused, with this reason.
    return;
  }
  keys_.insert(keys->second.begin(), keys->second.end());
}

// In a grid of several models, each takes the keys that it has.
base::Document Plan::document_of(const Point& point) const {
  base::Document document = grid_.document(point);
  const auto kind = kind_name(document);
  std::erase_if(document, [&](const auto& entry) { return is_of_another_kind(entry.first, kind); });
  return document;
}

bool Plan::is_of_another_kind(const std::string& key, const std::vector<std::string>& kind) const {
  const auto& own = keys_of_kind_.at(kind);
  return !own.empty() && keys_.contains(key) && !own.contains(key);
}

Trial Plan::make_trial(const Point& point, const dist::Group& world) {
  const base::Document document = document_of(point);
  Trial trial{.point = point};
  std::erase_if(trial.point, [&](const auto& choice) { return is_of_another_kind(choice->key, kind_name(document)); });
  // A bad value fails only its own trials, but an unknown key is a mistake in the grid, so it is refused at once.
  for (const auto& entry : document) {
    if (keys_.contains(entry.first) || keys_of_kind_.at(kind_name(document)).empty()) continue;
    base::Document alone = kind_of(document);
    alone.insert(entry);
    run::Settings::from(alone);
  }
  try {
    const run::Settings settings = run::Settings::from(document);
    if (settings.corpus.empty()) throw InputError("{}: names no corpus; add corpus=FILE.h5", grid_.name);
    run::Inputs inputs = run::input_files(settings);
    for (auto& [key, path] : inputs) {
      if (!files_.contains(path)) {
        File file{.written = time_written(path)};
        world.together([&] { file.checksum = world.from_first([&] { return base::checksum(path); }); });
        files_[path] = file;
      }
      path = files_[path].checksum;
    }
    run::Fingerprints fingerprints(settings, inputs);
    trial.name = fingerprints.run;
    trial.stages = std::move(fingerprints.stages);
    most_epochs_ = std::max(most_epochs_, settings.train.epochs);
  } catch (const Error& error) {
    trial.refusal = error.what();
    trial.name = base::format("{:016x}", base::hash(describe(point) + trial.refusal));
  }
  return trial;
}

void Plan::draw_outline(const std::vector<Trial>& all) {
  const Settings& settings = grid_.settings;
  outline_ = {.grid = grid_.name, .metric = settings.metric};
  std::set<std::string> bases;
  std::vector<std::string> keys;
  for (const Axis& axis : grid_.parts | std::views::join) {
    if (std::ranges::count(keys, axis.key) == 0) keys.push_back(axis.key);
    for (const auto& choice : axis.choices) {
      if (axis.key == kBase) bases.insert(choice->label);
    }
  }
  for (const auto& [setting, named] : {std::pair("per", &settings.per), {"over", &settings.over}}) {
    for (const std::string& key : *named) {
      if (key == kBase || keys_.contains(key)) continue;
      throw InputError("sweep.{}: unknown key \"{}\"{}", setting, key, base::suggestion(key, keys));
    }
  }
  if (bases.size() == 1) std::erase(keys, kBase);
  for (const std::string& key : keys) (settings.averages(key) ? outline_.averaged : outline_.keys).push_back(key);

  std::map<std::vector<std::string>, size_t> places;
  std::set<std::pair<size_t, std::string>> members;
  for (const Trial& trial : all) {
    Candidate candidate;
    for (const std::string& key : outline_.keys) {
      const auto choice = std::ranges::find(trial.point, key, &Choice::key);
      candidate.values.push_back(choice != trial.point.end() ? (*choice)->label : "");
      if (!settings.separates(key) || choice == trial.point.end()) continue;
      candidate.contest += base::format("{}{}={}", candidate.contest.empty() ? "" : " ", key, (*choice)->label);
    }
    const auto [place, is_new] = places.try_emplace(candidate.values, places.size());
    if (is_new) outline_.candidates.push_back(std::move(candidate));
    if (members.emplace(place->second, trial.name).second)
      outline_.candidates[place->second].trials.push_back(trial.name);
  }
}

std::vector<int64_t> Plan::rungs() const {
  const Settings& settings = grid_.settings;
  std::vector<int64_t> rungs;
  for (int64_t epochs = settings.min_epochs.value_or((most_epochs_ + 9) / 10);
       settings.halving && epochs < most_epochs_; epochs *= *settings.halving) {
    rungs.push_back(epochs);
  }
  return rungs;
}

std::vector<base::Path> Plan::input_files() const {
  return files_ | std::views::keys | std::ranges::to<std::vector<base::Path>>();
}

run::Settings Plan::settings_of(const Trial& trial) const {
  run::Settings settings = run::Settings::from(document_of(trial.point));
  const auto keeps = [&](Keep files) { return grid_.settings.keeps(files); };
  settings.outputs = {.model = keeps(Keep::kModel),
                      .final_fit = keeps(Keep::kModel) || keeps(Keep::kEmbeddings),
                      .embeddings = keeps(Keep::kEmbeddings),
                      .split = keeps(Keep::kSplit),
                      .report = keeps(Keep::kReport),
                      .tensorboard = keeps(Keep::kTensorboard)};
  return settings;
}

run::Inputs Plan::inputs_of(const run::Settings& settings) const {
  run::Inputs inputs = run::input_files(settings);
  for (auto& [key, path] : inputs) {
    const File& file = files_.at(path);
    if (time_written(path) != file.written) {
      throw InputError("{}: has changed during the sweep. The same command goes on with the file as it is now", path);
    }
    path = file.checksum;
  }
  inputs["command"] = "train";
  return inputs;
}

}  // namespace hearsay::sweep
