#include "sources/tables/repeats.h"

#include <algorithm>

#include "base/text.h"
#include "corpus/labels.h"

namespace hearsay::sources {
namespace {

uint32_t digest_of(std::string_view cell) { return cell.empty() ? 0 : static_cast<uint32_t>(base::hash(cell)) | 1; }

/// Nobody numbers a file's rows with ten digits.
bool is_from_platform(std::string_view id) {
  return id.size() >= 10 && id.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

RepeatedRows::Digest::Digest(const TableRow& row)
    : file(row.place().file),
      cells(row.fingerprint()),
      text(digest_of(base::trim(row.optional_text("text")))),
      user(digest_of(row.user())),
      label(digest_of(row.optional_text("label").empty() ? "" : corpus::label_key(row.text("label")))),
      origin(digest_of(row.text("time")) + 3 * digest_of(row.text("kind")) + 5 * digest_of(row.reference("parent"))),
      has_exact_origin(row.text("time").contains(':') || (user != 0 && !row.optional_text("time").empty())) {}

bool RepeatedRows::Digest::is_same_post(const Digest& other) const {
  if (user != other.user && user != 0 && other.user != 0) return false;
  if (text == other.text) return text != 0 || origin == other.origin;
  return has_exact_origin && origin == other.origin;
}

RepeatedRows::Match RepeatedRows::add(const TableRow& row, std::string_view key) {
  const Digest digest(row);
  const auto [number, is_new] = keys_.insert(key);
  if (is_new) {
    digests_.push_back(digest);
    return {number, Verdict::kNew};
  }
  Digest& earlier = digests_[number];
  if (earlier.file == digest.file) {
    if (!earlier.is_same_post(digest)) {
      row.place().refuse("{} {} differs from an earlier line with that id", noun_, in_quotes(row.id("id")));
    }
    if (earlier.label != digest.label && earlier.label != 0 && digest.label != 0) {
      row.place().refuse("{} {} has another label on an earlier line", noun_, in_quotes(row.id("id")));
    }
  }
  const bool is_copy = std::exchange(earlier, digest).cells == digest.cells;
  const std::string_view nouns = noun_ == "story" ? "stories" : "posts";
  report_.skip_at(
      is_copy ? base::format("repeated {}", nouns) : base::format("earlier rows of {} that were fetched again", nouns),
      row.place());
  return {number, is_copy ? Verdict::kCopy : Verdict::kNewer};
}

bool RepeatedRows::ids_restart(std::span<TableReader* const> tables, bool constants_differ,
                               const std::function<std::string(const TableRow&)>& key_of) {
  if (tables.size() < 2) return false;
  base::Interner keys;
  std::vector<Digest> digests;
  for (const TableReader* table : tables) {
    int64_t others_less_repeats = 0;
    bool has_conflict = false;
    table->preview([&](const TableRow& row) {
      if (row.reference("id").empty()) return;
      const Digest digest(row);
      const auto [number, is_new] = keys.insert(key_of(row));
      if (is_new) digests.push_back(digest);
      const Digest earlier = std::exchange(digests[number], digest);
      if (earlier.file == digest.file) return;
      others_less_repeats += earlier.is_same_post(digest) || is_from_platform(row.id("id")) ? -1 : 1;
      const auto constants = [](const File* file) {
        return std::tie(file->options().constants, file->options().default_split);
      };
      has_conflict |= constants_differ && constants(earlier.file) != constants(digest.file);
    });
    if (others_less_repeats > 0 || has_conflict) return true;
  }
  return false;
}

}  // namespace hearsay::sources
