#include <unicode/unistr.h>

#include <charconv>

#include "base/text.h"
#include "io/markup.h"
#include "io/workbook/formats.h"

namespace hearsay::io {
namespace {

int64_t whole(std::string_view text, int64_t otherwise) {
  const auto number = base::parse_number<int32_t>(text);
  return number ? *number : otherwise;
}

/// Excel writes a character that XML cannot hold as _xHHHH_.
std::string unescaped(std::string text) {
  if (!text.contains("_x")) return text;
  constexpr int32_t kLength = 7;
  const auto escaped = icu::UnicodeString::fromUTF8(text);
  icu::UnicodeString plain;
  for (int32_t at = 0; at < escaped.length(); ++at) {
    std::string digits;
    if (escaped[at] == u'_' && escaped[at + 1] == u'x' && escaped[at + kLength - 1] == u'_') {
      escaped.tempSubString(at + 2, 4).toUTF8String(digits);
    }
    uint16_t code = 0;
    const char* end = digits.data() + digits.size();
    const bool is_escape = !digits.empty() && std::from_chars(digits.data(), end, code, 16).ptr == end;
    plain.append(is_escape ? static_cast<char16_t>(code) : escaped[at]);
    if (is_escape) at += kLength - 1;
  }
  text.clear();
  return plain.toUTF8String(text);
}

/// Gathers the text of a shared string or a cell. A string may have several runs, and a phonetic guide that is left
/// out.
class Content {
 public:
  std::string value;
  std::string formula;

  void open(std::string_view name) {
    in_phonetics_ |= name == "rPh";
    target_ = name == "f" ? &formula : name == "v" || (name == "t" && !in_phonetics_) ? &value : nullptr;
  }
  void add(std::string_view text) {
    if (target_ != nullptr) target_->append(text);
  }
  void close(std::string_view name) {
    in_phonetics_ &= name != "rPh";
    target_ = nullptr;
  }

 private:
  std::string* target_ = nullptr;
  bool in_phonetics_ = false;
};

class XlsxReader {
 public:
  XlsxReader(const WorkbookParts& parts, WorkbookBuilder& builder) : parts_(parts), builder_(builder) {}

  void read() {
    const File& workbook = part("xl/workbook.xml");
    std::map<std::string, std::string, std::less<>> targets;
    scan_xml(part("xl/_rels/workbook.xml.rels"), {[&](const XmlTag& tag) {
               const std::string target = base::lower(tag["Target"]);
               const std::string path = target.starts_with('/') ? target.substr(1) : "xl/" + target;
               if (tag["Type"].ends_with("/sharedStrings") && parts_.contains(path)) read_strings(part(path));
               if (tag["Type"].ends_with("/styles")) read_styles(part(path));
               targets.emplace(tag["Id"], path);
             }});
    scan_xml(workbook, {[&](const XmlTag& tag) {
               if (tag["date1904"] == "1" || tag["date1904"] == "true") builder_.count_days_from_1904();
               if (tag.name() != "sheet") return;
               const auto target = targets.find(tag["id"]);
               if (target == targets.end()) builder_.refuse("a sheet's file is missing");
               builder_.add_sheet(std::string(tag["name"]), !tag["state"].empty() && tag["state"] != "visible");
               read_sheet(part(targets.extract(target).mapped()));
             }});
  }

 private:
  const File& part(std::string_view path) const {
    const auto found = parts_.find(path);
    if (found == parts_.end()) builder_.refuse(base::format("it has no {}; save it as .xlsx again", path));
    return found->second;
  }

  void read_styles(const File& file) {
    bool in_cell_styles = false;
    scan_xml(file, {.open =
                        [&](const XmlTag& tag) {
                          in_cell_styles |= tag.name() == "cellXfs";
                          // Conditional formats come later, and may reuse the ids.
                          if (tag.name() == "numFmt" && !has_styles_) {
                            builder_.add_number_format(whole(tag["numFmtId"], 0), tag["formatCode"]);
                          }
                          if (tag.name() == "xf" && in_cell_styles) builder_.add_style(whole(tag["numFmtId"], 0));
                          has_styles_ |= in_cell_styles;
                        },
                    .close = [&](std::string_view name) { in_cell_styles &= name != "cellXfs"; }});
  }

  /// Calls `open` at each start tag, and `finish` with the content of each element that has this name.
  static void scan_contents(const File& file, std::string_view element, const std::function<void(const XmlTag&)>& open,
                            const std::function<void(Content&)>& finish) {
    Content content;
    scan_xml(file, {[&](const XmlTag& tag) {
                      if (tag.name() == element) content = {};
                      content.open(tag.name());
                      open(tag);
                    },
                    [&](std::string_view text) { content.add(text); },
                    [&](std::string_view name) {
                      content.close(name);
                      if (name == element) finish(content);
                    }});
  }

  void read_strings(const File& file) {
    scan_contents(
        file, "si", [](const XmlTag&) {},
        [&](Content& content) { strings_.push_back(builder_.keep(unescaped(std::move(content.value)))); });
  }

  void read_sheet(const File& file) {
    int64_t row = -1;
    int64_t column = -1;
    int64_t style = 0;
    std::string type;
    const auto open = [&](const XmlTag& tag) {
      if (tag.name() == "row") std::tie(row, column) = std::pair(whole(tag["r"], row + 2) - 1, -1);
      if (tag.name() != "c") return;
      int64_t named = 0;
      for (const char letter : tag["r"].substr(0, 4)) {
        if (letter >= 'A' && letter <= 'Z') named = 26 * named + letter - 'A' + 1;
      }
      column = named > 0 ? named - 1 : column + 1;
      style = whole(tag["s"], 0);
      type = tag["t"];
    };
    scan_contents(file, "c", open, [&](Content& content) { builder_.set(row, column, text_of(content, type, style)); });
  }

  std::string_view text_of(Content& cell, std::string_view type, int64_t style) {
    // A script that writes a text which starts with = makes a formula that has no result.
    if (cell.value.empty()) return cell.formula.empty() || type == "str" ? "" : builder_.keep("=" + cell.formula);
    if (type == "b") return cell.value == "0" || cell.value == "false" ? "false" : "true";
    if (type == "s") {
      const int64_t index = whole(cell.value, -1);
      if (index < 0 || index >= std::ssize(strings_)) builder_.refuse("a cell refers to a text that is missing");
      return strings_[index];
    }
    const auto number = type.empty() || type == "n" ? base::parse_number<double>(cell.value) : std::nullopt;
    return number ? builder_.number(*number, style) : builder_.keep(unescaped(std::move(cell.value)));
  }

  const WorkbookParts& parts_;
  WorkbookBuilder& builder_;
  std::vector<std::string_view> strings_;
  bool has_styles_ = false;
};

}  // namespace

void read_xlsx(const WorkbookParts& parts, WorkbookBuilder& builder) { XlsxReader(parts, builder).read(); }

}  // namespace hearsay::io
