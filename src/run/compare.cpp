#include "run/compare.h"

#include <set>

#include "base/format.h"
#include "run/finished.h"
#include "run/folder.h"
#include "run/outside.h"

namespace hearsay::run {
namespace {

namespace fs = std::filesystem;
using report::Contender;

/// A contender while its files are read.
struct Entry {
  Contender contender;
  std::vector<Finished> runs;
};

/// What makes a run the model that it is.
std::map<std::string, std::string> identity_of(const Finished& run) {
  std::map<std::string, std::string> keys{{"corpus checksum", run.metrics.value("corpus_checksum", "")}};
  for (const auto& [key, entry] : run.settings.resolved()) {
    const bool is_chance = key == "seed" || key == "split.seed" || key == "split.fold";
    if (key == "text.vectors" || !(is_chance || is_incidental(key))) keys[key] = base::join(entry.items, ", ");
  }
  return keys;
}

/// The runs that share this are one run's folds.
auto repeat_of(const Finished& run) {
  return std::tuple(run.settings.seed, run.settings.split.seed, run.settings.split.file);
}

/// The same run twice, as from two versions, says nothing of the spread over seeds, so it is another entry.
bool belongs(const Finished& run, const Entry& entry) {
  const auto fold = run.settings.split.fold;
  return std::ranges::none_of(entry.runs, [&](const Finished& other) {
    return repeat_of(other) == repeat_of(run) &&
           (!fold || !other.settings.split.fold || fold == other.settings.split.fold);
  });
}

std::vector<Entry> gather(const std::vector<Source>& sources) {
  std::vector<Entry> entries;
  for (const auto& [name, path] : sources) {
    std::optional<Finished> run;
    if (fs::is_directory(path)) run = Finished::read(path);
    const auto settings = run ? identity_of(*run) : std::map<std::string, std::string>();
    auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.contender.name == name && entry.contender.settings == settings &&
             (run ? belongs(*run, entry) : !name.empty());
    });
    if (found == entries.end()) found = entries.insert(found, Entry{{.name = name, .settings = settings}});
    found->contender.paths.push_back(path);
    if (run) found->runs.push_back(std::move(*run));
  }
  return entries;
}

/// What the paths share: runs/glan-seed1 and runs/glan-seed2 are "glan".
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
    // They differ in a number, or else in a word.
    const bool in_number = std::isdigit(static_cast<unsigned char>(first[length])) != 0;
    shared.resize((in_number ? shared.find_last_not_of("0123456789-_= ") : shared.find_last_of("/-_.= ")) + 1);
    if (shared.ends_with("seed") || shared.ends_with("fold")) shared.resize(shared.size() - 4);
  }
  shared.resize(shared.find_last_not_of("/-_.= ") + 1);
  return base::Path(shared).filename();
}

void name_all(std::vector<Entry>& entries) {
  std::multiset<std::string> names;
  for (auto& [contender, runs] : entries) {
    if (contender.name.empty()) contender.name = shared_name(contender.paths);
    names.insert(contender.name);
  }
  for (auto& [contender, runs] : entries) {
    if (names.count(contender.name) > 1 || contender.name.empty()) {
      contender.name = contender.paths[0] + (contender.paths.size() > 1 ? " and others" : "");
    }
  }
}

/// Nothing if both test the same stories, with the same labels. Both are in order of id.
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

void add_answers(Entry& entry, std::vector<Predictions>& test_sets) {
  std::map<decltype(repeat_of(entry.runs[0])), std::vector<Predictions>> repeats;
  for (const Finished& run : entry.runs) {
    const Predictions& test = repeats[repeat_of(run)].emplace_back(run.predictions.only(corpus::Part::kTest));
    if (test.ids.empty()) throw InputError("{}: tested no story, so it cannot be compared", run.folder.string());
    if (entry.contender.protocol.is_null()) entry.contender.protocol = report::at(run.metrics, {"protocol"});
    std::ranges::move(run.deadlines(), std::back_inserter(entry.contender.deadlines));
  }
  for (const auto& [repeat, folds] : repeats) {
    const Predictions test = (folds.size() == 1 ? folds[0] : Predictions::pool(folds)).sorted();
    auto found = std::ranges::find_if(test_sets, [&](const Predictions& set) { return difference(set, test).empty(); });
    if (found == test_sets.end()) found = test_sets.insert(found, test);
    entry.contender.answers.push_back(
        {test.classes, test.scorer(), true, found - test_sets.begin(),
         folds.size() == 1 ? report::at(std::ranges::find(entry.runs, repeat, repeat_of)->metrics, {"baselines"})
                           : report::Json()});
  }
}

void require_same_tests(const std::vector<Entry>& entries, const std::vector<Predictions>& test_sets) {
  for (const Entry& entry : entries) {
    for (int64_t set = 0; set < std::ssize(test_sets); ++set) {
      const auto tests = [&](const Entry& one) {
        return std::ranges::count(one.contender.answers, set, &report::Answers::test_set) > 0;
      };
      if (tests(entry)) continue;
      throw InputError(
          "{} and {} cannot be paired, as their test stories differ: {}. Give them the same splits, or pass --unpaired",
          entry.contender.name, std::ranges::find_if(entries, tests)->contender.name,
          difference(test_sets[entry.contender.answers[0].test_set], test_sets[set]));
    }
  }
}

/// Nothing if the split is by event and the events are not at hand: single stories would overstate a gain.
std::optional<report::Pairing> pair_up(const std::vector<Entry>& entries, const std::vector<Predictions>& test_sets,
                                       const std::string& corpus_path, std::vector<std::string>& caveats) {
  const Finished* by_event = nullptr;
  for (const Entry& entry : entries) {
    if (by_event == nullptr && !entry.runs.empty() && entry.runs[0].is_split_by_event()) by_event = entry.runs.data();
  }
  Finished::Events events;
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
  report::Pairing pairing{.over = by_event != nullptr ? events.grouping->noun() : "stories"};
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

report::Comparison compare(const std::vector<Source>& sources, bool paired, const std::string& corpus) {
  std::vector<Entry> entries = gather(sources);
  name_all(entries);
  std::vector<Predictions> test_sets;
  for (Entry& entry : entries) add_answers(entry, test_sets);
  if (test_sets.empty())
    throw InputError("{}: name a run's folder too, which gives the test stories and their labels", sources[0].path);
  for (auto& [contender, runs] : entries) {
    if (!runs.empty()) continue;
    for (const std::string& path : contender.paths) contender.answers.push_back(read_outside_answers(path, test_sets));
  }

  std::vector<std::string> caveats;
  std::optional<report::Pairing> pairing;
  if (paired && entries.size() > 1) {
    require_same_tests(entries, test_sets);
    pairing = pair_up(entries, test_sets, corpus, caveats);
  }
  if (!paired && test_sets.size() > 1) caveats.emplace_back("These runs were not all tested on the same stories.");
  std::vector<Contender> contenders;
  contenders.reserve(entries.size());
  for (Entry& entry : entries) contenders.push_back(std::move(entry.contender));
  return {std::move(contenders), pairing, std::move(caveats)};
}

}  // namespace hearsay::run
