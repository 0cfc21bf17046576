#include <algorithm>

#include "base/text.h"
#include "io/markup.h"
#include "io/workbook/formats.h"

namespace hearsay::io {
namespace {

int64_t count(std::string_view text) { return std::max(1, base::parse_number<int32_t>(text).value_or(1)); }

bool is_cell(std::string_view name) { return name == "table-cell" || name == "covered-table-cell"; }

class OdsReader {
 public:
  explicit OdsReader(WorkbookBuilder& builder) : builder_(builder) {}

  void open(const XmlTag& tag) {
    const std::string_view name = tag.name();
    // Comments and drawings have paragraphs too.
    if (ignored_depth_ > 0 || name == "annotation" || name == "frame" || name == "shapes" || name == "custom-shape") {
      ++ignored_depth_;
    } else if (name == "table") {
      builder_.add_sheet(std::string(tag["name"]), false);
      row_ = 0;
    } else if (name == "table-row") {
      rows_ = count(tag["number-rows-repeated"]);
      column_ = 0;
    } else if (is_cell(name)) {
      columns_ = count(tag["number-columns-repeated"]);
      value_ = typed_value(tag);
      text_.clear();
      paragraphs_ = 0;
    } else if (name == "p") {
      in_paragraph_ = true;
      if (paragraphs_++ > 0) add("\n");
    } else if (name == "s") {
      add(std::string(std::min(count(tag["c"]), limits::kRowBytes + 1), ' '));
    } else if (name == "tab" || name == "line-break") {
      add(name == "tab" ? "\t" : "\n");
    }
  }

  void add(std::string_view text) {
    if (in_paragraph_ && ignored_depth_ == 0) text_ += text;
    builder_.check_cell_size(text_);
  }

  void close(std::string_view name) {
    if (ignored_depth_ > 0) {
      --ignored_depth_;
    } else if (name == "p") {
      in_paragraph_ = false;
    } else if (name == "table-row") {
      row_ += rows_;
    } else if (is_cell(name)) {
      const std::string_view text = value_.empty() ? builder_.keep(text_) : value_;
      if (!text.empty()) builder_.check_cell_count(rows_ * columns_);
      for (int64_t copy = 0; !text.empty() && copy < rows_ * columns_; ++copy) {
        builder_.set(row_ + copy / columns_, column_ + copy % columns_, text);
      }
      column_ += columns_;
    }
  }

 private:
  /// A cell's paragraphs show a number or a date only as it is formatted.
  std::string_view typed_value(const XmlTag& cell) {
    const std::string_view type = cell["value-type"];
    if (type == "date") return builder_.keep(std::string(cell["date-value"]));
    if (type == "boolean") return base::lower(cell["boolean-value"]) == "true" ? "true" : "false";
    const auto number = type == "string" ? std::nullopt : base::parse_number<double>(cell["value"]);
    return number ? builder_.number(*number) : "";
  }

  WorkbookBuilder& builder_;
  int64_t row_ = 0;
  int64_t column_ = 0;
  /// How often the current row and cell are repeated.
  int64_t rows_ = 1;
  int64_t columns_ = 1;
  std::string_view value_;
  std::string text_;
  int64_t paragraphs_ = 0;
  bool in_paragraph_ = false;
  int64_t ignored_depth_ = 0;
};

}  // namespace

void read_ods(const File& content, WorkbookBuilder& builder) {
  OdsReader reader(builder);
  scan_xml(content, {std::bind_front(&OdsReader::open, &reader), std::bind_front(&OdsReader::add, &reader),
                     std::bind_front(&OdsReader::close, &reader)});
}

}  // namespace hearsay::io
