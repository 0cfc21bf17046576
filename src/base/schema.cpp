#include "base/schema.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/error.h"
#include "base/format.h"
#include "base/text.h"

namespace hearsay::base {
namespace {

const std::string& single(const Entry& entry) {
  if (entry.is_list) throw InputError("expected one value, not a list");
  return entry.items[0];
}

bool is_none(const std::string& text) { return text.empty() || lower(text) == "none" || lower(text) == "null"; }

double to_real(const std::string& text, Range range, bool whole = false) {
  const auto value = parse_number<double>(trim(text));
  if (value && *value >= range.low && *value <= range.high && (!whole || *value == std::floor(*value))) return *value;
  throw InputError("expected a {}number from {} to {}, not \"{}\"", whole ? "whole " : "", range.low, range.high, text);
}

int64_t to_integer(const std::string& text, Range range) { return static_cast<int64_t>(to_real(text, range, true)); }

Duration to_duration(const std::string& text) {
  if (const auto value = parse_duration(text)) return *value;
  throw InputError("expected a duration with its unit, such as 90s, 30m or 8h, not \"{}\"", text);
}

}  // namespace

size_t Schema::choose(const std::string& text, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, lower(trim(text)));
  if (found == names.end()) throw InputError("expected one of {}, not \"{}\"", join(names, ", "), text);
  return found - names.begin();
}

