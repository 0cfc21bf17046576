#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/document.h"
#include "base/time.h"

namespace hearsay::base {

/// The values that a number may take, ends included.
struct Range {
  double low;
  double high = 1e9;
};

/// Binds dotted keys to the fields of the components' own settings structs, which must outlive it.
class Schema {
 public:
  void add(const std::string& key, bool& value, const std::string& help);
  void add(const std::string& key, int64_t& value, Range range, const std::string& help);
  void add(const std::string& key, double& value, Range range, const std::string& help);
  void add(const std::string& key, std::string& value, const std::string& help);
  void add(const std::string& key, Duration& value, const std::string& help);
  /// Empty, or `none`, leaves no value.
  void add(const std::string& key, std::optional<Duration>& value, const std::string& help);
  void add(const std::string& key, std::optional<int64_t>& value, Range range, const std::string& help);
  /// `auto` leaves no value.
  void add(const std::string& key, std::optional<double>& value, Range range, const std::string& help);
  void add(const std::string& key, std::vector<int64_t>& values, Range range, const std::string& help);
  /// Takes every key below `key`.
  void add(const std::string& key, std::map<std::string, std::string>& values, const std::string& help);
  /// A file's path, made absolute so that resolved settings hold from any folder.
  void add_path(const std::string& key, std::string& value, const std::string& help);

  /// `names[i]` stands for the enumerator whose value is i.
  template <class Enum>
  void add(const std::string& key, Enum& value, const std::vector<std::string>& names, const std::string& help) {
    add_scalar(
        key, help, [&value, names](const std::string& text) { value = static_cast<Enum>(choose(text, names)); },
        [&value, names] { return names.at(static_cast<size_t>(value)); });
  }

  template <class Enum>
  void add(const std::string& key, std::vector<Enum>& values, const std::vector<std::string>& names,
           const std::string& help) {
    add_list(
        key, help, values, [names](const std::string& text) { return static_cast<Enum>(choose(text, names)); },
        [names](Enum value) { return names.at(static_cast<size_t>(value)); });
  }

  /// `parse` throws an InputError that says what it expected; the schema adds the place and the key.
  void add_scalar(const std::string& key, const std::string& help, const std::function<void(const std::string&)>& parse,
                  const std::function<std::string()>& show);

  template <class T, class Parse, class Show>
  void add_list(const std::string& key, const std::string& help, std::vector<T>& values, Parse parse, Show show) {
    const auto read = [&values, parse = std::move(parse)](const std::string&, const Entry& entry) {
      values.clear();
      for (const std::string& item : list_items(entry)) values.push_back(parse(item));
    };
    const auto write = [&values, show = std::move(show), key](Document& document) {
      Entry& entry = document[key] = {.is_list = true};
      for (const T& value : values) entry.items.push_back(show(value));
    };
    fields_[key] = {help, read, write};
  }

  /// Sets the fields. Refuses an unknown key or a bad value.
  void read(const Document& document) const;
  /// Every field's present value.
  Document resolved() const;
  /// Each key's help text.
  std::map<std::string, std::string> help() const;

  /// The index of `text` among `names`, in any letter case.
  static size_t choose(const std::string& text, const std::vector<std::string>& names);

 private:
  struct Field {
    std::string help;
    std::function<void(const std::string& subkey, const Entry&)> read;
    std::function<void(Document&)> write;
    bool takes_subkeys = false;
  };

  /// A list may also be written `a,b,c`.
  static std::vector<std::string> list_items(const Entry& entry);

  std::map<std::string, Field> fields_;
};

}  // namespace hearsay::base
