#include "text/vocabulary.h"

#include <algorithm>
#include <ranges>

#include "base/format.h"
#include "base/text.h"

namespace hearsay::text {

Vocabulary::Vocabulary(std::vector<std::string> words) : words_(std::move(words)) {
  for (const std::string& word : words_) ids_.emplace(word, ids_.size());
}

Vocabulary Vocabulary::agree(const WordCounts& own, int64_t min_count, const dist::Group& group) {
  // No token contains white space, so a space can separate the fields.
  std::string message;
  for (const auto& [word, count] : own) message += base::format("{} {} ", word, count);
  WordCounts total;
  for (const std::string& received : group.all_gather(message)) {
    const auto fields = base::words(received);
    for (size_t i = 0; i + 1 < fields.size(); i += 2) {
      total[std::string(fields[i])] += base::parse_number<int64_t>(fields[i + 1]).value();
    }
  }
  std::vector<std::pair<int64_t, std::string>> ranked;
  for (const auto& [word, count] : total) {
    if (count >= min_count) ranked.emplace_back(-count, word);
  }
  std::ranges::sort(ranked);
  return Vocabulary({std::from_range, ranked | std::views::as_rvalue | std::views::values});
}

std::optional<int32_t> Vocabulary::find(const std::string& word) const {
  const auto found = ids_.find(word);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<int32_t> Vocabulary::encode(const std::vector<std::string>& tokens) const {
  std::vector<int32_t> ids;
  for (const std::string& token : tokens) {
    if (const auto id = find(token)) ids.push_back(*id);
  }
  return ids;
}

}  // namespace hearsay::text
