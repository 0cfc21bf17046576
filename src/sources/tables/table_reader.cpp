#include "sources/tables/table_reader.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/format.h"
#include "base/text.h"
#include "io/csv_writer.h"

namespace hearsay::sources {
namespace {

using Bindings = std::vector<ColumnMap::Binding>;

bool is_blank(std::string_view cell) { return base::trim(cell).empty(); }

bool binds(const Bindings& bindings, std::string_view column) {
  return std::ranges::contains(bindings, column, &ColumnMap::Binding::column);
}

/// Whether it is a spreadsheet's row of totals: the word Total, followed only by numbers and blanks.
bool is_total(Cells row) {
  const auto is_sum = [](std::string_view cell) {
    return cell.find_first_not_of("0123456789.,- ") == std::string_view::npos;
  };
  return row[0].size() == 5 && base::lower(row[0]) == "total" && std::ranges::any_of(row, is_blank) &&
         std::ranges::all_of(row.subspan(1), is_sum);
}

std::string without_returns(std::string_view text) {
  std::string plain;
  for (size_t at = 0; (at = text.find("\r\n")) != std::string_view::npos; text.remove_prefix(at + 1)) {
    plain += text.substr(0, at);
  }
  return plain += text;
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

}  // namespace

bool TableReader::is_table(const File& file) {
  constexpr std::array<std::string_view, 5> kExtensions{".csv", ".tsv", ".jsonl", ".ndjson", ".parquet"};
  return std::ranges::contains(kExtensions, file.extension());
}

TableReader::TableReader(File file, const Layout& layout, ColumnMap& map, ReadReport& report, DateStyle dates)
    : file_(std::move(file)), syntax_(Syntax::kDelimited), dates_(dates) {
  const std::string extension = file_.extension();
  if (extension == ".parquet") {
    syntax_ = Syntax::kParquet;
    header_ = io::parquet_columns(file_);
  } else if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    syntax_ = Syntax::kJsonLines;
    header_ = io::jsonl_columns(file_, map.names());
  } else if (extension.starts_with(".xls") || extension == ".ods") {
    throw InputError("{}: is a workbook; save the sheet as CSV with the encoding UTF-8", file_.path());
  } else {
    find_header(layout, map, report);
  }
  bindings_ = map.bind(layout, header_);
  map.mark_used(layout, header_);
  check_header(layout, report);
}

/// The header is the first line that has every required column, split by the separator that finds most columns.
void TableReader::find_header(const Layout& layout, const ColumnMap& map, ReadReport& report) {
  constexpr int kLinesSearched = 100;
  mapping_ = file_.map();
  std::string_view rest = mapping_.bytes;
  std::tuple<bool, size_t, size_t> best;
  for (Place place{&file_, 1}; place.line <= kLinesSearched && !rest.empty() && !std::get<0>(best); ++place.line) {
    const size_t end = std::min(rest.substr(0, io::limits::kRowBytes).find_first_of("\r\n"), rest.size());
    if (end >= io::limits::kRowBytes) place.refuse_too_long("the row");
    const std::string_view line = io::as_text(place, rest.substr(0, end));
    rest.remove_prefix(end);
    for (const char separator : {',', ';', '\t', '|'}) {
      auto names = split_line(line, separator, place);
      const Bindings bindings = map.bind(layout, names);
      const bool complete = std::ranges::all_of(layout.required, [&](auto column) { return binds(bindings, column); });
      // Among equally poor candidates the first line wins, so that the error message shows it.
      const std::tuple score(complete, bindings.size(),
                             header_.empty() || header_line_ == place.line ? names.size() : 0);
      if (score <= best || is_blank(line)) continue;
      std::tie(best, header_, header_line_, separator_, body_) =
          std::tuple(score, std::move(names), place.line, separator, rest);
    }
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
  }
  report.skip("lines above a header", file_.path(), header_line_ - 1);
}

void TableReader::check_header(const Layout& layout, ReadReport& report) const {
  const Place place{&file_, header_line_};
  // An empty JSON Lines file is a table with no rows.
  if (header_.empty() && syntax_ == Syntax::kJsonLines) return;
  if (header_.empty()) place.refuse("is empty; it needs a header with {}", base::join(layout.required, ", "));
  std::vector<std::string> shown;
  std::vector<std::string> unused;
  for (size_t i = 0; i < header_.size(); ++i) {
    if (i < 20) shown.push_back(in_quotes(header_[i]));
    const bool is_bound = std::ranges::contains(bindings_, i, &ColumnMap::Binding::position);
    if (!is_bound && !is_blank(header_[i])) unused.push_back(in_quotes(header_[i]));
  }
  for (const std::string_view column : layout.required) {
    if (has(column)) continue;
    place.refuse("has no column \"{}\" among {}; rename yours{}", column, base::join(shown, ", "),
                 layout.name == "split" ? "" : base::format(", or pass --map {}=YOURS", column));
  }
  for (const auto& [column, position] : bindings_) {
    const auto first = std::ranges::find(bindings_, column, &ColumnMap::Binding::column)->position;
    if (first != position) place.refuse("columns {} and {} are both \"{}\"", first + 1, position + 1, column);
  }
  if (unused.empty()) return;
  report.skip(base::format("columns of {}", file_.name()), base::join(unused, ", "), std::ssize(unused));
}

bool TableReader::has(std::string_view column) const { return binds(bindings_, column); }

TableReader TableReader::with_every_column() const {
  TableReader whole = *this;
  whole.read_bindings_ = bindings_.size();
  for (size_t i = 0; i < header_.size(); ++i) {
    if (!is_blank(header_[i]) && !std::ranges::contains(bindings_, i, &ColumnMap::Binding::position))
      whole.bindings_.push_back({"", i});
  }
  return whole;
}

std::vector<std::pair<std::string, size_t>> TableReader::columns_besides(
    const std::vector<std::string_view>& ours) const {
  std::vector<std::pair<std::string, size_t>> columns;
  for (size_t i = 0; i < bindings_.size(); ++i) {
    if (!std::ranges::contains(ours, bindings_[i].column))
      columns.emplace_back(base::trim(header_[bindings_[i].position]), i);
  }
  std::ranges::sort(columns, {}, [&](const auto& column) { return bindings_[column.second].position; });
  return columns;
}

void TableReader::scan_body(const io::VisitRow& visit) const {
  const size_t named = std::find_if_not(header_.rbegin(), header_.rend(), is_blank).base() - header_.begin();
  const bool spaced = named > 1 && std::all_of(header_.begin() + 1, header_.begin() + named,
                                               [](const std::string& name) { return name.starts_with(' '); });
  size_t first_width = 0;
  std::vector<std::string_view> cells(bindings_.size());
  std::vector<std::string> rewritten(bindings_.size());
  io::scan_delimited(body_, separator_, {&file_, header_line_}, [&](Cells row, const Place& place) {
    if (std::ranges::all_of(row, is_blank)) return;
    if (first_width == 0) first_width = row.size();
    // Some programs end every row with a separator. A single wide row more likely holds an unquoted text.
    const bool padded =
        row.size() >= named && row.size() == first_width && std::ranges::all_of(row.subspan(named), is_blank);
    if (row.size() != header_.size() && !padded) {
      place.refuse("has {} fields, but the header on line {} has {}; a text that holds {} or a line break needs quotes",
                   row.size(), header_line_, header_.size(), in_quotes({&separator_, 1}));
    }
    if (is_total(row)) place.refuse("is a row of totals, not a record; delete it");
    const auto is_name = [&](const auto& binding) { return row[binding.position] == header_[binding.position]; };
    if (std::ranges::all_of(bindings_, is_name)) return;
    for (size_t i = 0; i < cells.size(); ++i) {
      cells[i] = row[bindings_[i].position];
      if (spaced && bindings_[i].position > 0 && cells[i].starts_with(' ')) cells[i].remove_prefix(1);
      cells[i] = io::unguard(cells[i]);
      if (!body_.starts_with("\r\n") || !cells[i].contains("\r\n")) continue;
      // Where lines end in CRLF, so do the lines within a text.
      cells[i] = rewritten[i] = without_returns(cells[i]);
    }
    visit(cells, place);
  });
}

void TableReader::scan(const io::VisitRow& visit) const {
  if (syntax_ == Syntax::kDelimited) return scan_body(visit);
  const auto name_of = [&](const auto& binding) { return header_[binding.position]; };
  const std::vector columns(std::from_range, bindings_ | std::views::transform(name_of));
  const auto visit_filled = [&](Cells cells, const Place& place) {
    if (!std::ranges::all_of(cells, is_blank)) visit(cells, place);
  };
  syntax_ == Syntax::kParquet ? io::scan_parquet(file_, columns, visit_filled)
                              : io::scan_jsonl(file_, columns, read_bindings_, visit_filled);
}

void TableReader::for_each(const std::function<void(const TableRow&)>& visit) const {
  scan([&](Cells cells, const Place& place) { visit(TableRow(*this, cells, place)); });
}

DateStyle TableReader::date_style(size_t binding, std::string_view date) const {
  if (dates_ != DateStyle::kUnknown || dates_searched_ || !io::has_day_order(date)) return dates_;
  dates_searched_ = true;
  int64_t shown_on = 0;
  scan([&](Cells cells, const Place& place) {
    const std::string_view text = base::trim(cells[binding]);
    const DateStyle shown = io::shown_day_order(text);
    if (shown == DateStyle::kUnknown || shown == dates_) return;
    if (shown_on > 0) place.refuse("{} has its day and month in another order than line {}", in_quotes(text), shown_on);
    std::tie(dates_, shown_on) = std::pair(shown, place.line);
  });
  return dates_;
}

}  // namespace hearsay::sources