std::vector<std::string> Schema::list_items(const Entry& entry) {
  if (entry.is_list) return entry.items;
  std::vector<std::string> items;
  for (const std::string_view item : split(entry.items[0], ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

void Schema::add_scalar(const std::string& key, const std::string& help,
                        const std::function<void(const std::string&)>& parse,
                        const std::function<std::string()>& show) {
  fields_[key] = {help, [parse](const std::string&, const Entry& entry) { parse(single(entry)); },
                  [show, key](Document& document) { document[key] = {.items = {show()}}; }, scope_};
}

void Schema::add(const std::string& key, bool& value, const std::string& help) {
  const auto parse = [&value](const std::string& text) {
    value = choose(text, {"true", "false", "yes", "no", "on", "off", "1", "0"}) % 2 == 0;
  };
  add_scalar(key, help, parse, [&value] { return value ? "true" : "false"; });
}

void Schema::add(const std::string& key, int64_t& value, Range range, const std::string& help) {
  const auto parse = [&value, range](const std::string& text) { value = to_integer(text, range); };
  add_scalar(key, help, parse, [&value] { return std::to_string(value); });
}

void Schema::add(const std::string& key, double& value, Range range, const std::string& help) {
  const auto parse = [&value, range](const std::string& text) { value = to_real(text, range); };
  add_scalar(key, help, parse, [&value] { return format_number(value); });
}

void Schema::add(const std::string& key, std::string& value, const std::string& help) {
  add_scalar(key, help, [&value](const std::string& text) { value = text; }, [&value] { return value; });
}

void Schema::add_path(const std::string& key, std::string& value, const std::string& help) {
  const auto parse = [&value](const std::string& text) {
    value = text.empty() ? text : std::filesystem::absolute(text).string();
  };
  add_scalar(key, help, parse, [&value] { return value; });
}

void Schema::add_file(const std::string& key, std::string& value, const std::string& help) {
  incidental([&] { add_path(key, value, help); });
  fields_[key].declared.is_file = true;
}

void Schema::add(const std::string& key, Duration& value, const std::string& help) {
  const auto parse = [&value](const std::string& text) { value = to_duration(text); };
  add_scalar(key, help, parse, [&value] { return format_duration(value); });
}

void Schema::add(const std::string& key, std::optional<Duration>& value, const std::string& help) {
  const auto parse = [&value](const std::string& text) {
    value = is_none(text) ? std::nullopt : std::optional(to_duration(text));
  };
  add_scalar(key, help, parse, [&value] { return value ? format_duration(*value) : "none"; });
}

void Schema::add(const std::string& key, std::optional<int64_t>& value, Range range, const std::string& help) {
  const auto parse = [&value, range](const std::string& text) {
    value = is_none(text) ? std::nullopt : std::optional(to_integer(text, range));
  };
  add_scalar(key, help, parse, [&value] { return value ? std::to_string(*value) : "none"; });
}

void Schema::add(const std::string& key, std::optional<double>& value, Range range, const std::string& help) {
  const auto parse = [&value, range](const std::string& text) {
    value = lower(text) == "auto" ? std::nullopt : std::optional(to_real(text, range));
  };
  add_scalar(key, help, parse, [&value] { return value ? format_number(*value) : "auto"; });
}

void Schema::add(const std::string& key, std::vector<int64_t>& values, Range range, const std::string& help) {
  add_list(
      key, help, values, [range](const std::string& text) { return to_integer(text, range); },
      [](int64_t value) { return std::to_string(value); });
}

void Schema::add(const std::string& key, std::map<std::string, std::string>& values, const std::string& help) {
  const auto read = [&values](const std::string& subkey, const Entry& entry) {
    if (!subkey.empty()) {
      values[subkey] = single(entry);
    } else if (!is_none(single(entry))) {
      throw InputError("expected a map, such as {{old: new}}, not \"{}\"", single(entry));
    }
  };
  const auto write = [&values, key](Document& document) {
    if (values.empty()) document[key] = {.items = {"none"}};
    for (const auto& [subkey, value] : values) document[base::format("{}.{}", key, subkey)] = {.items = {value}};
  };
  fields_[key] = {help, read, write, scope_, true};
}

void Schema::affecting(const Stages& stages, const std::function<void()>& declare) {
  const Stages outer = scope_.stages;
  std::erase_if(scope_.stages, [&](Stage stage) { return !std::ranges::contains(stages, stage); });
  declare();
  scope_.stages = outer;
}

void Schema::incidental(const std::function<void()>& declare) {
  const bool outer = std::exchange(scope_.is_incidental, true);
  declare();
  scope_.is_incidental = outer;
}

void Schema::exempt(Stage stage, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) exemptions_.emplace(key, stage);
}

void Schema::read(const Document& document) const {
  for (const auto& [key, entry] : document) {
    const auto field = std::ranges::find_if(fields_, [&](const auto& known) {
      return key == known.first || (known.second.takes_subkeys && key.starts_with(known.first + "."));
    });
    if (field == fields_.end()) {
      std::vector<std::string> keys;
      keys.reserve(fields_.size());
      for (const auto& known : fields_) keys.push_back(known.first);
      const bool is_section = std::ranges::any_of(keys, [&](const auto& k) { return k.starts_with(key + "."); });
      if (is_section && !entry.is_list && entry.items[0].empty()) continue;
      throw InputError("{}: unknown key \"{}\"{}", entry.origin, key, suggestion(key, keys));
    }
    try {
      field->second.read(key.substr(std::min(key.size(), field->first.size() + 1)), entry);
    } catch (const InputError& error) {
      throw InputError("{}: {}: {}", entry.origin, key, error.what());
    }
  }
}

Document Schema::resolved() const {
  Document document;
  for (const auto& [key, field] : fields_) field.write(document);
  return document;
}

std::map<std::string, Setting> Schema::describe() const {
  std::map<std::string, Setting> settings;
  for (const auto& [key, field] : fields_) {
    Setting declared = field.declared;
    for (const auto& [name, stage] : exemptions_) {
      if (name.ends_with('.') ? key.starts_with(name) : key == name) std::erase(declared.stages, stage);
    }
    Document values;
    field.write(values);
    for (auto& [full_key, entry] : values) (settings[full_key] = declared).entry = std::move(entry);
  }
  return settings;
}

std::map<std::string, std::string> Schema::help() const {
  std::map<std::string, std::string> texts;
  for (const auto& [key, field] : fields_) texts[key] = field.help;
  return texts;
}

}  // namespace hearsay::base
