#include "sources/tables/table_reader.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/format.h"
#include "base/schema.h"
#include "base/text.h"
#include "io/csv_writer.h"
#include "io/stream.h"
#include "sources/builder.h"

namespace hearsay::sources {
namespace {

bool is_blank(std::string_view cell) { return base::trim(cell).empty(); }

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

/// Hearsay's own files put an apostrophe before an id or a label that looks like a formula. In a text it is the user's.
bool may_be_guarded(std::string_view column) {
  constexpr std::array<std::string_view, 11> kNames{"id",   "label", "predicted", "event",    "story",   "parent",
                                                    "post", "user",  "author",    "follower", "followee"};
  return std::ranges::contains(kNames, column);
}

}  // namespace

TableOptions table_options(Builder& builder) {
  TableOptions options{.on_damage = builder.on_damage(builder.report(), "rows"),
                       .skips_damaged = builder.options().skip_damaged,
                       .report = &builder.report()};
  if (builder.options().dates.empty()) return options;
  try {
    const std::vector<std::string> names(io::kDateStyleNames.begin(), io::kDateStyleNames.end());
    options.dates = static_cast<DateStyle>(1 + base::Schema::choose(builder.options().dates, names));
  } catch (const InputError& error) {
    throw InputError("--dates: {}", error.what());
  }
  return options;
}

bool TableReader::is_table(const File& file) {
  constexpr std::array<std::string_view, 6> kExtensions{".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet"};
  return std::ranges::contains(kExtensions, file.extension()) || io::is_workbook(file);
}

TableReader::TableReader(File file, TableOptions options) : file_(std::move(file)), options_(std::move(options)) {
  if (io::is_compressed(file_)) {
    ReadReport unread;
    const std::vector<File> members = io::unpack(file_, unread);
    if (members.size() != 1)
      throw InputError("{}: holds {} files, where one table is needed", file_.path(), members.size());
    file_ = members[0];
  }
  const std::string extension = file_.extension();
  if (extension == ".parquet") {
    syntax_ = Syntax::kParquet;
  } else if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    syntax_ = Syntax::kJson;
  } else if (io::is_workbook(file_)) {
    syntax_ = Syntax::kWorkbook;
    workbook_ = io::read_workbook(file_);
  } else {
    mapping_ = file_.map();
  }
  if (!file_.options().sheet.empty() && !workbook_)
    throw InputError("{}: is not a workbook, so it has no sheets", file_.path());
  if (!options_.columns.empty() && !has_grid()) {
    throw InputError("{}: names its own columns, so --columns does not apply; rename them with --map", file_.path());
  }
}

TableReader::TableReader(File file, const Layout& layout, ColumnMap& map, ReadReport& report)
    : TableReader(std::move(file), {}) {
  bind(layout, map, report);
}

void TableReader::try_layout(const Layout& layout, const ColumnMap& map) {
  constants_ = file_.options().constants;
  if (has_grid()) {
    find_header(layout, map);
  } else if (!std::exchange(has_read_fields_, true)) {
    header_ = syntax_ == Syntax::kParquet ? io::parquet_columns(file_, map.names())
                                          : io::json_columns(file_, map.names(), quiet_damage());
  }
  bindings_ = map.bind(layout, header_);
  std::erase_if(bindings_, [&](const auto& binding) { return constant(binding.column) != nullptr; });
}

void TableReader::bind(const Layout& layout, ColumnMap& map, ReadReport& report) {
  try_layout(layout, map);
  map.mark_used(layout, header_, file_.path());
  check_header(layout, map);
  report_unused(report);
  if (const std::string& split = file_.options().default_split; !split.empty() && !has("split")) {
    constants_.emplace_back("split", split);
    report.note("files that are named like a part of a split, as that part",
                base::format("{} as {}", file_.path(), split));
  }
}

const std::string* TableReader::constant(std::string_view column) const {
  const auto found = std::ranges::find(constants_, column, &std::pair<std::string, std::string>::first);
  return found == constants_.end() ? nullptr : &found->second;
}

bool TableReader::has(std::string_view column) const {
  return std::ranges::contains(bindings_, column, &ColumnMap::Binding::column) || constant(column) != nullptr;
}

bool TableReader::is_renamed(std::string_view column) const {
  const auto found = std::ranges::find(bindings_, column, &ColumnMap::Binding::column);
  return found != bindings_.end() && found->is_renamed;
}

