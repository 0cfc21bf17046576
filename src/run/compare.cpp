#include "run/compare.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "run/folder/finished.h"
#include "run/folder/folder.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using eval::Predictions;

/// A model to compare, with the runs that have been read for it.
struct Entry {
  eval::ComparedModel model;
  std::vector<FinishedRun> runs;
};

/// The settings that tell one model from another: all but the seeds, the fold and the hardware.
std::map<std::string, std::string> identity_of(const FinishedRun& run) {
  std::map<std::string, std::string> keys{{"corpus checksum", run.result.corpus_checksum}};
  for (const auto& [key, setting] : run.settings.described()) {
    const bool is_repeat = key == "seed" || key == "split.seed" || key == "split.fold";
    // The corpus counts by its checksum, and a split's file only says which repeat this is.
    const bool counts = setting.is_file ? key != "corpus" && key != "split.file" : !setting.is_incidental;
    if (counts && !is_repeat) keys[key] = base::join(setting.entry.items, ", ");
  }
  return keys;
}

/// Runs that share this value are folds of one cross-validation.
auto repeat_of(const FinishedRun& run) {
  return std::tuple(run.settings.seed, run.settings.split.seed, run.settings.split.file);
}

/// Whether the run adds a new seed or fold. A second copy of a run, such as one from another version, says nothing
/// about the spread over seeds, so it gets an entry of its own.
bool belongs(const FinishedRun& run, const Entry& entry) {
  const auto fold = run.settings.split.fold;
  return std::ranges::none_of(entry.runs, [&](const FinishedRun& other) {
    return repeat_of(other) == repeat_of(run) &&
           (!fold || !other.settings.split.fold || fold == other.settings.split.fold);
  });
}

std::vector<Entry> gather(const std::vector<Source>& sources) {
  std::vector<Entry> entries;
  for (const auto& [name, path] : sources) {
    std::optional<FinishedRun> run;
    if (fs::is_directory(path)) run = FinishedRun::read(path);
    const auto settings = run ? identity_of(*run) : std::map<std::string, std::string>();
    auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.model.name == name && entry.model.settings == settings &&
             (run ? belongs(*run, entry) : !name.empty());
    });
    if (found == entries.end()) found = entries.insert(found, Entry{{.name = name, .settings = settings}});
    found->model.paths.push_back(path);
    if (run) found->runs.push_back(std::move(*run));
  }
  return entries;
}

/// A name from the paths' common prefix: runs/glan-seed1 and runs/glan-seed2 are "glan".
std::string shared_name(const std::vector<std::string>& paths) {
  const auto plain = [](const std::string& text) {
    const base::Path path = (fs::absolute(text) / "").lexically_normal().parent_path();
    return fs::is_directory(path)         ? path
           : path.stem() == "predictions" ? path.parent_path()
                                          : path.parent_path() / path.stem();
  };
  const std::string first = plain(paths[0]);
  size_t length = first.size();
  for (const std::string& path : paths) {
    const std::string other = plain(path);
    length = std::min<size_t>(length, std::ranges::mismatch(first, other).in1 - first.begin());
  }
  std::string shared = first.substr(0, length);
  if (length < first.size()) {
    // Drop the whole number or word in which the paths first differ.
    const bool in_number = std::isdigit(static_cast<unsigned char>(first[length])) != 0;
    shared.resize((in_number ? shared.find_last_not_of("0123456789-_= ") : shared.find_last_of("/-_.= ")) + 1);
    if (shared.ends_with("seed") || shared.ends_with("fold")) shared.resize(shared.size() - 4);
  }
  shared.resize(shared.find_last_not_of("/-_.= ") + 1);
  return base::Path(shared).filename();
}

void name_all(std::vector<Entry>& entries) {
  std::multiset<std::string> names;
  for (auto& [model, runs] : entries) {
    if (model.name.empty()) model.name = shared_name(model.paths);
    names.insert(model.name);
  }
  for (auto& [model, runs] : entries) {
    if (names.count(model.name) > 1 || model.name.empty()) {
      model.name = model.paths[0] + (model.paths.size() > 1 ? " and others" : "");
    }
  }
}

/// Says how two test sets differ, or is empty if they have the same stories and labels. Both are sorted by id.
std::string difference(const Predictions& a, const Predictions& b) {
  std::vector<std::string> odd;
  std::ranges::set_symmetric_difference(a.ids, b.ids, std::back_inserter(odd));
  if (!odd.empty()) return base::format("{} stories, such as \"{}\", are tested by only one", odd.size(), odd[0]);
  for (size_t row = 0; row < a.ids.size(); ++row) {
    if (a.classes[a.labels[row]] != b.classes[b.labels[row]])
      return base::format("story \"{}\" has another label in each", a.ids[row]);
  }
  return "";
}

