#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/document.h"
#include "base/time.h"

namespace hearsay::base {

/// A part of a run whose result the trials of a sweep can share. Each setting declares which of them it affects.
enum class Stage { kVocabulary, kRecords, kEmbedding, kBaselines };
constexpr std::array<std::string_view, 4> kStageNames{"vocabulary", "records", "embedding", "baselines"};
using Stages = std::vector<Stage>;

/// The values that a number may take, ends included.
struct Range {
  double low;
  double high = 1e9;
};

/// A setting's value, and what it was declared to affect.
struct Setting {
  Entry entry;
  Stages stages{Stage::kVocabulary, Stage::kRecords, Stage::kEmbedding, Stage::kBaselines};
  /// It names an input file, which counts by its contents and not by its path.
  bool is_file = false;
  /// Its value changes only where or how fast a run goes. That is true of an input file's path too.
  bool is_incidental = false;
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
  /// A path, made absolute so that resolved settings hold from any folder.
  void add_path(const std::string& key, std::string& value, const std::string& help);
  /// The path of an input file. A run notices when the file's contents change.
  void add_file(const std::string& key, std::string& value, const std::string& help);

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
    fields_[key] = {help, read, write, scope_};
  }

  /// The keys that `declare` adds affect no cached stage but these. A key that is added outside any such call affects
  /// every stage, which may cost a sweep time but never gives it a stale result.
  void affecting(const Stages& stages, const std::function<void()>& declare);
  /// The keys that `declare` adds change no result.
  void incidental(const std::function<void()>& declare);
  /// Declares that some keys of other components do not affect this stage. "embed." stands for the whole section.
  void exempt(Stage stage, const std::vector<std::string>& keys);

  /// Sets the fields. Refuses an unknown key or a bad value.
  void read(const Document& document) const;
  /// Every field's present value.
  Document resolved() const;
  /// The same, with what each setting affects.
  std::map<std::string, Setting> describe() const;
  /// Each key's help text.
  std::map<std::string, std::string> help() const;

  /// The index of `text` among `names`, in any letter case.
  static size_t choose(const std::string& text, const std::vector<std::string>& names);

 private:
  struct Field {
    std::string help;
    std::function<void(const std::string& subkey, const Entry&)> read;
    std::function<void(Document&)> write;
    Setting declared;
    bool takes_subkeys = false;
  };

  /// A list may also be written `a,b,c`.
  static std::vector<std::string> list_items(const Entry& entry);

  std::map<std::string, Field> fields_;
  /// What the next key is declared to affect.
  Setting scope_;
  std::multimap<std::string, Stage> exemptions_;
};

}  // namespace hearsay::base
