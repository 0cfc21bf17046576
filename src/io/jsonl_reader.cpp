#include "base/interner.h"
#include "io/json_reader.h"
#include "io/rows.h"

namespace hearsay::io {
namespace {

JsonValue at_path(JsonValue object, std::string_view path) {
  const JsonValue direct = object[path];
  const size_t dot = path.find('.');
  if (!direct.is_null() || dot == std::string_view::npos) return direct;
  return at_path(object[path.substr(0, dot)], path.substr(dot + 1));
}

std::string cell(JsonValue value, const std::string& column, const Place& place) {
  if (value.is_object()) {
    place.refuse("{0} holds an object, where one value is needed; name a field with --map, as in {0}={0}.id", column);
  }
  std::string text = value.text();
  for (const JsonValue item : value.items()) text += cell(item, column, place) + kListMark;
  return text;
}

}  // namespace

std::vector<std::string> jsonl_columns(const File& file, const std::vector<std::string>& paths) {
  base::Interner seen;
  std::vector<std::string> columns;
  for_each_line(file, [&](std::string_view line, const Place& place) {
    const auto add = [&](std::string_view name) {
      if (seen.insert(name).second) columns.emplace_back(name);
    };
    if (line.starts_with('[')) place.refuse("is a JSON array; save it as JSON Lines, with one object a line");
    const JsonDocument document(line, place);
    for (const auto& [key, value] : document.object().fields()) add(key);
    for (const std::string& path : paths) {
      if (!at_path(document.root(), path).is_null()) add(path);
    }
    place.check_column_count(seen.size());
  });
  return columns;
}

void scan_jsonl(const File& file, const std::vector<std::string>& columns, size_t plain, const VisitRow& visit) {
  std::vector<std::string> texts(columns.size());
  std::vector<std::string_view> cells(columns.size());
  for_each_line(file, [&](std::string_view line, const Place& place) {
    const JsonDocument document(line, place);
    for (size_t i = 0; i < cells.size(); ++i) {
      const JsonValue value = at_path(document.object(), columns[i]);
      const bool is_nested = value.is_object() || !value.items().empty();
      cells[i] = texts[i] = i >= plain && is_nested ? value.minified() : cell(value, columns[i], place);
    }
    visit(cells, place);
  });
}

}  // namespace hearsay::io
