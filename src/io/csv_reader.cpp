#include <arrow/csv/parser.h>

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "io/rows.h"

namespace hearsay::io {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Arrow parses blocks of equally wide rows. It neither counts lines nor rejects bad quoting, so the scanner compares
/// each parsed row with the raw text to do both.
class Scanner {
 public:
  Scanner(std::string_view text, char separator, Place place, const DelimitedOptions& options)
      : rest_(text), separator_(separator), place_(place), options_(options) {}

  void scan(const VisitRow& visit) {
    constexpr size_t kSmallest = 256;
    constexpr size_t kLargest = 1 << 18;
    size_t window = kSmallest;
    while (skip_line_ends()) {
      const size_t before = rest_.size();
      const bool has_rows = read_block(window, true, visit);
      if (rest_.size() < before) {
        // Shrink the block after an irregular row, or a file that is full of them would be parsed many times over.
        window = std::clamp(2 * (before - rest_.size()), kSmallest, kLargest);
      } else if (!has_rows && window < limits::kRowBytes) {
        window = std::min<size_t>(4 * window, limits::kRowBytes);
      } else {
        read_stray_quote(visit);
        window = kSmallest;
      }
    }
  }

 private:
  /// Returns false at the end of the text.
  bool skip_line_ends() {
    while (!rest_.empty() && is_line_end(rest_[0])) {
      const size_t returns = std::min(rest_.substr(0, 3).find_first_not_of('\r'), rest_.size() - 1);
      rest_.remove_prefix(rest_[returns] == '\n' ? returns + 1 : 1);
      ++place_.line;
    }
    return !rest_.empty();
  }

  std::string_view first_line() const {
    const std::string_view start = rest_.substr(0, limits::kRowBytes);
    return {start.begin(), std::ranges::find_if(start, is_line_end)};
  }

  /// Tab-separated files are often written with no quoting at all, so there a quote is part of the text.
  void read_stray_quote(const VisitRow& visit) {
    const size_t length = first_line().size();
    if (length == limits::kRowBytes) place_.refuse_too_long("the row");
    if (separator_ == '\t') {
      read_block(length + 1, false, visit);
      return;
    }
    attempt(options_.on_damage, [&] {
      place_.refuse(
          "a quoted field is not closed within {} MiB, or goes on after its closing quote; write a quote "
          "inside a field as \"\"",
          limits::kRowBytes / limits::kMiB);
    });
    rest_.remove_prefix(length);
  }

  /// Visits rows until one has another width or bad quoting. Returns false if the window holds no whole row.
  bool read_block(size_t window, bool quoting, const VisitRow& visit) {
    int64_t regular_rows = INT64_MAX;
    auto options = arrow::csv::ParseOptions::Defaults();
    options.delimiter = separator_;
    options.quoting = quoting;
    options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
      regular_rows = std::min(regular_rows, row.number);
      return arrow::csv::InvalidRowResult::Skip;
    };
    arrow::csv::BlockParser parser(options, -1, 0);
    uint32_t parsed = 0;
    const auto status =
        window >= rest_.size() ? parser.ParseFinal(rest_, &parsed) : parser.Parse(rest_.substr(0, window), &parsed);
    place_.check_column_count(parser.num_cols());
    // Arrow fails only where the window ends inside the first row.
    if (!status.ok() || parser.num_rows() == 0) return false;

    const size_t width = parser.num_cols();
    cells_.resize(parser.num_rows() * width);
    for (size_t column = 0; column < width; ++column) {
      size_t at = column;
      std::ignore = parser.VisitColumn(static_cast<int>(column), [&](const uint8_t* bytes, uint32_t size, bool) {
        cells_[std::exchange(at, at + width)] = {reinterpret_cast<const char*>(bytes), size};
        return arrow::Status::OK();
      });
    }
    for (int64_t row = 0; row < std::min<int64_t>(regular_rows, parser.num_rows()) && skip_line_ends(); ++row) {
      const Cells cells = Cells(cells_).subspan(row * width, width);
      const auto raw = source_text(cells, quoting);
      if (!raw) break;
      const int64_t breaks = std::ranges::count(*raw, '\n');
      if (breaks > 0 && swallows_rows(*raw)) {
        if (separator_ == '\t') break;
        if (options_.report != nullptr) {
          options_.report->note("quoted fields that seem to hold whole rows, so a stray quote may have swallowed them",
                                base::format("{}-{}", place_.text(), place_.line + breaks));
        }
      }
      attempt(options_.on_damage, [&] {
        as_text(place_, *raw);
        visit(cells, place_);
      });
      place_.line += breaks;
      rest_.remove_prefix(raw->size());
    }
    return true;
  }

  /// The raw text that these cells were parsed from, or nullopt if its quoting is bad.
  std::optional<std::string_view> source_text(Cells cells, bool quoting) const {
    size_t at = 0;
    const auto take = [&](char expected) {
      if (at >= rest_.size() || rest_[at] != expected) return false;
      ++at;
      return true;
    };
    for (const std::string_view& cell : cells) {
      const bool is_quoted = quoting && take('"');
      at += cell.size() + (is_quoted ? std::ranges::count(cell, '"') : 0);
      if (is_quoted && !take('"')) return std::nullopt;
      if (&cell != &cells.back() && !take(separator_)) return std::nullopt;
    }
    if (at < rest_.size() && !is_line_end(rest_[at])) return std::nullopt;
    return rest_.substr(0, at);
  }

  /// Two stray quotes on different lines of an unquoted file look like one long field, whose lines are all whole rows.
  bool swallows_rows(std::string_view raw) const {
    return options_.width > 1 && std::ranges::all_of(base::split(raw, '\n'), [&](std::string_view line) {
             return line.empty() || line == "\r" ||
                    std::cmp_equal(std::ranges::count(line, separator_) + 1, options_.width);
           });
  }

  std::string_view rest_;
  char separator_;
  Place place_;
  const DelimitedOptions& options_;
  std::vector<std::string_view> cells_;
};

}  // namespace

void scan_delimited(std::string_view text, char separator, Place place, const VisitRow& visit,
                    const DelimitedOptions& options) {
  Scanner(text, separator, place, options).scan(visit);
}

}  // namespace hearsay::io