void TableReader::bind_every_column() {
  read_bindings_ = bindings_.size();
  for (size_t i = 0; i < header_.size(); ++i) {
    if (!is_blank(header_[i]) && !is_bound(i)) bindings_.push_back({"", i});
  }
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

void TableReader::scan_sheet(const io::VisitRow& visit, const io::OnDamage& on_damage) const {
  if (sheet_ == nullptr) return;
  std::vector<std::string_view> row;
  const int64_t first = header_line_ + (options_.columns.empty() ? 1 : 0);
  for (const auto& [line, cells] : std::ranges::subrange(sheet_->rows.lower_bound(first), sheet_->rows.end())) {
    row = cells;
    row.resize(header_.size());
    io::attempt(on_damage, [&] { visit(row, {&file_, line}); });
  }
}

void TableReader::scan_grid(const io::VisitRow& visit, const io::OnDamage& on_damage, ReadReport* report) const {
  const size_t named = std::find_if_not(header_.rbegin(), header_.rend(), is_blank).base() - header_.begin();
  const bool is_csv = syntax_ == Syntax::kDelimited;
  const bool spaced = is_csv && options_.columns.empty() && named > 1 &&
                      std::all_of(header_.begin() + 1, header_.begin() + named,
                                  [](const std::string& name) { return name.starts_with(' '); });
  const bool has_crlf = body_.substr(std::min(body_.find_first_of("\r\n"), body_.size())).starts_with("\r\n");
  std::vector<size_t> unnamed;
  for (size_t i = 0; i < header_.size() && report != nullptr; ++i) {
    if (is_blank(header_[i])) unnamed.push_back(i);
  }
  // With no header, a first row that fills only its first cell is a title, unless that cell may be a story's text.
  const bool may_have_title = options_.columns.size() > 1 && std::ranges::any_of(bindings_, [](const auto& binding) {
                                return binding.column == "text" && binding.position > 0;
                              });
  size_t first_width = 0;
  std::vector<std::string_view> cells(bindings_.size());
  std::vector<std::string> rewritten(bindings_.size());
  const auto visit_row = [&](Cells row, const Place& place) {
    if (std::ranges::all_of(row, is_blank)) return;
    if (first_width == 0 && may_have_title && std::ranges::all_of(row.subspan(1), is_blank)) {
      if (report != nullptr) report->skip_at("titles above a table", place);
      return;
    }
    if (first_width == 0) first_width = row.size();
    // Some programs end every row with a separator. A single wide row more likely holds an unquoted text.
    const bool padded =
        row.size() >= named && row.size() == first_width && std::ranges::all_of(row.subspan(named), is_blank);
    if (row.size() != header_.size() && !padded) {
      place.refuse("has {} fields, but {} has {}; a text that holds {} or a line break needs quotes", row.size(),
                   options_.columns.empty() ? base::format("the header on line {}", header_line_) : "the usual row",
                   header_.size(), in_quotes({&separator_, 1}));
    }
    if (is_total(row)) place.refuse("is a row of totals, not a record; delete it");
    if (repeats_header(row)) return;
    std::erase_if(unnamed, [&](size_t i) {
      if (i >= row.size() || is_blank(row[i])) return false;
      report->skip("columns that have no name", base::format("column {} of {}", i + 1, file_.path()));
      return true;
    });
    for (size_t i = 0; i < cells.size(); ++i) {
      cells[i] = row[bindings_[i].position];
      if (spaced && bindings_[i].position > 0 && cells[i].starts_with(' ')) cells[i].remove_prefix(1);
      if (is_csv && cells[i].starts_with('\'') && may_be_guarded(bindings_[i].column)) cells[i] = io::unguard(cells[i]);
      // Where lines end in CRLF, so do the lines within a text.
      if (has_crlf && cells[i].contains("\r\n")) cells[i] = rewritten[i] = without_returns(cells[i]);
    }
    visit(cells, place);
  };
  if (!is_csv) return scan_sheet(visit_row, on_damage);
  io::scan_delimited(body_, separator_, {&file_, header_line_}, visit_row, {header_.size(), on_damage, report});
}

bool TableReader::repeats_header(Cells row) const {
  const auto is_name = [&](const ColumnMap::Binding& binding) {
    const std::string_view cell = base::trim(row[binding.position]);
    const std::string_view name = base::trim(header_[binding.position]);
    return cell.size() == name.size() && base::lower(cell) == base::lower(name);
  };
  return std::ranges::all_of(bindings_, is_name);
}

void TableReader::scan(const io::VisitRow& visit, const io::OnDamage& on_damage, ReadReport* report) const {
  if (has_grid()) return scan_grid(visit, on_damage, report);
  const auto name_of = [&](const auto& binding) { return header_[binding.position]; };
  const std::vector columns(std::from_range, bindings_ | std::views::transform(name_of));
  const auto visit_filled = [&](Cells cells, const Place& place) {
    if (!std::ranges::all_of(cells.first(std::min(cells.size(), read_bindings_)), is_blank)) return visit(cells, place);
    if (report != nullptr) report->skip_at("rows with nothing in the columns that are read", place);
  };
  (syntax_ == Syntax::kParquet ? io::scan_parquet : io::scan_json)(file_, columns, read_bindings_, visit_filled,
                                                                   on_damage);
}

io::OnDamage TableReader::quiet_damage() const {
  return options_.skips_damaged ? io::OnDamage([](const InputError&) {}) : options_.on_damage;
}

void TableReader::for_each(const std::function<void(const TableRow&)>& visit) const {
  scan([&](Cells cells, const Place& place) { visit(TableRow(*this, cells, place)); }, options_.on_damage,
       options_.report);
}

void TableReader::preview(const std::function<void(const TableRow&)>& visit) const {
  scan([&](Cells cells, const Place& place) { visit(TableRow(*this, cells, place)); }, quiet_damage(), nullptr);
}

DateStyle TableReader::date_style(std::string_view column, std::string_view date) const {
  if (options_.dates != DateStyle::kUnknown || io::possible_orders(date).none()) return options_.dates;
  if (const auto known = date_styles_.find(column); known != date_styles_.end()) return known->second;
  io::DateOrders orders = io::DateOrders().set();
  int64_t narrowed_on = 0;
  preview([&](const TableRow& row) {
    const std::string_view text = base::trim(row.text(column));
    const io::DateOrders possible = io::possible_orders(text);
    if (possible.none() || (orders & possible) == orders) return;
    orders &= possible;
    if (orders.none()) {
      throw io::UnskippableError("{}: {} has its day and month in another order than line {}", row.place().text(),
                                 in_quotes(text), narrowed_on);
    }
    narrowed_on = row.place().line;
  });
  const DateStyle style = date_styles_[std::string(column)] = io::only_order(orders);
  if (style == DateStyle::kYearFirst && options_.report != nullptr) {
    options_.report->note("columns of dates as year, month and day, since no other order fits every row",
                          base::format("{} of {}", column, file_.path()));
  }
  return style;
}

}  // namespace hearsay::sources
