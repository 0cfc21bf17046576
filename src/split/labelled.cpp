#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/progress.h"
#include "corpus/labels.h"
#include "split/split.h"

namespace hearsay::split {
namespace {

using corpus::Detail;
using corpus::Row;
using corpus::Story;

void merge_labels(std::vector<Story>& stories, const corpus::Corpus& corpus, const Settings& settings) {
  std::map<std::string, std::string> renamed;
  for (Story& story : stories) {
    if (story.label.empty()) continue;
    const auto [entry, is_new] = renamed.try_emplace(story.label);
    if (is_new) entry->second = settings.merged(story.label);
    story.label = entry->second;
  }
  std::map<std::string, std::string> by_key;
  for (const auto& [label, name] : renamed) {
    const std::string& other = by_key.emplace(corpus::label_key(label), label).first->second;
    if (renamed[other] != name)
      base::note("split: \"{}\" and \"{}\" are two classes here; import the data again to make them one", other, label);
  }
  for (const auto& [from, to] : settings.merge) {
    if (by_key.contains(corpus::label_key(from))) continue;
    throw InputError("{}: split.merge names \"{}\", but the labels are {}", corpus.path().string(), from,
                     base::join(renamed | std::views::keys, ", "));
  }
}

void drop_incomplete(std::vector<Story>& stories, const corpus::Corpus& corpus, const Settings& settings) {
  const corpus::People people(corpus);
  int64_t dropped = 0;
  corpus.scan(0, corpus.counts().stories, Detail::kStructure, [&](Row row, const auto& threads) {
    for (const corpus::Thread& thread : threads) {
      std::string& label = stories[row++].label;
      const auto has = [&](corpus::Ingredient ingredient) { return people.has(thread, ingredient); };
      if (label.empty() || std::ranges::all_of(settings.require, has)) continue;
      label.clear();
      ++dropped;
    }
  });
  base::note("split: {} labelled stories lack what split.require names, and count as unlabelled", dropped);
  if (dropped > 0 && std::ranges::all_of(stories, &std::string::empty, &Story::label))
    throw InputError("{}: no labelled story has all that split.require names", corpus.path().string());
}

}  // namespace

std::vector<Story> read_labelled(const corpus::Corpus& corpus, const Settings& settings) {
  const corpus::Corpus whole = corpus.until({});
  std::vector<Story> stories = whole.stories(0, whole.counts().stories, Detail::kAll);
  merge_labels(stories, whole, settings);
  if (!settings.require.empty()) drop_incomplete(stories, whole, settings);
  for (const auto [story, origin] : std::views::zip(stories, whole.origins())) story.time = origin;
  return stories;
}

}  // namespace hearsay::split
