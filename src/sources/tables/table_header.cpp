// The part of TableReader that finds a table's header and checks it.
#include <algorithm>
#include <map>
#include <ranges>

#include "base/format.h"
#include "base/text.h"
#include "sources/tables/table_reader.h"

namespace hearsay::sources {
namespace {

constexpr int kLinesSearched = 100;
constexpr std::string_view kSeparators = ",;\t|";

/// Whether a candidate has every required column, how many columns it binds, and how many it has.
using Score = std::tuple<bool, size_t, size_t>;

Score score_of(const std::vector<std::string>& names, const Layout& layout, const ColumnMap& map, const File& file) {
  const auto bindings = map.bind(layout, names);
  const bool complete = std::ranges::all_of(layout.required, [&](std::string_view column) {
    return std::ranges::contains(bindings, column, &ColumnMap::Binding::column) ||
           std::ranges::contains(file.options().constants | std::views::keys, column);
  });
  return {complete, bindings.size(), names.size()};
}

/// Returns no names if the line's quoting is invalid with this separator.
std::vector<std::string> split_line(std::string_view line, char separator, const Place& place) {
  std::vector<std::string> names;
  try {
    io::scan_delimited(line, separator, place,
                       [&](Cells cells, const Place&) { names.assign(cells.begin(), cells.end()); });
  } catch (const InputError&) {
    if (std::ranges::count(line, separator) >= io::limits::kColumns) throw;
  }
  return names;
}

/// The commonest number of fields in the first rows, after how many rows have it.
std::pair<int64_t, size_t> usual_width(std::string_view text, char separator, const File& file) {
  constexpr size_t kSampleBytes = 1 << 18;
  std::map<size_t, int64_t> rows;
  const size_t end = text.size() <= kSampleBytes ? text.size() : text.find('\n', kSampleBytes);
  io::scan_delimited(text.substr(0, end), separator, {&file, 1},
                     [&](Cells cells, const Place&) {
                       rows[cells.size()] += base::trim(cells[0]).empty() && cells.size() == 1 ? 0 : 1;
                     },
                     {.on_damage = [](const InputError&) {}});
  std::pair<int64_t, size_t> usual;
  for (const auto [width, count] : rows) usual = std::max(usual, {count, width});
  return usual;
}

}  // namespace

void TableReader::find_header(const Layout& layout, const ColumnMap& map) {
  header_.clear();
  header_line_ = 1;
  if (workbook_) return find_sheet(layout, map);
  options_.columns.empty() ? find_header_line(layout, map) : name_columns();
}

/// The header is the first line that has every required column, split by the separator that finds most columns.
void TableReader::find_header_line(const Layout& layout, const ColumnMap& map) {
  std::string_view rest = mapping_.bytes;
  Score best;
  for (Place place{&file_, 1}; place.line <= kLinesSearched && !rest.empty() && !std::get<0>(best); ++place.line) {
    const size_t end = std::min(rest.substr(0, io::limits::kRowBytes).find_first_of("\r\n"), rest.size());
    if (end >= io::limits::kRowBytes) place.refuse_too_long("the row");
    std::string_view line = rest.substr(0, end);
    rest.remove_prefix(end);
    // Past a line that may be the header, bad bytes are left to the reader of rows, which can skip them.
    line = std::get<1>(best) > 0 && !io::is_utf8(line) ? "" : io::as_text(place, line);
    for (const char separator : kSeparators) {
      auto names = split_line(line, separator, place);
      Score score = score_of(names, layout, map, file_);
      // Among equally poor candidates the first line wins, so that the error message shows it.
      if (!header_.empty() && header_line_ != place.line) std::get<2>(score) = 0;
      if (score <= best || base::trim(line).empty()) continue;
      std::tie(best, header_, header_line_, separator_, body_) =
          std::tuple(score, std::move(names), place.line, separator, rest);
    }
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
  }
}

/// With no header, the separator is the one that gives most rows the same number of fields, and enough of them.
void TableReader::name_columns() {
  body_ = mapping_.bytes.substr(mapping_.bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  const char expected = file_.extension() == ".tsv" ? '\t' : ',';
  std::tuple<bool, int64_t, bool, size_t> best;
  for (const char separator : kSeparators) {
    const auto [rows, width] = usual_width(body_, separator, file_);
    // One name means one column, unless the file's own separator divides every row.
    const bool suffices = width >= options_.columns.size() && (width > 1 || separator == expected);
    const std::tuple score(suffices, suffices ? rows : 0, separator == expected, width);
    if (score > best) std::tie(best, separator_) = std::pair(score, separator);
  }
  header_ = options_.columns;
  header_.resize(std::max(header_.size(), std::get<3>(best)));
}

/// Takes the first visible sheet that has the required columns, unless the user names one.
void TableReader::find_sheet(const Layout& layout, const ColumnMap& map) {
  const std::string wanted = base::lower(file_.options().sheet);
  sheet_ = nullptr;
  Score best;
  for (const io::Sheet& sheet : workbook_->sheets) {
    if (wanted.empty() ? sheet.is_hidden : base::lower(sheet.name) != wanted) continue;
    if (sheet_ == nullptr) sheet_ = &sheet;
    for (const auto& [line, cells] : sheet.rows | std::views::take(kLinesSearched)) {
      auto names = options_.columns.empty() ? std::vector<std::string>(cells.begin(), cells.end()) : options_.columns;
      Score score = score_of(names, layout, map, file_);
      std::get<2>(score) = header_.empty() ? 1 : 0;
      if (std::get<0>(best) || score <= best) continue;
      std::tie(best, header_, header_line_, sheet_) = std::tuple(score, std::move(names), line, &sheet);
    }
  }
  if (sheet_ == nullptr && !wanted.empty()) {
    const auto name_of = [](const io::Sheet& sheet) { return in_quotes(sheet.name); };
    throw InputError("{}: has no sheet {}, only {}", file_.path(), in_quotes(file_.options().sheet),
                     base::join(workbook_->sheets | std::views::transform(name_of), ", "));
  }
  if (sheet_ == nullptr) return;
  for (const auto& cells : sheet_->rows | std::views::values) header_.resize(std::max(header_.size(), cells.size()));
}

void TableReader::check_header(const Layout& layout, const ColumnMap& map) const {
  const Place place{&file_, header_line_};
  // An empty JSON file is a table with no rows.
  if (header_.empty() && syntax_ == Syntax::kJson) return;
  if (header_.empty()) place.refuse("is empty; it needs a header with {}", base::join(layout.required, ", "));
  for (const std::string& column : constants_ | std::views::keys) {
    if (column != "id" && std::ranges::contains(layout.columns(), column)) continue;
    throw InputError("{}: cannot give it a constant {}; a {} table has the columns {}", file_.path(), in_quotes(column),
                     layout.name, base::join(layout.columns(), ", "));
  }
  for (const std::string_view column : layout.required) {
    if (has(column)) continue;
    const bool may_lack_header = has_grid() && options_.columns.empty() && bindings_.empty() &&
                                 (layout.name == "stories" || layout.name == "posts");
    const std::string_view advice =
        may_lack_header ? ". If that line is no header, name the first columns, as in --columns id,label,text" : "";
    const std::string failure = map.failure_for(column, layout, header_);
    if (!failure.empty()) place.refuse("{}{}", failure, advice);
    if (!options_.columns.empty()) place.refuse("has no column \"{}\"; add it to --columns", column);
    place.refuse("has no column \"{}\" among {}; rename yours{}{}", column, listed_columns(header_),
                 layout.name == "split" ? "" : base::format(", or pass --map {}=YOURS", column), advice);
  }
  for (const ColumnMap::Binding& binding : bindings_) {
    const size_t first = std::ranges::find(bindings_, binding.column, &ColumnMap::Binding::column)->position;
    if (first == binding.position) continue;
    place.refuse("columns {} and {} are both \"{}\"", first + 1, binding.position + 1, binding.column);
  }
}

void TableReader::report_unused(ReadReport& report) const {
  if (has_grid() && options_.columns.empty()) report.skip("lines above a header", file_.path(), header_line_ - 1);
  if (workbook_ && file_.options().sheet.empty()) {
    for (const io::Sheet& sheet : workbook_->sheets) {
      if (&sheet == sheet_ || sheet.rows.empty()) continue;
      report.skip("other sheets, which are read only when named",
                  base::shell_word(base::format("{}:sheet={}", file_.path(), sheet.name)));
    }
  }
  std::vector<std::string> unused;
  for (size_t i = 0; i < header_.size(); ++i) {
    if (is_bound(i) || base::trim(header_[i]).empty()) continue;
    const auto is_inside = [&](const auto& binding) { return header_[binding.position].starts_with(header_[i] + "."); };
    const bool is_partly_read = !has_grid() && std::ranges::any_of(bindings_, is_inside);
    unused.push_back((is_partly_read ? "the rest of " : "") + in_quotes(header_[i]));
  }
  report.skip(base::format("columns of {}", file_.name()), base::join(unused, ", "), std::ssize(unused));
}

}  // namespace hearsay::sources
