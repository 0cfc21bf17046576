#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace hearsay::corpus {

/// A key that is equal for all spellings of one class: those that differ only in letter case, outer spaces, a number's
/// `.0`, or spaces and hyphens between letters. It is empty for a blank label.
std::string label_key(std::string_view label);

/// Buffers the labels while a corpus is written, since a class's commonest spelling is known only at the end.
class LabelColumn {
 public:
  void add(const std::string& label);
  /// Changes a spelling in the labels that were added.
  void rename(const std::string& from, const std::string& to);

  struct Resolved {
    /// For each story, the commonest spelling of its class. Empty for a blank, or a mark such as NA.
    std::vector<std::string_view> labels;
    /// The number of stories whose label was changed, keyed by (old spelling, new spelling).
    std::map<std::pair<std::string, std::string>, int64_t> changes;
  };
  /// The result's labels are views into this object.
  Resolved resolve() const;

 private:
  std::unordered_map<std::string, int32_t> numbers_;
  std::vector<std::string> spellings_;
  std::vector<int32_t> of_story_;
};

}  // namespace hearsay::corpus
