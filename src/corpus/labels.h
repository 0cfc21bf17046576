#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace hearsay::corpus {

/// Equal for spellings of one class: those that differ only in letter case, outer spaces, a number's `.0`, or spaces
/// and hyphens between letters. Empty for a blank.
std::string label_key(std::string_view label);

/// The stories' labels while a corpus is written. Only the whole column shows which spelling is the commonest.
class LabelColumn {
 public:
  void add(const std::string& label);

  struct Resolved {
    /// By story: its class's commonest spelling. Empty for a blank, and for NA and its kin.
    std::vector<std::string_view> labels;
    /// How many stories had each spelling that was changed, by that spelling and what it became.
    std::map<std::pair<std::string, std::string>, int64_t> changes;
  };
  /// The labels point into this column.
  Resolved resolve() const;

 private:
  std::unordered_map<std::string, int32_t> numbers_;
  std::vector<std::string> spellings_;
  std::vector<int32_t> of_story_;
};

}  // namespace hearsay::corpus
