#include <algorithm>

#include "base/interner.h"
#include "io/json_reader.h"
#include "io/json_records.h"
#include "io/rows.h"

namespace hearsay::io {
namespace {

/// Calls `visit(value, is_in_list)` for each value at a dotted path. A list on the way gives one for each item.
void follow(JsonValue value, std::string_view path, bool is_in_list, const auto& visit) {
  for (const JsonValue item : value.items()) follow(item, path, true, visit);
  if (const JsonValue direct = value[path]; !direct.is_null()) return visit(direct, is_in_list);
  const size_t dot = path.find('.');
  if (dot != std::string_view::npos && value.is_object()) {
    follow(value[path.substr(0, dot)], path.substr(dot + 1), is_in_list, visit);
  }
}

void append(std::string& cell, JsonValue value, bool is_in_list) {
  if (is_record(cell)) return;
  if (value.is_array()) {
    for (const JsonValue item : value.items()) append(cell, item, true);
    return;
  }
  if (value.is_object()) {
    std::vector<std::string> fields;
    for (const auto& [key, field] : value.fields()) {
      if (!field.is_null() && !field.is_object() && !field.is_array()) fields.emplace_back(key);
    }
    const auto name = std::ranges::find_if(fields, is_name_field);
    if (is_in_list && name != fields.end()) return append(cell, value[*name], true);
    if (!value.fields().empty()) cell = record_cell(fields);
    return;
  }
  cell += value.text();
  if (is_in_list) cell += kListMark;
}

void for_each_object(const File& file, const OnDamage& on_damage, const auto& visit) {
  for_each_json_record(file, limits::kRowBytes, [&](std::string_view record, const Place& place) {
    attempt(on_damage, [&] { visit(JsonDocument(record, place).object(), place); });
  });
}

}  // namespace

std::vector<std::string> json_columns(const File& file, const std::vector<std::string>& paths,
                                      const OnDamage& on_damage) {
  base::Interner seen;
  std::vector<std::string> columns;
  const auto add = [&](std::string_view name) {
    if (seen.insert(name).second) columns.emplace_back(name);
  };
  for_each_object(file, on_damage, [&](JsonValue object, const Place& place) {
    for (const auto& [key, value] : object.fields()) add(key);
    for (const std::string& path : paths) {
      if (path.contains('.')) follow(object, path, false, [&](JsonValue, bool) { add(path); });
    }
    if (seen.size() > limits::kColumns) {
      throw UnskippableError("{}: has more than the limit of {} columns", place.text(), limits::kColumns);
    }
  });
  return columns;
}

void scan_json(const File& file, const std::vector<std::string>& columns, size_t plain, const VisitRow& visit,
               const OnDamage& on_damage) {
  std::vector<std::string> texts(columns.size());
  std::vector<std::string_view> cells(columns.size());
  for_each_object(file, on_damage, [&](JsonValue object, const Place& place) {
    for (size_t i = 0; i < cells.size(); ++i) {
      texts[i].clear();
      follow(object, columns[i], false, [&](JsonValue value, bool is_in_list) {
        if (i < plain || (!value.is_object() && value.items().empty())) return append(texts[i], value, is_in_list);
        texts[i] += value.minified();
      });
      cells[i] = texts[i];
    }
    visit(cells, place);
  });
}

}  // namespace hearsay::io