void add_predictions(Entry& entry, std::vector<Predictions>& test_sets) {
  std::map<decltype(repeat_of(entry.runs[0])), std::vector<Predictions>> repeats;
  for (const FinishedRun& run : entry.runs) {
    const Predictions& test = repeats[repeat_of(run)].emplace_back(run.predictions.only(corpus::Part::kTest));
    if (test.ids.empty()) throw InputError("{}: tested no story, so it cannot be compared", run.folder.string());
    if (!entry.model.protocol) entry.model.protocol = run.result.protocol;
    entry.model.curves.append_range(run.curves());
  }
  for (const auto& [repeat, folds] : repeats) {
    const Predictions test = (folds.size() == 1 ? folds[0] : Predictions::pool(folds)).sorted();
    auto found = std::ranges::find_if(test_sets, [&](const Predictions& set) { return difference(set, test).empty(); });
    if (found == test_sets.end()) found = test_sets.insert(found, test);
    auto& run = entry.model.runs.emplace_back(test.classes, test.scorer(), true, found - test_sets.begin());
    if (folds.size() == 1) run.baselines = std::ranges::find(entry.runs, repeat, repeat_of)->result.baselines;
  }
}

void require_same_tests(const std::vector<Entry>& entries, const std::vector<Predictions>& test_sets) {
  for (const Entry& entry : entries) {
    for (int64_t set = 0; set < std::ssize(test_sets); ++set) {
      const auto tests = [&](const Entry& one) {
        return std::ranges::count(one.model.runs, set, &eval::TestPredictions::test_set) > 0;
      };
      if (tests(entry)) continue;
      throw InputError(
          "{} and {} cannot be paired, as their test stories differ: {}. Give them the same splits, or pass --unpaired",
          entry.model.name, std::ranges::find_if(entries, tests)->model.name,
          difference(test_sets[entry.model.runs[0].test_set], test_sets[set]));
    }
  }
}

/// Empty if the split is by event and the corpus is gone, since resampling single stories would overstate a gain.
std::optional<eval::Pairing> pair_up(const std::vector<Entry>& entries, const std::vector<Predictions>& test_sets,
                                     const std::string& corpus_path, std::vector<std::string>& caveats) {
  const FinishedRun* by_event = nullptr;
  for (const Entry& entry : entries) {
    if (by_event == nullptr && !entry.runs.empty() && entry.runs[0].is_split_by_event()) by_event = entry.runs.data();
  }
  FinishedRun::Events events;
  if (by_event != nullptr) {
    const auto corpus = by_event->find_corpus(corpus_path);
    if (!corpus) {
      caveats.push_back(
          base::format("There is no paired test: it needs the events of the runs' corpus, which is no longer at {}. "
                       "Name it with --corpus.",
                       by_event->settings.corpus));
      return std::nullopt;
    }
    events = by_event->events(*corpus);
  }
  std::vector<int64_t> all;
  for (const Predictions& set : test_sets) {
    for (const std::string& id : set.ids)
      all.push_back(events.of_story.emplace(id, events.of_story.size()).first->second);
  }
  const auto units = metrics::Units::of(all);
  eval::Pairing pairing{.over = by_event != nullptr ? events.grouping->noun() : "stories"};
  if (units.count < 2) {
    caveats.push_back(base::format("There is no paired test: it needs at least two test {}.", pairing.over));
    return std::nullopt;
  }
  auto next = units.of_story.begin();
  for (const Predictions& set : test_sets) {
    pairing.test_sets.push_back({{next, next + std::ssize(set.ids)}, units.count});
    next += std::ssize(set.ids);
  }
  return pairing;
}

}  // namespace

Source Source::of(const std::string& argument) {
  const size_t equals = argument.find('=');
  const bool is_named = equals != std::string::npos && !fs::exists(argument) && argument.find('/') > equals;
  const Source source =
      is_named ? Source{argument.substr(0, equals), argument.substr(equals + 1)} : Source{"", argument};
  if (!fs::exists(source.path)) throw InputError("{}: there is no such file or folder", source.path);
  return source;
}

eval::Comparison compare(const std::vector<Source>& sources, bool paired, const std::string& corpus) {
  std::vector<Entry> entries = gather(sources);
  name_all(entries);
  std::vector<Predictions> test_sets;
  for (Entry& entry : entries) add_predictions(entry, test_sets);
  if (test_sets.empty())
    throw InputError("{}: name a run's folder too, which gives the test stories and their labels", sources[0].path);
  for (auto& [model, runs] : entries) {
    if (!runs.empty()) continue;
    for (const std::string& path : model.paths) model.runs.push_back(read_external_predictions(path, test_sets));
  }

  eval::Comparison comparison;
  if (paired && entries.size() > 1) {
    require_same_tests(entries, test_sets);
    comparison.pairing = pair_up(entries, test_sets, corpus, comparison.caveats);
  }
  if (!paired && test_sets.size() > 1)
    comparison.caveats.emplace_back("These runs were not all tested on the same stories.");
  for (Entry& entry : entries) comparison.models.push_back(std::move(entry.model));
  comparison.compute();
  return comparison;
}

}  // namespace hearsay::run
