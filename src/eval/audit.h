#pragma once

#include <map>
#include <string>
#include <vector>

#include "corpus/corpus.h"
#include "eval/audit_warnings.h"

namespace hearsay::eval {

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

  std::string text() const;
  std::string json() const;
};

Audit audit(const corpus::Corpus& corpus);

}  // namespace hearsay::eval
