#include "report/listing.h"

#include <algorithm>
#include <ranges>

#include "base/format.h"
#include "base/text.h"
#include "corpus/evidence.h"
#include "eval/explain.h"
#include "io/csv_writer.h"
#include "split/grouping.h"

namespace hearsay::report {
namespace {

using corpus::Row;

bool is_own_column(std::string_view name) {
  constexpr std::array<std::string_view, 5> kColumns{"id", "predicted", "text", "duplicate_of", "caution"};
  return name.starts_with("p_") || std::ranges::contains(kColumns, name) ||
         std::ranges::contains(eval::kReasonKinds, name);
}

std::string copied_name(const std::string& name) { return is_own_column(name) ? "input_" + name : name; }

std::vector<std::string> names_of(Caution caution) {
  // A story with no spreaders may well have no author either, and saying both adds nothing.
  if ((caution & corpus::kHasSpreaders) != 0) caution &= ~corpus::kHasOrigin;
  std::vector<std::string> names;
  if ((caution & kUnfamiliar) != 0) names.emplace_back("unfamiliar");
  for (const auto [bit, name] : std::views::enumerate(corpus::kEvidenceNames)) {
    if ((caution >> bit & 1) != 0) names.push_back(base::format("no {}", name));
  }
  return names;
}

}  // namespace

std::string one_line(std::string_view text) { return base::join(base::words(text), " "); }

Listing::Listing(const corpus::Corpus& corpus, std::vector<std::string> classes, metrics::Probabilities probabilities,
                 std::vector<Caution> cautions)
    : classes_(std::move(classes)),
      probabilities_(std::move(probabilities)),
      cautions_(std::move(cautions)),
      stories_(corpus.stories(0, corpus.counts().stories, corpus::Detail::kStructure)) {
  for (Row row = 0; row < std::ssize(stories_); ++row) entries_.push_back({row, row});
}

void Listing::rank(const corpus::Corpus& corpus, int32_t by_class, int64_t top) {
  ranked_ = by_class;
  stories_ = corpus.stories(0, corpus.counts().stories, corpus::Detail::kAll);
  const auto groups = split::near_duplicate_groups(stories_ | std::views::transform(&corpus::Story::text) |
                                                   std::ranges::to<std::vector>());
  std::ranges::stable_sort(entries_, std::greater(),
                           [&](const Entry& entry) { return probabilities_.of(entry.row)[by_class]; });
  // Each group's rank, and its likeliest story.
  std::unordered_map<int64_t, std::pair<int64_t, Row>> leaders;
  for (Entry& entry : entries_)
    entry.leader = leaders.try_emplace(groups[entry.row], leaders.size(), entry.row).first->second.second;
  const auto rank_of = [&](const Entry& entry) { return leaders[groups[entry.row]].first; };
  std::ranges::stable_sort(entries_, {}, rank_of);
  if (top > 0) std::erase_if(entries_, [&](const Entry& entry) { return rank_of(entry) >= top; });
}

std::vector<Row> Listing::rows() const {
  auto listed = entries_ | std::views::transform(&Entry::row) | std::ranges::to<std::vector>();
  std::ranges::sort(listed);
  return listed;
}

void Listing::add_reasons(std::vector<std::string> lines) {
  const std::vector<Row> listed = rows();
  for (Entry& entry : entries_) {
    const auto place = std::ranges::lower_bound(listed, entry.row) - listed.begin();
    entry.reasons.assign_range(std::span(lines).subspan(place * eval::kReasonKinds.size(), eval::kReasonKinds.size()));
  }
}

void Listing::add_columns(std::vector<std::string> names,
                          std::unordered_map<std::string, std::vector<std::string>> cells) {
  other_names_ = std::move(names);
  other_cells_ = std::move(cells);
}

std::string Listing::csv() const {
  io::CsvWriter csv;
  csv.add("id", "predicted");
  for (const std::string& name : classes_) csv.add("p_" + name);
  if (ranked_) csv.add("text");
  if (!entries_.empty() && !entries_[0].reasons.empty()) csv.add(eval::kReasonKinds);
  if (ranked_) csv.add(other_names_ | std::views::transform(copied_name), "duplicate_of");
  csv.end_row("caution");
  for (const auto& [row, leader, reasons] : entries_) {
    const corpus::Story& story = stories_[row];
    csv.add(story.id, classes_[probabilities_.predicted(row)], probabilities_.of(row));
    if (ranked_) csv.add(story.text);
    csv.add(reasons);
    if (ranked_ && !other_names_.empty()) csv.add(other_cells_.at(story.id));
    if (ranked_) csv.add(leader == row ? "" : stories_[leader].id);
    csv.end_row(base::join(names_of(cautions_[row]), "; "));
  }
  return csv.finish();
}

std::string Listing::reading_list() const {
  constexpr size_t kMostNamed = 5;
  std::string text;
  for (const auto group : entries_ | std::views::chunk_by([](auto& a, auto& b) { return a.leader == b.leader; })) {
    const auto& [row, leader, reasons] = group.front();
    text += base::format("{:.3f}  {}  {}\n", probabilities_.of(row)[*ranked_], one_line(stories_[row].id),
                         one_line(stories_[row].text));
    const auto add = [&](std::string_view name, const std::string& line) {
      if (!line.empty()) text += base::format("       {}: {}\n", name, line);
    };
    for (const auto [name, line] : std::views::zip(eval::kReasonKinds, reasons)) add(name, line);
    const auto id_of = [&](const Entry& entry) { return one_line(stories_[entry.row].id); };
    const auto named = group | std::views::drop(1) | std::views::take(kMostNamed) | std::views::transform(id_of);
    add(base::counted(std::ssize(group) - 1, "near-duplicate", "near-duplicates"),
        base::join(named, ", ") + (group.size() > kMostNamed + 1 ? " and others" : ""));
    add("caution", base::join(names_of(cautions_[row]), "; "));
  }
  return text;
}

std::string Listing::tally() const {
  std::vector<int64_t> counts(classes_.size());
  for (int64_t row = 0; row < probabilities_.size(); ++row) ++counts[probabilities_.predicted(row)];
  std::string text = base::counted(probabilities_.size(), "story", "stories");
  for (size_t c = 0; c < classes_.size(); ++c)
    text += base::format("{} {} {}", c == 0 ? ":" : ",", counts[c], one_line(classes_[c]));

  std::map<Caution, int64_t> by_caution;
  for (const Caution caution : cautions_) ++by_caution[caution];
  std::map<std::string, int64_t, std::greater<>> by_name;
  for (const auto& [caution, count] : by_caution) {
    for (const std::string& name : names_of(caution)) by_name[name] += count;
  }
  for (bool is_first = true; const auto& [name, count] : by_name)
    text += base::format("{} {} {}", std::exchange(is_first, false) ? "\ncautions:" : ",", count, name);
  return text + '\n';
}

bool is_listing_column(std::string_view name, const std::vector<std::string>& other_names) {
  return is_own_column(name) || std::ranges::contains(other_names, io::unguard(name), copied_name);
}

}  // namespace hearsay::report
