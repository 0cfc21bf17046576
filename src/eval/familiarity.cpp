#include "eval/familiarity.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "models/linear/terms.h"
#include "text/tokeniser.h"

namespace hearsay::eval {
namespace {

using corpus::Part;
using corpus::Row;

/// The threshold is this share of the training stories' median familiarity, but it leaves at most kMostMarked of them
/// below it.
constexpr double kShareOfMedian = 0.6;
constexpr double kMostMarked = 0.04;
/// Enough to estimate the threshold, and which evidence is usual.
constexpr int64_t kSampledTexts = 2000;
constexpr int64_t kSampledThreads = 40;

/// Four letters at a time, or two in a script without spaces. Numbers are familiar everywhere, and are left out.
models::linear::Bag grams_of(std::string_view text) {
  models::linear::Bag grams;
  for (const std::string& word : text::words_of(text)) {
    if (word[0] >= '0' && word[0] <= '9') continue;
    const int length = text::is_unspaced(word) ? 2 : 4;
    models::linear::add_grams(grams, " " + word + " ", length, length);
  }
  return grams;
}

/// The first three events in which an n-gram occurs, so that two can be found besides any story's own.
struct Occurrences {
  void add(int32_t event) {
    if (count < 3 && !has(event)) events[count++] = event;
  }
  bool has(int32_t event) const { return std::ranges::contains(std::span(events).first(count), event); }

  std::array<int32_t, 3> events{};
  int32_t count = 0;
};

auto evenly_spaced(const std::vector<Row>& rows, int64_t most) {
  return rows | std::views::stride((std::ssize(rows) + most - 1) / most);
}

}  // namespace

Familiarity Familiarity::fit(const models::Task& task) {
  const split::Split& split = task.split;
  std::vector<Row> rows = split.rows(Part::kTrain);
  const auto stories = task.corpus.stories(0, task.corpus.counts().stories, corpus::Detail::kAll);
  const auto event_of = [&](Row row) { return static_cast<int32_t>(split.grouping->events[row]); };
  // With few events, too little would be found in two of them. Each text then counts as an event.
  const bool has_many_events =
      (rows | std::views::transform(event_of) | std::ranges::to<ska::flat_hash_set<int32_t>>()).size() >= 20;
  const auto source_of = [&](Row row) {
    return has_many_events ? event_of(row) : static_cast<int32_t>(split.grouping->texts[row]);
  };

  Familiarity fitted;
  // Each class begins with one story, so that none gets a probability of 0.
  const double share_of_one = 1 / static_cast<double>(rows.size() + split.learnable);
  fitted.class_shares_.assign(split.learnable, share_of_one);
  ska::flat_hash_map<uint32_t, Occurrences> occurrences;
  int64_t wordless = 0;
  for (const Row row : rows) {
    fitted.class_shares_[split.labels[row]] += share_of_one;
    const auto grams = grams_of(stories[row].text);
    wordless += grams.empty() ? 1 : 0;
    for (const auto& gram : grams) occurrences[gram.key].add(source_of(row));
  }
  for (const auto& [gram, found] : occurrences) {
    if (found.count >= 2) fitted.known_.insert(gram);
  }
  fitted.trust_without_words_ = 10 * wordless >= std::ssize(rows) ? 1 : 0;

  // A training story's n-gram is in its own event, so it counts as known if it is in three.
  std::vector<double> shares;
  for (const Row row : evenly_spaced(rows, kSampledTexts)) {
    const auto grams = grams_of(stories[row].text);
    const auto is_known = [&](const auto& gram) { return occurrences[gram.key].count >= 3; };
    if (!grams.empty()) shares.push_back(static_cast<double>(std::ranges::count_if(grams, is_known)) / grams.size());
  }
  std::ranges::sort(shares);
  const auto quantile = [&](double share) { return shares[static_cast<size_t>(share * shares.size())]; };
  if (!shares.empty()) fitted.threshold_ = std::min(kShareOfMedian * quantile(0.5), quantile(kMostMarked));

  const corpus::EvidenceFinder finder(task.corpus);
  std::vector<corpus::EvidenceSet> evidence;
  for (const Row row : evenly_spaced(rows, kSampledThreads))
    evidence.push_back(finder.of(task.corpus.threads(row, row + 1, corpus::Detail::kAll)[0]));
  fitted.usual_evidence_ = corpus::usual_evidence(evidence);
  return fitted;
}

double Familiarity::trust(std::string_view text) const {
  if (class_shares_.empty()) return 1;
  const auto grams = grams_of(text);
  if (grams.empty()) return trust_without_words_;
  const double known = std::ranges::count_if(grams, [&](const auto& gram) { return known_.count(gram.key) > 0; });
  const double share = known / static_cast<double>(grams.size());
  return share >= threshold_ ? 1 : std::pow(share / threshold_, 2);
}

void Familiarity::shrink(std::string_view text, std::span<double> probabilities) const {
  const double kept = trust(text);
  if (kept == 1) return;
  for (const auto [probability, share] : std::views::zip(probabilities, class_shares_))
    probability = std::lerp(share, probability, kept);
}

void Familiarity::shrink(const corpus::Corpus& corpus, std::span<const Row> stories,
                         metrics::Probabilities& probabilities) const {
  const auto all = corpus.stories(0, corpus.counts().stories, corpus::Detail::kAll);
  for (const auto [i, row] : std::views::enumerate(stories))
    shrink(all[row].text, std::span(probabilities.values).subspan(i * probabilities.classes, probabilities.classes));
}

checkpoint::StateDict Familiarity::state_dict() const {
  std::vector<int64_t> grams(known_.begin(), known_.end());
  std::ranges::sort(grams);
  return {{"grams", std::move(grams)},
          {"threshold", threshold_},
          {"trust_without_words", trust_without_words_},
          {"class_shares", class_shares_},
          {"usual_evidence", usual_evidence_}};
}

void Familiarity::load_state_dict(const checkpoint::StateDict& state) {
  if (!state.contains("threshold")) return;
  for (const int64_t gram : state.get<checkpoint::StateDict::Integers>("grams")) known_.insert(gram);
  threshold_ = state.get<double>("threshold");
  trust_without_words_ = state.get<double>("trust_without_words");
  class_shares_ = state.get<checkpoint::StateDict::Reals>("class_shares");
  usual_evidence_ = state.get<int64_t>("usual_evidence");
}

}  // namespace hearsay::eval
