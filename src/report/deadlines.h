#pragma once

#include "report/page.h"
#include "report/results.h"

namespace hearsay::report {

/// The deadlines.json of each of a model's runs that has one.
struct Deadlines {
  std::string name;
  std::vector<Json> runs;
};

/// A section with a curve for each model. If none has any, it gives the command that makes one for `folder`.
void add_deadlines(Page& page, const std::vector<Deadlines>& models, const std::string& folder);

}  // namespace hearsay::report
