#include "io/json_records.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "io/stream.h"

namespace hearsay::io {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Finds where records end, and leaves their syntax to the parser.
class Splitter {
 public:
  Splitter(const File& file, int64_t max_bytes, const VisitRecord& visit)
      : place_{&file, 1}, max_bytes_(max_bytes), visit_(visit) {}

  void add(std::string_view block, bool is_last) {
    // Whole lines are visited where they lie, with no copy.
    for (size_t end = 0; is_lines_.value_or(false) && (end = block.find('\n')) != kNone; ++place_.line) {
      visit(text_.empty() ? block.substr(0, end) : text_.append(block.substr(0, end)));
      block.remove_prefix(end + 1);
      text_.clear();
      scanned_ = 0;
    }
    text_ += block;
    if (!is_lines_ && !choose_layout(is_last)) return;
    *is_lines_ ? split_lines() : split_values();
    text_.erase(0, begin_);
    scanned_ -= std::exchange(begin_, 0);
    check_size(text_.size());
    if (!is_last) return;
    emit(text_.size());
    if (in_array_) place_.refuse("the JSON is cut short");
  }

 private:
  /// JSON Lines is split at line breaks, so that one damaged line does not take the rest of the file with it.
  bool choose_layout(bool is_last) {
    if (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
    const std::string_view start = base::trim(text_);
    const size_t end = start.find('\n');
    if (end == kNone && !is_last && std::ssize(text_) < limits::kRowBytes) return false;
    const bool next_is_object = end != kNone && start[end + 1] == '{';
    const bool first_is_object = end != kNone && base::trim(start.substr(0, end)).ends_with('}');
    is_lines_ = !start.starts_with('[') && (first_is_object || next_is_object);
    return true;
  }

  void split_lines() {
    for (size_t end = 0; (end = text_.find('\n', scanned_)) != kNone; scanned_ = ++begin_, ++place_.line) emit(end);
    scanned_ = text_.size();
  }

  void split_values() {
    for (; scanned_ < text_.size(); ++scanned_) {
      const char c = text_[scanned_];
      if (in_string_) {
        skip_to_quote();
      } else if (scanned_ == begin_ && skip_between_records(c)) {
        ++begin_;
      } else if (c == '"') {
        in_string_ = true;
      } else if (c == '{' || c == '[') {
        ++depth_;
      } else if (depth_ > 0 ? (c == '}' || c == ']') && --depth_ == 0 : c == '\n') {
        emit(scanned_ + 1);
      }
    }
  }

  /// Moves to the next quote, or else to the last byte. A quote after an odd number of backslashes is escaped.
  void skip_to_quote() {
    const size_t quote = text_.find('"', scanned_);
    scanned_ = std::min(quote, text_.size() - 1);
    if (quote != kNone) in_string_ = (quote - text_.find_last_not_of('\\', quote - 1)) % 2 == 0;
  }

  bool skip_between_records(char c) {
    if (c == (in_array_ ? ']' : '[')) {
      in_array_ = !in_array_;
      return true;
    }
    place_.line += c == '\n' ? 1 : 0;
    return c == '\n' || c == ' ' || c == '\t' || c == '\r' || c == ',';
  }

  void emit(size_t end) {
    const std::string_view record = std::string_view(text_).substr(begin_, end - begin_);
    visit(record);
    if (!*is_lines_) place_.line += std::ranges::count(record, '\n');
    begin_ = end;
  }

  void visit(std::string_view record) const {
    check_size(record.size());
    const std::string_view content = base::trim(record);
    if (!content.empty() && content != kByteOrderMark) visit_(record, place_);
  }

  void check_size(size_t bytes) const {
    if (std::cmp_less_equal(bytes, max_bytes_)) return;
    place_.refuse("the {} is longer than the limit of {} MiB", *is_lines_ ? "line" : "record",
                  max_bytes_ / limits::kMiB);
  }

  Place place_;
  int64_t max_bytes_;
  const VisitRecord& visit_;
  std::optional<bool> is_lines_;
  /// The text that is not yet visited. The current record starts at `begin_`, and does not end before `scanned_`.
  std::string text_;
  size_t begin_ = 0;
  size_t scanned_ = 0;
  int64_t depth_ = 0;
  bool in_array_ = false;
  bool in_string_ = false;
};

}  // namespace

void for_each_json_record(const File& file, int64_t max_bytes, const VisitRecord& visit) {
  Splitter splitter(file, max_bytes, visit);
  for_each_text_block(file, [&](std::string_view block) { splitter.add(block, false); });
  splitter.add("", true);
}

}  // namespace hearsay::io
