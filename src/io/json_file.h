#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "io/json_keys.h"

/// The JSON files that one command writes and a later one reads back.
namespace hearsay::io {

using Json = nlohmann::ordered_json;

/// Copies a struct's fields to a JSON object, or back from it. A struct lists its fields once, in a method
/// `void serialise(io::JsonFields json)`, so the writer and the reader cannot disagree.
class JsonFields {
 public:
  JsonFields(Json& object, bool is_reading) : object_(object), is_reading_(is_reading) {}

  /// A key that is always written. NaN and an empty optional become null. Reading requires the key, except for a
  /// double, which becomes NaN: a file that is older than a metric does not have it.
  template <class T>
  void operator()(const std::string& key, T& value) const {
    copy(is_reading_ && !std::floating_point<T> ? object_.at(key) : object_[key], value);
  }
  /// What the macros of json_keys.h call. `names` has commas between the keys. An optional key is left out when its
  /// value is empty, and reading does not require it.
  void by_name(std::string_view names, bool are_optional, auto&... values) const {
    const auto keys = base::split(names, ',');
    const auto one = [&](const std::string& key, auto& value) {
      if (!are_optional || has(key, !is_empty(value))) (*this)(key, value);
    };
    size_t next = 0;
    (one(std::string(base::trim(keys[next++])), values), ...);
  }
  /// When reading, whether the key is there. When writing, `is_written`.
  bool has(const std::string& key, bool is_written) const { return is_reading_ ? object_.contains(key) : is_written; }
  JsonFields nested(const std::string& key) const { return {object_[key], is_reading_}; }
  /// When reading, fills `names` with the keys of a nested object.
  void read_keys(const std::string& key, std::vector<std::string>& names) const {
    if (!has(key, false)) return;
    for (const auto& item : object_[key].items()) names.push_back(item.key());
  }
  bool is_reading() const { return is_reading_; }

  /// A map, or a vector of pairs, becomes an object. Any other vector becomes an array.
  template <class T>
  void copy(Json& json, T& value) const {
    if constexpr (requires { value.serialise(*this); }) {
      value.serialise(JsonFields(json, is_reading_));
    } else if constexpr (requires { value.has_value(); }) {
      if (is_reading_ ? !json.is_null() : value.has_value()) copy(json, value ? *value : value.emplace());
    } else if constexpr (requires { value.begin()->second; }) {
      if (!is_reading_) json = Json::object();
      for (const auto& item : json.get_ref<Json::object_t&>()) value.insert(value.end(), {item.first, {}});
      for (auto& [key, item] : value) copy(json[key], item);
    } else if constexpr (std::ranges::range<T> && !std::same_as<T, std::string>) {
      if (!is_reading_) json = Json::array_t(value.size());
      if constexpr (requires { value.resize(0); }) value.resize(json.get_ref<Json::array_t&>().size());
      for (size_t i = 0; i < value.size(); ++i) copy(json.at(i), value[i]);
    } else if (!is_reading_) {
      json = value;
    } else if constexpr (std::floating_point<T>) {
      value = json.is_null() ? NAN : json.get<T>();
    } else {
      json.get_to(value);
    }
  }

 private:
  static bool is_empty(const auto& value) {
    if constexpr (requires { value.empty(); }) return value.empty();
    if constexpr (requires { value.has_value(); }) return !value;
    return false;
  }

  Json& object_;
  bool is_reading_;
};

template <class T>
Json to_json(T value) {
  Json json;
  JsonFields(json, false).copy(json, value);
  return json;
}

template <class T>
T from_json(Json json) {
  T value{};
  JsonFields(json, true).copy(json, value);
  return value;
}

/// Ends with a line break. An `indent` below 0 gives one line. Bytes that are not UTF-8 are replaced.
std::string dump(const Json& json, int indent = 2);
/// The same, with a last key `checksum` that covers the values of the other keys.
std::string with_checksum(Json object, int indent = 2);

/// Refuses a file that is not a JSON object, or whose checksum is wrong. Files of 0.2.0 have no checksum.
Json read_json(const base::Path& path);

/// Runs `work`, and reports any JSON error in it as damage to the file at `path`.
template <class Work>
auto reading(const base::Path& path, Work work) {
  try {
    return work();
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{}: is damaged: {}", path.string(), error.what());
  }
}

template <class T>
T read_json_as(const base::Path& path) {
  return reading(path, [&] { return from_json<T>(read_json(path)); });
}

}  // namespace hearsay::io
