#include "io/json_reader.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <spanstream>

#include "base/format.h"
#include "base/text.h"

namespace hearsay::io {

using simdjson::dom::element;
using Type = simdjson::dom::element_type;

struct JsonAccess {
  static JsonValue wrap(element value) {
    JsonValue json;
    json.element_ = std::bit_cast<decltype(json.element_)>(value);
    return json;
  }
  static element unwrap(JsonValue json) { return std::bit_cast<element>(json.element_); }
  static Type type(JsonValue json) {
    return json.element_ == JsonValue().element_ ? Type::NULL_VALUE : unwrap(json).type();
  }
};

namespace {

template <class T>
T as(JsonValue json) {
  return JsonAccess::unwrap(json).get<T>().value_unsafe();
}

/// Twitter cuts texts in the middle of an emoji, which leaves half of a surrogate pair. Each becomes U+FFFD.
void replace_lone_surrogates(std::span<char> text) {
  const std::string_view view(text.data(), text.size());
  const auto half_at = [&](size_t at) {
    unsigned code = 0;
    if (at + 6 <= view.size() && view.substr(at, 2) == "\\u")
      std::from_chars(&view[at + 2], view.data() + at + 6, code, 16);
    return code & 0xFC00;
  };
  for (size_t at = 0; (at = view.find('\\', at)) != std::string_view::npos; at += 2) {
    if (half_at(at) == 0xD800 && half_at(at + 6) == 0xDC00) {
      at += 10;
    } else if (half_at(at) == 0xD800 || half_at(at) == 0xDC00) {
      std::ranges::copy(std::string_view("fffd"), &text[at + 2]);
    }
  }
}

/// simdjson does not say where it failed, so the slower nlohmann parser reads the text again to find the line.
[[noreturn]] void explain_failure(std::string_view text, Place place) {
  text = as_text(place, text);
  if (base::trim(text).empty()) place.refuse("is empty, where JSON is needed");
  std::ispanstream in(text);
  const auto consumed = [&] { return text.substr(0, in.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)); };
  const auto here = [&] {
    return Place{place.file, place.line + std::ranges::count(text.substr(0, consumed().size() - 1), '\n')};
  };
  // Returning false makes the parser discard every value.
  const auto watch_depth = [&](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    if (depth > limits::kJsonDepth) here().refuse("JSON nests deeper than the limit of {}", limits::kJsonDepth);
    return false;
  };
  std::string cause;
  try {
    std::ignore = nlohmann::json::parse(in, watch_depth);
  } catch (const nlohmann::json::exception& error) {
    cause = error.what();
  }
  place = here();
  for (const char* ran_out : {"unexpected end of input", "missing closing quote"}) {
    if (cause.contains(ran_out)) place.refuse("the JSON is cut short");
  }
  const size_t end = consumed().size();
  if (text.substr(end - 1).starts_with("NaN")) place.refuse("NaN is not valid JSON; write null");
  place.refuse("is not valid JSON, at the end of {}", in_quotes(consumed().substr(end - std::min<size_t>(end, 40))));
}

}  // namespace

bool JsonValue::is_null() const { return JsonAccess::type(*this) == Type::NULL_VALUE; }
bool JsonValue::is_object() const { return JsonAccess::type(*this) == Type::OBJECT; }
bool JsonValue::is_array() const { return JsonAccess::type(*this) == Type::ARRAY; }

void JsonValue::find(std::span<const std::string_view> keys, std::span<JsonValue> values) const {
  if (!is_object()) return;
  for (const auto [key, value] : as<simdjson::dom::object>(*this)) {
    for (size_t i = 0; i < keys.size(); ++i) {
      // Most keys differ in length or in their first letter.
      if (keys[i].size() == key.size() && (key.empty() || keys[i][0] == key[0]) && keys[i] == key) {
        values[i] = JsonAccess::wrap(value);
        break;
      }
    }
  }
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> items;
  if (!is_array()) return items;
  for (const element item : as<simdjson::dom::array>(*this)) items.push_back(JsonAccess::wrap(item));
  return items;
}

