#pragma once

#include <map>
#include <string>
#include <string_view>

#include "corpus/schema.h"
#include "io/read_report.h"

namespace hearsay::sources {

class Builder;

/// The table that --labels names: ids and labels, and perhaps events and parts of a split.
class LabelTable {
 public:
  /// Reads `PATH` or `PATH:KEY=VALUE`, with the builder's --map and --encoding.
  void read(const std::string& argument, Builder& builder);

  bool is_given() const { return !path_.empty(); }
  bool names(std::string_view id) const { return !entries_.empty() && entries_.contains(key_of(id)); }
  /// An empty cell erases nothing.
  void apply(corpus::Story& story);
  /// Reports the rows that matched no story. Throws an InputError if none matched.
  void finish(io::ReadReport& report) const;

 private:
  struct Entry {
    corpus::Story story;
    int64_t line = 0;
    bool is_used = false;
  };

  /// People also write the id of a Reddit submission with its prefix.
  std::string key_of(std::string_view id) const;

  std::string path_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::string first_story_;
};

}  // namespace hearsay::sources
