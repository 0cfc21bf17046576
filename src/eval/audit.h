#pragma once

#include <map>
#include <string>
#include <vector>

#include "corpus/corpus.h"
#include "io/json_keys.h"

namespace hearsay::eval {

struct Warning {
  /// `duplicates`, `events`, `dates` or `empty_class`.
  std::string kind;
  std::string message;
  void serialise(auto json) { HEARSAY_JSON_KEYS(json, kind, message); }
};

/// What would inflate or break a score on these stories, with their given split.
std::vector<Warning> find_warnings(std::vector<corpus::Story> stories);

/// What a corpus holds, and what in it would inflate or break a score.
struct Audit {
  using Tally = std::map<std::string, int64_t>;

  corpus::Counts counts;
  Tally labels;
  Tally splits;
  Tally kinds;
  int64_t unlabelled = 0;
  int64_t events = 0;
  int64_t untimed_posts = 0;
  std::vector<Warning> warnings;

  std::string json() const;
  void serialise(io::JsonFields json);
};

Audit audit(const corpus::Corpus& corpus);

}  // namespace hearsay::eval