std::vector<std::pair<std::string_view, JsonValue>> JsonValue::fields() const {
  std::vector<std::pair<std::string_view, JsonValue>> fields;
  if (!is_object()) return fields;
  for (const auto [key, value] : as<simdjson::dom::object>(*this)) fields.emplace_back(key, JsonAccess::wrap(value));
  return fields;
}

std::string_view JsonValue::string() const {
  return JsonAccess::type(*this) == Type::STRING ? as<std::string_view>(*this) : "";
}

std::string JsonValue::text() const {
  switch (JsonAccess::type(*this)) {
    case Type::INT64:
      return std::to_string(as<int64_t>(*this));
    case Type::UINT64:
      return std::to_string(as<uint64_t>(*this));
    case Type::BIGINT:
      return std::string(JsonAccess::unwrap(*this).get_bigint().value_unsafe());
    case Type::DOUBLE:
      return number_text(as<double>(*this));
    case Type::BOOL:
      return as<bool>(*this) ? "true" : "false";
    default:
      return std::string(string());
  }
}

std::string JsonValue::minified() const { return simdjson::minify(JsonAccess::unwrap(*this)); }

std::optional<double> JsonValue::number() const {
  switch (JsonAccess::type(*this)) {
    case Type::INT64:
      return static_cast<double>(as<int64_t>(*this));
    case Type::UINT64:
    case Type::DOUBLE:
      return as<double>(*this);
    case Type::BOOL:
      return as<bool>(*this) ? 1 : 0;
    default:
      return base::parse_number<double>(string());
  }
}

int64_t JsonValue::count() const {
  const double value = number().value_or(-1);
  return value >= 0 && value < 0x1p62 ? static_cast<int64_t>(value) : -1;
}

std::string number_text(double number) {
  return std::abs(number) >= 0x1p53 ? base::format("{:.16e}", number) : base::format_number(number);
}

struct JsonDocument::Parser {
  Parser() {
    dom.number_as_string(true);
    if (dom.allocate(1 << 16, limits::kJsonDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  simdjson::dom::parser dom;
  std::string text;
};

std::vector<std::unique_ptr<JsonDocument::Parser>>& JsonDocument::idle_parsers() {
  thread_local std::vector<std::unique_ptr<Parser>> parsers;
  return parsers;
}

JsonDocument::JsonDocument(const Place& place) : place_(place) {
  if (idle_parsers().empty()) idle_parsers().push_back(std::make_unique<Parser>());
  parser_ = std::move(idle_parsers().back());
  idle_parsers().pop_back();
}

JsonDocument::JsonDocument(const File& file) : JsonDocument(Place{&file, 1}) {
  parse(file.read(parser_->text, simdjson::SIMDJSON_PADDING).size());
}

JsonDocument::JsonDocument(std::string_view line, const Place& place) : JsonDocument(place) {
  parser_->text.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
  parse(line.size());
}

JsonDocument::~JsonDocument() { idle_parsers().push_back(std::move(parser_)); }

void JsonDocument::parse(size_t size) {
  auto& [dom, text] = *parser_;
  element root;
  auto problem = dom.parse(text.data(), size, false).get(root);
  if (problem != simdjson::SUCCESS) replace_lone_surrogates({text.data(), size});
  if (problem == simdjson::STRING_ERROR) problem = dom.parse(text.data(), size, false).get(root);
  if (problem == simdjson::MEMALLOC) throw std::bad_alloc();
  if (problem != simdjson::SUCCESS) explain_failure({text.data(), size}, place_);
  root_ = JsonAccess::wrap(root);
}

JsonValue JsonDocument::object() const {
  if (!root_.is_object()) place_.refuse("expected a JSON object");
  return root_;
}

std::vector<JsonValue> JsonDocument::objects() const {
  auto items = root_.items();
  if (!root_.is_array() || !std::ranges::all_of(items, &JsonValue::is_object)) {
    place_.refuse("expected a JSON array of objects");
  }
  return items;
}

}  // namespace hearsay::io
